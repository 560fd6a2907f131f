"""Declares the options of `check`, and those that `compare` shares."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypedDict, cast, get_args

from link_harvest.model.findings import AuditKind, CheckKind, CompareKind, FailOn, FindingKind, Severity
from link_harvest.model.sources import GeneratorName
from link_harvest.options import checks
from link_harvest.options.caching import CacheOptions
from link_harvest.options.crawling import PreviousOptions, SiteOptions
from link_harvest.options.declaration import FilePath, Option
from link_harvest.options.generators import checked_generators
from link_harvest.phrases import Phrase


def _kind(text: str, known: Sequence[str] = get_args(Literal[CheckKind, AuditKind, CompareKind])) -> None:
    if text not in known:
        raise ValueError(f"not a kind of finding. Choose from {', '.join(known)}")


def _revision(text: str) -> None:
    if not text.strip():  # a variable that CI did not set
        raise ValueError("is empty. Name a commit or a branch, such as origin/main")


def parse_severity(text: str) -> tuple[str, Severity]:
    """Reads `KIND=LEVEL`. A table in a settings file, or a mapping in Python, arrives as `KIND: LEVEL`."""
    kind, level, *_ = *re.split(r"\s*[=:]\s*", text.strip().lower(), maxsplit=1), ""
    if level not in get_args(Severity):
        raise ValueError(
            Phrase("not KIND=LEVEL. The levels are error, warning and notice; {--ignore} turns a kind off")
        )
    _kind(kind, get_args(FindingKind))
    return kind, cast(Severity, level)


class JudgeOptions(TypedDict, total=False):
    """The options that shape the judgement and not the run, and so also apply to a run file."""

    fail_on: Annotated[FailOn, Option("error", "The least severity of a new finding that fails the gate.", tuning=True)]
    ignore: Annotated[Sequence[str], Option((), "Turn a kind of finding off.", "KIND", check=_kind, tuning=True)]
    ignore_url: Annotated[
        Sequence[str],
        Option((), "Report nothing about a URL that matches.", "REGEX", check=checks.regular_expression, tuning=True),
    ]
    severity: Annotated[
        Sequence[str] | Mapping[str, str],
        Option(
            (), "Make a kind of finding an error, warning or notice.", "KIND=LEVEL", check=parse_severity, tuning=True
        ),
    ]
    forbid_host: Annotated[
        Sequence[str],
        Option((), "An old or staging host that no link may name.", "GLOB", check=checks.host_glob, tuning=True),
    ]
    max_occurrences: Annotated[
        int,
        Option(
            20,
            "Most places to keep for one finding; 0 keeps all, as html and lines do. Text and Markdown show three.",
            "N",
            minimum=0,
            tuning=True,
        ),
    ]


def defaults_for(output: str) -> dict[str, Any]:
    """Returns the options that an output needs unless they are given. These two let a person find every place."""
    return {"max_occurrences": 0} if output in ("html", "lines") else {}


class TargetOptions(TypedDict, total=False):
    """The options that say how to read a URL, a folder or source files."""

    external: Annotated[bool, Option(False, "Also request the URLs on every other host.")]
    also_host: Annotated[
        Sequence[str], Option((), "Also request the URLs on this host, such as a CDN.", "GLOB", check=checks.host_glob)
    ]
    alias: Annotated[
        Sequence[str],
        Option(
            (), "Take this host's URLs as the site's own (production's, on staging).", "HOST", check=checks.host_glob
        ),
    ]
    require_text: Annotated[
        str | None,
        Option(
            None,
            "Text that the start page must show when the run begins and ends, such as a user's name.",
            "TEXT",
            check=checks.some_text,
        ),
    ]
    generator: Annotated[
        GeneratorName | None,
        Option(None, "Read source files by this generator's rules (default: found from its config file)."),
    ]
    generators: Annotated[
        Mapping[str, Mapping[str, Any]] | None,
        Option(None, "By name, the rules of a site whose generator is not known.", parse=checked_generators),
    ]
    exclude_path: Annotated[
        Sequence[str], Option((), "In a folder, do not read these files; written as in .gitignore.", "GLOB")
    ]


class AuditOptions(SiteOptions, JudgeOptions, TargetOptions, total=False):
    """The options that `check` and `compare` share."""


class CheckOptions(AuditOptions, PreviousOptions, CacheOptions, total=False):
    """The keywords of `check`."""

    max_depth: Annotated[
        int | None, Option(None, "Read pages up to this many links from a start (default: all).", "N", minimum=0)
    ]
    audit: Annotated[
        bool,
        Option(False, "Also warn of faults in canonical links, hreflang, the sitemap, metadata and alt.", tuning=True),
    ]
    sources: Annotated[
        FilePath | None,
        Option(
            None,
            "The folder that the site was built from; findings then name its lines.",
            "DIR",
            tuning=True,
            local=True,
        ),
    ]
    since: Annotated[
        str | None,
        Option(
            None,
            "Fail only on the links that were added or broken since this git commit or branch.",
            "REF",
            check=_revision,
            tuning=True,
            local=True,
        ),
    ]
    staged: Annotated[
        bool, Option(False, "Check the files in git's index, as a commit would have them.", tuning=True, local=True)
    ]
    fix: Annotated[
        bool,
        Option(
            False, "Edit the source files where the right link is certain.", tuning=True, local=True, flag_only=True
        ),
    ]
    diff: Annotated[
        bool,
        Option(
            False,
            Phrase("Print what {--fix} would change, and write nothing."),
            tuning=True,
            local=True,
            flag_only=True,
        ),
    ]
    external_fragments: Annotated[
        bool,
        Option(
            False, Phrase("With {--external} or {--also-host}, also warn of fragments that other hosts' pages lack.")
        ),
    ]
    root: Annotated[
        FilePath | None,
        Option(
            None, "The folder that `/` means in a link (for Markdown, default: git's top level).", "DIR", local=True
        ),
    ]
    baseline: Annotated[
        FilePath | None,
        Option(None, "The problems in this file are known, and do not fail.", "FILE", tuning=True, local=True),
    ]
    write_baseline: Annotated[
        FilePath | None,
        Option(None, "Store today's problems in this file.", "FILE", tuning=True, local=True, writes="file"),
    ]
