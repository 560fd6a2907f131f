"""Declares the commands that read single pages."""

from link_harvest.options.command import Command
from link_harvest.options.extracting import CitationCommandOptions, ExtractManyOptions, ResourceCommandOptions

EXTRACT = Command("extract", ExtractManyOptions, ("json", "jsonl", "csv", "table"), leading=("url", "policy", "within"))
CITATIONS = Command(
    "citations",
    CitationCommandOptions,
    ("json", "jsonl", "csv", "table", "markdown"),
    leading=("external_only", "query", "top", "verify", "fail_on", "url"),
)
RESOURCES = Command(
    "resources", ResourceCommandOptions, ("json", "jsonl", "csv", "table", "urls"), leading=("url", "group")
)
