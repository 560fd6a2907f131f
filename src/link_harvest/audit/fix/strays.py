"""Finds the links that still work, but that a move has turned to another document. They have no finding."""

import posixpath
from collections.abc import Iterable
from pathlib import Path

from link_harvest.audit.fix.renames import Fate, Renames, agreed
from link_harvest.audit.fix.rewriting import written_path
from link_harvest.audit.fix.versions import Version, words_of
from link_harvest.model.records import Occurrence

_EDITED = "links to that name were changed since"
_PUT_THERE = "the file that it reaches may have been put there for it"
_TAKEN_OVER = "another document has taken its name, which may be intended"


def is_unchanged(link: Occurrence, versions: Iterable[Version]) -> bool:
    """Tells whether each version of its file has the link. If not, an author has chosen where it leads."""
    return all((link.anchor, link.raw_href) in version.links for version in versions)


def after_own_move(
    renames: Renames, file: Path, link: Occurrence, reached: Path, meant: dict[Path, Fate]
) -> Fate | None:
    """Judges a link of a moved file, given what it meant from each of the file's former paths, newest first."""
    fate, first = agreed(reversed(meant.values())), next(reversed(meant))
    if not (fate and fate.path and fate.path.is_file()) or meant[first].path in (None, reached):
        return None
    commit = renames.commit_before_move(file, first)
    if reached.is_dir():  # which has no text that could take the target's place
        return Fate(fate.path, fate.doubt or _doubt_about_edits(link, renames.versions_since(file, commit)))
    wanted, found = renames.version_now(fate.path), renames.version_now(reached)
    if _names(link, found) and not _names(link, wanted):
        return None
    # A directory's other edition, such as a translation or the next version, has its own copy of the target.
    is_edition = found.titles == wanted.titles and (bool(found.titles) or found.text == wanted.text)
    doubt = _PUT_THERE if is_edition or not renames.was_there(reached, commit) else None
    return Fate(fate.path, fate.doubt or doubt or _doubt_about_edits(link, renames.versions_since(file, commit)))


def after_targets_move(renames: Renames, file: Path, link: Occurrence, reached: Path) -> Fate | None:
    """Judges a link to a name that its document has left. Only its text can show that it did not mean the name."""
    for commit, fate in () if reached.is_dir() else renames.earlier_holders(reached):
        versions, found = renames.versions_since(file, commit), renames.version_now(reached)
        if fate.path and fate.path != file and is_unchanged(link, versions) and not _names(link, found):
            # A new page under an old name is mostly its successor. One that was there under another name is not.
            is_proven = _names(link, renames.version_now(fate.path)) and renames.was_elsewhere(reached, commit)
            is_proven &= not set(words_of(link.anchor)) <= set(" ".join(found.titles).split())
            return Fate(fate.path, fate.doubt or (_doubt_about_edits(link, versions) if is_proven else _TAKEN_OVER))
    return None


def _names(link: Occurrence, version: Version) -> bool:
    return " ".join(words_of(link.anchor)) in version.titles


def _doubt_about_edits(link: Occurrence, versions: Iterable[Version]) -> str | None:
    """Where `../a.md` became `a.md` and `a.md` became `b/a.md`, one link only seems unchanged."""
    name = posixpath.basename(written_path(link.raw_href))
    namesakes = {
        tuple(href for anchor, href in version.links if anchor == link.anchor and written_path(href).endswith(name))
        for version in versions
    }
    return _EDITED if len(namesakes) > 1 else None
