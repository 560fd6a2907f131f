"""Each source gets the sentence that cites it, however the text marks that."""

import gc
import random

import pytest

from link_harvest import citations, extract
from link_harvest.model.documents import ParseOptions
from link_harvest.page.reader import read_document
from support.pdf import Text, pdf
from support.reading import read
from support.reports import ONLY_MARKDOWN, STYLES, A, B, C, as_html, faults

LIST = f"\n\n## Sources\n\n1. <{A}>\n2. A book\n3. <{C}>\n"


def claims(page, **options):
    return {each.url: each.claims for each in citations(page, workers=1, **options).citations}


def statements(text, kind="markdown"):
    found = read_document(text, ParseOptions(format=kind, for_citations=True, main_text=False))
    cited = (claim for link in found.occurrences for claim in link.cited_by or [link.context])
    return {found.claims.statements[claim].strip(" .") for claim in cited}


def missing_sources(page):
    return [each.message.partition(": ")[2] for each in citations(page).findings if each.kind == "missing-source"]


@pytest.mark.parametrize("style", STYLES)
def test_each_style_of_report(style):
    text = STYLES[style]
    pages = {"markdown": text} if style in ONLY_MARKDOWN else {"markdown": text, "html": as_html(text)}
    for kind, page in pages.items():
        result = citations(page, input_format=kind)
        assert (faults(result.citations), result.findings) == ({}, [])


@pytest.mark.parametrize("style", [name for name in STYLES if "in the sentence" not in name])
def test_a_mark_is_no_part_of_what_a_claim_says(style):
    said = {each.strip("“”. ") for each in statements(STYLES[style]) if "rose" in each}
    assert said == {"Sea levels rose 4.2 cm in a decade"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Levels rose, says [Lee et al. 2003](a).", "Levels rose, says Lee et al"),
        ("Levels rose, says [a 2021 report](a).", "Levels rose, says a report"),
        ("[Lee](a) (2003) saw it.", "Lee saw it"),
        ("Levels [rose in March 2019](a).", "Levels rose in March 2019"),
        ("It rose to [42](a).", "It rose to 42"),
        ("It rose [3](a)[17](b).", "It rose"),
        ("It rose in [2019](a) and [2020](b).", "It rose in 2019 and 2020"),
        (f"It is at {A}/2020 now.", "It is at now"),
        ("> We will rebuild. All of it.\n\nSource: [Lee](a)", "“We will rebuild. All of it.”"),
        ('It fell. She said: "We will rebuild. All of it." [1](a)', 'She said: "We will rebuild. All of it."'),
    ],
)
def test_what_a_claim_says(text, said):
    assert statements(text) == {said}


@pytest.mark.parametrize("mark", ["[1, 3]", "[1][3]", "[1–3]", "[1]-[3]", "[1; 3]", "<sup>1,3</sup>"])
def test_one_mark_may_name_several_sources(mark):
    found = claims(f"It was cold. Levels rose{mark}. Then they fell.{LIST}", input_format="markdown")
    assert [[claim[:11] for claim in each] for each in found.values()] == [["Levels rose"]] * 2


def test_marks_follow_the_numbers_that_a_list_shows():
    text = f"Levels rose [1].\n\n**Sources**\n\n1. <{A}>\n\n# Two\n\nIt fell [1]. It rained [7].\n\n"
    text += f"**Sources**\n\n1. <{B}>\n\n**Notes**\n\n7. <{C}>\n"
    assert claims(text) == {A: ["Levels rose [1]."], B: ["It fell [1]."], C: ["It rained [7]."]}


def test_a_link_that_opens_a_sentence_is_no_mark():
    found = claims(f"Levels rose. [Lee]({A}) found why. [Apple]({B}) CEO Cook agreed.")
    assert found == {A: ["Lee found why."], B: ["Apple CEO Cook agreed."]}


def test_a_power_or_an_equations_number_is_no_mark():
    page = f"It covers 5 km<sup>3</sup>, by equation (3). Levels rose.<sup>1</sup>{LIST}"
    assert claims(page, input_format="markdown") == {A: ["Levels rose.1"], C: [C]}


def test_authors_of_one_year_are_told_apart():
    text = (
        "One (Lee 2003a). Two (Lee, 2003b). Three (Lee & Wu 2003; NOAA 2020).\n\n# References\n\n"
        f"- Lee, J. (2003a). {A}\n- Lee, J. (2003b). {B}\n- Lee, J., & Wu, K. (2003). {C}\n- Wu, K. (2003). {A}/wu\n"
        f"- National Oceanic and Atmospheric Administration (NOAA). (2020). {A}/noaa\n"
    )
    assert [each[0].split()[0] for each in claims(text).values()] == ["One", "Two", "Three", "Wu,", "Three"]


