"""Defines the entries of `resources`."""

from collections.abc import Iterable

from link_harvest.model.base import Value
from link_harvest.model.records import ResourceType


class Resource(Value, frozen=True, gc=False):
    """A URL that a page uses, with its title and type."""

    url: str
    title: str
    type: ResourceType


class ResourceConfig(Value, frozen=True, kw_only=True):
    """Chooses which resources to list, and how their URLs are resolved."""

    include_content_links: bool = True
    include_external_links: bool = True
    include_images: bool = True
    include_videos: bool = True
    include_audios: bool = True
    include_css: bool = True
    include_js: bool = True
    include_icons: bool = True
    resolve_relative_urls: bool = True
    base_url: str | None = None


def group_links_by_type(resources: Iterable[Resource]) -> dict[str, list[Resource]]:
    """Returns the types in ascending order, each with its resources in ascending order of URL."""
    groups: dict[str, list[Resource]] = {}
    for resource in sorted(resources, key=lambda each: (each.type, each.url)):
        groups.setdefault(resource.type, []).append(resource)
    return groups
