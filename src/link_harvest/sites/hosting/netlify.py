"""Applies `_redirects` and then `netlify.toml`. A file beats a rule, unless that is forced."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec

from link_harvest.sites.hosting.rules import Locate, Route, has_page
from link_harvest.text.redirects_file import RedirectRule, RedirectRules, checked, parse_redirects_file


class _Redirect(msgspec.Struct):
    source: str = msgspec.field(name="from", default="")
    to: str = ""
    status: int | None = None
    force: bool = False
    query: dict[str, str] = {}
    conditions: dict[str, object] = {}


class _BuildTable(msgspec.Struct):
    base: str = ""
    publish: str | None = None


class NetlifyConfig(msgspec.Struct):
    """What matters here of `netlify.toml`."""

    build: _BuildTable = msgspec.field(default_factory=_BuildTable)
    redirects: list[_Redirect] = []

    @property
    def published(self) -> list[str]:
        """`publish` starts from `base`, but older files repeat that, and a file in `base` may still name it."""
        base, publish = self.build.base.strip("/") or ".", self.build.publish
        return [] if publish is None else [f"{base}/{publish.strip('/')}", publish.strip("/")]


class Netlify:
    """Rules with a condition on the visitor match nothing."""

    def __init__(self, redirects_file: str, config: NetlifyConfig | None) -> None:
        self._lists = {
            "Line {} of _redirects": RedirectRules(parse_redirects_file(redirects_file)),
            "Redirect {} of netlify.toml": RedirectRules(_rules_of(config) if config else ()),
        }

    def route(self, url: str, locate: Locate) -> Route | None:
        is_file = has_page(url, locate)
        for name, rules in self._lists.items():
            if matched := rules.match(url, forced_only=is_file):
                rule, target = matched
                status = rule.status or 301
                return Route(status, target, f"{name.format(rule.line)} gives {status}.", "?" not in rule.source)
        return None


def _rules_of(config: NetlifyConfig) -> Iterator[RedirectRule]:
    for number, each in enumerate(config.redirects, 1):
        query = "&".join(f"{name}={value}" for name, value in each.query.items())
        source, target = (url if "://" in url or url[:1] in "/" else "/" + url for url in (each.source, each.to))
        source += f"?{query}" if query else ""
        with suppress(ValueError):  # the host leaves it out too
            yield checked(RedirectRule(number, source, target, each.status, each.force, tuple(each.conditions)))
