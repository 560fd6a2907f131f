"""A claim against a source's text."""

import random

import pytest

from link_harvest.evidence.directives import has_texts
from link_harvest.evidence.weighing import evidence_of, weigh
from link_harvest.model.documents import PageFacts, PageText

FILLER = "The harbour office opens early, and its staff are glad to help any visitor who comes by boat."


def evidence(claim, text, *, is_whole=True):
    (found,) = weigh(PageText(text).packed(), [claim], is_whole)
    return evidence_of(claim, "https://a.example/", found, [found])


def missing(claimed, written):
    return evidence(f"The tide gauge showed {claimed} there.", f"The tide gauge showed {written} there.").missing


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("7.5%", "7.5 percent"), ("7.50", "7,5"), ("1,200", "1200"), ("1 200", "1,200"), ("1.200,5", "1,200.5"),
        ("two", "2"), ("twenty-five", "25"), ("two hundred and fifty", "250"), ("third", "3rd"), ("4.2cm", "4.2 cm"),
        ("$1.2 million", "$1,200,000"), ("$4m", "four million"), ("3 to 4 billion", "3bn-4bn"), ("9:30", "9.30"),
        ("2018–19", "2018 to 2019"), ("１２", "12"), ("May 5, 2020", "5th of May 2020"), ("2020-05-05", "5 May 2020"),
        ("Sept. 3, 2020", "03/09/2020"), ("12-14 May", "May 12 to 14"), ("“a rising sea”", '"A rising sea,"'),
        ("‘it isn’t safe’", "'it isn't safe'"), ('"a café"', '"a cafe"'), ('"Mu\u0308ller said"', '"Müller said"'),
    ],
)  # fmt: skip
def test_spellings_are_one(one, other):
    assert missing(one, other) == missing(other, one) == []


@pytest.mark.parametrize(
    ("claimed", "written"),
    [
        ("“the sea … will rise”", "the sea, we think, will rise"),
        ('"the sea [really] will rise"', "the sea will rise"),
        ("about 1,200", "1,213"), ("over 300", "342"), ("one of them, at first", "it"), ("CO2", "carbon"),
        ("12", "a dozen"), ('"The Harbour Master\'s Log"', "the log of the harbour master's office"),
        ("on 4 May 2020", "on Monday (6 May 2020)"), ("June 21, 2018", "June 21 (December 22, 2017)"),
        ("the boys' and girls' boats", "boats"),
    ],
)  # fmt: skip
def test_a_claim_may_say_less_than_its_source(claimed, written):
    assert missing(claimed, written) == []


@pytest.mark.parametrize(
    ("claimed", "written", "lacking"),
    [
        ("42 cm", "4.2 cm", ["42"]), ("2 cm", "4.2 cm", ["2"]), ("200", "1,200", ["200"]), ("7.6%", "7.5%", ["7.6%"]),
        ("4 million", "4 billion", ["4 million"]), ("three", "two", ["three"]), ("1,200", "1,213", ["1,200"]),
        ("about 1,200", "1,400", ["1,200"]), ("36", "17:36", ["36"]),
        ("May 6, 2020", "6 boats, May 5, 2020", ["May 6, 2020"]),
        ("5 May 2021", "5 May 2020, and 2021", ["5 May 2021"]), ("June 2020", "July 2020", ["June 2020"]),
        ("“the sea will fall” by 9", "the sea will rise, and fall", ["the sea will fall", "9"]),
        ('"rise … sea"', "sea rise", ["rise … sea"]), ('"a rise"', "a riser", ["a rise"]),
        ('"a rise"', "no rise", ["a rise"]),
    ],
)  # fmt: skip
def test_what_the_source_lacks(claimed, written, lacking):
    assert missing(claimed, written) == lacking


def test_a_small_number_elsewhere_on_a_long_page_is_chance():
    text = "\n".join(["Page 3", *[FILLER] * 20, "Two storms hit the coast."])
    assert [evidence(f"{count} storms hit the coast.", text).status for count in (2, 3)] == ["matched", "mismatch"]


CAKE = "Beat 2 eggs with the sugar until the mixture is pale. The cake rose well in a hot oven."
GERMAN = "Der Meeresspiegel ist in den letzten zehn Jahren um 4,2 cm gestiegen, wie die Forscher am Montag mitteilten."


