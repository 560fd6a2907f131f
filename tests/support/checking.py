"""Short ways to check in a test."""

import link_harvest


def check(target, **options):
    """With no browser and no retry unless asked for."""
    return link_harvest.check(target, **{"render": "never", "retries": 0} | options)


def path_of(url):
    return "/" + url.split("/", 3)[3] if url and url.startswith("http") else url


def found(result, *severities):
    """Each new finding as "kind /path", sorted."""
    return sorted(
        f"{finding.kind} {path_of(finding.url)}"
        for finding in result.findings
        if not finding.known and (not severities or finding.severity in severities)
    )


def finding(result, kind, suffix=""):
    (only,) = (each for each in result.findings if each.kind == kind and each.url.endswith(suffix))
    return only


def printed(result, output):
    return b"".join(result.report(output)).decode()
