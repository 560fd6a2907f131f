"""Prints the entries of `resources`."""

from collections.abc import Iterator
from itertools import chain

from link_harvest.model.resources import Resource, group_links_by_type
from link_harvest.report.rows import csv_lines, json_array, json_lines, json_text
from link_harvest.report.terminal import one_line, table_lines


def resources_report(resources: list[Resource], output: str = "json", *, group: bool = False) -> Iterator[bytes]:
    """In the formats that have only rows, `group` orders them by type."""
    if group:
        groups = group_links_by_type(resources)
        if output == "json":
            return iter((json_text(groups), b"\n"))
        resources = list(chain.from_iterable(groups.values()))
    match output:
        case "json":
            return chain(json_array(resources), [b"\n"])
        case "jsonl":
            return json_lines(resources)
        case "csv":
            return csv_lines(
                chain([("url", "title", "type")], ((each.url, each.title, each.type) for each in resources))
            )
        case "table":
            lines = table_lines(("TYPE", "TITLE", "URL"), [(each.type, each.title, each.url) for each in resources])
        case _:
            lines = list(dict.fromkeys(one_line(each.url) for each in resources))
    return iter(["".join(f"{line}\n" for line in lines).encode()])
