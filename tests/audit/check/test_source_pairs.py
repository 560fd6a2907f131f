"""The lookups that find a link's source agree with scoring every candidate."""

import random
from types import SimpleNamespace

from link_harvest.audit.check import source_ranking
from link_harvest.audit.check.source_pairs import LinkTraits, SourcePairs
from link_harvest.audit.check.source_ranking import FileRanking
from link_harvest.audit.check.source_text import SourceText


class File:
    def __init__(self, chance):
        self.links, self.is_html = random_links(chance), chance.random() < 0.3


def random_links(chance):
    return [
        LinkTraits(
            number,
            1,
            is_hyperlink=chance.random() < 0.8,
            in_template=chance.random() < 0.2,
            targets=frozenset(chance.sample("tuvwxyz", chance.randint(1, 2))),
            anchor=chance.choice(["", "a", "b"]),
            sentence=chance.choice(["", "", "s", "r", "q"]),
            heading=chance.choice(["", "h", "g"]),
        )
        for number in range(chance.randrange(12))
    ]


def score(link, source):
    target, anchor = bool(link.targets & source.targets), link.anchor == source.anchor
    sentence, heading = link.sentence == source.sentence != "", link.heading == source.heading
    if link.is_hyperlink != source.is_hyperlink or not (target or (anchor and link.anchor)):
        return 0
    return (8 * target + 4 * anchor + 6 * sentence + 2 * heading) * (target + anchor + sentence + heading > 1)


def scored(link, files, own):
    for source in own.links if own else ():
        if score(link, source) and (not link.in_template or link.sentence == source.sentence != ""):
            yield score(link, source) + 1, own, source
    sources = [(file, source) for file in files for source in file.links]
    alike = [(file, each) for file, each in sources if link.sentence == each.sentence != "" and score(link, each)] or [
        (file, each)
        for file, each in sources
        if link.targets & each.targets and link.anchor == each.anchor
        if file.is_html or (link.heading == each.heading != "" and not link.in_template)
    ]
    if len({file for file, _ in alike}) == 1:
        yield from ((score(link, source), file, source) for file, source in alike)


def test_the_best_pairs_are_taken_first():
    chance, scores = random.Random(1), set()
    for _ in range(1500):
        files, links = [File(chance) for _ in range(chance.randint(1, 3))], random_links(chance)
        own = chance.choice([None, *files])
        pairs = [(-n, link.number, each.number, file) for link in links for n, file, each in scored(link, files, own)]
        expected = {}
        for negative, link, source, file in sorted(pairs, key=lambda pair: pair[:3]):
            if link not in expected and (file, source) not in expected.values():
                expected[link] = file, source
                scores.add(-negative)
        assert {link.number: (file, each.number) for link, file, each in SourcePairs(files).of(links, own)} == expected
    assert scores == {0, 7, *range(10, 22)}


def test_the_file_with_the_heaviest_clues_is_found(monkeypatch):
    monkeypatch.setattr(source_ranking, "_MOST_FILES_WITH_A_RARE_CLUE", 3)
    chance = random.Random(2)
    for _ in range(100):
        files = [(set(chance.sample(range(9), 3)), chance.randrange(2)) for _ in range(chance.randint(1, 14))]
        ranking = FileRanking()
        for number, (clues, depth) in enumerate(files):
            ranking.add(number, clues, depth)
        for _ in range(20):
            weights = {clue: 1 + clue % 2 for clue in chance.sample(range(10), chance.randint(0, 5))}
            ranks = [(sum(weights.get(clue, 0) for clue in clues), -depth) for clues, depth in files]
            is_clear = max(ranks)[0] and ranks.count(max(ranks)) == 1
            assert ranking.best(weights) == (ranks.index(max(ranks)) if is_clear else None)


def test_words_are_found_near_the_rarest_as_by_a_search_of_the_whole_text(tmp_path):
    chance, found = random.Random(3), 0
    words = chance.choices("abcdefghijklmnop", weights=range(1, 17), k=300)
    (path := tmp_path / "page.rst").write_text("\n".join(words))
    text, whole = SourceText(str(path)), SourceText(str(path))
    whole._starts = lambda *_: range(len(words))
    for _ in range(400):
        start = chance.randrange(13, 280)
        end = start + chance.randint(1, 2)
        before, after = (
            [words[at] for at in sorted(chance.sample(near, 2))]
            for near in (range(start - 13, start), range(end, end + 13))
        )
        context = " ".join(before + words[start:end] + after)
        link = SimpleNamespace(anchor=" ".join(words[start:end]), context=context, anchor_start=4)
        assert text.line_of(link) == whole.line_of(link)
        found += bool(text.line_of(link))
    assert found > 200
