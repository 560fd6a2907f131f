"""What was released stays. A new name is added to surface.txt; no line of it is ever changed or removed."""

from pathlib import Path

from support.surface import surface

PROMISED = set(Path(__file__).with_name("surface.txt").read_text().splitlines())


def test_nothing_promised_is_gone():
    assert sorted(PROMISED - surface()) == []


def test_everything_public_is_promised():
    assert sorted(surface() - PROMISED) == [], "add these lines to surface.txt"
