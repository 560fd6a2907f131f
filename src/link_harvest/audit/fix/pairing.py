"""Decides which file after one step of the history is the same document as a file before it.

Likeness only nominates, since two pages from one template are more alike than many a page and its next version.
"""

import posixpath
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from link_harvest.audit.fix.git import GitHistory, Step
from link_harvest.audit.fix.versions import Version, Versions, kind_of, length_of, words_of
from link_harvest.sites.paths import INDEX_NAMES, page_stem

_OLD, _NEW = 0, 1  # the sides of a `Change`
_MOST = 0.5
_NEARLY_ALL = 0.9
_STUB_CHARACTERS = 100
_LONG_HISTORY = 30  # versions, which are always read
_LARGE_BYTES = 20_000

_NO_OWN_TEXT = "the file that may be the moved one has too little of its text, beyond what other files share"
_REWRITTEN = "the moved file was rewritten since"


class Successor(NamedTuple):
    """A file's name after a step, with the reason why it may be another document."""

    name: str
    doubt: str | None = None


class _OwnText(NamedTuple):
    """The lengths of the text in two versions that no other file has. The title is not counted."""

    kept: int
    lost: int
    gained: int
    has_own_title: bool

    def keeps(self, share: float) -> bool:
        return self.kept > 0 and self.kept >= share * (self.kept + self.lost)


