"""Lists the kinds of finding, each with its default severity and its meaning."""

from typing import NamedTuple

from link_harvest.model.findings import FindingKind, Severity


class KindInfo(NamedTuple):
    severity: Severity
    meaning: str


# Worst first, which is the order of every report.
KINDS: dict[FindingKind, KindInfo] = {
    "incomplete": KindInfo("error", "Part of the site was not read."),
    "lost": KindInfo("error", "A URL of the old site fails on the new one."),
    "wrong-target": KindInfo("error", "An old URL does not lead where the redirect map says."),
    "unknown": KindInfo("error", "The new site gave no usable response for an old URL."),
    "broken": KindInfo("error", "The destination gives an error, or no response."),
    "soft-404": KindInfo("error", "The URL returns 200, but with an error page or without its content."),
    "redirect-loop": KindInfo("error", "The redirects never arrive at a page."),
    "malformed-link": KindInfo("error", "The link is not a URL that a browser can follow."),
    "forbidden-host": KindInfo("error", "The link names a host that must not appear on the site."),
    "missing-fragment": KindInfo("error", "The page exists, but has no element with that id."),
    "blocked": KindInfo("warning", "The destination refused the request, so it is unverified."),
    "redirect-to-home": KindInfo("warning", "The URL of a page now leads to the home page."),
    "redirect-chain": KindInfo("warning", "The destination is two or more redirects away."),
    "temporary-redirect": KindInfo("warning", "An old URL redirects, but not permanently."),
    "mixed-content": KindInfo("warning", "An https page loads a resource over http."),
    "old-host": KindInfo("warning", "Links still name the old site's host."),
    "permanent-redirect": KindInfo("notice", "The destination has moved permanently."),
    "empty-anchor": KindInfo("notice", "The link has no text, alt text or label."),
    "orphan-page": KindInfo("notice", "No page links to this one."),
}
