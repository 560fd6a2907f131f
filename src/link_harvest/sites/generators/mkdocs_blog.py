"""The blog plugin of Material for MkDocs."""

import posixpath
import re

from link_harvest.page.markdown.front_matter import without_front_matter
from link_harvest.page.sources import slugs
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import Settings

_FIELD = lazy_pattern(r"\{(\w+)\}")
_DATE = lazy_pattern(r"(?P<yyyy>\d{4})-(?P<MM>\d\d)-(?P<dd>\d\d)")
_TITLE = lazy_pattern(r"\A\s*# +(.+)")
_MARKUP = lazy_pattern(r"[<\[{&#]|:\w|\b_")
_LISTS = {
    "archive_url_format": "archive/{date}",
    "categories_url_format": "category/{slug}",
    "authors_profiles_url_format": "author/{slug}",
    "pagination_url_format": "page/{page}",
}


class Blog:
    """Its paths start with a slash, at the docs directory, and have no extension."""

    def __init__(self, options: Settings) -> None:
        self._options = options
        directory = options.text("blog_dir", "blog")
        self._start = _directory(directory)
        self._posts = _directory(options.text("post_dir", "{blog}/posts").replace("{blog}", directory))
        self._format = options.text("post_url_format", "{date}/{slug}")
        self.index = self._start + "index"
        self.lists = [self._glob(options.text(key, default)) for key, default in _LISTS.items()]
        self.post_paths = self._glob(self._format.replace("{date}", "[0-9]*")) + "*"

    def holds(self, path: str) -> bool:
        return path.startswith(self._posts)

    def is_draft(self, matter: Settings) -> bool:
        return matter.flag("draft") and not self._options.flag("draft")

    def source_of_copy(self, path: str) -> str:
        """Returns where a file among the posts is copied from, given its path on the site."""
        return self._posts + path.removeprefix(self._start)

    def post_path(self, name: str, matter: Settings, text: str) -> str | None:
        """Returns None if the post's own file does not tell."""
        heading = _TITLE.match(without_front_matter(text)[0])
        title = matter.text("title", heading[1] if heading else "")
        is_plain = not any("slugify" in key for key in self._options.values)
        title = title if is_plain and not _MARKUP.search(title) else ""
        categories = (
            matter.texts("categories")[:1] if is_plain and "post_url_max_categories" not in self._options else []
        )
        values = {
            "file": name,
            "slug": matter.text("slug") or slugs.pymdownx(title),
            "date": self._date(matter.text("date") or matter.section("date").text("created")),
            "categories": "".join(map(slugs.pymdownx, categories)),
        }
        if not all(map(values.get, _FIELD.findall(self._format))):
            return None
        return self._start + _FIELD.sub(lambda field: values[field[1]], self._format).strip("/")

    def _date(self, written: str) -> str:
        date, form = _DATE.match(written), self._options.text("post_url_date_format", "yyyy/MM/dd")
        text = re.sub(r"\b(?:yyyy|MM|dd)\b", lambda part: date[part[0]], form) if date else ""
        return "" if any(map(str.isalpha, text)) else text

    def _glob(self, form: str) -> str:
        return self._start + _FIELD.sub("*", form).strip("/")


def _directory(name: str) -> str:
    return posixpath.normpath("/" + name.lstrip("/")).rstrip("/") + "/"