@pytest.mark.parametrize("bullet", ["", "- "])
def test_entries_that_run_together_are_told_apart(bullet):
    entries = f"Fox, J. (2018). Gauges. Sage. Lee, A. B., & Wu, K. (2003). Tides. {A} Diaz, C. (2005). Storms. {B}"
    text = f"One (Fox, 2018). Two (Lee & Wu, 2003). Three (Diaz, 2005).\n\n# References\n\n{bullet}{entries}"
    assert claims(text) == {A: ["Two (Lee & Wu, 2003)."], B: ["Three (Diaz, 2005)."]}


def test_a_query_searches_authors_and_titles():
    text = STYLES["marks and lines"] + STYLES["author and year"].replace(".example", ".test")
    assert list(claims(text, query="Diaz")) == [B.replace(".example", ".test")]
    assert list(claims(STYLES["marks and lines"], query="premiums")) == [C]


def test_extract_has_the_sentences_of_written_marks_too():
    assert extract(f"Levels rose [1].{LIST}").links[0].cited_by == ["Levels rose [1]."]


@pytest.mark.parametrize(
    ("page", "marks"),
    [
        (f"Levels rose [1]. A book says so [2]. It fell [3, 4].{LIST}", ["[4]."]),
        (f"Levels rose.[^1] It fell.[^4]\n\n[^1]: {A}", ["[4]."]),
        (f"Levels rose [1]({A}). It fell [4].", ["[4]."]),
        (f"<p>It fell.<sup><a href=#fn4>4</a></sup> See <a href={A}>this</a>.", ["[4]."]),
        (f"It rose (Lee 2003), fell (see Wu et al., 2010) (March, 2011).\n\n# References\n\nLee. 2003. {A}",
         ["(Wu et al. 2010)."]),
        (f"Use `rows[4]` for x in [0, 1], as in [the guide]({A}).\n\n    [1] 3.14 [2].", []),
    ],
)  # fmt: skip
def test_a_mark_with_no_source_is_a_finding(page, marks):
    assert missing_sources(page) == marks


def test_bare_identifiers_are_citations():
    text = (
        "Levels rose (doi:10.1000/a(1)b). Storms doubled, see arXiv:2101.00001v2. Old ones too: arXiv:hep-th/9901001."
        " Not `doi:10.1000/code`, nor 10.5 or 10.1000/."
    )
    expected = {
        "https://doi.org/10.1000/a(1)b": "Levels",
        "https://arxiv.org/abs/2101.00001v2": "Storms",
        "https://arxiv.org/abs/hep-th/9901001": "Old",
    }
    for page in (text.encode(), as_html(text)):
        assert {url: each[0].split()[0] for url, each in claims(page, policy="default").items()} == expected
    assert extract(text).links == []


def test_two_prices_hide_no_link():
    assert list(claims(f"It cost $4m ([a]({A})) in constant US$ ([b]({B})).")) == [A, B]


def test_a_pdf_with_written_marks_and_a_wrapped_doi():
    paper = pdf(
        [
            Text("Levels rose [1]. Storms doubled [2]. See the data for more.", links={"data": C}),
            Text("References", y=650, size=14),
            Text("[1] J. Lee. Tide gauge records of the north. Coasts, doi:10.1000/", y=630),
            Text("tides.14", x=96),
            Text("[2] K. Wu. Storms.", links={"Storms": B}),
        ]
    )
    assert claims(paper) == {
        C: ["See the data for more."],
        "https://doi.org/10.1000/tides.14": ["Levels rose [1]."],
        B: ["Storms doubled [2]."],
    }


def test_a_pdfs_internal_link_names_its_entry_where_the_text_does_not():
    def to(y):
        return b"/S /GoTo /D [3 0 R /XYZ 72 %d 0]" % y

    paper = pdf(
        [
            Text(
                "Levels rose (tid, 2003). Storms doubled (Wu 2003).", links={"tid, 2003": to(610), "Wu 2003": to(570)}
            ),
            Text("Tide records, 2003. arXiv:0301.00001", y=600),
            Text("Wu. Storms. 2003.", y=560, links={"Storms": B}),
        ]
    )
    assert [each[0][:6] for each in claims(paper).values()] == ["Levels", "Storms"]


def test_any_mixture_of_marks_gives_claims_from_the_text():
    chance = random.Random(1)
    parts = [
        *(
            "Levels rose",
            ".",
            ". ",
            " ",
            "\n",
            "\n\n",
            "> ",
            "- ",
            "1. ",
            "# Sources\n",
            "Source: ",
            "“",
            "”",
            "(",
            ")",
        ),
        *("[1]", "[1] ", "[2–9]", "[9-2]", "[^1]", "[^1]: ", "²", "<sup>1</sup>", "(Lee 2003)", "Lee. 2003. ", "| a |"),
        *(A, f"[1]({B})", f"[]({C})", "<a href=#n>1</a>", "<p id=n>", "doi:10.1000/x", f"<a href={A}><p>", "[²]"),
    ]
    for _ in range(400):
        text = "".join(chance.choices(parts, k=chance.randint(1, 25)))
        found = read_document(text, ParseOptions(format="markdown", for_citations=True, keep_text=True))
        for claim in (claim for link in found.occurrences for claim in link.cited_by):
            assert claim in found.text.text.replace("\n", " "), text
            assert "\0" not in found.claims.statements[claim]


