"""The options of `compare` and `changes`."""

from collections.abc import Mapping, Sequence
from typing import Annotated, TypedDict, get_args

from link_harvest.model.comparison import Role, RuleStyle
from link_harvest.options import checks
from link_harvest.options.checking import AuditOptions, TargetOptions
from link_harvest.options.crawling import SiteOptions
from link_harvest.options.declaration import FilePath, Option
from link_harvest.phrases import Phrase


class OldSideOptions(TypedDict, total=False):
    """The options that are for OLD alone."""

    old_auth: Annotated[
        str | None,
        Option(
            None,
            Phrase("Basic authentication for OLD; {--auth} is for NEW."),
            "USER:PASSWORD",
            check=checks.user_and_password,
            secret=True,
        ),
    ]
    old_header: Annotated[
        Sequence[str] | Mapping[str, str],
        Option(
            (), Phrase("A header for OLD; {--header} is for NEW."), "'NAME: VALUE'", check=checks.header, secret=True
        ),
    ]
    old_site_url: Annotated[
        str | None,
        Option(
            None,
            "The URL that OLD stands for, if it is a folder.",
            "URL",
            check=checks.web_url,
            receives_credentials=True,
        ),
    ]


class CompareOptions(AuditOptions, OldSideOptions, total=False):
    """The keywords of `compare`."""

    redirect_map: Annotated[
        FilePath | None,
        Option(None, "Where each old URL should lead: CSV, or Netlify's format.", "FILE", tuning=True, local=True),
    ]
    suggest_redirects: Annotated[
        RuleStyle | None, Option(None, "Print the suggestions as rules, instead of the report.", tuning=True)
    ]
    patterns: Annotated[
        bool, Option(False, "Fold the suggested rules into patterns and their exceptions.", tuning=True)
    ]
    urls: Annotated[
        Sequence[FilePath],
        Option(
            (),
            "More old URLs: a list, or a Search Console or analytics export.",
            "FILE",
            tuning=True,
            local=True,
            reads=True,
        ),
    ]
    ignore_role: Annotated[Sequence[Role], Option((), "Leave out the old URLs of this role.", choices=get_args(Role))]
    via_old: Annotated[bool, Option(False, "After the cut-over: request the old URLs themselves.")]
    assets: Annotated[
        bool, Option(True, "Leave out OLD's images, styles, scripts and fonts, unless a link leads to them.")
    ]


class ChangesOptions(SiteOptions, TargetOptions, OldSideOptions, total=False):
    """The keywords of `changes`."""

    exit_code: Annotated[
        bool, Option(False, "Fail if anything changed, or if NEW could not be read whole.", tuning=True)
    ]
    ignore_url: Annotated[
        Sequence[str],
        Option(
            (),
            "Report nothing about a page or link that matches.",
            "REGEX",
            check=checks.regular_expression,
            tuning=True,
        ),
    ]
    ignore_text: Annotated[
        Sequence[str],
        Option((), "Report nothing about text that matches.", "REGEX", check=checks.regular_expression, tuning=True),
    ]
