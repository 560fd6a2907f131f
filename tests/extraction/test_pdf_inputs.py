"""PDF files as inputs: how they arrive, and what is said when they cannot be read."""

import gzip
import sys
import zlib

import pytest

import link_harvest
from link_harvest import citations, extract, extract_many
from support.command import cli, write_tree
from support.pages import hrefs, kinds, warc_page
from support.pdf import IMAGE, Text, pdf
from support.server import Reply, links

URL = "https://example.com/report"
PAPER = pdf([Text("See the report.", links={"the report": URL})])
ENCRYPTION = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'a1' * 32}> /U <{'b2' * 32}> >> /ID [<00> <00>]"


def test_a_pdf_is_known_by_its_content(serve, tmp_path):
    types = {"/a": "application/pdf", "/b.pdf": "application/octet-stream", "/c": "text/html"}
    types["/download?id=7"] = "application/octet-stream"
    site = serve({path: Reply(PAPER, type=media_type) for path, media_type in types.items()})
    files = {"a.PDF": PAPER, "2401.00001": PAPER, "b.pdf.gz": gzip.compress(PAPER), "c.html": PAPER}
    write_tree(tmp_path, files)
    inputs = [*(site.url + path for path in types), *(tmp_path / name for name in files), (PAPER, URL)]
    assert [hrefs(each) for each in extract_many(inputs, workers=1)] == [[URL]] * 9


def test_it_is_parsed_in_a_worker(tmp_path):
    script = "import atexit, sys; atexit.register(lambda: print('pypdfium2' in sys.modules))"
    write_tree(tmp_path, {"sitecustomize.py": script, "a.pdf": PAPER})
    path = {"PYTHONPATH": f"{tmp_path}:{':'.join(sys.path)}"}
    lines = cli("extract", tmp_path / "a.pdf", "--output", "table", env=path).stdout.splitlines()
    assert (lines[1].split()[0], lines[2].split()[-1], lines[-1]) == ("PAGE", URL, "False")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (pdf(["Secret"], trailer=ENCRYPTION), "encrypted"),
        (PAPER[:-200], "damaged"),
        (b"%PDF-1.4\nnothing\n%%EOF", "damaged"),
        (pdf([IMAGE], [IMAGE]), "only images"),
        (pdf([IMAGE, Text("", links={"": URL})]), "only images"),
        (PAPER.decode("latin-1"), "given as text"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_says_why(body, words):
    result = extract(body, workers=1)
    assert (result.ok, kinds(result)[0]) == (False, "content-invalid")
    assert words in result.findings[0].message


def test_an_error_page_saved_as_a_pdf(tmp_path):
    (result,) = extract_many(write_tree(tmp_path, {"a.pdf": links("/sign-in")}) / "a.pdf", workers=1)
    assert (result.ok, result.links, "is none" in result.findings[0].message) == (False, [], True)


def test_scanned_pages_among_others_are_counted():
    result = extract(pdf([IMAGE], [f"See {URL} now."], [], [IMAGE]), workers=1)
    assert (result.ok, kinds(result), result.findings[0].count) == (True, ["image-pages"], 2)
    assert result.links[0].page_number == 2


def test_the_limits_hold():
    for limit in ({"max_page_bytes": 100}, {"max_page_links": 1}):
        assert "too-large" in extract(pdf([f"{URL}/1 {URL}/2"]), workers=1, **limit).findings[0].message


def test_without_the_extra_the_finding_has_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    (finding,) = extract(PAPER, workers=1).findings
    assert 'pip install ".[pdf]"' in finding.next_action


def test_a_folder_gives_its_pdfs_only_if_it_has_no_pages(tmp_path, caplog):
    write_tree(tmp_path, {"papers/a.pdf": PAPER, "index.html": links("b")})
    assert [hrefs(each) for each in extract_many(tmp_path / "papers", workers=1)] == [[URL]]
    assert [hrefs(each) for each in extract_many(tmp_path, workers=1)] == [["b"]]
    assert "1 file skipped (1 .pdf)" in caplog.text


def test_a_cited_pdf_has_its_title_and_stands_even_if_it_cannot_be_read(serve):
    titled = pdf(["Text"], trailer="/Info 5 0 R").replace(
        b"xref", b"5 0 obj << /Title (Sea  levels) >> endobj\nxref", 1
    )
    replies = {
        "/titled": Reply(titled, type="application/pdf"),
        "/damaged": Reply("%PDF-", type="application/pdf"),
        "/undecodable": Reply("x", type="application/pdf", headers={"Content-Encoding": "gzip"}),
    }
    site = serve(replies)
    text = "\n\n".join(f"See [this]({site.url}{path})." for path in replies)
    found = citations(text, verify=True, allow_host="127.0.0.1", retries=0, workers=1).citations
    assert [(each.verdict, each.title) for each in found] == [("ok", "Sea levels"), ("ok", None), ("ok", None)]


def test_an_archive_skips_pdfs(tmp_path):
    archive = warc_page(URL, PAPER, Content_Type="application/pdf") + warc_page(URL, links("a"))
    assert [hrefs(each) for each in extract_many(write_tree(tmp_path, {"a.warc": archive}))] == [["a"]]


def test_check_judges_a_named_pdf_and_a_crawl_reads_none(serve, tmp_path):
    other = serve({"/fine": "fine"})
    paper = pdf([], [Text(f"See this and {other.url}/fine.", links={"this": f"{other.url}/gone"})])
    write_tree(tmp_path, {"a.pdf": paper, "b.pdf": paper[:-200]})
    result = link_harvest.check(tmp_path / "a.pdf", external=True, allow_host="127.0.0.1", workers=1)
    (finding,) = result.findings
    assert (finding.url, finding.occurrences[0].anchor, finding.occurrences[0].page_number) == (
        f"{other.url}/gone",
        "this",
        2,
    )
    assert "damaged" in cli("check", tmp_path / "a.pdf", tmp_path / "b.pdf", "--workers", 1).stdout
    other.seen.clear()
    site = serve({"/": links("/a.pdf"), "/a.pdf": Reply(paper, type="application/pdf")})
    assert link_harvest.check(site.url, external=True).ok and other.seen == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_pdf_that_inflates_without_bound_fails_alone():
    packer = zlib.compressobj()
    block = packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH)
    repeated = packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH)
    bomb = pdf([block + repeated * 900]).replace(b">>\nstream", b"/Filter /FlateDecode >>\nstream")
    first, second = extract_many([(bomb, URL), (PAPER, URL)])
    assert ("too much memory" in first.findings[0].message, hrefs(second)) == (True, [URL])
