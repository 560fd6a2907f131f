"""What tables, notebooks and other people's crawlers need of the results."""

import asyncio
import json

import pytest

import link_harvest
from link_harvest import AsyncClient, UsageError, citations, extract, extract_many, to_dataframe
from link_harvest.report.citations import CitationPrinter
from link_harvest.report.pages import PagePrinter
from support.server import links

PAGE = "https://a.example/"


@pytest.mark.parametrize("verify", [False, True])
@pytest.mark.parametrize(
    ("read", "printer"), [(extract_many, PagePrinter), (link_harvest.citations_many, CitationPrinter)]
)
def test_every_row_has_the_same_keys(serve, tmp_path, read, printer, verify):
    site = serve({"/a": "A"})
    inputs = [tmp_path / "gone.html", ("[Levels](a) rose, [we](mailto:a@b.example) say.", site.url), (b"\0" * 99, None)]
    printed = [printer("jsonl", verified=verify)(each).data for each in read(inputs, verify=verify, workers=1)]
    first, *rows, last = map(json.loads, b"".join(printed).splitlines())
    assert {tuple(row) for row in (*rows, last)} == {tuple(first)}
    assert (list(first["finding"]), {row["finding"] for row in rows}) == (list(last["finding"]), {None})


def test_rejections_have_the_same_keys():
    assert list(extract("<a href=x></a>").links[0].to_dict()["rejection"]) == ["policy", "reason", "detail"]


def test_a_result_has_a_short_repr():
    html = links(*(f"/{number}" for number in range(2000)))
    assert repr(extract(html, url=PAGE)) == f"<ExtractResult of {PAGE}: ok=True, 2,000 links>"
    assert repr(citations(b" ")) == "<CitationsResult of a page: ok=False, 0 citations, findings: content-invalid>"


def test_results_and_rows_become_a_dataframe(serve):
    result = extract(links("/a", "/b"), url=PAGE)
    for given in (result, result.links, [result]):
        assert list(to_dataframe(given)["resolvedUrl"]) == [PAGE + "a", PAGE + "b"]
    assert list(to_dataframe([result, extract(" ")])["finding"].notna()) == [False, False, True]
    assert to_dataframe(citations(f"See [this]({PAGE}).")).loc[0, "claims"] == ["See this."]
    with link_harvest.harvest(serve({"/": links("/gone")}).url, workers=1) as run:
        assert to_dataframe(run.links)[["status", "error"]].values.tolist() == [[404, None]]
        with pytest.raises(UsageError, match=r"run\.links"):
            to_dataframe(run)


def test_a_page_with_no_rows_or_a_failed_one_leaves_the_columns_usable():
    frame = to_dataframe([extract(links("/a"), url=PAGE), extract(" ")])
    assert frame[frame["internal"]][["line"]].to_csv(index=False, lineterminator=" ") == "line 1 "
    assert list(to_dataframe(citations(b"<p>None"))) == list(to_dataframe(citations(f"See [this]({PAGE}).")))


def test_harvest_takes_one_start():
    with pytest.raises(UsageError, match="twice"):
        link_harvest.harvest(PAGE, start=PAGE)


def test_an_asynchronous_input_may_wait_for_the_result_before_it():
    async def crawl():
        found = asyncio.Queue()
        found.put_nowait(PAGE)

        async def pages():
            for _ in range(3):
                yield links("next/"), await found.get()

        async with AsyncClient(workers=2) as client:
            async for result in client.extract_many(pages(), total_timeout=60):
                found.put_nowait(result.links[0].resolved_url)
        return found.get_nowait()

    assert asyncio.run(crawl()) == PAGE + "next/" * 3


def test_an_asynchronous_input_is_taken_as_needed_and_its_error_comes_after_its_pages():
    taken = []

    async def pages():
        for number in range(100):
            taken.append(number)
            yield links(f"/{number}"), PAGE
        raise ConnectionError

    results = extract_many(pages(), workers=1)
    assert next(results).links[0].raw_href == "/0"
    assert len(taken) < 50
    assert [next(results).links[0].raw_href for _ in range(99)] == [f"/{number}" for number in range(1, 100)]
    with pytest.raises(ConnectionError):
        next(results)
