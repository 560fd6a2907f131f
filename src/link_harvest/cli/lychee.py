"""Helps someone who comes from lychee: names the counterpart of its flags, and notices its settings."""

from pathlib import Path

from link_harvest.options.settings import directories_searched

_GUIDE = 'See "Coming from lychee" in docs/guides/check-documentation.md.'
_FILES = ("lychee.toml", ".lycheeignore")
FLAG_HINTS = {
    "--offline": "That is the default: other hosts are requested only with --external.",
    "--include-fragments": "That is the default: fragments are judged unless you give --ignore missing-fragment.",
    "--no-progress": "Progress is shown only on a terminal.",
    "--root-dir": "Use --root.",
    "--base-url": "Use --site-url.",
    "--format": "Use --output.",
    "--accept": "A 403 or a 429 is only a warning here. --ignore-url silences a URL.",
    "--max-concurrency": "--concurrency sets the number for each host.",
    "--max-retries": "Use --retries.",
}


def settings_hint() -> str | None:
    files = (directory / name for directory in directories_searched() for name in _FILES)
    file = next(filter(Path.is_file, files), None)
    return f"{file} is not read. Put its settings in link-harvest.toml. {_GUIDE}" if file else None
