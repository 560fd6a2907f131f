"""Moves source files with git, and lets `fix` repair what that breaks."""

from pathlib import Path

from support.checking import check
from support.repositories import move, repository


def fixed_after_moves(files, moves):
    """Returns the text of each file that stayed. The check must pass after the fix."""
    Path(".git/HEAD").unlink()
    repository(Path.cwd(), files)
    for old, new in moves.items():
        move(Path.cwd(), old, new)
    assert check(".", fix=True).ok
    return {name: Path(name).read_text("utf-8") for name in files if name not in moves}
