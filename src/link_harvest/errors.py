"""Defines the public exceptions. A page that fails is a result, not one of these."""


class LinkHarvestError(Exception):
    """The job could not be done. The message names the cause and the fix."""


class UsageError(LinkHarvestError, ValueError):
    """An option, a pattern or a settings file is wrong."""


class InputError(LinkHarvestError):
    """A file or folder that the job needs is missing or is not what it should be."""


class OutputError(LinkHarvestError):
    """The result could not be written."""


class StartError(LinkHarvestError):
    """No start page could be read."""


class RunFileError(LinkHarvestError):
    """A run file cannot be created, opened or written."""


class BrowserError(LinkHarvestError):
    """Rendering was required and no browser could be started."""


class MissingExtraError(LinkHarvestError):
    """The job needs an optional set of dependencies."""

    @classmethod
    def for_extra(cls, extra: str, job: str) -> "MissingExtraError":
        return cls(f'{job} needs the "{extra}" extra. In a clone of link-harvest, run: pip install ".[{extra}]"')


class TotalTimeoutError(LinkHarvestError, TimeoutError):
    """The call took longer than its `total_timeout`."""


class PageTooLargeError(LinkHarvestError):
    """A page has more bytes or records than the limit. Most jobs turn this into the `too-large` result."""


def too_many_links(limit: int) -> PageTooLargeError:
    return PageTooLargeError(f"The page has more than {limit:,} links. Raise --max-page-links to read it.")


class UnreadableDocumentError(LinkHarvestError):
    """A document cannot be read, as when a PDF is encrypted or damaged. The jobs turn this into a finding."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)
        self.cause, self.fix = cause, fix

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}"
