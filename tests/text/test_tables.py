"""The one reader of users' tables and lists."""

import pytest

from link_harvest import InputError
from link_harvest.text.tables import COLUMNS, SPACES, read_list, read_table

A, B = "https://example.com/a,b;v=1", "https://example.com/Steins;Gate|x"


def listed(text):
    table, column = read_list(text, "list", lambda cell: cell.startswith("https://"), lambda cell: cell == "url")
    return [cells[column] for _, cells in table.rows]


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"A title, with a comma\n\n{A}\n# a comment\n{B}\n",
        f"```\n{A}\n{B}\n```",
        f'| url | note |\n| --- | :-: |\n| {A} | x |\n| "{B}" | y |',
        f'url,note\n"{A}","see\nhttps://example.com/c"\n,\nurl,note\n{B}',
    ],
)
def test_a_url_keeps_its_own_separators(text):
    assert listed(text) == [A, B]


def test_an_open_quote_is_refused_however_many_rows_follow():
    with pytest.raises(InputError, match="list, line 3: a quote is never closed"):
        listed('url,note\nhttps://example.com/a,x\nhttps://example.com/b,"y\n' + "https://example.com/c,z\n" * 9)


def test_a_line_added_by_hand_may_have_another_separator():
    table = read_table(
        "Title\n\na;1\nb;2\nc 3 # new", "table", COLUMNS + SPACES, lambda cells: cells[-1].isdigit() and cells[1:]
    )
    assert table == (";", [(1, ["Title"])], [(3, ["a", "1"]), (4, ["b", "2"]), (5, ["c", "3"])])
