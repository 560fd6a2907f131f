"""Short ways to crawl in a test."""

import link_harvest


def crawl(site, path="/", **options):
    """A run from one page of a Site, with no browser, no retry and no depth limit unless asked for."""
    return link_harvest.harvest(
        start=[site.url + path], **{"render": "never", "retries": 0, "max_depth": None} | options
    )


def answers(run, site):
    """For each destination, by its path: the error, else why it was skipped, else its status."""
    return {row.url.removeprefix(site.url): row.error or row.skipped or row.status for row in run.destinations}


def destination(run, site, path):
    return next(row for row in run.destinations if row.url == site.url + path)


def paths_read(run, site):
    return [page.url.removeprefix(site.url) for page in run.pages]


def printed(run, output="json"):
    return b"".join(run.report(output))
