"""Feeds, sitemaps, plain text, e-mail and Word documents, and the files that have no reader."""

import gzip
import io
import random
import zipfile
from email.message import EmailMessage
from html import escape

import pytest

import link_harvest
from link_harvest import citations, extract, extract_file, extract_many, extract_url
from link_harvest.page.documents import word
from support.server import Reply

URL = "https://a.example/a-path-that-is-long-enough-to-be-folded/by-quoted-printable/at-the-end-of-a-line?x=1&y=2"
RSS = """
<?xml version="1.0" encoding="ISO-8859-2"?>
<rss xmlns:slash="s" xmlns:atom="a"><channel><title>Wieści</title><link>https://a.example/</link>
<atom:link rel="hub" href="https://hub.example/"/><image><url>https://a.example/logo.png</url></image>
<item><title>One&nbsp;&amp; all</title><link> https://a.example/posts/1/ </link><slash:comments>4</slash:comments>
<description><![CDATA[<p>First.</p>
<p>Levels rose, <a href="data.csv">the data</a> say. <!-- cut]]></description></item>
<item><title>Two</title><guid>https://a.example/2</guid><description>Also at https://b.example/x.</description>
<enclosure url="https://a.example/2.mp3" type="audio/mpeg"/></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://a.example/blog/"><id>https://a.example/id</id>
<entry><title>One</title><link href="1"/>
<content type="xhtml"><div><a href="2">Next</a></div></content></entry></feed>"""
SITEMAP = """<urlset xmlns:image="i" xmlns:xhtml="x"><url><loc>https://a.example/?a=1&amp;b=2</loc>
<xhtml:link rel="alternate" href="https://a.example/de"/>
<image:image><image:loc>https://a.example/i.png</image:loc></image:image></url></urlset>"""


def mail(url, **options):
    message = EmailMessage()
    message["Subject"] = "Größe"
    message.set_content(f"Die Größe steht in {url}.", **options)
    return message


def run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def field(code, shown):
    begin, separate, end = (f'<w:fldChar w:fldCharType="{kind}"/>' for kind in ("begin", "separate", "end"))
    halves = "".join(f"<w:instrText>{escape(half)}</w:instrText>" for half in (code[:20], code[20:]))
    return f"<w:r>{begin}{halves}{separate}</w:r>{shown}<w:r>{end}</w:r>"


def package(body, prolog="", **parts):
    """In each part, the relationship `own` leads to a URL that ends with the part's name."""

    def relationships(**targets):
        rows = (f'<Relationship Id="{key}" Type="x/{key}" Target="{each}"/>' for key, each in targets.items())
        return f"<Relationships>{''.join(rows)}</Relationships>"

    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("_rels/.rels", relationships(officeDocument="/word/document.xml"))
        for name, inner in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f'{prolog}<w:{name} xmlns:w="w" xmlns:r="r">{inner}</w:{name}>')
            targets = {each: f"{each}.xml" for each in parts}
            archive.writestr(f"word/_rels/{name}.xml.rels", relationships(own=f"https://a.example/{name}", **targets))
    return file.getvalue()


def docx(url):
    link = field(f' HYPERLINK "{url}" ', run("The survey"))
    claim = run("Storms doubled.") + '<w:r><w:footnoteReference w:id="2"/></w:r>'
    note = f"<w:p>{run('See https://b.exa')}{run('mple/storms.', '<w:b/>')}</w:p>"
    body = f"<w:p>{link}{run(' has more.')}</w:p><w:p>{claim}</w:p>"
    return package(body, footnotes=f'<w:footnote w:id="2">{note}</w:footnote>')


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def kept(result):
    assert result.ok, result.findings
    return [link.resolved_url for link in result.kept]


