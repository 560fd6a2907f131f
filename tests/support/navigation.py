"""Checks the navigation files of a tree of sources, and repairs it after a move."""

import shutil
from pathlib import Path

from support.checking import check
from support.command import write_tree
from support.repositories import move, repository


def dead_entries(files):
    """Returns each error as its file's name and the text of its link."""
    write_tree(Path.cwd(), files)
    places = (place for each in check(".").findings if each.severity == "error" for place in each.occurrences)
    return sorted(f"{Path(place.file).name} {place.raw_href}" for place in places)


def after_moves(files, moves):
    """Returns the text of each file that --fix changes."""
    here = Path.cwd()
    shutil.rmtree(here / ".git", ignore_errors=True)  # it may be a stand-in
    repository(here, files)
    for old, new in moves.items():
        move(here, old, new)
    check(".", fix=True)
    texts = {name: (here / moves.get(name, name)).read_text() for name in files}
    return {name: text for name, text in texts.items() if text != files[name]}
