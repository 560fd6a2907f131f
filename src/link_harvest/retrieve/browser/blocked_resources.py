"""Tells the resources that a page may request but does not need in order to show its links."""

from link_harvest import urls
from link_harvest.retrieve.browser.devtools import Message

_BLOCKED_TYPES = frozenset(
    {"Image", "Media", "Font", "TextTrack", "Manifest", "Ping", "Prefetch", "CSPViolationReport"}
)

# With their subdomains. Loading them would count a crawl as visits.
_ANALYTICS = (
    "google-analytics.com",
    "analytics.google.com",
    "googletagmanager.com",
    "googleadservices.com",
    "googlesyndication.com",
    "doubleclick.net",
    "connect.facebook.net",
    "bat.bing.com",
    "clarity.ms",
    "static.hotjar.com",
    "script.hotjar.com",
    "cdn.segment.com",
    "api.segment.io",
    "cdn.mxpnl.com",
    "api-js.mixpanel.com",
    "cdn.amplitude.com",
    "api2.amplitude.com",
    "heapanalytics.com",
    "edge.fullstory.com",
    "rs.fullstory.com",
    "cloudflareinsights.com",
    "cdn.usefathom.com",
    "plausible.io",
    "mc.yandex.ru",
    "hm.baidu.com",
    "snap.licdn.com",
    "static.ads-twitter.com",
    "analytics.tiktok.com",
    "scorecardresearch.com",
    "quantserve.com",
    "nr-data.net",
    "stats.wp.com",
)
_ANALYTICS_SUFFIXES = tuple(f".{host}" for host in _ANALYTICS)


def is_blocked_resource(paused: Message) -> bool:
    kind = paused["resourceType"]
    is_tab_icon = kind == "Other" and paused["request"]["headers"].get("Accept", "").startswith("image/")
    return is_tab_icon or kind in _BLOCKED_TYPES


def is_analytics(url: str) -> bool:
    return f".{urls.hostname(url)}".endswith(_ANALYTICS_SUFFIXES)
