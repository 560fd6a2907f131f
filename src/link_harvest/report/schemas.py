"""Builds the outputs' JSON Schemas from the models. The docs publish them and OpenAPI embeds them."""

from typing import Any

import msgspec

from link_harvest.model.base import Value
from link_harvest.model.changes import ChangesCoverage, ChangesSummary, PageChange, SiteWideChange
from link_harvest.model.citations import CitationsResult, VerifiedCitation
from link_harvest.model.comparison import CompareCoverage, CompareSummary, PageVerdict
from link_harvest.model.coverage import Coverage
from link_harvest.model.findings import CheckCoverage, CheckSummary, LinkEdit, SiteFinding
from link_harvest.model.pages import ExtractResult, ProviderPage, RenderedPage, VerifiedDestination
from link_harvest.model.records import LinkRecord
from link_harvest.model.resources import Resource
from link_harvest.model.views import CrawledDestination, CrawledLink, CrawledPage
from link_harvest.options.crawling import Dedupe
from link_harvest.options.shared import LogLevel

Schema = dict[str, Any]


class CrawlSettings(Value, frozen=True):
    max_depth: int | None
    max_pages: int
    timeout_ms: int
    settle_ms: int
    user_agent: str
    log_level: LogLevel
    dedupe: Dedupe
    start: list[str]


class CrawlOutput(Value, frozen=True):
    """The rows stand under the name of the view."""

    start: list[str]
    domain: str | None
    options: CrawlSettings
    count: int
    crawl_started: str
    crawl_completed: str | None
    coverage: Coverage
    links: list[CrawledLink] | msgspec.UnsetType = msgspec.UNSET
    observations: list[LinkRecord] | msgspec.UnsetType = msgspec.UNSET
    destinations: list[CrawledDestination] | msgspec.UnsetType = msgspec.UNSET
    pages: list[CrawledPage] | msgspec.UnsetType = msgspec.UNSET


class CheckOutput(Value, frozen=True):
    ok: bool
    summary: CheckSummary
    coverage: CheckCoverage
    findings: list[SiteFinding]
    edits: list[LinkEdit] | msgspec.UnsetType = msgspec.UNSET


class CompareOutput(Value, frozen=True):
    ok: bool
    summary: CompareSummary
    coverage: CompareCoverage
    findings: list[SiteFinding]
    pages: list[PageVerdict]


class ChangesOutput(Value, frozen=True):
    ok: bool
    summary: ChangesSummary
    coverage: ChangesCoverage
    new_hosts: list[str]
    site_wide: list[SiteWideChange]
    pages: list[PageChange]
    not_compared: list[str]


# For each command, the types that its JSON may have.
OUTPUT_TYPES: dict[str, tuple[Any, ...]] = {
    "crawl": (CrawlOutput,),
    "extract": (ExtractResult, list[ExtractResult]),
    "citations": (CitationsResult, list[CitationsResult]),
    "resources": (list[Resource], dict[str, list[Resource]]),
    "check": (CheckOutput,),
    "compare": (CompareOutput,),
    "changes": (ChangesOutput,),
}
# Subclasses that stand in for a field's declared type. Their further keys are optional there.
_FULLER = {"Page": (RenderedPage, ProviderPage), "Destination": (VerifiedDestination,), "Citation": (VerifiedCitation,)}


def schema_of(kinds: tuple[Any, ...], definitions: Schema, reference: str) -> Schema:
    """The schema of a value of any of these types. The named types that it refers to are added to `definitions`."""
    choices, named = msgspec.json.schema_components(kinds, ref_template=reference)
    for name in _FULLER.keys() & named.keys():
        for fuller in _FULLER[name]:
            parts = msgspec.json.schema_components([fuller], ref_template=reference)[1]
            named[name]["properties"] |= parts.pop(fuller.__name__)["properties"]
            named |= parts
    definitions.update(named)
    return choices[0] if len(choices) == 1 else {"anyOf": list(choices)}


def published_schema(command: str) -> Schema:
    definitions: Schema = {}
    body = schema_of(OUTPUT_TYPES[command], definitions, "#/$defs/{name}")
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": f"link-harvest {command} --output json"}
    return head | body | {"$defs": dict(sorted(definitions.items()))}
