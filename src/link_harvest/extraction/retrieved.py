"""Holds a page's bytes before they are parsed, or the finding that says why there are none."""

from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.errors import PageTooLargeError
from link_harvest.formats import DOWNLOAD_TYPES, FORMAT_BY_MEDIA_TYPE, PAGE_FORMATS, format_of_response
from link_harvest.model.pages import Page, PageFinding, TooLargeFinding
from link_harvest.page import sniff
from link_harvest.phrases import Phrase

if TYPE_CHECKING:
    from link_harvest.retrieve.response import Response

_ACTIONS_BY_CAUSE: dict[object, str] = {
    "timeout": Phrase("Try again, or raise {--timeout-ms}."),
    "dns": "Check the host name and the network.",
    "connection": "Check that the server is up and the port is right, then try again.",
    "tls": Phrase("Trust its certificate with SSL_CERT_FILE, or pass {--insecure}."),
    "redirect-loop": Phrase("Open it in a browser; if it needs a session, pass {--storage-state}."),
    "refused-address": Phrase("If you trust the host, let it through with {--allow-host}."),
    "local-error": "This machine, not the site, is the cause. Fix that and try again.",
    "trap": "Check the URL.",
    401: Phrase("Pass credentials with {--auth}, {--header} or {--storage-state}."),
    403: Phrase("Pass credentials with {--auth}, {--header} or {--storage-state}, or ask the site to let you in."),
    429: Phrase("Try again later, with a lower {--rate}."),
}
_ACTIONS_BY_KIND = {
    sniff.EMPTY: "Check that the page was saved or sent whole.",
    **dict.fromkeys((sniff.MHTML, sniff.SAFARI_ARCHIVE), 'Save the page again as "HTML only".'),
    **dict.fromkeys((sniff.UNMARKED_UTF_16, sniff.UTF_32), "Save it as UTF-8."),
}
CHALLENGE_ACTION = Phrase(
    "Pass the challenge in a browser and give its {--storage-state}, or save the page and extract the file."
)


class Retrieved(msgspec.Struct, frozen=True):
    """A page's bytes and metadata before parsing."""

    page: Page
    source_url: str | None = None
    body: bytes | str = b""
    format: str | None = None  # None leaves it to the content
    charset: str | None = None
    finding: PageFinding | None = None  # set when there is nothing to parse
    original: bytes | None = None  # a rendered page as it was sent, which gives its links their lines
    original_charset: str | None = None

    @property
    def web_url(self) -> str | None:
        """The page's own http or https URL, if it has one."""
        return self.source_url if self.source_url and self.source_url.startswith(urls.WEB_SCHEMES) else None

    @property
    def is_pdf(self) -> bool:
        """Goes by the content too, since a downloaded paper often has no extension or the wrong media type."""
        head = self.body[:5]
        return self.format == "pdf" or head == (b"%PDF-" if isinstance(head, bytes) else "%PDF-")


def failed(page: Page, message: str, next_action: str, *, retryable: bool = False) -> Retrieved:
    return Retrieved(page, finding=PageFinding("retrieval-failure", message, next_action, 1, retryable))


def too_large(page: Page, error: PageTooLargeError) -> Retrieved:
    message = f"No page: too-large ({error.cause[:1].lower()}{error.cause[1:].removesuffix('.')})."
    return Retrieved(page, finding=TooLargeFinding("retrieval-failure", message, error.fix, 1, False))


def not_html(page: Page, what: str) -> Retrieved:
    action = "Give an HTML or Markdown page. extract and citations also read a PDF or a .docx file."
    if what in _ACTIONS_BY_KIND:
        action = _ACTIONS_BY_KIND[what]
    elif what in FORMAT_BY_MEDIA_TYPE and not FORMAT_BY_MEDIA_TYPE[what].is_page:
        action = Phrase("Give {--types all} to list the files that it refers to.")
    elif what.startswith("text/"):
        action = Phrase("Give an HTML or Markdown page, or say that this is one with {--input-format}.")
    return Retrieved(page, finding=PageFinding("content-invalid", f"It is {what}, not a page to read.", action, 1))


def unknown_extension(page: Page, extension: str) -> Retrieved:
    action = Phrase(
        "Convert it to a format that is read ({}), or say that it is one with {--input-format}.",
        ", ".join(PAGE_FORMATS),
    )
    return Retrieved(
        page, finding=PageFinding("content-invalid", f"There is no reader for {extension} files.", action, 1)
    )


def from_response(page: Page, response: "Response", forced: str | None = None, route: str = "") -> Retrieved:
    """`response` ends the chain of redirects. `route` is an app's `#/path`."""
    url = response.url + route
    page = replace(page, final_url=url if response.status else None, status=response.status)
    page = replace(page, content_type=response.content_type)
    if not response.ok:
        return _failure(page, response)
    if response.challenge:
        finding = PageFinding("content-invalid", "The page is behind a bot challenge.", CHALLENGE_ACTION, 1)
        return Retrieved(page, finding=finding)
    row = format_of_response(response.media_type, urls.path(response.url))
    kind = forced or (row.name if row else None)
    if response.media_type in DOWNLOAD_TYPES and (response.body or b"").startswith(b"%PDF-"):
        kind = "pdf"
    if kind is None or response.body is None:
        return not_html(page, response.media_type or "binary data")
    return Retrieved(page, url, response.body, kind, response.charset)


def _failure(page: Page, response: "Response") -> Retrieved:
    if isinstance(response.problem, PageTooLargeError):
        return too_large(page, response.problem)
    if response.error == "too-large":  # for the browser
        return too_large(page, PageTooLargeError(response.detail or "", Phrase("Read it with {--render never}.")))
    if response.challenge:
        return failed(page, f"No page: {response.describe()}, from a bot challenge.", CHALLENGE_ACTION)
    usual = "Try again later." if response.temporary else "Check the URL in a browser."
    action = _ACTIONS_BY_CAUSE.get(response.error or response.skipped or response.status, usual)
    return failed(page, f"No page: {response.describe()}.", action, retryable=response.temporary)
