"""Reads settings files: shared options at the top, the rest in a table per command."""

import os
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from link_harvest import urls
from link_harvest.errors import UsageError
from link_harvest.options.command import Command
from link_harvest.options.declaration import Field, fields_of
from link_harvest.options.files import outputs_in
from link_harvest.options.resolving import nearest, validate
from link_harvest.options.shared import ClientOptions
from link_harvest.text.files import git_top, read_toml
from link_harvest.writing.gate import require_confined

_TOOL = "link-harvest"
_CREDENTIALS = ("auth", "header", "storage_state", "old_auth", "old_header")


def load_settings(
    named: str | None,
    flags: dict[str, Any],
    operands: list[str],
    command: Command,
    names: Collection[str],
    command_named: Callable[[str], Command],
) -> tuple[dict[str, Any], Path | None]:
    """Returns `flags` over the command's settings, and their file: `named`, or else the nearest up to git's top.

    Every table is checked, so that a typo shows on the first run and not only when its command is used.
    """
    path = Path(named) if named else _find()
    if path is None:
        return flags, None
    document = _parse(path)
    tables = {key: value for key, value in document.items() if key in names and isinstance(value, dict)}
    top = {key: value for key, value in document.items() if key not in tables}
    for key in top:
        commands = _misplaced(key, names, command_named)
        if commands:
            raise UsageError(f"{path}: {key!r} belongs in a command's table. Move it under [{commands[0]}].")
    fields = command.fields()
    settings = {
        name: value for name, value in _read(path, top, fields_of(ClientOptions), names).items() if name in fields
    }
    for name, table in tables.items():
        values = _read(path, table, command_named(name).fields(), ())
        if name == command.name:
            settings |= values
    if not named and path.parent.parts:
        settings = {name: _as_from(path.parent, fields[name], value) for name, value in settings.items()}
    if not named:
        _refuse_explicit(path, [fields[name] for name in settings if name not in flags], settings | flags, operands)
    return settings | flags, path


def _refuse_explicit(path: Path, found: list[Field], given: dict[str, Any], operands: list[str]) -> None:
    """Keeps a file that came with a cloned repository from running a program, steering credentials or doing damage."""
    for field in found:
        for output in outputs_in([field], given):
            require_confined(output, field.key, path)
    has_credentials = os.environ.get("LINK_HARVEST_AUTH") or any(given.get(name) for name in _CREDENTIALS)
    typed = filter(None, map(urls.resolve_web, [*operands, *given.get("start", ())]))
    has_credentials = has_credentials or any(url != urls.without_credentials(url) for url in typed)
    for field in found:
        if field.name == "hosts" and any(host.get("header") for host in given["hosts"].values()):
            raise UsageError(
                f"{path} was found automatically, so it may not set a host's 'header'. "
                f"If you trust it, name it with --config {path}."
            )
        if field.option.explicit or (field.option.receives_credentials and has_credentials and given[field.name]):
            raise UsageError(
                f"{path} was found automatically, so it may not set {field.key!r}. "
                f"If you trust it, name it with --config {path}; else give {field.flag} yourself."
            )


def directories_searched() -> list[Path]:
    """Returns the working directory and, in a git repository, those above it up to the top, as relative paths."""
    here = Path.cwd()
    top = git_top(here) or here
    return [Path(*[".."] * levels) for levels in range(len(here.parts) - len(top.parts) + 1)]


def _find() -> Path | None:
    for directory in directories_searched():
        own, project = directory / f"{_TOOL}.toml", directory / "pyproject.toml"
        if own.is_file():
            return own
        # Someone else's pyproject.toml is not ours to parse, or to fail on.
        if project.is_file() and _TOOL.encode() in project.read_bytes().replace(b"\0", b""):
            return project
    return None


def _as_from(directory: Path, field: Field, value: Any) -> Any:
    """Makes the paths in a list mean from below the settings' directory what they mean in it."""
    if field.name == "exclude_path":
        prefix = re.sub(r"[\[\]*?]", r"\\\g<0>", directory.resolve().as_posix())
        return [each for glob in value for each in (glob, _glob_below(prefix, glob))]
    if field.option.reads:
        return [str(directory / each) if os.path.exists(directory / each) else each for each in value]  # noqa: PTH110
    return value


def _glob_below(prefix: str, glob: str) -> str:
    sign, pattern = "!" * glob.startswith("!"), glob.removeprefix("!").removeprefix("./")
    is_anchored = "/" in pattern.rstrip("/")
    return f"{sign}{prefix}/{'' if is_anchored else '**/'}{pattern.lstrip('/')}"


def _parse(path: Path) -> dict[str, Any]:
    document = read_toml(path, "the settings file")
    if path.name != "pyproject.toml" and "tool" not in document:
        return document
    tools = document.get("tool", {})
    own = tools.get(_TOOL, {}) if isinstance(tools, dict) else None
    if not isinstance(own, dict):
        raise UsageError(f"{path}: tool.{_TOOL} must be a table. Write [tool.{_TOOL}] above the settings.")
    return own


def _name(key: str) -> str:
    return key.replace("-", "_")


def _misplaced(key: str, names: Collection[str], command_named: Callable[[str], Command]) -> list[str]:
    if _name(key) in fields_of(ClientOptions):
        return []
    return [name for name in names if _name(key) in command_named(name).fields()]


def _read(path: Path, table: dict[str, Any], fields: dict[str, Field], tables: Collection[str]) -> dict[str, object]:
    values = {}
    for key, value in table.items():
        field = fields.get(_name(key))
        if field is None:
            known = [*(field.key for field in fields.values()), *tables]
            raise UsageError(f"{path}: unknown key {key!r}. {nearest(key, known)}")
        if field.option.flag_only:
            raise UsageError(f"{path}: a settings file may not set {key!r}. Give {field.flag} on the command line.")
        try:
            values[field.name] = validate(field, value, in_table=True)
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
        if field.kind == "path":
            values[field.name] = str(path.parent / value)
    return values
