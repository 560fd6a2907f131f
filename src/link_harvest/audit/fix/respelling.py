"""Writes a source file's link to another file, in the style of the link that it replaces."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from link_harvest import formats, urls
from link_harvest.model.sources import INCLUDE_ROLES, Role
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.names import has_file_extension
from link_harvest.sites.paths import INDEX_NAMES
from link_harvest.sites.source_tree import NAME_ROLES, SourceTree, role_of

_HOST = re.compile(r"(?:https?://[^/]*)?", re.IGNORECASE)
_AROUND_VARIABLES = re.compile(r"(?s)(.*\}(?=[^{}])|)(.*?)((?:\{[^{}]*\})*)\Z")
_COORDINATES = re.compile(r"(?:.*[:$])?")  # Antora's, before the path


def href_for(
    tree: SourceTree, file: Path, target: Path, like: str, attribute: str | None = "href", *, is_html: bool = False
) -> str | None:
    """Returns the link with the fragment of `like`; None if no spelling in its style leads there."""
    generator, role = tree.generator_of(file), role_of(attribute)
    written = re.split("#" if role in NAME_ROLES else "[?#]", like)[0]
    whole = generator.complete(file, written, role) if generator else written
    # What the config file or a variable puts around the text stays, where it can.
    head, text, tail = _AROUND_VARIABLES.findall(written)[0]
    before, text, after = whole.rpartition(text) if text and text in whole else ("", text, "")
    start, old, paths = _candidates(tree, file, target, before + text + after, role)
    spellings = list(dict.fromkeys(form for path in paths for form in _forms(path, old)))
    if old.startswith("/"):  # which may be found with and without the base, and in several languages
        base, names = generator.base if generator else "/", old.split("/")
        spellings.sort(key=lambda new: -len(posixpath.commonprefix([names, new.split("/")])))
        spellings.sort(key=lambda new: new.startswith(base) != old.startswith(base))
    # A `ref` that did not climb may have started from the content's top.
    spellings.sort(key=lambda new: (*_style_distance(old, new), role == "ref" and new[:3] == "../" != old[:3]))
    if generator and generator.needs_last_slash and target.stem in generator.index_names:
        spellings.sort(key=lambda new: not new.endswith("/") and "index" not in posixpath.basename(new))
    if role in INCLUDE_ROLES:  # a first dot may tell a tag to start from its own file
        spellings += [f"./{each}" for each in spellings if each[0] not in "./@" and file.suffix in (".md", ".mdx")]
        spellings.sort(key=lambda new: new.startswith(".") != old.startswith("."))
    safe = "/!$&'*+,;=@" + ":" * bool(role) + " " * (" " in old)
    spellings += [each[2:] for each in spellings if each.startswith("./")]  # Antora cannot climb from there
    for path in spellings:
        quoted = "".join(quote(sign, safe) if sign.isascii() else sign for sign in path)
        href = start + (path if role in NAME_ROLES else quoted)
        if (head or href.startswith(before)) and path.startswith("/") == old.startswith("/"):
            found = tree.resolve(file, href, attribute, is_html=is_html)
            if found.exists and found.path == target:
                href = href.removesuffix(after) + tail if after and href.endswith(after) else href
                return (head + href.removeprefix(before) if href.startswith(before) else href) + like[len(written) :]
    return None


def _candidates(tree: SourceTree, file: Path, target: Path, old: str, role: Role | None) -> tuple[str, str, list[str]]:
    """Returns the start of the link that stays, the rest of it, and the paths that may take the place of that."""
    if tree.code_host and (hosted := tree.code_host.file_of(old)):
        return hosted.start, old.removeprefix(hosted.start), [_path_from(tree.code_host.top, target)]
    if (host := _HOST.findall(old)[0]) and (url := urls.resolve_web(old)):
        paths = [site.base + path[1:] for site, _ in tree.sites_of(file, url) for path in _on_site(site, target)]
        return host, old.removeprefix(host), paths
    generator = tree.generator_of(file)
    if generator is None:
        return "", old, list(_as_file(target, [file.parent], [tree.root]))
    target, pages = generator.linked_as(file, target), tree.pages_showing(file)
    paths = list(generator.spellings(file, target, role))
    starts = [page.parent for page in dict.fromkeys((*pages, file))]
    paths += _as_file(target, starts, [generator.content_of(target), generator.project])
    paths += [target.name, *(alias + _path_from(generator.project, target) for alias in re.findall(r"^@\w*/", old))]
    own = [path for page in pages if generator.builds(page) for path in generator.site_paths(page)[:1]]
    for path in _on_site(generator, target):
        paths += [generator.base + path[1:], path, *(posixpath.relpath(path, posixpath.dirname(each)) for each in own)]
        paths.append(path[1:])
    return "", old, paths


def _as_file(target: Path, starts: list[Path], roots: list[Path]) -> Iterator[str]:
    yield from (_path_from(start, target) for start in (*starts, *roots))
    yield from ("/" + path for root in roots if not (path := _path_from(root, target)).startswith("../"))


def _on_site(generator: Generator, target: Path) -> Iterator[str]:
    paths = generator.site_paths(target) if generator.builds(target) else []
    # The others are aliases, unless they are the page in the languages that lack it.
    yield from (path for path in paths if path.split("/")[2:] == paths[0].split("/")[2:] != [] or path == paths[0])
    yield from (prefix + _path_from(each, target) for prefix, each in generator.static if target.is_relative_to(each))


def _path_from(start: Path, target: Path) -> str:
    return Path(os.path.relpath(target, start)).as_posix()


def _forms(path: str, old: str) -> Iterator[str]:
    """Yields a path with and without what links may leave out."""
    stem = posixpath.splitext(path)[0] if formats.format_by_extension(path) else path.rstrip("/")
    directory = posixpath.dirname(stem) if posixpath.basename(stem).lower() in INDEX_NAMES else stem
    for form in filter(None, (path, directory + "/", directory, stem, stem + ".html")):
        yield "./" + form if old.startswith("./") and not form.startswith(("/", ".")) else form


def _style_distance(old: str, new: str) -> tuple[bool, ...]:
    return (
        old.startswith("@") != new.startswith("@"),
        _extension(old) != _extension(new),
        (posixpath.basename(old) == "index") != (posixpath.basename(new) == "index"),
        posixpath.basename(new) in (".", ".."),
        old.endswith("/") != new.endswith("/"),
        _COORDINATES.findall(old)[0] != _COORDINATES.findall(new)[0],
    )


def _extension(path: str) -> str:
    """The end of a name such as `v2.0` is none."""
    return posixpath.splitext(path)[1].lower() if has_file_extension(path) else ""