def test_a_feed_gives_its_own_links_and_those_in_its_entries(saved):
    result = extract_file(saved("feed.xml", RSS.encode("iso-8859-2")), types="all")
    assert [(link.line, link.type, link.anchor, link.resolved_url) for link in result.kept] == [
        (3, "link", "Wieści", "https://a.example/"),
        (4, "image", "Wieści", "https://a.example/logo.png"),
        (5, "link", "One & all", "https://a.example/posts/1/"),
        (7, "link", "the data", "https://a.example/posts/1/data.csv"),
        (8, "link", "Two", "https://a.example/2"),
        (8, "link", "https://b.example/x", "https://b.example/x"),
        (9, "link", "Two", "https://a.example/2.mp3"),
    ]
    assert (result.page.title, result.links[3].heading) == ("Wieści", "One & all")
    claims = {each.url: each.claims for each in citations(RSS).citations}
    assert claims["https://a.example/posts/1/data.csv"] == ["Levels rose, the data say."]
    assert "https://a.example/" not in claims


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        (ATOM, ["https://a.example/blog/1", "https://a.example/blog/2"]),
        (SITEMAP, ["https://a.example/?a=1&b=2", "https://a.example/de"]),
        (
            "<sitemapindex><sitemap><loc>https://a.example/1.xml</loc></sitemap></sitemapindex>",
            ["https://a.example/1.xml"],
        ),
    ],
)
def test_xml_is_known_by_its_root_however_it_comes(saved, serve, text, urls):
    site = serve({"/a": Reply(text, type="application/xml"), "/b": Reply(text, type="text/html")})
    results = [extract_file(saved(name, text)) for name in ("a.xml", "A.ATOM", "feed")]
    results += [extract_file(saved("wide.xml", text.encode("utf-16"))), extract(text)]
    results += [extract_url(site.url + path) for path in ("/a", "/b")]
    assert [kept(each) for each in results] == [urls] * 7


