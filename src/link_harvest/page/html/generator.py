"""Tells a page that a site generator built from one that an author wrote."""

import turbohtml


def names_generator(body: bytes) -> bool:
    return turbohtml.parse(body).select_one('meta[name="generator" i]') is not None
