"""Lists the kinds of finding, each with its default severity, its meaning and the usual fix."""

from typing import NamedTuple, get_args

from link_harvest.model.findings import FindingKind, Severity


class KindInfo(NamedTuple):
    """A row of `KINDS`."""

    severity: Severity
    meaning: str
    help: str


MANY_URLS = 5  # the same fault at so many has one cause, and is one finding

_UPDATE = "Link to where the redirects end."
# Worst first, which is the order of every report.
KINDS: dict[FindingKind, KindInfo] = {
    "incomplete": KindInfo("error", "Part of the site was not read.", "Remove the cause that the message names."),
    "lost": KindInfo("error", "A URL of the old site fails on the new one.", "Redirect it, or restore the page."),
    "wrong-target": KindInfo(
        "error", "An old URL does not lead where the redirect map says.", "Correct the redirect or the map."
    ),
    "wrong-page": KindInfo(
        "error", "An old URL works, but shows another page's content.", "Redirect it to the page that has its content."
    ),
    "unknown": KindInfo(
        "error", "The new site gave no usable response for an old URL.", "Remove the cause that the message names."
    ),
    "deindexed": KindInfo(
        "error",
        "Search engines could index the page on the old site, and cannot on the new one.",
        "Remove the noindex or the robots.txt rule, or correct the canonical URL.",
    ),
    "broken": KindInfo(
        "error", "The destination gives an error, or no response.", "Correct the link, or restore the destination."
    ),
    "soft-404": KindInfo(
        "error",
        "The URL returns 200, but with an error page or without its content.",
        "Correct the link, and make the server return 404 for a page that does not exist.",
    ),
    "wrong-type": KindInfo(
        "error",
        "An image, stylesheet, script or font is a web page, so the browser cannot use it.",
        "Correct the URL, or restore the file.",
    ),
    "redirect-loop": KindInfo("error", "The redirects never arrive at a page.", "Correct the server's redirect rules."),
    "malformed-link": KindInfo("error", "The link is not a URL that a browser can follow.", "Correct the URL."),
    "forbidden-host": KindInfo(
        "error", "The link names a host that must not appear on the site.", "Write the public host, or only the path."
    ),
    "missing-fragment": KindInfo(
        "error", "The page exists, but has no element with that id.", "Correct the fragment, or add the id to the page."
    ),
    "blocked": KindInfo(
        "warning",
        "The destination refused the request, so it is unverified.",
        "Open the link in a browser. If it works, silence it with --ignore-url.",
    ),
    "redirect-to-home": KindInfo(
        "warning", "The URL of a page now leads to the home page.", "Link to the page that has the content now."
    ),
    "redirect-chain": KindInfo("warning", "The destination is two or more redirects away.", _UPDATE),
    "temporary-redirect": KindInfo("warning", "An old URL redirects, but not permanently.", "Use 301 or 308."),
    "content-changed": KindInfo(
        "warning", "Over half of the page's text is gone.", "Restore the text if it is needed."
    ),
    "metadata-lost": KindInfo(
        "warning", "The page lost metadata that search engines use.", "Add it to the page or to its template."
    ),
    "anchor-lost": KindInfo("warning", "A fragment that the old site linked to is gone.", "Add the id to the page."),
    "mixed-content": KindInfo("warning", "An https page loads a resource over http.", "Load it over https."),
    "old-host": KindInfo("warning", "Links still name the old site's host.", "Write the new host, or only the path."),
    "bad-canonical": KindInfo(
        "warning",
        "Search engines cannot use the canonical URL.",
        "Name one URL, which is indexable and does not redirect.",
    ),
    "bad-hreflang": KindInfo(
        "warning",
        "Search engines ignore the link to another language.",
        "Use a supported code, name an indexable page, and link back from there.",
    ),
    "bad-sitemap-entry": KindInfo(
        "warning", "The sitemap lists a URL that cannot be indexed.", "List the canonical URL, or remove the entry."
    ),
    "internal-nofollow": KindInfo(
        "warning",
        "A link to one of the site's indexable pages is nofollow.",
        "Remove the nofollow. To keep crawlers from a page, use robots.txt.",
    ),
    "insecure-link": KindInfo(
        "warning", "An https page links to its own site over http.", "Write https, or only the path."
    ),
    "missing-metadata": KindInfo(
        "warning", "An indexable page has no title, description or h1.", "Add it to the page or to its template."
    ),
    "duplicate-metadata": KindInfo(
        "warning", "Indexable pages have the same title, description or h1.", "Give each page its own."
    ),
    "duplicate-content": KindInfo(
        "warning", "Indexable pages have the same main text.", "Name one as canonical, or redirect the others to it."
    ),
    "missing-alt": KindInfo(
        "warning", "The image has no alt attribute.", 'Describe it, or write alt="" if it only decorates.'
    ),
    "permanent-redirect": KindInfo("notice", "The destination has moved permanently.", _UPDATE),
    "undefined-reference": KindInfo(
        "notice", "A reference link has no definition.", "Define the label, or escape the brackets."
    ),
    "malformed-contact": KindInfo(
        "notice", "The mailto: or tel: link cannot work.", "Write a whole mail address or telephone number."
    ),
    "empty-src": KindInfo("notice", "The src attribute is empty, so nothing loads.", "Give it a URL, or remove it."),
    "empty-anchor": KindInfo("notice", "The link has no text, alt text or label.", "Give it text or an aria-label."),
    "orphan-page": KindInfo("notice", "No page links to this one.", "Link to the page, or remove it."),
    "crawl-trap": KindInfo(
        "notice",
        "Links lead to ever more URLs with nothing new, so the rest were left unchecked.",
        "Nothing, unless these are real pages: then add --follow-traps. Search engines waste requests there too.",
    ),
    "unjudged": KindInfo(
        "notice",
        "Only a build, a script or the code host can resolve the link. This kind is off until --severity names it.",
        "Check the built site, or describe its generator under `generators`.",
    ),
}
KIND_RANKS = {kind: rank for rank, kind in enumerate(KINDS)}
SEVERITY_RANKS = {severity: rank for rank, severity in enumerate(get_args(Severity))}
