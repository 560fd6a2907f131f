"""The one gate for the files that a job writes. Before any work, it refuses a path where something would be lost."""

import os
import re
import stat
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from link_harvest import formats
from link_harvest.errors import UsageError
from link_harvest.patterns import lazy_pattern
from link_harvest.phrases import OptionRef, Phrase
from link_harvest.text.files import local_path

_SQLITE_MAGIC = b"SQLite format 3\0"
_SAMPLE_BYTES = 4096
# An input, and the output that may replace it.
_MAY_BE_ONE_FILE = (
    (OptionRef("baseline"), OptionRef("write_baseline")),
    (OptionRef("previous"), OptionRef("run")),
    ("OLD", OptionRef("run")),
)
# Besides its pages and their resources, a job reads these in a folder: archives, hosts' files and generators' settings.
_ALSO_READ = lazy_pattern(r"_redirects|robots\.txt|sitemap.*|\.gitignore|.*\.(?:warc|toml|ya?ml|py|[cm]?[jt]s)")
# How our outputs begin, and how a report in text ends.
_OUR_START = lazy_pattern(
    rb"#+ link-harvest |## Sources of |<!doctype html>.*<title>(?:Link|Migration) report: |::\w+ [^\n]*link-harvest"
    rb'|<\?xml [^\n]*\n<testsuites name="link-harvest |\{\n  "(?:ok|start|pages?|\$schema": "[^"]*sarif[^"]*)"'
    rb'|\[\]\n|(?:\[\n  \{\n    |\{)"(?:\w+Url|url|page)":|(?:\w+Url|url|kind),\w+,|(?:[^\n]*\n)?[A-Z]+  +[A-Z ]+\n'
    rb"|[^\n]+:\d+:\d+: (?:error|warning|notice): [^\n]+\]\n|(?:https?://\S+\n)+\S*\Z",
    re.DOTALL,
)
_OUR_END = lazy_pattern(rb"^(?:Passed|Failed|Done): .*\.\n\Z", re.MULTILINE)


class NamedFile(NamedTuple):
    """A path, and the option or operand that gave it."""

    label: str | OptionRef
    path: str
    is_database: bool = False  # it is written in place, and its own format is checked when it is opened

    @property
    def paths(self) -> list[str]:
        """The path, and those of the files that may come to lie beside it."""
        if not self.is_database:
            return [self.path]
        both = self.path, os.fspath(old_side_of(Path(self.path)))
        return [path + suffix for path in both for suffix in ("", "-wal", "-shm", "-journal")]


# Set by the command for its --out-file, and added to by the job that it runs.
_outputs: ContextVar[tuple[NamedFile, ...]] = ContextVar("outputs", default=())


@contextmanager
def claiming(outputs: Iterable[NamedFile], inputs: Iterable[NamedFile]) -> Iterator[None]:
    """Raises UsageError unless the outputs are safe to write. Within the block, no folder's walk yields them."""
    claimed = tuple(dict.fromkeys((*_outputs.get(), *outputs)))
    for one, other in combinations(claimed, 2):
        if _identities(one) & _identities(other):
            raise _refusal(one, Phrase("is also written by {}", other.label))
    token = _outputs.set(claimed)
    try:
        require_no_output(inputs)
        for output in claimed:
            if not output.is_database and is_sqlite_file(output.path):
                raise _refusal(output, "is a database, such as a run file or a cache")
        yield
    finally:
        _outputs.reset(token)


def require_no_output(inputs: Iterable[NamedFile]) -> None:
    """Raises UsageError if one of the job's outputs would replace an input, or a file that it reads in a folder."""
    outputs = [(output, _identities(output)) for output in _outputs.get()]
    for given in inputs if outputs else ():
        path = local_path(given.path)
        is_folder = os.path.isdir(path)  # noqa: PTH112 (this never raises)
        # A killed run has its newest pages in the second file.
        read = set(map(_identity, [0] if path == "-" else filter(os.path.exists, (path, path + "-wal"))))
        for output, written in outputs:
            if read & written and (given.label, output.label) not in _MAY_BE_ONE_FILE:
                raise _refusal(output, Phrase("is also read as {}", given.label))
            if is_folder and _is_below(output.path, path) and _is_users_document(output.path):
                raise _refusal(output, f"is one of the files in {given.path}, and no earlier report")


