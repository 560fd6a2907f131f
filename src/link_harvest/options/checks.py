"""Checks single option values. Each function raises ValueError with what to write instead."""

import re

from link_harvest.patterns import lazy_pattern
from link_harvest.urls import resolve_web

_HEADER_NAME = lazy_pattern(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = lazy_pattern(r"[\x00-\x08\x0a-\x1f\x7f]")


def regular_expression(text: str) -> None:
    try:
        re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression ({error}). Escape special characters; `.*` is any text") from None


def web_url(text: str) -> None:
    if resolve_web(text) is None:
        raise ValueError("not a web URL. Write it whole, as in https://example.com/")


def socket_url(text: str) -> None:
    if not text.startswith(("ws://", "wss://")) or resolve_web("http" + text.removeprefix("ws")) is None:
        raise ValueError("not a WebSocket URL. Write it as the server printed it, as in ws://10.0.0.2:3000/TOKEN")


def host(text: str) -> None:
    if re.search(r"[/?#@\\]", text) or resolve_web(f"http://{text}/") is None:
        raise ValueError("not a host. Write example.com or example.com:8080, with no scheme or path")


def header_value(text: str) -> None:
    if _CONTROL.search(text):
        raise ValueError("holds a line break or a control character. Remove it")


def header(text: str) -> None:
    name, colon, value = text.partition(":")
    if not colon or not _HEADER_NAME.fullmatch(name.strip()):
        raise ValueError("not a header. Write it as 'Name: value'")
    header_value(value)


def user_and_password(text: str) -> None:
    if ":" not in text:
        raise ValueError("has no colon. Write it as USER:PASSWORD")


def host_glob(text: str) -> None:
    if not text or any(mark in text for mark in "/#@\\ ,"):
        raise ValueError("not a host. Write example.com, example.com:8080 or *.example.com, with no scheme or path")