@pytest.mark.parametrize(
    "sources",
    [
        f"参考文献：\n[1] {A} - Tides\n[2] {B} - Storms",
        f"#### Geciteerd werk\n\n1. Tides, {A}\n2. Storms, {B}",
        f"#### Works cited\n\n1. \\[PDF] Tides, {A}\n2. 10 worst storms, {B}",
        f"#### Works cited\n\n1. \\[2401.00001] Tides, {A}\n2. \\[2] Storms, {B}",
    ],
)
def test_lists_as_generators_write_them(sources):
    one, two = ("[1]", "[2]") if sources.startswith("参") else "12"
    text = f"Levels rose.{one} Storms doubled.{two}\n\n1. Measure\n2. Wait\n\n{sources}"
    assert claims(text) == {A: [f"Levels rose.{one}"], B: [f"Storms doubled.{two}"]}


def test_a_hidden_mark_cites_nothing():
    text = f'Levels rose.[^1]\n<span style="display:none">[^2]</span>\n\n[^1]: {A}\n\n[^2]: {B}'
    assert claims(text) == {A: ["Levels rose."], B: [B]}


def test_the_marks_that_a_chat_exports_have_no_source():
    assert missing_sources("Levels rose. \ue200cite\ue202turn1view0\ue202turn2search3\ue201".encode()) == [
        "turn1view0, turn2search3."
    ]


def test_values_in_a_paper_that_cites_by_author_are_no_marks():
    assert missing_sources(f"We (Lee 2003) tried [5, 10]. So did Lee (2003).\n\n# References\n\nLee. 2003. {A}") == []


def test_initials_after_chinese_punctuation_end_no_sentence():
    assert claims(f"金价上涨（高盛、J.P. Morgan预测）[1]({A})") == {A: ["金价上涨（高盛、J.P. Morgan预测）1"]}


def raised(y, *parts):
    """A line of a PDF in which every second part is a superscript."""
    x = 72
    for index, part in enumerate(parts):
        size = 7 if index % 2 else 10
        yield Text(part, x=x, y=y + 10 - size, size=size)
        x += len(part) * 0.6 * size


@pytest.mark.parametrize("mark", ["1-3", "1e3", "1 2 3", "1,2,3"])
def test_a_papers_raised_numbers(mark):
    paper = pdf(
        [
            *raised(700, "Ann Lee,", "1", " Kai Wu", "2"),
            *raised(660, "The levels of the sea rose everywhere. ", mark, " Then they fell again."),
            Text("Reference", y=620),
            Text("Country and year of each study", y=590),
            *raised(560, "Storms doubled on the whole of the coast", "3", " in a decade."),
            Text("References", y=500, size=14),
            Text(f"1. Lee. {A}", y=470),
            Text("Main messages", y=430, size=14),
            Text(f"2. Wu. {B}", y=400),
            Text(f"3. Diaz. {C}", y=370),
        ]
    )
    found = {url: [claim.split()[1] for claim in each] for url, each in claims(paper).items()}
    assert found == {A: ["levels"], B: ["levels"], C: ["levels", "doubled"]}


def test_a_pdfs_appendix_is_no_part_of_its_references():
    paper = pdf(
        [
            Text("References", y=700, size=14),
            Text(f"Lee, J. 2003. Tide gauge records of the north. {A}", y=670),
            Text("Appendix", y=630, size=11, bold=True),
            Text("Levels rose (Lee 2003).", y=600),
        ]
    )
    assert claims(paper) == {A: ["Levels rose (Lee 2003)."]}


def test_a_linked_mark_below_its_entry():
    page = f"<h2>References</h2><p id=lee>Lee. 2003. <a href={A}>Tides</a>"
    page += "<h2>Appendix</h2><p>It rose (Lee <a href=#lee>2003</a>)."
    assert claims(page, policy="default")[A] == ["It rose (Lee 2003)."]


@pytest.mark.parametrize("options", [{}, {"for_citations": True, "main_text": True}])
def test_reading_leaves_no_cycle_to_hold_the_tree(options):
    page = "<p>Levels rose [1]. <a href=/a>Storms</a> doubled.<h2>Sources</h2><ol><li><a href=/b>Tides</a></ol>"
    assert read(page, **options).occurrences[-1].cited_by
    gc.collect()
    read(page, **options)
    assert gc.collect() == 0