def require_unlinked(file: Path) -> None:
    """Raises UsageError if a file that a page links to is an output, which is written only when the job ends."""
    for output in _outputs.get():
        if (
            not output.is_database
            and _identity(output.path) == _identity(os.fspath(file))
            and _has_users_content(output.path)
        ):
            raise _refusal(output, "is a file that the pages link to, and no earlier report")


def own_outputs() -> set[str]:
    """Returns the real paths of the files that the running job writes."""
    return {os.path.realpath(output.path) for output in _outputs.get()}


def require_confined(output: NamedFile, key: str, settings: Path) -> None:
    """Keeps a settings file that may have come with a cloned repository to its own folder."""
    folder = os.path.realpath(settings.parent)
    for path in output.paths:
        names = Path(os.path.relpath(path, folder)).parts if _is_below(path, folder) else ()
        # Windows and macOS take other spellings for `.git`.
        is_git = any(name.lower().rstrip(". ") in (".git", "git~1") for name in names)
        if not names or is_git or os.path.realpath(path) != os.fspath(Path(folder, *names)):
            raise UsageError(
                f"{settings} was found automatically, so {key!r} must lie below its "
                f"folder, not behind a symlink and not in .git. If you trust it, name it with --config {settings}."
            )
    if not output.is_database and _has_users_content(output.path):
        raise UsageError(
            f"{settings} was found automatically, so {key!r} may not replace {output.path}, which is no earlier "
            f"report. Remove that file, or name the settings with --config {settings}."
        )


def is_sqlite_file(path: str | os.PathLike[str]) -> bool:
    return _ends_of(path)[0].startswith(_SQLITE_MAGIC)


def is_standard_output(path: str) -> bool:
    """Tells whether a path, such as /dev/stdout, names the file that stdout was redirected to."""
    return _identity(1) is not None and _identity(path) == _identity(1)


def old_side_of(run: Path) -> Path:
    """Returns the file in which a comparison keeps OLD, beside the run file of NEW."""
    return run.with_name(f"{run.stem}.old{run.suffix}") if run.name else run


def _refusal(output: NamedFile, problem: str) -> UsageError:
    return UsageError(Phrase("{} {} {}. Nothing was written; name another file.", output.label, output.path, problem))


def _identities(output: NamedFile) -> set[Hashable]:
    return set(map(_identity, output.paths)) - {None}


def _identity(file: str | int) -> Hashable:
    """Tells one file from another, whatever it is called. A device or a pipe has no content to lose, and gives None."""
    try:
        facts = os.stat(file)  # noqa: PTH116 (it also takes a descriptor)
    except OSError:
        return os.path.normcase(os.path.realpath(file)) if isinstance(file, str) else None
    except ValueError:
        return None
    return (facts.st_dev, facts.st_ino) if stat.S_ISREG(facts.st_mode) else None


def _is_below(path: str, folder: str) -> bool:
    """Also true of a path that only leads there, or only leads out, by a symlink."""
    return any(Path(form(path)).is_relative_to(form(folder)) for form in (os.path.abspath, os.path.realpath))


def _is_users_document(path: str) -> bool:
    real = os.path.realpath(path)
    name = Path(real).name.lower().removesuffix(".gz")
    is_read = _ALSO_READ.fullmatch(name) or any(name.endswith(row.extensions) for row in formats.INPUT_FORMATS.values())
    return bool(is_read or formats.format_of_file(real)) and _has_users_content(real)


def _has_users_content(path: str) -> bool:
    start, end = _ends_of(path)
    return bool(start.strip()) and not (_OUR_START.match(start) or _OUR_END.search(end))


def _ends_of(path: str | os.PathLike[str]) -> tuple[bytes, bytes]:
    """Returns the first and the last bytes of a regular file, and else nothing."""
    with suppress(OSError, ValueError):
        if os.path.isfile(path):  # noqa: PTH113 (opening a named pipe would block)
            with Path(path).open("rb") as file:
                start = file.read(_SAMPLE_BYTES)
                file.seek(max(0, file.seek(0, os.SEEK_END) - _SAMPLE_BYTES))
                return start, file.read()
    return b"", b""
