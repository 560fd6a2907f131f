"""Resolves links as Sphinx does: by document name or by label. MyST also takes a Markdown link as either."""

import posixpath
import re
from functools import cached_property
from glob import escape
from pathlib import Path

from link_harvest.model.sources import INCLUDE_ROLES
from link_harvest.page.sources.scripts import COMPUTED
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.config import Settings, read_python
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.names import has_file_extension
from link_harvest.sites.paths import Listings, absolute, is_within
from link_harvest.text.files import git_top

# These may match in an example too, which at worst hides a fault. Parsing every file twice would double the time.
_LABEL = lazy_pattern(
    r"^[ \t]*(?:\.\. _`?([^`\n]+?)`?:|\(([^()\n]+)\)=|:?(?:name|label): +(.+?))[ \t]*$"
    r"|\{#([\w.:-]+)|\$\$ \(([\w.:-]+)\)",
    re.M,
)
_INCLUDE = lazy_pattern(r"(?:\.\. include::|\{include\}) +(\S+)")
_BUILT_IN_LABELS = ("genindex", "modindex", "py-modindex", "search")
# Extensions that are known to add no labels, but for those in docstrings.
_INERT = lazy_pattern(
    r"myst_parser|sphinx_(?:design|copybutton|togglebutton|inline_tabs|tabs\.tabs|sitemap|reredirects|\w+_theme)"
    r"|sphinx\.ext\.(?!intersphinx|autosectionlabel)\w+|sphinx_autodoc_typehints|sphinxext\.(?:opengraph|rediraffe)"
    r"|sphinxcontrib\.(?:mermaid|spelling|jquery)|notfound\.extension"
)
_READS_MARKDOWN = lazy_pattern(r"myst|commonmark|m2r|mdinclude")
_DIRHTML = lazy_pattern("dirhtml|htmldir")
_SCRIPT_EXTENSIONS = ("", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".py", ".sh", ".json", ".mk")
_ADDS_PAGES = lazy_pattern(r"autosummary|autoapi|autodoc2|apidoc|gallery|exhale|ablog")


