"""Validates requests: JSON objects whose keys, types and schema derive from the declared options."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Literal, NoReturn

import msgspec
from msgspec import UNSET, Meta
from msgspec.structs import asdict, replace

from link_harvest.crawl.start.targets import web_starts
from link_harvest.errors import UsageError
from link_harvest.limits import WHOLE_SITE_PAGES
from link_harvest.options import checks
from link_harvest.options.crawling import CRAWL_DEFAULTS
from link_harvest.options.declaration import Field
from link_harvest.options.resolving import nearest, validate
from link_harvest.page.policies.built_in import BUILT_IN
from link_harvest.patterns import lazy_pattern
from link_harvest.phrases import OptionRef, Phrase, Spelling, respelled
from link_harvest.retrieve.fetcher import SITE_CONNECTIONS

INLINE_FILES = ("baseline", "redirect_map", "urls")  # a request has their text in place of a path

# The most that a caller may request. `max_pages` is the operator's to set.
_MAXIMA = {
    "concurrency": SITE_CONNECTIONS,
    "retries": 10,
    "timeout_ms": 120_000,
    "settle_ms": 60_000,
    "max_rounds": 200,
}
_MOST_ITEMS = 200
_CHEAP_PATTERN_CHARS = 300
_FOLDER_OPTIONS = ("site_url", "old_site_url", "exclude_path", "generator", "generators")
# Host would reach other sites at an allowed address. The rest could spoil a connection that the next caller inherits.
_OUR_HEADERS = ("host", "content-length", "transfer-encoding", "connection", "upgrade", "expect")
_Text = Annotated[str, Meta(max_length=8192)]

_MISSING = lazy_pattern(r"Object missing required field `([a-z]+)`")
_UNKNOWN = lazy_pattern(r"Object contains unknown field `(.*)`", re.DOTALL)


def is_for_callers(field: Field) -> bool:
    """Excludes what names a file, a program or a service, spends the operator's keys, or lifts a guard or a limit."""
    option = field.option
    return not (
        option.local
        or option.explicit
        or option.flag_only
        or field.kind in ("path", "table")
        or field.name in _FOLDER_OPTIONS
    )


class Form:
    """The keys that one route or tool accepts, with their decoder and schema."""

    def __init__(self, name: str, fields: Iterable[Field], *, max_pages: int, required: Collection[str] = ()) -> None:
        self.fields = {field.name: _narrowed(field) for field in fields}
        self._by_key = {field.camel: field for field in self.fields.values()}
        self.spelling: Spelling = partial(_as_key, {name: field.camel for name, field in self.fields.items()})
        self._maxima = _MAXIMA | {"max_pages": max_pages}
        members = [
            (name, self._type(field)) if name in required else (name, self._type(field), UNSET)
            for name, field in self.fields.items()
        ]
        self.type = msgspec.defstruct(name, members, kw_only=True, rename="camel", forbid_unknown_fields=True)

    def decode(self, body: bytes | bytearray) -> dict[str, Any]:
        """Returns the options that the JSON gives, each valid, under their Python names."""
        try:
            return self.read(msgspec.json.decode(body, type=dict[str, Any]))
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise UsageError(f"The body is not JSON ({error}). Send one object, in UTF-8.") from None

    def read(self, keys: Mapping[str, Any]) -> dict[str, Any]:
        """Workflow tools mix up text, numbers and switches, and send null or "" for what was left empty."""
        meant = {key: _as_meant(self._by_key.get(key), value) for key, value in keys.items() if key or value}
        try:
            present = {key: value for key, value in meant.items() if value is not UNSET}
            given = asdict(msgspec.convert(present, self.type, strict=False))
        except msgspec.ValidationError as error:
            raise UsageError(self._explain(str(error))) from None
        return {name: _checked(self.fields[name], value) for name, value in given.items() if value is not UNSET}

    def _explain(self, problem: str) -> str:
        keys = list(self._by_key)
        if unknown := _UNKNOWN.fullmatch(problem):
            key = unknown[1][:80]
            guess = nearest(key, keys)
            fix = f"{guess} " if guess.endswith("?") else ""
            return f"{key!r} cannot be given here. {fix}The keys are: {', '.join(keys)}."
        if missing := _MISSING.fullmatch(problem):
            return Phrase("{} is missing. {}", missing[1], self.fields[missing[1]].option.help)
        problem, _, place = problem[:300].replace("`", "").partition(" - at $.")
        return f"{place}: {problem}." if place else f"{problem}."

    def _type(self, field: Field) -> Any:
        maximum = self._maxima.get(field.name)
        bounds = Meta(ge=field.option.minimum, le=maximum)
        text: Any = str if field.kind == "text" and field.name in ("html", *INLINE_FILES) else _Text
        if field.choices:
            # Some clients and models' interfaces cannot read an `enum` that has no `type`.
            text = Annotated[Literal[field.choices], Meta(extra_json_schema={"type": "string"})]
        kinds: Mapping[str, Callable[[], Any]] = {
            "switch": lambda: bool,
            "integer": lambda: Annotated[int, bounds],
            "number": lambda: Annotated[float, bounds],
            "text": lambda: text,
            "switch-or-text": lambda: bool | text,
            "list": lambda: Annotated[list[text], Meta(max_length=_MOST_ITEMS)] | text,
        }
        declared = kinds[field.kind]()
        if field.name.endswith("header"):
            declared |= Annotated[dict[_Text, _Text], Meta(max_length=_MOST_ITEMS)]
        if field.nullable:
            declared |= None
        return Annotated[declared, self._notes(field, maximum)]

    def _notes(self, field: Field, maximum: int | None) -> Meta:
        default, description = field.option.default, str(respelled(field.meaning, self.spelling))
        if default in (None, ()):
            return Meta(description=description)
        return Meta(
            description=description, extra_json_schema={"default": min(default, maximum) if maximum else default}
        )