class Pairing:
    """Pairs the files on the two sides of a step."""

    def __init__(self, history: GitHistory, versions: Versions) -> None:
        self._versions, self._sizes = versions, history.sizes
        self.files_at = lru_cache(maxsize=32)(history.files_at)
        self.successor = cache(self._successor)
        self.is_replaced = cache(self._is_replaced)
        self._moved_to = cache(self._find_move)
        self._by_content = cache(_index_contents)
        self._sentences_in = cache(self._read_sentences)

    def _successor(self, step: Step, name: str) -> Successor | None:
        """Follows a file that the step changes. Returns None if nothing is left of it."""
        moved = self._moved_to(step, name)
        if self.is_replaced(step, name):
            return moved
        old, new = self._version(step, name, _OLD), self._version(step, name, _NEW)
        if old.text is None or new.text is None:
            return Successor(name, _REWRITTEN)
        if old.titles == new.titles and old.sentences <= new.sentences:
            return Successor(name)
        own = self._own_text(step, name, name)
        if old.titles == new.titles:
            is_same = own.keeps(0 if own.has_own_title else _MOST) or not own.lost
        else:  # with other text replaced too, this may be the next page from the same template
            is_same = own.keeps(_MOST) and not (own.lost and own.gained)
        return Successor(name, None if is_same else _REWRITTEN)

    def _is_replaced(self, step: Step, name: str) -> bool:
        """Tells whether the step deletes a file, or shows clearly that another document takes its name."""
        if step.changes[name].new is None:
            return True
        if (moved := self._moved_to(step, name)) and not moved.doubt:
            return True
        source = self.predecessor(step, name)
        if source and self._moved_to(step, source) == Successor(name):
            return True
        old, new = self._version(step, name, _OLD), self._version(step, name, _NEW)
        if old.lines <= new.lines or (old.titles and old.titles == new.titles) or old.sentences <= new.sentences:
            return False
        # A rewritten page may still stand for its directory, or be on the subject that it is named for.
        stem, words = Path(name).stem.casefold(), _title_words(old) & _title_words(new)
        if stem in INDEX_NAMES or any(len(word) > 2 and word in stem for word in words):
            return False
        own = self._own_text(step, name, name)
        return bool(own.gained and own.lost) and not own.keeps(1 - _NEARLY_ALL)

    def additions(self, steps: list[Step], name: str) -> set[Step]:
        """Returns the steps that barely change the size of a large file with a long history, such as a changelog.

        They are taken to keep the document, since reading every version could take gigabytes.
        """
        edits = {step: step.changes[name] for step in steps[:-_LONG_HISTORY] if None not in step.changes[name]}
        sizes = self._sizes(sorted({blob for change in edits.values() for blob in change if blob}))
        return {
            step
            for step, (old, new) in edits.items()
            if (size := sizes.get(old or "", 0)) > _LARGE_BYTES
            and abs(sizes.get(new or "", 0) - size) < size * (1 - _NEARLY_ALL)
            and old not in self._by_content(step, _NEW)
            and new not in self._by_content(step, _OLD)
        }

    def predecessor(self, step: Step, name: str) -> str | None:
        """Nominates the other name that a file had before the step."""
        return next((each for each in self._nominees(step, name, _NEW) if each != name), None)

    def may_move(self, step: Step, name: str) -> bool:
        """Tells from the ids alone whether a step may move a file from or to a name, by more than an edited swap."""
        change, kind = step.changes[name], kind_of(name)
        if None in change or any((change[side] or "") in self._by_content(step, 1 - side) for side in (_OLD, _NEW)):
            return True
        return any(None in its and kind_of(other) == kind for other, its in step.changes.items())

    def looks_moved(self, step: Step, name: str) -> bool:
        old, new = step.changes[name]
        if new in self._by_content(step, _OLD):
            return True
        return old is None and any(
            not its.new and kind_of(other) == kind_of(name) for other, its in step.changes.items()
        )

    def _find_move(self, step: Step, name: str) -> Successor | None:
        nominees = self._nominees(step, name, _OLD)
        if not nominees or name in nominees:
            return None
        new_name = nominees[0]
        old, new = self._version(step, name, _OLD), self._version(step, new_name, _NEW)
        # A copy for a version of the site leaves the page in its place, though the same step may edit it.
        is_copy = step.changes[name].new and _page_name(name) == _page_name(new_name)
        if is_copy and old.titles and old.titles == self._version(step, name, _NEW).titles:
            return None
        is_identical = step.changes[name].old == step.changes[new_name].new or old.text == new.text is not None
        if old.is_blank:
            return Successor(new_name) if self._moves_with_directory(step, name, new_name) else None
        if kind_of(name) != kind_of(new_name):
            return Successor(new_name, "the file that may be the moved one is of another kind")
        if not is_identical and length_of(old.sentences & new.sentences) < _MOST * length_of(old.sentences):
            return None
        if len(nominees) > 1 or self._nominees(step, new_name, _NEW) != [name]:
            return Successor(new_name, "several files are so alike that they cannot be told apart")
        if is_identical:
            return Successor(new_name, _NO_OWN_TEXT if self._is_boilerplate(step, name, new_name) else None)
        return Successor(new_name, self._doubt_about_edited(step, name, new_name))

    def _doubt_about_edited(self, step: Step, name: str, new_name: str) -> str | None:
        old, new = self._version(step, name, _OLD), self._version(step, new_name, _NEW)
        if old.titles != new.titles:
            return "the file that may be the moved one has another title"
        if _names_own_subject(name, old, new) and _names_own_subject(new_name, new, old):
            return "the file that may be the moved one is about something else"
        own = self._own_text(step, name, new_name)
        if own.has_own_title:
            is_same = own.keeps(_MOST) or not own.lost
        else:  # the template may have no third page to show it
            is_same = own.keeps(_NEARLY_ALL if own.gained else _MOST) and own.kept >= own.gained
        return None if is_same else _NO_OWN_TEXT

    def _is_boilerplate(self, step: Step, name: str, new_name: str) -> bool:
        """Tells whether a file that moved unchanged is a stub, such as "Coming soon", that other pages are too."""
        blob, text = step.changes[name].old, self._version(step, name, _OLD).text
        if text is None or kind_of(name) == ".svg" or self._moves_with_directory(step, name, new_name):
            return False
        copies = [other for other, its in self.files_at(step.parent).items() if its == blob and other != name]
        keeps_name = _page_name(name) == _page_name(new_name)
        return any(
            not _is_edition(other, name, text) and not (keeps_name and _page_name(other) != _page_name(name))
            for other in copies
        )

    def _moves_with_directory(self, step: Step, name: str, new_name: str) -> bool:
        """Tells whether a file with other content went from the same directory to the same new one."""
        depth = _common_ending(name, new_name)
        if not depth or step.changes[name].old != step.changes[new_name].new:
            return False
        start, new_start = ("".join(f"{part}/" for part in each.split("/")[:-depth]) for each in (name, new_name))
        return any(
            other.startswith(start)
            and old not in (None, step.changes[name].old)
            and step.changes.get(new_start + other.removeprefix(start)) == (None, old)
            for other, (old, _) in step.changes.items()
        )

    def _own_text(self, step: Step, name: str, new_name: str) -> _OwnText:
        old, new, kind = self._version(step, name, _OLD), self._version(step, new_name, _NEW), kind_of(name)
        others = [(other, blob) for other, blob in self.files_at(step.parent).items() if other != name]
        others += [(other, blob) for other, (_, blob) in step.changes.items() if blob and other != new_name]
        others = [(other, blob) for other, blob in others if kind_of(other) == kind]
        self._versions.load((blob for _, blob in others), kind)
        own = set(old.sentences | new.sentences)
        for other, blob in others:
            sentences = self._versions.of(blob, other).sentences
            if not (old.sentences <= sentences and _is_edition(other, name, old.text or "")):
                own -= own & sentences
        has_own_title = not own.isdisjoint(old.title_sentences)
        own -= old.title_sentences | new.title_sentences
        parts = own & old.sentences & new.sentences, own - new.sentences, own - old.sentences
        kept, lost, gained = map(length_of, parts)
        return _OwnText(kept, lost, gained, has_own_title)

    def _nominees(self, step: Step, name: str, side: int) -> list[str]:
        """Returns the files on the step's other side that are most like this one. There are several in a tie."""
        change = step.changes[name]
        names = self._by_content(step, 1 - side).get(change[side] or "")
        if not names:
            version = self._version(step, name, side)
            if change[1 - side] and _is_small_edit(version, self._version(step, name, 1 - side)):
                return [name]  # most are, and need no look at the other files
            names = self._most_alike(step, version.sentences, kind_of(name), 1 - side)

        def closeness(other: str) -> tuple[bool, bool, int]:
            pair = (name, other) if side == _OLD else (other, name)
            return kind_of(other) == kind_of(name), self._moves_with_directory(step, *pair), _common_ending(*pair)

        return _best({other: closeness(other) for other in names}) if len(names) > 1 else names

    def _most_alike(self, step: Step, sentences: frozenset[str], kind: str, side: int) -> list[str]:
        """Likeness is the text in common, and then the least other text."""
        others = self._sentences_in(step, side, kind)
        most = _best({name: (length_of(shared),) for name, its in others.items() if (shared := sentences & its)})
        return _best({name: (-length_of(others[name]),) for name in most})

    def _read_sentences(self, step: Step, side: int, kind: str) -> dict[str, frozenset[str]]:
        names = [name for name, change in step.changes.items() if change[side] and kind_of(name) == kind]
        self._versions.load((step.changes[name][side] for name in names), kind)
        return {name: self._version(step, name, side).sentences for name in names}

    def _version(self, step: Step, name: str, side: int) -> Version:
        blob = step.changes[name][side]
        assert blob
        return self._versions.of(blob, name)


