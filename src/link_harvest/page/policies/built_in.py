"""Defines the built-in policies. Rules about anchors and self-links apply to hyperlinks, not to resources."""

from collections.abc import Sequence

from link_harvest import urls
from link_harvest.model.records import LinkRecord, Occurrence
from link_harvest.page.policies.accounts import is_account_route
from link_harvest.page.policies.rules import OUTSIDE_MAIN, Policy

TRACKING_PARAMETERS = (
    "utm_*", "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "srsltid", "_ga", "_gl", "fbclid", "igshid",
    "msclkid", "twclid", "ttclid", "yclid", "li_fat_id", "mc_cid", "mc_eid", "mkt_tok", "_hsenc", "_hsmi", "__hs*",
    "pk_campaign", "pk_kwd", "mtm_*",
)  # fmt: skip
_MIN_SENTENCE = 20  # characters besides the anchor


def _empty_anchor(link: Occurrence, page_url: str | None) -> bool:
    return not link.anchor and link.type == "link"


def _same_page(link: Occurrence, page_url: str | None) -> bool:
    url = link.resolved_url
    if link.type != "link" or url is None:
        return False
    route = urls.hash_route(url)
    if page_url is None:
        return not route and link.raw_href.lstrip().startswith("#")
    return urls.without_fragment(url) == urls.without_fragment(page_url) and route in ("", urls.hash_route(page_url))


def _outside_main(link: Occurrence, page_url: str | None) -> bool:
    return not link.in_content


def _outside_navigation(link: Occurrence, page_url: str | None) -> bool:
    return link.region not in ("nav", "header", "footer")


def _outside_selector(link: Occurrence, page_url: str | None) -> bool:
    return not link.in_selector


def _external(link: Occurrence, page_url: str | None) -> bool:
    return link.internal is False


def _account_route(link: Occurrence, page_url: str | None) -> bool:
    return link.type in ("link", "frame", "redirect") and is_account_route(link.resolved_url or "")


_EMPTY_ANCHOR = ("empty-anchor", _empty_anchor)
_SAME_PAGE = ("same-page", _same_page)

WITHIN = Policy("within", (("outside-selector", _outside_selector),))
BUILT_IN = {
    policy.name: policy
    for policy in (
        Policy("default", (_EMPTY_ANCHOR,)),
        Policy("all"),
        Policy("citations", ((OUTSIDE_MAIN, _outside_main), _SAME_PAGE, _EMPTY_ANCHOR)),
        Policy("navigation", (("outside-navigation", _outside_navigation),)),
        Policy("crawl-queue", (_SAME_PAGE, ("external", _external)), TRACKING_PARAMETERS),
        Policy("public-research", (("account-route", _account_route), _SAME_PAGE)),
    )
}


def rejected_prose_links(records: Sequence[LinkRecord]) -> int:
    """Counts the links in sentences that `citations` rejected, on a page where no link was kept. Otherwise returns 0.

    Such a page may have citations that the model missed. A footer's small print is no reason to think so.
    """
    links = [record for record in records if record.type == "link"]
    if any(link.rejection is None for link in links):
        return 0
    return sum(
        link.rejection is not None
        and link.rejection.reason == OUTSIDE_MAIN
        and link.region != "footer"
        and link.context_kind == "sentence"
        and len(link.context) - len(link.anchor) >= _MIN_SENTENCE
        for link in links
    )