class Sphinx(Generator):
    name = "sphinx"
    config_files = ("conf.py",)
    default_content = "."
    page_extensions: tuple[str, ...] = (".rst", ".md", ".ipynb")
    markdown_extensions = ("definition-lists", "directives")
    heading_ids = "docutils"
    nests_from_page = True
    include_markers = ("include::", "{include}")

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """A Python package may have a module of that name."""
        return None if "__init__.py" in listings.names_in(project) else super().find_config(project, listings)

    def configure(self, config: Path | None) -> None:
        settings = read_python(config) if config else Settings()
        self.page_extensions += (*settings.texts("source_suffix"), *settings.section("source_suffix").values)
        self.static = [("/_static/", absolute(self.project / each)) for each in settings.texts("html_static_path")]
        self.static += [("/", absolute(self.project / each)) for each in settings.texts("html_extra_path")]
        # A file among those is copied by itself.
        self.generated += [escape(prefix + each.name) for prefix, each in self.static if each.is_file()]
        self.templates = [absolute(self.project / each) for each in settings.texts("templates_path")]
        self.excluded = ["/" + pattern for pattern in settings.texts("exclude_patterns")]
        # Patterns that are set in several places may depend on a condition.
        self._is_exclusion_sure = bool(config) and text_of(self.project / "conf.py").count("exclude_patterns") < 2
        self.set_url(settings.text("html_baseurl"))
        for moved in (*settings.section("redirects").values, *settings.section("rediraffe_redirects").values):
            name = "/" + re.sub(r"\.(?:rst|md|ipynb)$", "", moved)
            self.redirected += [name + ".html", name + "/"]
        if any(key in settings for key in ("html_file_suffix", "html_additional_pages")) or settings.text(
            "rediraffe_redirects"
        ):
            self.unmodelled.append("*")
        has_own_static = any(prefix == "/_static/" for prefix, _ in self.static)
        self.generated += ["/_static/*.css", "/_static/*.js"] if has_own_static else ["/_static/*"]
        self.generated += ["/_modules/*", "/_images/*", "/_sources/*", "/_downloads/*"]
        self.generated += ["/genindex*", "/search.html", "/py-modindex.html", "/objects.inv"]
        names, listed = settings.texts("extensions"), settings.get("extensions") or []
        has_prolog = "rst_prolog" in settings or "rst_epilog" in settings
        is_computed = not isinstance(listed, list) or COMPUTED in listed
        if names and not is_computed and not any(map(_READS_MARKDOWN.search, names)):
            self.excluded.append("*.md")
        self._knows_all_labels = not (is_computed or has_prolog) and all(map(_INERT.fullmatch, names))
        self._reads_docstrings = any(name.startswith("sphinx.ext.auto") for name in names)
        self._reads_html_images = "html_image" in settings.texts("myst_enable_extensions")
        self._adds_pages = any(map(_ADDS_PAGES.search, names))
        self.exact_ids = "myst_heading_slug_func" not in settings
        self.reports_undefined_references = not has_prolog

    def site_paths(self, file: Path) -> list[str]:
        name = "/" + posixpath.splitext(self.relative(file))[0]
        return [name + ".html", *[name.removesuffix("/index") + "/"] * self._may_use_directories]

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role in INCLUDE_ROLES:
            # A nested one starts from the page, which is most often in a directory above the file.
            starts = [] if self.builds(file) else (each for each in file.parents[1:] if is_within(each, self.home))
            return self.first_file([self.beside(file, link.path), *(each / link.path.lstrip("/") for each in starts)])
        if link.role == "doc":
            return (
                unjudged("name") if ":" in link.path else self._document(file, link.path)
            )  # `project:page` is another site's
        if link.role == "ref":
            return self._label(link.path) or (
                Resolution(self.beside(file, link.path)) if self._is_undefined(link.path) else unjudged("name")
            )
        if link.role == "download" or (link.is_image and (self._reads_html_images or not link.is_html)):
            path = self.beside(file, link.path)
            formats = (name for name in sorted(self.listings.names_in(path.parent)) if name.startswith(path.stem + "."))
            return self.first_file([path, *(map(path.with_name, formats) if path.suffix == ".*" else ())])
        return None if link.role or link.is_html or ".rst" in file.suffixes else self._myst_link(file, link)

    def _myst_link(self, file: Path, link: Link) -> Resolution | None:
        if not link.path:
            return self._label(link.fragment) or (unjudged("name") if "." in link.fragment else None)
        document = self._document(file, link.path)
        for found in (document, self._label(link.path), self.resolve_url(file, link)):
            if found and (found.exists or (found is document and not found.judged)):
                return found
        if link.extension == ".html" or link.path.endswith("/"):
            return None
        # A bare name may also be an object of the API, or a label from elsewhere.
        is_name = "/" not in link.path and not has_file_extension(link.path)
        is_unknown = is_name and ("." in link.path or self._reads_docstrings or not self._knows_all_labels)
        return unjudged("name") if is_unknown else Resolution(self.beside(file, link.path))

    def resolve_url(self, file: Path, link: Link) -> Resolution:
        found = super().resolve_url(file, link)
        if found.exists or link.path.startswith("/") or not self._may_use_directories:
            return found
        by_dirhtml = self.resolve_site_path(file, join(self.site_paths(file)[1], link.path))
        return by_dirhtml if by_dirhtml.exists and link.extension != ".html" else found

    def _document(self, file: Path, name: str) -> Resolution:
        path = self.beside(file, name)
        # In a document's name, `..` stops at the top.
        paths = path, self.beside(file, join("/" + self.relative(file), name))
        files = [Path(f"{each}{extension}") for each in paths for extension in ("", *self.page_extensions)]
        found = self.first_file([*filter(self.builds, files), *files])
        if not (found.exists and found.path):
            return Resolution(path)
        # MyST offers a file that is no document for download, but not one that is only excluded.
        is_source = found.path.suffix in self.page_extensions and is_within(found.path, self.home)
        if is_source and not self.builds(found.path):
            return found._replace(exists=False) if self._is_exclusion_sure else unjudged("setting")
        return found

    def _label(self, name: str) -> Resolution | None:
        name = _label_key(name)
        if name in self._labels:
            return Resolution(self._labels[name], True, fragment="")
        return Resolution(None, True) if name in _BUILT_IN_LABELS else None

    def _is_undefined(self, label: str) -> bool:
        """For a label that no page has. The package whose docstrings are shown may be in another repository."""
        if not (self._knows_all_labels and self._reads_docstrings):
            return self._knows_all_labels
        return self._docstring_labels is not None and _label_key(label) not in self._docstring_labels

    @cached_property
    def _docstring_labels(self) -> set[str] | None:
        files = [file for file in files_in(git_top(self.project) or self.project.parent) if file.suffix == ".py"]
        texts = (text for file in files if ".. _" in (text := text_of(file)) or ":name:" in text)
        labels = {_label_key("".join(groups)) for text in texts for groups in _LABEL.findall(text)}
        return labels if any(file.name == "__init__.py" for file in files) else None

    @cached_property
    def _may_use_directories(self) -> bool:
        """The command chooses the builder, so any script or config file around the project may name it."""
        top = git_top(self.project) or self.project.parent
        folders = [each for each in (self.project, *self.project.parents) if is_within(each, top)]
        folders += [top / name for name in (".github/workflows", "scripts", "ci")]
        files = (folder / name for folder in folders for name in self.listings.names_in(folder))
        return any(_DIRHTML.search(text_of(file)) for file in files if file.suffix in _SCRIPT_EXTENSIONS)

    @cached_property
    def _labels(self) -> dict[str, Path]:
        labels: dict[str, Path] = {}
        for file in self.sources:
            parts, texts = [file], []
            for part in parts:  # it grows by what is included
                texts.append(text_of(part))
                named = (self.beside(file, name) for name in _INCLUDE.findall(texts[-1]))
                parts += (each for each in named if each not in parts)
            for groups in _LABEL.findall("\n".join(texts)):
                labels.setdefault(_label_key("".join(groups)), file)
        return labels

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        return self._adds_pages and not self.listings.names_in(missing.parent)


def _label_key(name: str) -> str:
    return " ".join(name.lower().split())