def _index_contents(step: Step, side: int) -> dict[str, list[str]]:
    index = defaultdict(list)
    for name, change in step.changes.items():
        if blob := change[side]:
            index[blob].append(name)
    return index


def _best(scores: dict[str, tuple[int, ...]]) -> list[str]:
    highest = max(scores.values(), default=None)
    return sorted(name for name, score in scores.items() if score == highest)


def _is_small_edit(one: Version, other: Version) -> bool:
    """Lines mostly tell, and are far quicker to compare."""
    return _are_nearly_equal(one.lines, other.lines) or _are_nearly_equal(one.sentences, other.sentences)


def _are_nearly_equal(one: frozenset[str], other: frozenset[str]) -> bool:
    return length_of(one & other) >= _NEARLY_ALL * length_of(one | other)


def _common_ending(one: str, other: str) -> int:
    """Counts the last segments that two paths share."""
    return len(posixpath.commonprefix([one.split("/")[::-1], other.split("/")[::-1]]))


def _page_name(name: str) -> str:
    return page_stem(Path(name)).name


def _title_words(version: Version) -> set[str]:
    return {word for title in version.titles for word in title.split()}


def _is_edition(other: str, name: str, text: str) -> bool:
    """Tells whether a copy of a page is that page in another version of the site, and so no sign of a template."""
    return len(text) > _STUB_CHARACTERS and _page_name(other) == _page_name(name)


def _names_own_subject(name: str, version: Version, other: Version) -> bool:
    """Tells whether the file is named for something that only this version mentions, as `redis.md` is."""
    only_here = set(words_of(" ".join(version.sentences))) - set(words_of(" ".join(other.sentences)))
    return not only_here.isdisjoint(words_of(page_stem(Path(name))))
