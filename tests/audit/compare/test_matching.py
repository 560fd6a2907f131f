"""Finding a lost page by its text. A block here is a number, and each is 100 characters long."""

import random

from link_harvest.audit.compare import matching
from link_harvest.audit.compare.matching import Corpus, best_matches

OLD_TEMPLATE, NEW_TEMPLATE = range(-40, 0), range(-60, -30)


def text(topic, count=10):
    return [topic * 100 + number for number in range(count)]


def corpus(pages, template, titles=None):
    """The pages, among some that are on both sides."""
    pages = pages | {900 + number: text(900 + number) for number in range(12)}
    blocks = {page: dict.fromkeys([*template, *own], 100) for page, own in pages.items()}
    return Corpus({page: (titles or {}).get(page) for page in pages}, blocks.__getitem__)


def match(old, new, old_titles=None, new_titles=None):
    """For the old page 1."""
    return best_matches(corpus(old, OLD_TEMPLATE, old_titles), corpus(new, NEW_TEMPLATE, new_titles), [1]).get(1)


def test_the_templates_count_for_nothing():
    assert match({1: text(1, 2)}, {7: text(1, 2), 8: text(8)}) == (7, 1.0)
    assert match({1: text(1, 2)}, {8: text(8)}) is None
    assert match({1: []}, {8: []}) is None


def test_a_menu_that_a_section_lost_or_gained_counts_for_nothing():
    old = {page: text(page, 2) + text(50, 40) for page in (1, 2, 3)}
    assert match(old, {page + 10: text(page, 2) + text(51, 40) for page in (1, 2, 3)}) == (11, 1.0)


def test_an_edited_page_is_found_and_a_quotation_is_not():
    assert match({1: text(1)}, {7: text(1, 7) + text(7, 3)}) == (7, 0.7)
    assert match({1: text(1)}, {7: text(1, 2) + text(7, 8)}) is None


def test_the_page_itself_wins_over_one_that_holds_everything():
    assert match({1: text(1), 2: text(2)}, {6: text(1) + text(2) + text(3), 7: text(1, 9)})[0] == 7


def test_a_page_merged_into_another_leads_there():
    assert match({1: text(1), 2: text(2)}, {2: text(2) + text(1)})[0] == 2


def test_a_deleted_page_is_not_sent_to_its_look_alike():
    boilerplate = text(50, 12)
    old = {1: boilerplate + text(1, 2), 2: boilerplate + text(2, 2)}
    assert match(old, {7: old[2]}) is None
    assert match(old, {7: old[2], 8: old[1]}) == (8, 1.0)


def test_copies_of_a_page_do_not_make_it_a_template():
    copies = {page: text(1) for page in range(1, 80)}
    assert match(copies, {page + 100: own for page, own in copies.items()}) == (101, 1.0)


def test_a_title_helps_but_is_not_enough():
    titles = {1: "Drift | Old", 900: "Power | Old"}, {7: "New – Drift", 900: "New – Power"}
    assert match({1: text(1)}, {7: text(1, 3) + text(7, 7)}, *titles) == (7, 0.58)
    assert match({1: text(1)}, {7: text(7)}, *titles) is None


def test_the_work_grows_with_the_pages_and_not_with_the_pairs(monkeypatch):
    compared = []
    closeness = matching._Matcher._closeness
    monkeypatch.setattr(matching._Matcher, "_closeness", lambda *given: compared.append(1) or closeness(*given))
    rng = random.Random(3)
    old = {page: text(page) + [10**6 + rng.randrange(300) for _ in range(5)] for page in range(1, 801)}
    new = {page + 1000: own for page, own in old.items() if page % 10}
    found = best_matches(corpus(old, OLD_TEMPLATE), corpus(new, NEW_TEMPLATE), old.keys())
    assert {page: best for page, (best, _) in found.items()} == {page - 1000: page for page in new}
    assert len(compared) <= 5 * len(old)