@pytest.mark.parametrize(
    ("claim", "text", "status", "reason"),
    [
        ("Insurance costs rose by 7% on the coast.", CAKE, "unrelated", None),
        ("Storms doubled.", CAKE, "unrelated", None),
        ("The sea level rose by 42 cm.", GERMAN, "unchecked", "language"),
        ("The sea level rose by 42 cm.", "東京湾の潮位は十年間で上昇した。", "unchecked", "language"),
        ("Der Meeresspiegel ist um 42 cm gestiegen.", GERMAN, "mismatch", None),
        ("潮位は4センチ上昇した。", "東京湾の潮位は十年間で4センチ上昇した。", "matched", None),
        ("Levels rose 4 cm.", "Levels rose. Subscribe to continue reading.", "unchecked", "paywall"),
        ("Levels rose 4 cm.", f"Levels rose. {FILLER * 20}\nAlready a subscriber?", "mismatch", None),
        ("Levels rose 4 cm.", "", "unchecked", "no-text"),
        ("See this.", CAKE, "unrelated", None),
        ("", CAKE, "unchecked", "no-claim"),
    ],
)
def test_statuses(claim, text, status, reason):
    found = evidence(claim, text)
    assert (found.status, found.reason) == (status, reason)


def test_a_source_that_was_cut_short_lacks_nothing():
    found = [evidence(f"Levels rose {size} cm.", "Levels rose 4 cm.", is_whole=False) for size in (4, 5)]
    assert [(each.status, each.reason) for each in found] == [("matched", None), ("unchecked", "too-long")]


def test_a_passage_is_short_has_the_claim_and_opens_at_its_url():
    chance = random.Random(1)
    words = [*FILLER.split(), "İş", "a-b,c", "&", "%", "“x”", "4.2", "\n", "海面", "Dr.", "…"]
    for _ in range(200):
        before, after = (" ".join(chance.choices(words, k=chance.choice((0, 5, 400)))) for _ in range(2))
        lines = f"{before} Sea levels rose sharply {after}".split("\n")
        text = "\n".join(filter(None, map(str.strip, lines)))
        found = evidence("Sea levels rose sharply.", text)
        assert (found.status, len(found.passage) <= 400, "Sea levels rose" in found.passage) == ("matched", True, True)
        assert has_texts(found.passage_url.partition("#")[2], text, PageFacts())


@pytest.mark.parametrize(
    ("directive", "is_found"),
    [
        ("LEVELS%20rose", True), ("sea-,levels,-rose", True), ("sea,storms,-doubled", True), ("caf%C3%A9", True),
        ("rose&text=storms", True), ("evels", False), ("storms,sea", False), ("rose-,levels", False),
        ("rose&text=fell", False), ("", False), ("a,b,c", False), ("4%2D2", False),
    ],
)  # fmt: skip
def test_text_directives(directive, is_found):
    assert has_texts(f":~:text={directive}", "Sea levels rose.\nStorms doubled at the cafe.", PageFacts()) is is_found


CRASH = "Two crashes of the jet killed a total of 346 people in 2018."


@pytest.mark.parametrize(
    ("claim", "elsewhere", "lacking"),
    [
        ("Two crashes of the jet killed 330 people.", "The jet has 330 seats.", ["330"]),
        ("Two crashes of the jet killed 330 people.", "Others count 330 people.", []),
        ("Two crashes of the jet killed 346 people in 2015.", "It was built in 2015.", ["2015"]),
        ("Two crashes of the jet killed 346 people in 2019.", "Published 5 May 2019", []),
        ("Two crashes of the jet, with 330 seats, killed 346 people.", "It has room for 330.", []),
        ("Finding 3: two crashes of the jet killed two-thirds of the people.", "", []),
        ('Two crashes of the jet killed people, says "Harbour Crashes".', "", ["Harbour Crashes"]),
    ],
)
def test_a_detail_elsewhere_does_not_outweigh_the_passage(claim, elsewhere, lacking):
    quiet = "Nothing else was known. " * 10
    assert evidence(claim, "\n".join([CRASH, quiet, *[FILLER] * 20, elsewhere])).missing == lacking


def test_two_words_in_a_long_source_are_chance():
    claim, text = "Remote work increases software output.", "Our software increases the speed."
    assert [evidence(claim, "\n".join([text, *[FILLER] * n])).status for n in (2, 300)] == ["matched", "unrelated"]


def test_a_passage_with_the_claims_phrases_is_preferred():
    text = "\n".join(["The waist of the small wolf.", *[FILLER] * 20, "The wolf has a small waist."])
    assert evidence("The wolf's small waist.", text).passage.endswith("has a small waist.")
