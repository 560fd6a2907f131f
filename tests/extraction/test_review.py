import csv
import io
import json
from collections import Counter

import pytest

from link_harvest import InputError, extract_file, review, score_review
from support.command import cli

UNITS = ("auto", "sentence", "block", "section")
HEADER = ["unit", "context", "needsSource", "mixesClaims", "headingMatters"]
# For each unit: 30 rows of 10 characters, of which 6 need the page, 3 mix claims, and 15 need the heading.
ROWS = [
    [unit, "'=a, b; c|d", *("yes" if n < count else "no" for count in (6, 3, 15))] for unit in UNITS for n in range(30)
]


@pytest.fixture
def site(tmp_path):
    for page in range(3):
        text = "".join(f"<p>It held. See <a href=/{page}/{n}>part {n}</a> too. It fell.</p>" for n in range(20))
        (tmp_path / f"{page}.html").write_text(
            f"<nav><a href=/>Home</a></nav><main><h1>Walls</h1>{text}<ul><li>=<a href=/item{page}>Item</a></ul></main>"
            "<footer><a href=mailto:a@example.com>Mail</a></footer>"
        )
    return tmp_path


def sheet(tmp_path, rows, separator=",", encoding="utf-8", above=""):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    (path := tmp_path / "sheet.csv").write_bytes((above + text.getvalue()).encode(encoding))
    return path


def test_the_sample_is_spread_over_strata_and_units(site):
    rows = review(site, url="https://example.com/", sample=12).rows
    assert Counter(row.anchor.split()[0] for row in rows) == {"Home": 1, "Item": 3, "part": 8}
    assert Counter(row.unit for row in rows) == dict.fromkeys(UNITS, 3)
    for row in rows:
        page = extract_file(site / row.source_url.rpartition("/")[2], url=row.source_url, context=row.unit)
        assert [link.context for link in page.links if link.raw_href == row.raw_href] == [row.context]


def test_the_seed_decides_the_sample(site):
    first, again, other = (review(site, sample=10, seed=seed).to_csv() for seed in (1, 1, 2))
    assert first == again != other


def test_a_sheet_is_written_filled_in_and_scored(site):
    written = cli("review", str(site), "missing.html", "--sample", "500")
    assert written.status == 3
    assert "missing.html" in written.stderr
    assert "only 64 links" in written.stderr
    rows = list(csv.DictReader(io.StringIO(written.stdout)))
    assert {row[question] for row in rows for question in HEADER[2:]} == {""}
    filled = [list((row | {"needsSource": "No"}).values()) for row in rows[1:]]
    path = sheet(site, [list(rows[0]), list(rows[0].values()), *filled])
    table = cli("review", "--score", str(path)).stdout
    assert "100% (16 of 16)" in table
    assert "too small" in table
    assert json.loads(cli("review", "--score", str(path), "--output", "json").stdout)["unreviewed"] == 1


@pytest.mark.parametrize(
    ("change", "saved"),
    [
        (lambda row: row, {}),
        (lambda row: [cell.upper() for cell in row], {"separator": ";", "encoding": "utf-8-sig"}),
        (lambda row: ["Notes", *row[::-1]], {"separator": "\t", "encoding": "utf-16", "above": "Review, May\r\n\r\n"}),
        (lambda row: [{"yes": "WAHR", "no": "FALSCH"}.get(cell, cell) for cell in row], {"separator": ";"}),
        (lambda row: [{"yes": "x", "no": ""}.get(cell, cell) for cell in row], {}),
    ],
)
def test_scores_as_a_spreadsheet_saves_the_sheet(tmp_path, change, saved):
    scores = score_review(sheet(tmp_path, map(change, [HEADER, *ROWS]), **saved))
    assert scores.comparable
    assert "25 points" in scores.note
    assert [
        (
            each.unit,
            each.judged_without_source.count,
            each.mixes_claims.rate,
            each.heading_matters.rate,
            each.mean_length,
        )
        for each in scores.units
    ] == [(unit, 24, 0.1, 0.5, 10) for unit in UNITS]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([HEADER, ["auto", "a", "", "", ""]], "has not been reviewed"),
        ([HEADER, ROWS[0], ["auto", "a", "maybe", "", ""]], "line 3: needsSource is 'maybe'"),
        ([HEADER, ["atuo", "a", "yes", "", ""], ROWS[0]], "line 2: the unit 'atuo'"),
        ([HEADER[:-1], ROWS[0][:-1]], "has no column headingMatters"),
        ([HEADER], "has not been reviewed"),
        ([], "has no column unit"),
    ],
)
def test_a_sheet_that_cannot_be_scored(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        score_review(sheet(tmp_path, rows))
