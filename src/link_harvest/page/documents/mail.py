"""Reads the body of an e-mail as a mail program shows it, with any forwarded messages and without other attachments."""

import email
import email.policy
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from email.message import Message
from typing import cast

from msgspec.structs import replace

from link_harvest.errors import UnreadableDocumentError
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.page.documents.markup import read_markup
from link_harvest.page.documents.plain import text_as_html
from link_harvest.page.sources.conversion import source_text
from link_harvest.page.text import collapse, well_formed

_FIX = "Save the message again as .eml, or save its text."
_MAIL_HEADERS = ("from", "to", "subject", "date", "message-id", "mime-version", "content-type")


def read_email(body: bytes | str, options: ParseOptions) -> Document:
    data = well_formed(body).encode() if isinstance(body, str) else body
    # Python's decoder takes neither CR for a line end, nor the spaces that may pad a soft line break.
    data = re.sub(rb"=[ \t]+\n", b"=\n", re.sub(rb"\r\n?", b"\n", data))
    # The newer policy loses the parts of a message whose boundary is not quoted as it should be.
    message = email.message_from_bytes(data.removeprefix(BOM_UTF8).lstrip(), policy=email.policy.compat32)
    if not any(name in message for name in _MAIL_HEADERS):
        raise UnreadableDocumentError("It is no e-mail: it does not begin with a message's headers.", _FIX)
    parts = list(_shown_parts(message))
    if not parts:
        raise UnreadableDocumentError("The e-mail has no text: it is encrypted, damaged or only attachments.", _FIX)
    document = read_markup("".join(f"<div>{_as_html(part, options)}</div>" for part in parts), options)
    written = next((value for name, value in message.raw_items() if name.lower() == "subject"), "")
    subject = collapse(well_formed(str(email.policy.default.header_fetch_parse("subject", written))))
    return replace(document, facts=replace(document.facts, title=subject or None))


def _shown_parts(part: Message) -> Iterator[Message]:
    if not part.is_multipart():
        if part.get_content_type() in ("text/html", "text/plain") and part.get_content_disposition() != "attachment":
            yield part
        return
    children = [list(_shown_parts(child)) for child in cast(list[Message], part.get_payload())]
    if part.get_content_subtype() == "alternative":  # the same text in several forms, the richest last
        children = [each for each in children if any(shown.get_payload() for shown in each)][-1:]
    for each in children:
        yield from each


def _as_html(part: Message, options: ParseOptions) -> str:
    if transfer := part.get("content-transfer-encoding"):  # with a space after its name, Python would not decode
        part.replace_header("content-transfer-encoding", str(transfer).strip())
    text, _ = source_text(
        cast(bytes, part.get_payload(decode=True)), replace(options, charset=part.get_content_charset())
    )
    if part.get_content_subtype() == "html":
        return text
    if str(part.get_param("format")).lower() == "flowed":  # RFC 3676: a last space joins a line to the next
        text = re.sub(r" \n>* ?(?=.)", "" if str(part.get_param("delsp")).lower() == "yes" else " ", text)
    return text_as_html(text)
