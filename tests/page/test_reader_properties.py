"""Seeded random pages: what must hold whatever the markup."""

import random
from collections import Counter

import msgspec
import pytest

from link_harvest import urls
from link_harvest.page.context.sentences import sentence_starts
from link_harvest.page.html.microsyntax import srcset_urls
from link_harvest.page.text import collapse
from support.reading import EVERY_TYPE, PAGE, random_page, read, records

HREF_PARTS = ("/", "\\", "..", ".", "a", "é", " ", "\t", "#", "?", ":", "http:", "https://", "%", "@", "`", "<")


@pytest.mark.parametrize("seed", range(10))
def test_any_markup_gives_sound_records(seed):
    rng = random.Random(seed)
    for _ in range(100):
        page = random_page(rng)
        document = read(page, types=EVERY_TYPE)
        assert msgspec.json.encode(document) == msgspec.json.encode(read(page, types=EVERY_TYPE))
        positions = Counter()
        for record in document.occurrences:
            assert record.position == positions[record.type]
            positions[record.type] += 1
            assert len(record.context) <= 500
            for text in (record.anchor, record.context, record.heading or ""):
                assert text == " ".join(text.split()), page
                assert "SECRET" not in text
        assert [r.raw_href for r in document.occurrences if r.type == "link"] == [r.raw_href for r in records(page)]


@pytest.mark.parametrize("seed", range(5))
def test_asking_for_resources_does_not_change_the_links(seed):
    rng = random.Random(seed)
    for _ in range(100):
        page = random_page(rng)
        assert [record for record in records(page, types=EVERY_TYPE) if record.type == "link"] == records(page), page


def test_shortcuts_agree_with_the_url_parser():
    rng = random.Random(0)
    hrefs = ["".join(rng.choices(HREF_PARTS, k=rng.randint(0, 6))) for _ in range(5000)]
    found = records("".join(f'<a href="{href}"></a>' for href in hrefs))
    assert [record.resolved_url for record in found] == [urls.resolve_web(href, PAGE) for href in hrefs]


def test_srcset_gives_back_what_was_written():
    rng = random.Random(0)
    for _ in range(500):
        wanted = ["u" + "".join(rng.choices("a,(/;", k=rng.randrange(6))) + "z" for _ in range(rng.randint(1, 4))]
        assert srcset_urls(", ".join(url + rng.choice(("", " 2x", "\n100w ")) for url in wanted)) == wanted


def test_sentences_partition_the_text():
    rng = random.Random(0)
    for _ in range(1000):
        text = collapse("a" + "".join(rng.choices(("Dr", ".", " ", "。", "A", "b", "?", "”", "[1]", "2"), k=30)))
        starts = sentence_starts(text, 0, len(text))
        assert starts == sorted(set(starts))
        assert (starts[0], starts[-1]) == (0, len(text))


def test_a_large_text_collapses_like_a_small_one():
    assert collapse(" one \n two  " * 200_000) == " ".join(["one two"] * 200_000)
