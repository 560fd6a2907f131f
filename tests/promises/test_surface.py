"""What was released stays. A new name is added to surface.txt; no line of it is ever changed or removed."""

import pkgutil
from pathlib import Path

import link_harvest
from support.surface import surface

PROMISED = set(Path(__file__).with_name("surface.txt").read_text().splitlines())


def test_nothing_promised_is_gone():
    assert sorted(PROMISED - surface()) == []


def test_everything_public_is_promised():
    assert sorted(surface() - PROMISED) == [], "add these lines to surface.txt"


def test_no_module_hides_a_public_name():
    """Importing a module binds its name in the package."""
    assert not {module.name for module in pkgutil.iter_modules(link_harvest.__path__)} & set(link_harvest.__all__)
