"""Declares the commands that read single pages."""

from link_harvest.options.command import Command
from link_harvest.options.extracting import CitationManyOptions, ExtractManyOptions, ResourceCommandOptions

EXTRACT = Command("extract", ExtractManyOptions, ("json", "jsonl", "csv", "table"), leading=("url", "policy", "within"))
CITATIONS = Command(
    "citations",
    CitationManyOptions,
    ("json", "jsonl", "csv", "table", "markdown"),
    leading=("external_only", "query", "top", "verify", "url"),
)
RESOURCES = Command(
    "resources", ResourceCommandOptions, ("json", "jsonl", "csv", "table", "urls"), leading=("url", "group")
)
