"""What a run did not read, and what would read it."""

from collections import Counter

import msgspec

from link_harvest import urls
from link_harvest.store.reader import RunReader

_GREEDY_SHARE = 0.25
_GREEDY_LEAST = 3


class Shortfall(msgspec.Struct, frozen=True):
    cause: str  # interrupted, max-pages, max-depth, throttled or shell
    message: str


def shortfalls(run: RunReader) -> list[Shortfall]:
    found = []
    options = run.header.options
    if run.ending is None or run.ending.interrupted:
        path = run.database.path
        cure = (
            f"To go on, repeat the command with --run {path} --resume."
            if path
            else "With --run FILE a run can be resumed."
        )
        found.append(Shortfall("interrupted", f"Interrupted before the end. {cure}"))
    if count := run.count_targets("skipped = 'max-pages'"):
        cure = "Raise it to go further."
        if name := _greedy_parameter(run):
            cure = f"Many differ only in the query parameter {name!r}: "
            cure += f"try --drop-param {name} or --exclude, or raise the cap."
        found.append(
            Shortfall(
                "max-pages", f"--max-pages {options['max_pages']} left {counted(count, 'URL')} unrequested. {cure}"
            )
        )
    causes = {
        "max-depth": f"beyond --max-depth {options.get('max_depth')} went unread. Raise it, or use --all.",
        "throttled": "went unread because the server kept asking us to slow down. Lower --concurrency or --rate.",
        "shell": f"stayed empty because scripts did not build the content. {_shell_cure(run)}",
    }
    for cause, words in causes.items():
        if count := run.count_targets(f"unread = '{cause}'"):
            found.append(Shortfall(cause, f"{counted(count, 'page')} {words}"))
    return found


def _shell_cure(run: RunReader) -> str:
    if run.header.options.get("render") == "never":
        return "Leave out --render never."
    if run.render_log.browser_missing:
        return "Install Chromium, Chrome or Edge."
    return "Try a longer --timeout-ms, or --wait-for; crawl's --view pages and --view destinations have the cause."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _greedy_parameter(run: RunReader) -> str | None:
    """The parameter on most of the URLs that repeat another's path, if those are a good part of the crawl."""
    repeats: Counter[str] = Counter()
    total, previous = 0, None
    for (key,) in run.rows(
        "SELECT key FROM targets WHERE in_scope AND (seq IS NOT NULL OR skipped = 'max-pages') ORDER BY key"
    ):
        address = key.partition("?")[0]
        pairs = set(key.partition("?")[2].split("&"))
        if previous and previous[0] == address:
            repeats.update(set(urls.parameter_names("?" + "&".join(pairs - previous[1]))))
        total, previous = total + 1, (address, pairs)
    name, count = min(repeats.items(), key=lambda item: (-item[1], item[0]), default=(None, 0))
    return name if count >= max(_GREEDY_LEAST, total * _GREEDY_SHARE) else None
