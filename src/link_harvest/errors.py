"""Defines the public exceptions. A page that fails is a result, not one of these."""

from link_harvest.phrases import Phrase


class LinkHarvestError(Exception):
    """The job could not be done. The message names the cause and the fix."""


class _CauseAndFixError(LinkHarvestError):
    """Keeps the cause and the fix apart as well, for a job that makes a finding of them."""

    def __init__(self, cause: str, fix: str = "", *, message: str | None = None) -> None:
        super().__init__(message or Phrase.of(filter(None, (cause, fix)), " "))
        self.cause, self.fix = cause, fix


class UsageError(LinkHarvestError, ValueError):
    """An option, a pattern or a settings file is wrong."""


class InputError(LinkHarvestError):
    """A file or folder that the job needs is missing or is not what it should be."""


class NoPagesError(InputError):
    """A folder has no file to check."""


class OutputError(LinkHarvestError):
    """The result could not be written."""


class StartError(LinkHarvestError):
    """No start page could be read."""


class RunFileError(LinkHarvestError):
    """A run file cannot be created, opened or written."""


class BrowserError(LinkHarvestError):
    """Rendering was required and no browser could be started or reached."""


class MissingExtraError(_CauseAndFixError):
    """The job needs an optional set of dependencies."""

    @classmethod
    def for_extra(cls, extra: str, job: str) -> "MissingExtraError":
        return cls(
            Phrase('{} needs the "{}" extra.', job, extra), f'In a clone of link-harvest, run: pip install ".[{extra}]"'
        )


class TotalTimeoutError(LinkHarvestError, TimeoutError):
    """The call took longer than its `total_timeout`."""


class PageTooLargeError(_CauseAndFixError):
    """A page has more bytes or records than the limit. Most jobs turn this into the `too-large` result."""


def too_many_links(limit: int) -> PageTooLargeError:
    return PageTooLargeError(f"The page has more than {limit:,} links.", Phrase("Raise {--max-page-links} to read it."))


class UnreadableDocumentError(_CauseAndFixError):
    """A document cannot be read, as when a PDF is encrypted or damaged. The jobs turn this into a finding."""
