"""Reads a web app manifest as a document of its own."""

from link_harvest.model.documents import Document, ParseOptions
from link_harvest.page.html.json_references import json_urls, manifest_urls
from link_harvest.page.resource_files import document_of_urls
from link_harvest.text.files import decode


def read_manifest(body: bytes | str, options: ParseOptions) -> Document:
    text, encoding = decode(body) if isinstance(body, bytes) else (body.removeprefix("\ufeff"), None)
    try:
        found = json_urls(text, manifest_urls)
    except ValueError:  # a browser also takes a manifest that is not JSON as an empty one
        found = []
    return document_of_urls(found, "manifest", encoding, options)
