from pathlib import Path

from support.asciidoc import errors, judged
from support.checking import check, found
from support.command import write_tree
from support.repositories import git, repository
from support.sources import assert_judged

PAGE = '= Other\n\n== Set up\n\n[[own]]\nText.\n\n++++\n<p id="raw"></p>\n++++\n'
BUILT = {"Makefile": "all:\n\tasciidoctor book.adoc 'docs/*.adoc'\n"}


def test_references_between_documents():
    judged(
        BUILT | {"docs/b.adoc": PAGE, "docs/a--b.adoc": PAGE, "docs/img/a.png": ""},
        "docs/a.adoc",
        "= Title\n:imagesdir: img\n:here: .\n\n== Own part\n",
        good=[
            "xref:b.adoc#_set_up[]", "<<b#own>>", "link:b.html#raw[]", "link:b{outfilesuffix}[]",
            "xref:{here}/b.adoc[]",
            "<<Own part>>", "xref:_own_part[]", "image::a.png[]", "link:++a--b.html++[]",
        ],
        bad=[
            "xref:gone.adoc[]", "xref:b.adoc#set-up[]", "<<b>>", "<<Other part>>", "image::img/a.png[]",
            "xref:{here}/gone.adoc[]", "xref:a--b.adoc[]", "link:gone.html[]",
        ],
        unjudged=["xref:a/{unknown}.adoc[]", "https://a.test/{unknown}[]", "ifdef::other[xref:gone.adoc[]]"],
    )  # fmt: skip


def test_includes():
    judged(
        {"a.py": ""},
        "a.adoc",
        good=["include::a.py[]", "include::{docdir}/a.py[lines=1]"],
        bad=["include::gone.adoc[]"],
        unjudged=["include::{snippets}/b.adoc[]", "include::made.adoc[opts=optional]"],
    )


def test_ids_that_only_the_build_knows():
    judged({}, "a.adoc", "= T\n\n== Install {product}\n", bad=["<<gone>>"], unjudged=["<<_install_x>>"])
    for text in ("== {product}", "bibliography::[]"):
        judged({}, "a.adoc", f"= T\n\n{text}\n", unjudged=["<<any>>"])


def test_github_gives_other_ids():
    judged(BUILT, "README.adoc", "= T\n\n== Set up\n", good=["<<set-up>>", "<<_set_up>>"], bad=["<<setup>>"])


def test_markdown_links_to_the_ids_on_github():
    assert_judged(BUILT | {"docs/b.adoc": PAGE}, "a.md", good=["docs/b.adoc#set-up"], bad=["docs/b.adoc#gone"])


def test_a_build_may_set_attributes():
    files = {"pom.xml": "asciidoctor-maven-plugin <idprefix/> <imagesdir>pics</imagesdir>", "pics/a.png": ""}
    judged(
        files, "a.adoc", "= T\n\n== Set up\n",
        good=["<<set-up>>"], bad=["<<gone>>", "image::gone.png[]"], unjudged=["image::a.png[]",
        "link:api/index.html[]"],
    )  # fmt: skip


BOOK = BUILT | {
    "book.adoc": "= Book\ninclude::settings.adoc[]\n\n:context: one\ninclude::parts/one.adoc[]\n",
    "settings.adoc": ":idprefix:\n:imagesdir: img\n:docs: docs\n",
    "parts/one.adoc": "[#start_{context}]\n== One\n\n<<two>>\n\ninclude::c++.adoc[]\n",
    "docs/b.adoc": PAGE,
    "img/a.png": "",
}


def test_a_chapter_has_the_ids_and_attributes_of_its_book():
    judged(
        BOOK, "parts/c++.adoc", "== Two\n",
        good=["<<start_one>>", "<<One>>", "image::a.png[]", "xref:{docs}/b.adoc[]", "xref:parts/one.adoc#two[]"],
        bad=["<<_two>>", "xref:one.adoc[]", "image::img/a.png[]"],
    )  # fmt: skip


def test_a_chapter_has_no_page():
    files = BOOK | {"parts/c++.adoc": "== Two"}
    judged(files, "docs/a.adoc", good=["xref:../book.adoc#two[]"], bad=["xref:../parts/one.adoc[]"])


def test_a_part_of_an_unknown_document_gets_no_error():
    files = {"a.adoc": "ifdef::dir[]\ninclude::{dir}/part.adoc[]\nendif::[]"}
    write_tree(Path.cwd(), files | {"parts/part.adoc": "<<elsewhere>> image:a.png[]"})
    assert errors() == []


def test_includes_in_a_circle_or_without_end():
    files = {f"{n}.adoc": f"include::{n + 1}.adoc[]\n" * 2 + "x " * 50_000 for n in range(12)}
    write_tree(
        Path.cwd(), files | {"12.adoc": "", "a.adoc": "include::b.adoc[]", "b.adoc": "include::a.adoc[]\n<<gone>>"}
    )
    assert errors() == ["#gone"]


def test_pages_of_hugo_and_jekyll_get_no_false_error():
    text = "---\ntitle: A\n---\n== Set up\n\n<<set-up>> xref:b.adoc[] image:a.png[] link:/b/[] link:a/{x}/[] <<gone>>\n"
    files = {"h/hugo.toml": "", "h/content/a.adoc": text, "h/content/b.md": "", "j/_config.yml": "", "j/a.adoc": text}
    write_tree(Path.cwd(), files)
    assert errors() == ["#gone", "#gone"]


def test_fix_follows_a_moved_chapter_and_keeps_attributes(tmp_path):
    chapter = "== Two\n\nxref:{docs}/b.adoc#own[] link:docs/b{outfilesuffix}[] image:a.png[]\n"
    chapter += "\n----\nxref:docs/b.adoc[]\n----\n"
    (tmp_path / ".git/HEAD").unlink()
    repository(tmp_path, BOOK | {"parts/c++.adoc": chapter, "img/a.png": "picture"})
    for old, new in (("parts/one.adoc", "first.adoc"), ("docs/b.adoc", "docs/c.adoc"), ("img/a.png", "img/b.png")):
        git("mv", old, new)
    assert found(check(".", fix=True)) == []
    assert "include::first.adoc[]" in (tmp_path / "book.adoc").read_text()
    assert "include::parts/c++.adoc[]" in (tmp_path / "first.adoc").read_text()
    fixed = chapter.replace("}/b.adoc", "}/c.adoc").replace("b{", "c{").replace("a.png", "b.png")
    assert (tmp_path / "parts/c++.adoc").read_text() == fixed