def _as_meant(field: Field | None, value: object) -> object:
    if field is None:
        return value
    if (value is None and not field.nullable) or (value == "" and field.name != "html"):
        return UNSET
    if field.kind == "switch-or-text" and isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower(), value)
    if field.kind in ("integer", "number", "switch"):
        return value.strip() if isinstance(value, str) else value
    if isinstance(value, dict):
        return {key: _as_text(each) for key, each in value.items()}
    return list(map(_as_text, value)) if isinstance(value, list) else _as_text(value)


def _as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _as_key(keys: Mapping[str, str], option: OptionRef) -> str | OptionRef:
    """An option that callers cannot give is the operator's, and stays a flag."""
    return option.written_as(keys[option.name]) if option.name in keys else option


def _checked(field: Field, value: object) -> object:
    """Long patterns can take minutes just to compile. They are left to the worker, which checks all options again."""
    is_costly = field.option.check is checks.regular_expression and len(str(value)) > _CHEAP_PATTERN_CHARS
    return value if is_costly else validate(field, value)


def _narrowed(field: Field) -> Field:
    if field.option.check is checks.header:
        return replace(field, option=replace(field.option, check=_callers_header))
    if field.name == "max_rounds":
        return reworded(field, Phrase("Most rounds of {--scroll} on one page."))
    return replace(field, choices=tuple(BUILT_IN)) if field.name == "policy" else field


def _callers_header(text: str) -> None:
    checks.header(text)
    if (name := text.partition(":")[0].strip()).lower() in _OUR_HEADERS:
        raise ValueError(f"{name} is set by the service. Leave it out")


def reworded(field: Field, description: str, **changes: Any) -> Field:
    return replace(field, option=replace(field.option, help=description, **changes))


def require_urls(key: str, texts: Sequence[str]) -> None:
    """The worker would refuse a path as well, but only when the job's turn has come."""

    def refuse(_: object) -> NoReturn:
        raise UsageError(
            f"{key} is not an http or https URL, and local files are not read here. Write https://example.com/"
        )

    if not texts:
        raise UsageError(f"{key} is empty. Give a URL, as in https://example.com/")
    web_starts(texts, refuse)


def capped(command: str, options: dict[str, Any], max_pages: int) -> dict[str, Any]:
    """A form holds what was given under the operator's cap. This does the same for the default."""
    usual = CRAWL_DEFAULTS["max_pages"] if command == "crawl" and not options.get("all") else WHOLE_SITE_PAGES
    return {"max_pages": min(usual, max_pages)} | options
