"""Follows a file's identity through git's history: through moves, deletions, swaps and the reuse of its name."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from link_harvest import formats
from link_harvest.audit.fix.git import STAGED, WORK_TREE, GitHistory, Step
from link_harvest.audit.fix.inclusions import Inclusions
from link_harvest.audit.fix.pairing import Pairing, Successor
from link_harvest.audit.fix.versions import Version, Versions, kind_of
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.paths import page_stem

SEVERAL = "the link may mean more than one document that had its name"


class Fate(NamedTuple):
    """Where a document is now, with the reason why that may be another one. `path` is None if it is gone."""

    path: Path | None
    doubt: str | None = None


class _Departure(NamedTuple):
    """A step in which a document leaves a name."""

    step: Step
    name: str


class _Trail(NamedTuple):
    """A document at one commit."""

    name: str
    doubt: str | None = None
    deleted: str | None = None  # its last content, if it is gone


WasLinked = Callable[[str], bool]  # tells whether the link in question was there at a commit


class Renames:
    """The moves in one repository. All paths are absolute. Each method may raise `GitError`."""

    def __init__(self, top: Path) -> None:
        self._top = top
        history = GitHistory(top)
        self.is_cut_off = history.is_cut_off
        self._commits = history.commits
        self._order = {commit: number for number, commit in enumerate(self._commits)}
        self._versions = Versions(history)
        self._pairing = Pairing(history, self._versions)
        self._steps: dict[str, list[Step]] = defaultdict(list)  # those that change each name, oldest first
        for steps in self._commits.values():
            for step in steps:
                for name in step.changes:
                    self._steps[name].append(step)
        self._additions = cache(lambda name: self._pairing.additions(self._steps.get(name, []), name))
        self._departures = cache(self._find_departures)
        self._fate = cache(self._follow)
        self._arrivals = cache(self._find_arrivals)
        self._directory = cache(self._find_directory)
        self.may_have_come = cache(self._may_have_come)
        self.earlier_holders = cache(self._earlier_holders)
        self.version_now = cache(self._version_now)

    def knows(self, path: Path) -> bool:
        """Tells whether a file or a page was at a path that is missing now."""
        return bool(self._names_for(path))

    def fate(self, paths: Iterable[Path], was_linked: WasLinked) -> Fate | None:
        """Returns what became of the document that a link to any of these missing paths meant, if one is known."""
        names = sorted({name for path in paths for name in self._names_for(path)})
        departures = [each for name in names for each in self._departures(name)]
        departures.sort(key=lambda each: self._order[each.step.commit])
        if len({self._fate(each) for each in departures}) > 1:
            # A link that is younger than a departure did not mean the document that left then.
            since = [each for each in departures if _was_linked_by(each.step, was_linked)]
            if since:
                last = departures[-1]
                departures = [*self._not_shown_by(self._top / last.name, self._last_text(last), since), last]
        return agreed(map(self._fate, departures))

    def fate_of_present(self, path: Path, was_linked: WasLinked) -> Fate:
        """Returns the same for a path that exists, which may have held another document when the link was written."""
        others = (each for each in self._departures(self._name(path)) if self._fate(each) != Fate(path))
        since = [each for each in others if _was_linked_by(each.step, was_linked)]
        earlier = self._not_shown_by(path, text_of(path), since) if since else []
        return agreed([*map(self._fate, earlier), Fate(path)]) or Fate(path)

    def _not_shown_by(self, holder: Path, text: str, departures: list[_Departure]) -> list[_Departure]:
        """Leaves out the documents that a later holder of their name includes, and so still stands for."""
        included = Inclusions([(holder, text)])
        return [each for each in departures if not ((path := self._fate(each).path) and included.names(path))]

    def fate_of_directory(self, path: Path) -> Fate | None:
        return self._directory(self._name(path))

    def former_paths(self, path: Path) -> Iterator[tuple[Path, str, str | None]]:
        """Yields each earlier name of a file, its text when it left that name, and any doubt that it is this file."""
        for departure in self._arrivals(self._name(path)):
            if (fate := self._fate(departure)).path == path:
                yield self._top / departure.name, self._last_text(departure), fate.doubt

    def moved_together(self, former: Path, target: Path) -> bool:
        """Tells whether a file left its former path with the target, so that the way between them stayed the same."""
        name = self._name(former)
        for step, _ in self._departures(name):
            moved = self._pairing.successor(step, name)
            for other in self._names_for(target) if moved else ():
                way = posixpath.relpath(f"/{other}", f"/{name}/..")
                there = moved and Successor(posixpath.normpath(f"{moved.name}/../{way}"))
                if other in step.changes and step.changes[other].old and self._pairing.successor(step, other) == there:
                    return True
        return False

    def had_text(self, path: Path, text: str, commit: str) -> bool:
        """Tells whether a file, under any name that it may have had, held the text at a commit."""
        name, files = self._name(path), self._pairing.files_at(commit)
        names = (each for each in (name, *(each.name for each in self._arrivals(name))) if each in files)
        return any(text in (self._versions.of(files[each], each).text or text) for each in names)

    def looks_moved(self, path: Path) -> bool:
        """Tells from the ids alone whether a file got another's content, or was added as one of its kind went."""
        name = self._name(path)
        return any(self._pairing.looks_moved(step, name) for step in self._steps.get(name, ()))

    def _may_have_come(self, path: Path) -> bool:
        """Tells cheaply whether a file may have had another name."""
        name = self._name(path)
        steps = (step for step in self._possible_moves(name) if step.changes[name].new)
        return any(
            (source := self._pairing.predecessor(step, name)) and self._pairing.is_replaced(step, source)
            for step in steps
        )

    def commit_before_move(self, path: Path, former: Path) -> str:
        """Returns the last commit in which a file was at one of its `former_paths`."""
        return next(step.parent for step, name in self._arrivals(self._name(path)) if name == self._name(former))

    def left_before(self, missing: Path | None, path: Path, former: Path) -> bool:
        """Tells whether nothing has been at a missing path since a file came from one of its `former_paths`."""
        commit = self.commit_before_move(path, former)
        steps = [_Departure(step, name) for name in self._names_for(missing or path) for step in self._steps[name]]
        return bool(steps) and not self._since(commit, steps)

    def was_there(self, path: Path, commit: str) -> bool:
        """Tells whether the document at a path was already there at a commit."""
        name = self._name(path)
        return name in self._pairing.files_at(commit) and not self._since(commit, self._departures(name))

    def was_elsewhere(self, path: Path, commit: str) -> bool:
        """Tells whether the document at a path certainly had another name at a commit."""
        moves = self._since(commit, self._arrivals(self._name(path)))
        return any(self._fate(each) == Fate(path) and each.name in self._pairing.files_at(commit) for each in moves)

    def versions_since(self, path: Path, commit: str) -> Iterator[Version]:
        """Yields what a file held at a commit and later, oldest first. It was empty if it did not exist."""
        name = self._name(path)
        moves = [each for each in self._since(commit, self._arrivals(name)) if self._fate(each).path == path]
        first = moves[-1].name if moves else name
        blob = self._pairing.files_at(commit).get(first)
        yield self._versions.of(blob, first) if blob else Version(None, "")
        yield from (self._versions.of(step.changes[its].old or "", its) for step, its in reversed(moves))
        start = moves[0].step.parent if moves else commit
        for step, _ in self._since(start, [_Departure(step, name) for step in self._own_steps(name)]):
            if blob := step.changes[name].new:
                yield self._versions.of(blob, name)

    def _earlier_holders(self, path: Path) -> list[tuple[str, Fate]]:
        """Returns the documents that have moved from a path that exists, each with the last commit before that."""
        name = self._name(path)
        steps = (step for step in self._possible_moves(name) if step.changes[name].old)
        left = [_Departure(step, name) for step in steps if self._pairing.is_replaced(step, name)]
        left = [each for each in left if self._fate(each).path not in (None, path) and each in self._departures(name)]
        return [(each.step.parent, self._fate(each)) for each in left and self._not_shown_by(path, text_of(path), left)]

    def _version_now(self, path: Path) -> Version:
        return Version(text_of(path).encode(errors="replace"), kind_of(path.name))

    def _since(self, commit: str, departures: list[_Departure]) -> list[_Departure]:
        return [each for each in departures if self._order[each.step.commit] > self._order.get(commit, -1)]

    def _possible_moves(self, name: str) -> list[Step]:
        return [
            step
            for step in self._steps.get(name, ())
            if self._is_own(step, name) and self._pairing.may_move(step, name) and step not in self._additions(name)
        ]

    def missing_pages(self) -> Iterator[tuple[Path, str]]:
        """Yields each path at which a page was and none is now, with its last text."""
        last = [self._last_deletion(name) for names in self._pages.values() for name in names]
        gone = [each for each in last if each and not (self._top / each.name).exists()]
        for kind in {kind_of(each.name) for each in gone}:
            self._versions.load((step.changes[name].old for step, name in gone if kind_of(name) == kind), kind)
        return ((self._top / each.name, self._last_text(each)) for each in gone)

    def _name(self, path: Path) -> str:
        return path.relative_to(self._top).as_posix() if path.is_relative_to(self._top) else ""

    def _names_for(self, path: Path) -> Collection[str]:
        """A link to a page may leave out its extension."""
        name = self._name(path)
        is_whole = name in self._steps or name.lower().endswith(formats.SOURCE_EXTENSIONS)
        names = [name] if is_whole else self._pages.get(page_stem(path), [])
        return [each for each in names if each in self._steps and not (self._top / each).exists()]

    @cached_property
    def _pages(self) -> dict[Path, list[str]]:
        pages = defaultdict(list)
        for name in self._steps:
            if kind_of(name) in formats.PAGE_FORMATS and self._last_deletion(name):
                pages[page_stem(self._top / name)].append(name)
        return pages

    @cached_property
    def _names_below(self) -> dict[str, list[str]]:
        below = defaultdict(list)
        for name in self._steps:
            directory = name
            while directory := directory.rpartition("/")[0]:
                below[directory].append(name)
        return below

    def _last_deletion(self, name: str) -> _Departure | None:
        steps = (step for step in reversed(self._steps.get(name, [])) if step.changes[name].new is None)
        return next((_Departure(step, name) for step in steps), None)

    def _last_text(self, departure: _Departure) -> str:
        blob = departure.step.changes[departure.name].old
        return (blob and self._versions.of(blob, departure.name).text) or ""

    def _own_steps(self, name: str) -> list[Step]:
        """Returns the steps that change a name, less the merges that only take it from one of their parents."""
        own = (step for step in self._steps.get(name, ()) if self._is_own(step, name))
        steps = [step for step in own if step not in self._additions(name)]
        self._versions.load((blob for step in steps for blob in step.changes[name]), kind_of(name))
        return steps

    def _is_own(self, step: Step, name: str) -> bool:
        return all(name in each.changes for each in self._commits[step.commit])

    def _find_departures(self, name: str) -> list[_Departure]:
        found = [
            _Departure(step, name)
            for step in self._own_steps(name)
            if all(
                each.changes[name].old and self._pairing.is_replaced(each, name) for each in self._commits[step.commit]
            )
        ]
        # A merge also moves a file that one side added to a directory that the other side moved.
        return found or list(filter(None, [self._last_deletion(name)]))

    def _find_arrivals(self, name: str) -> list[_Departure]:
        """Nominates the departures by which the file may have come to its name, newest first."""
        found: list[_Departure] = []
        waiting = [(name, len(self._order))]
        while waiting:
            name, before = waiting.pop()
            for step in reversed(self._own_steps(name)):
                is_earlier = self._order[step.commit] < before and step.changes[name].new
                source = self._pairing.predecessor(step, name) if is_earlier else None
                if source and _Departure(step, source) not in found and self._pairing.is_replaced(step, source):
                    found.append(_Departure(step, source))
                    waiting.append((source, self._order[step.commit]))
        return found

    def _follow(self, departure: _Departure) -> Fate:
        first = departure.step
        trails = {first.commit: self._after(first, _Trail(departure.name))}
        for commit, steps in list(self._commits.items())[self._order[first.commit] + 1 :]:
            if known := [(step, trails[step.parent]) for step in steps if step.parent in trails]:
                # A merge takes a file from the parent in which it is the same.
                same = (trail for step, trail in known if trail.name not in step.changes)
                trails[commit] = next(same, None) or min((self._after(*each) for each in known), key=_weakness)
        name, doubt, deleted = trails[WORK_TREE]
        return Fate(None) if deleted or not (self._top / name).exists() else Fate(self._top / name, doubt)

    def _after(self, step: Step, trail: _Trail) -> _Trail:
        change = step.changes[trail.name]
        if trail.deleted:  # a revert brings it back
            is_back = change.new == trail.deleted and not self._versions.of(trail.deleted, trail.name).is_blank
            return trail._replace(deleted=None) if is_back else trail
        if step in self._additions(trail.name):
            return trail
        successor = self._pairing.successor(step, trail.name)
        if successor is None:
            return trail._replace(deleted=change.old)
        return _Trail(successor.name, trail.doubt or successor.doubt)

    def _find_directory(self, directory: str) -> Fate | None:
        """A directory has moved if most of its files, and most of its pages, went to one that was not there before."""
        names = [name for name in self._names_below.get(directory, ()) if self._departures(name)]
        places: dict[str, str] = {}
        for name in names:
            fate, rest = agreed(map(self._fate, self._departures(name))), name.removeprefix(directory)
            if fate and fate.path and not fate.doubt and (present := self._name(fate.path)).endswith(rest):
                places[name] = present.removesuffix(rest)
        if not places:
            return None
        place = Counter(places.values()).most_common(1)[0][0]
        moved = {name for name in places if places[name] == place}
        pages = {name for name in names if kind_of(name) in formats.PAGE_FORMATS}
        if any(len(group & moved) * 2 <= len(group) for group in (set(names), pages) if group):
            return None
        first = min((self._departures(name)[0].step for name in moved), key=lambda step: self._order[step.commit])
        was_there = any(name.startswith(place + "/") for name in self._pairing.files_at(first.parent))
        return Fate(self._top / place, "the directory's files went to one that has others too" if was_there else None)


def agreed(fates: Iterable[Fate | None]) -> Fate | None:
    """Joins several accounts of what a link meant. It is certain only if they all are, and name one file."""
    known = [fate for fate in fates if fate]
    paths = [fate.path for fate in known if fate.path]
    if not paths:
        return known[0] if known else None
    if len({fate.path for fate in known}) > 1:
        return Fate(paths[0], SEVERAL)
    return Fate(paths[0], next((fate.doubt for fate in known if fate.doubt), None))


def _was_linked_by(step: Step, was_linked: WasLinked) -> bool:
    """A link that the step itself removed was corrected then, so today's is a younger one."""
    return step.commit in (STAGED, WORK_TREE) or was_linked(step.commit)


def _weakness(trail: _Trail) -> tuple[bool, bool]:
    return trail.deleted is not None, trail.doubt is not None
