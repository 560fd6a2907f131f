"""Declares the commands that read whole sites."""

from link_harvest.options.checking import CheckOptions
from link_harvest.options.command import Command
from link_harvest.options.comparing import ChangesOptions, CompareOptions
from link_harvest.options.crawling import CRAWL_DEFAULTS, CrawlOptions, ViewOptions
from link_harvest.report.formats import REPORT_OUTPUTS

CRAWL = Command(
    "crawl",
    CrawlOptions,
    ("json", "csv", "jsonl"),
    CRAWL_DEFAULTS,
    ("start", "domain", "max_depth", "max_pages", "all", "view", "dedupe"),
)
EXPORT = Command("export", ViewOptions, CRAWL.outputs)
CHECK = Command(
    "check",
    CheckOptions,
    REPORT_OUTPUTS,
    leading=(
        "sources",
        "since",
        "staged",
        "fix",
        "diff",
        "baseline",
        "write_baseline",
        "fail_on",
        "ignore",
        "external",
        "also_host",
        "alias",
        "forbid_host",
    ),
)
CHANGES = Command(
    "changes",
    ChangesOptions,
    ("text", "json", "csv", "markdown", "html"),
    leading=("run", "exit_code", "ignore_url", "drop_param", "exclude"),
)
COMPARE = Command(
    "compare",
    CompareOptions,
    REPORT_OUTPUTS,
    leading=(
        "urls",
        "redirect_map",
        "suggest_redirects",
        "patterns",
        "ignore_role",
        "via_old",
        "assets",
        "old_auth",
        "old_header",
        "fail_on",
        "alias",
    ),
)
