"""Lists the commands. Each is a module with a `SPEC`, imported when it is used."""

from importlib import import_module

from link_harvest.cli.invocation import CommandSpec

SUMMARIES = {
    "crawl": "Which links does this site have, and where does each lead?",
    "extract": "Which links are on this page, and why is each there?",
    "citations": "Which sources does this page cite, for which claims, and do they still stand?",
    "resources": "Which images, media, styles, scripts and icons does this page use?",
    "check": "What is broken, where, and what is new since the baseline?",
    "compare": "What did a migration lose, and which redirects would fix it?",
    "changes": "What changed on this site since the last run?",
    "review": "Which unit of context lets a reviewer judge a link?",
    "export": "Print a stored run again, with no network.",
    "login": "Sign in to a site in a browser, and save the session for the other commands.",
    "serve": "Offer the same jobs over HTTP, for n8n and other programs.",
    "mcp": "Offer the same jobs to agents, over MCP on stdio.",
    "completion": "Print the script that lets a shell complete commands and flags.",
}


def command_spec(name: str) -> CommandSpec:
    found: CommandSpec = import_module(f"{__name__}.{name}").SPEC
    return found
