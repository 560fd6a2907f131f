"""Tells the links in a repository that only a build or the code host can resolve."""

from collections.abc import Sequence

from link_harvest import formats, urls
from link_harvest.model.records import Occurrence
from link_harvest.model.sources import Doubt
from link_harvest.page.sources.templates import PLACEHOLDER
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.names import has_file_extension
from link_harvest.store.facts import StoredDocument

_BUNDLER_ROOTS = ("@", "~")  # `@site/logo.png`, `~/assets/logo.png`
# From a README, `../../issues` leaves the files for the repository's other pages.
_CODE_HOST_PAGE = lazy_pattern(
    r"(?:\./)?(?:\.\./){2,}(?:-/)?(?:issues|pulls?|merge_requests|wikis?|releases|actions|discussions|commits?|compare"
    r"|blob|tree|raw|tags|branches|labels|milestones?|projects|security|graphs|contributors|forks?|archive|stargazers"
    r"|watchers|network|pulse|workflows|badges|pipelines|deployments|packages|pkgs|activity|community|settings|blame"
    r"|edit|new|generate|search|subscription|zipball|tarball)(?:[/?#]|$)"
)
# Its text becomes that of an issue or a pull request, and its links start from there.
_FORM = lazy_pattern(r"(?i)/(?:issue|(?:pull|merge)_request)_templates?[./]")


def doubt_about(link: Occurrence, document: StoredDocument, generated: Sequence[str]) -> Doubt | None:
    """Says why a link in a repository may not be meant for its files, so that their lacking it says nothing.

    `generated` are the URLs of the folders that a generator builds from by rules that were not applied.
    """
    generator = document.facts.source and document.facts.source.generator
    if _CODE_HOST_PAGE.match(link.raw_href) and generator in (None, "jekyll", "asciidoctor"):  # these take any README
        return "code-host"
    if _FORM.search(document.url) and link.raw_href.startswith("../"):
        return "code-host"
    if generator:  # whose rules have been applied
        return None
    if PLACEHOLDER.search(link.raw_href):
        return "template"
    return "generator" if _means_no_file(link, document.url, generated) else None


def _means_no_file(link: Occurrence, source_url: str, generated: Sequence[str]) -> bool:
    raw, url = link.raw_href, link.resolved_url
    if "://" in raw.partition("?")[0]:  # a URL of the site or the code host, which was resolved
        return False
    path = urls.path(source_url).lower()
    if raw.startswith("/") and path.count("/") > 1 and not path.endswith(formats.SOURCE_EXTENSIONS):
        return True  # an HTML file deep in a repository is served from some root that we do not know
    home = next((folder for folder in generated if source_url.startswith(folder)), None)
    if url is None or raw.startswith("#") or not (home or path.endswith(formats.GENERATOR_EXTENSIONS)):
        return False
    # The generator resolves these against the site that it builds: URLs of its pages, labels, and its root.
    name = urls.path(url).rpartition("/")[2]
    is_from_root = raw.startswith(_BUNDLER_ROOTS) or (raw.startswith("/") and not (home and url.startswith(home)))
    is_label = "." not in name or ("/" not in raw and not has_file_extension(name))  # `setup`, `package.Class`
    return is_label or name.endswith(".html") or is_from_root
