import pytest

from support.command import write_tree


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(write_tree(tmp_path, {".git/HEAD": ""}))