def test_a_feed_may_have_the_faults_that_feed_readers_forgive():
    feed = """<rss><channel><!-- <![CDATA[ --><item><title>Q&A\x0b &#8;&#150; &nope;</title>
    <link>https://a.example/?a=1&copy=2&amp;b</link><enclosure url="https://a.example/&eacute;?a&b"/>
    <description><![CDATA[<a href="/?c&amp;d">&lt;b&gt;</a>]]></description></item></channel></rss><script>a && b"""
    assert [(link.line, link.anchor, link.raw_href) for link in extract(feed).links] == [
        (2, "Q&A \u2013 &nope;", "https://a.example/?a=1&copy=2&b"),
        (2, "Q&A \u2013 &nope;", "https://a.example/é?a&b"),
        (3, "<b>", "/?c&d"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.opml", '<opml><outline xmlUrl="https://a.example/"/></opml>', "no reader for .opml files"),
        ("a.xml", '<opml><outline xmlUrl="https://a.example/"/></opml>', "root <opml>"),
        ("a.bib", "@misc{a, url={https://a.example/}}", "no reader for .bib files"),
        ("a.CSV", "https://a.example/,good", "no reader for .csv files"),
        ("a.js", 'document.write("<html><a href=x>")', "no reader for .js files"),
        ("a.rss", "\n<rss>\n<link>a<br></link></rss>", "on line 3"),
        ("a.rss", RSS[:-20], "not well-formed"),
        ("a.rss", RSS + RSS, "not well-formed"),
        ("a.rss", '{"items": []}', "not well-formed"),
        ("a.rss", '<!DOCTYPE rss [<!ENTITY a "b">]><rss/>', "declares XML entities"),
        ("a.rss", "<rss>" + "<a>" * 999, "nest more than"),
        ("a.eml", "See https://a.example/", "no e-mail"),
        ("a.eml", "Subject: a\nContent-Type: application/pkcs7-mime\n\nAAAA", "has no text"),
        ("a.docx", docx("https://a.example/")[:-30], "damaged"),
        ("a.docx", package("", prolog='<!DOCTYPE a [<!ENTITY a "b">]>'), "damaged"),
        ("a.docx", package("<a>" * 2000 + "</a>" * 2000), "damaged"),
        ("a.docx", docx(URL).replace(b"word/footnotes.xml", b"word/elsewhere.xml"), "damaged"),
        ("a.docx", package('<w:hyperlink r:id="none"/>'), "damaged"),
        ("a.docx", package("", aFChunk=""), "content in another format"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "has a password"),
        ("a.txt", b"\x89PNG\r\n\x1a\n", "a PNG image"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(saved, name, content, cause):
    result = extract_file(saved(name, content))
    assert (result.ok, result.links) == (False, [])
    assert cause in result.findings[0].message


def test_content_decides_for_html_and_for_a_name_without_an_extension(saved):
    html, markdown = '<a href="https://a.example/">A</a>', "[A](https://a.example/)"
    files = {"a.php": f"<div>{html}", "a.txt": f"<!doctype html>{html}", "a.xml": f"<?xml version='1.0'?><html>{html}"}
    files |= dict.fromkeys(("README", "2301.00001v2", "llms-full.txt"), markdown)
    assert {extract_file(saved(*each)).links[0].anchor for each in files.items()} == {"A"}
    assert extract_file(saved("a.notes", markdown), input_format="markdown").links[0].anchor == "A"


def test_a_download_is_read_by_the_extension_in_its_url(serve):
    packed = gzip.compress(SITEMAP.encode())
    site = serve(
        {
            "/a.docx": Reply(docx(URL), type="application/octet-stream"),
            "/a.xml.gz": Reply(packed, type="application/x-gzip"),
            "/cut.xml.gz": Reply(packed[:30], type="application/gzip"),
            "/a.tar.gz": Reply(packed, type="application/gzip"),
        }
    )
    assert kept(extract_url(site.url + "/a.docx"))[0] == URL
    assert kept(extract_url(site.url + "/a.xml.gz"))[1] == "https://a.example/de"
    assert [extract_url(site.url + path).ok for path in ("/cut.xml.gz", "/a.tar.gz")] == [False, False]


def test_a_server_that_calls_everything_plain_text_is_not_believed(serve):
    site = serve({path: Reply("https://a.example/,good", type="text/plain") for path in ("/a.csv", "/a.txt", "/a")})
    assert [extract_url(site.url + path).ok for path in ("/a.csv", "/a.txt", "/a")] == [False, True, False]


@pytest.mark.parametrize(
    ("text", "hrefs"),
    [
        ('<div align="center"><img src="a.png"></div>\n\nSee [a](b).', ["b"]),
        ("<div>Logo</div>\n\n# Title\n\nSee https://a.example/.", ["https://a.example/"]),
        ('<div>\n\n    <a href="b">a</a><script>\n\nf[0](x)</script></div>', ["b"]),
        ('<pre>\n\n# a comment\n[a](c)</pre>\n\n    <a href="b">a</a>', ["b"]),
    ],
)
def test_a_first_tag_does_not_hide_markdown(text, hrefs):
    assert [link.raw_href for link in extract(text).links] == hrefs


def test_plain_text_has_sentences_and_lines_and_no_markup(saved):
    text = (
        "Results\r\n=======\r\n\r\nThe level in the harbour rose by 4 cm in the year, says the\r\n"
        "Survey (https://a.example/a_b_(c)). Its <b>data</b> are at:\r\n\r\n\thttps://a.example/*x*/y\r\n"
        "    www.b.example\r\n> - “https://c.example/” is new\r\n"
    )
    sentence = "The level in the harbour rose by 4 cm in the year, says the Survey (https://a.example/a_b_(c))."
    found = extract_file(saved("a.txt", text)).kept
    assert [(link.line, link.resolved_url, link.context, link.heading) for link in found] == [
        (5, "https://a.example/a_b_(c)", sentence, "Results"),
        (7, "https://a.example/*x*/y", "https://a.example/*x*/y", "Results"),
        (8, "http://www.b.example/", "www.b.example", "Results"),
        (9, "https://c.example/", "“https://c.example/” is new", "Results"),
    ]


@pytest.mark.parametrize("separator", [",", ";", "|", "\t"])
def test_a_list_of_urls_needs_no_spaces(separator):
    listed = ["https://a.example/1,2", "https://b.example/web/https://c.example/", "http://d.example/"]
    assert [link.raw_href for link in extract(separator.join(listed), input_format="text").links] == listed


def test_a_url_in_angle_brackets_may_be_broken_over_lines():
    text = (
        "[1] Lee, <https://a.example/\n    long-\n    name>, and <URL:https://b.example/\n b>.\nhttps://c.example/\nd"
    )
    links = extract(text, input_format="text").links
    assert [(link.line, link.raw_href) for link in links] == [
        (1, "https://a.example/long-name"),
        (3, "https://b.example/b"),
        (5, "https://c.example/"),
    ]
    assert "Lee, <https://a.example/long-name>, and <URL:https://b.example/b>." in links[0].context


def test_every_url_in_any_text_is_found_on_its_line():
    chance = random.Random(1)
    pieces = ["word", "Word.", "<!--", "<a", "&amp;", "```", "---", "# ", "1.", "> ", "\t", "\n", "\n", "\n\n", "URL"]
    for _ in range(200):
        text = " ".join(chance.choices(pieces, k=30)).replace("URL", URL) + " end"
        lines = [number for number, line in enumerate(text.split("\n"), 1) for _ in range(line.count(URL))]
        assert [(link.line, link.raw_href) for link in extract(text, input_format="text").links] == [
            (line, URL) for line in lines
        ]


@pytest.mark.parametrize("options", [{"cte": "quoted-printable"}, {"cte": "base64", "charset": "iso-8859-15"}])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_an_email_is_decoded(saved, options, line_end):
    padded = mail(URL, **options).as_bytes().replace(b"=\n", b"= \n")
    padded = padded.replace(options["cte"].encode(), options["cte"].encode() + b" ", 1)
    result = extract_file(saved("a.eml", padded.replace(b"\n", line_end)))
    assert (result.page.title, kept(result)) == ("Größe", [URL])
    assert (result.links[0].context, result.links[0].line) == (f"Die Größe steht in {URL}.", None)


def test_an_email_is_read_as_it_is_shown(saved):
    message = mail("https://plain.example/")
    message.add_alternative(f'<a href="{URL}">Size</a> and https://bare.example/', subtype="html")
    message.get_payload()[1].add_related(b"GIF89a", "image", "gif")
    message.add_attachment("https://attached.example/", filename="a.txt")
    message.add_attachment(mail("https://forwarded.example/"))
    assert kept(extract_file(saved("a.eml", message.as_bytes()))) == [
        URL,
        "https://bare.example/",
        "https://forwarded.example/",
    ]
    unquoted = "Content-Type: multipart/mixed; boundary=-=_a\n\n---=_a\n\nhttps://a.example/\n---=_a--\n"
    assert kept(extract(unquoted, input_format="email")) == ["https://a.example/"]
    flowed = "Content-Type: text/plain; format=flowed; delsp=yes\n\nSee https://a.example/lo \nng now"
    assert kept(extract(flowed, input_format="email")) == ["https://a.example/long"]


def test_a_word_document_cites_by_links_and_footnotes(saved):
    found = citations(saved("a.docx", docx("https://a.example/"))).citations
    assert [(each.url, each.claims[0].removesuffix("[1]")) for each in found] == [
        ("https://a.example/", "The survey has more."),
        ("https://b.example/storms", "Storms doubled."),
    ]


OWN = f'<w:hyperlink r:id="own">{run("Text")}</w:hyperlink>'


@pytest.mark.parametrize(
    ("xml", "path"),
    [
        (field(r'HYPERLINK "https://a.example/x" \l "part" \o "A tip"', run("Text")), "x#part"),
        (field(r'hyperlink \n \t "_blank" https://a.example/x \h', run("Te") + field("PAGE", run("xt"))), "x"),
        (f'<w:fldSimple w:instr="HYPERLINK &quot;https://a.example/x&quot;">{run("Text")}</w:fldSimple>', "x"),
        (OWN.replace("r:id", 'w:anchor="part" r:id'), "document#part"),
        (f"<w:dir><w:unheardOf>{OWN}</w:unheardOf></w:dir>", "document"),
        (f"<w:del>{OWN}</w:del><w:moveFrom>{OWN}</w:moveFrom><w:ins>{OWN}</w:ins>", "document"),
        (
            f"<AlternateContent>{f'<a><w:txbxContent><w:p>{OWN}</w:p></w:txbxContent></a>' * 2}</AlternateContent>",
            "document",
        ),
        ('<docPr descr="Text"><hlinkClick r:id="own"/></docPr><cNvPr><hlinkClick r:id="own"/></cNvPr>', "document"),
    ],
)
def test_each_kind_of_link_in_a_word_document_is_found_once(xml, path):
    links = extract(package(f"<w:p>{xml}{run(' and more.')}</w:p>")).links
    assert [(link.anchor, link.resolved_url) for link in links] == [("Text", f"https://a.example/{path}")]


def test_the_margins_of_a_word_document_have_links_and_no_citations():
    text = f"<w:p>{OWN}</w:p>"
    file = package(f"<w:tbl><w:tr><w:tc>{text}</w:tc></w:tr></w:tbl>", header=text, footer=text, comments=text)
    assert [(link.region, link.raw_href.rpartition("/")[2]) for link in extract(file).links] == [
        ("main", "document"),
        ("aside", "comments"),
        ("header", "header"),
        ("footer", "footer"),
    ]
    assert [each.url for each in citations(file).citations] == ["https://a.example/document"]


def test_raised_numbers_in_a_word_document_cite_its_numbered_list():
    def paragraph(properties, inner):
        return f"<w:p><w:pPr>{properties}</w:pPr>{inner}</w:p>"

    raised = '<w:vertAlign w:val="superscript"/>'
    body = paragraph("", run("Levels rose.") + run("2", raised) + run(" Storms doubled.") + run("1", raised))
    body += paragraph('<w:pStyle w:val="berschrift1"/>', run("Works cited"))
    for name in "ab":
        body += paragraph('<w:numPr><w:numId w:val="1"/></w:numPr>', run(f"A survey, https://{name}.example/"))
    result = citations(package(body, styles='<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'))
    assert {each.url: (each.heading, each.claims[0][:6]) for each in result.citations} == {
        "https://a.example/": ("Works cited", "Storms"),
        "https://b.example/": ("Works cited", "Levels"),
    }


def test_a_word_document_has_a_size_limit(saved, monkeypatch):
    monkeypatch.setattr(word, "MAX_PAGE_BYTES", 100)
    assert "unpacks to more than" in extract_file(saved("a.docx", docx(URL)), workers=1).findings[0].message


def test_damage_to_a_word_document_never_raises():
    chance, whole = random.Random(1), docx(URL)
    assert extract(whole).ok
    for _ in range(300):
        at = chance.randrange(len(whole))
        result = extract(whole[:at] + chance.randbytes(1) + whole[at + 1 :], input_format="docx")
        assert result.links if result.ok else result.findings[0].kind == "content-invalid"


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.txt", "    {}".format),
        ("a.rss", "<rss><channel><item><link>{}</link></item></channel></rss>".format),
        ("sitemap.xml", "<urlset><url><loc>{}</loc></url></urlset>".format),
        ("a.eml", lambda url: mail(url, cte="8bit").as_bytes()),
        ("a.docx", docx),
    ],
)
def test_check_judges_a_named_document_and_never_edits_it(saved, serve, name, write):
    site = serve({"/old": Reply("", status=301, headers={"Location": "/new"}), "/new": "New"})
    options = {"external": True, "allow_host": "127.0.0.1", "workers": 1, "ignore_url": "b.example"}
    result = link_harvest.check(saved(name, write(f"{site.url}/gone")), **options)
    assert [(each.kind, each.url) for each in result.findings] == [("broken", f"{site.url}/gone")]
    file = saved(name, write(f"{site.url}/old"))
    link_harvest.check(file, fix=True, **options)
    assert kept(extract_file(file))[0] == f"{site.url}/old"


@pytest.mark.parametrize("content", [URL.encode("utf-16-le"), docx(URL), b"%PDF-1.4", bytes(range(256))])
def test_check_fails_on_a_text_file_that_is_none(saved, content):
    result = link_harvest.check([saved("a.txt", content), saved("b.txt", URL)], workers=1)
    assert [(each.kind, each.url[-5:]) for each in result.findings] == [("broken", "a.txt")]


def test_a_folder_counts_the_files_that_it_skips(saved, tmp_path, caplog):
    for name in ("a.md", "b.txt", "c.txt", "d.eml", "e.csv", ".DS_Store"):
        saved(name, "Text")
    assert len(list(extract_many(tmp_path, workers=1))) == 1
    assert "4 files skipped (2 .txt, 1 .eml, 1 .csv)" in caplog.text
    assert link_harvest.check(tmp_path, workers=1).ok
    assert "1 file skipped (1 .eml)" in caplog.text
