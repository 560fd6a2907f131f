"""The front matter of a source file: YAML between dashes, or TOML between plus signs."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from link_harvest.patterns import lazy_pattern

# Without a first key, dashes are a rule and what follows is text.
_FRONT_MATTER = lazy_pattern(
    r"(?:(?P<yaml>---)|\+\+\+)[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*+ *(?:[\"']?[\w$][\w .\"'-]*[:=]|\[\w|---|\+\+\+))"
    r"(?P<body>(?:.*\n)*?)(?(yaml)(?:---|\.\.\.)|\+\+\+)[ \t]*$",
    re.MULTILINE,
)
_ONE_LINE_TITLE = lazy_pattern(r"""^title[ \t]*[:=][ \t]*(?:"([^"\\\n]*)"|'([^'\n]*)'|([^\s"'|>].*))""", re.MULTILINE)


def without_front_matter(text: str) -> tuple[str, str | None]:
    """Returns the text with blank lines in its place, and its title. It avoids the YAML parser, for start-up time."""
    matter = _FRONT_MATTER.match(text)
    if not matter:
        return text, None
    title = _ONE_LINE_TITLE.search(matter["body"])
    return "\n" * matter[0].count("\n") + text[matter.end() :], "".join(title.groups("")).strip() if title else None


def parse_front_matter(text: str) -> Any:
    """Returns None if there is none, or if it cannot be parsed."""
    import tomllib

    matter = _FRONT_MATTER.match(text)
    try:
        return matter and (load_yaml if matter["yaml"] else tomllib.loads)(matter["body"])
    except (ValueError, RecursionError):
        return None


def load_yaml(text: str) -> Any:
    """Loads every scalar as a string, and passes over tags such as `!ENV`. Raises `ValueError` for bad syntax."""
    import yaml

    with explained_yaml_errors():
        return yaml.load(text, yaml.BaseLoader)


@contextmanager
def explained_yaml_errors() -> Iterator[None]:
    import yaml

    try:
        yield
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).replace('in "<unicode string>", ', "").split())) from None
