from pathlib import Path

import pytest

from support.asciidoc import errors, judged
from support.checking import check, found
from support.command import write_tree
from support.repositories import git, move, repository

ROOT = "docs/modules/ROOT"
PAGE = f"{ROOT}/pages/guide/a.adoc"
PLAYBOOK = """
site: {url: 'https://docs.test/base', start_page: 'main::index.adoc'}
content:
  sources: [{url: ., branches: HEAD, start_paths: 'docs, more/*'}]
asciidoc:
  attributes: {idprefix: '', idseparator: '-', fixed: admin, soft: gone@}
"""
COMPONENTS = {
    "docs/antora.yml": (
        "name: main\nversion: '2.0'\nstart_page: index.adoc\nnav:\n- modules/ROOT/nav.adoc\n"
        "asciidoc:\n  attributes: {fixed: gone, soft: admin}\n"
    ),
    f"{ROOT}/nav.adoc": "* xref:index.adoc[]\n* xref:admin:users.adoc#set-up[]\n",
    f"{ROOT}/pages/index.adoc": "= Home\n:page-aliases: old.adoc, admin:older\n",
    f"{ROOT}/pages/guide/b.adoc": "= B",
    f"{ROOT}/pages/_hidden.adoc": "= Hidden",
    f"{ROOT}/images/a b.png": "",
    f"{ROOT}/attachments/a.pdf": "",
    f"{ROOT}/examples/a.py": "",
    f"{ROOT}/partials/note.adoc": "// tag::a[]\n== Tagged\n// end::a[]\n\n== Untagged\n",
    "docs/modules/admin/pages/users.adoc": "= Users\n\n== Set up\n",
    "more/extra/antora.yml": "name: extra\nversion: ~\n",
    "more/extra/modules/ROOT/pages/index.adoc": "= Extra",
}
SITE = COMPONENTS | {"antora-playbook.yml": PLAYBOOK}


def xrefs(*targets):
    return [f"xref:{target}[]" for target in targets]


def test_resource_ids():
    judged(
        SITE,
        PAGE,
        good=xrefs(
            "index.adoc", "./b.adoc", "guide/b#", "admin:users.adoc#set-up", "2.0@main:admin:page$users.adoc",
            "extra::index.adoc", "_@extra:ROOT:index.adoc", "old.adoc", "admin:older.adoc", "attachment$a.pdf",
            "{fixed}:users.adoc", "{soft}:users.adoc",
        ),
        bad=xrefs(
            "b.adoc", "users.adoc", "admin:users.adoc#_set_up", "extra::gone.adoc", "_hidden.adoc", "partial$note.adoc",
            "attachment$gone.pdf", "gone:index.adoc", "guide/b",
        ),
        unjudged=xrefs("other::index.adoc", "1.0@index.adoc", "{unknown}:index.adoc"),
    )  # fmt: skip


def test_images_attachments_and_urls():
    judged(
        SITE,
        PAGE,
        good=[
            "image::a b.png[]", "image:main:ROOT:a b.png[xref=index.adoc]", "link:{attachmentsdir}/a.pdf[]",
            "link:../admin/users.html[]", "link:../old.html[]", "https://docs.test/base/extra/index.html[]",
        ],
        bad=[
            "image::a%20b.png[]", "image::admin:a b.png[]", "link:{attachmentsdir}/gone.pdf[]", "link:b.adoc[]",
            "https://docs.test/base/main/2.0/gone.html[]",
        ],
        unjudged=["link:/base/main/1.0/index.html[]"],
    )  # fmt: skip


def test_two_dots_leave_the_pages_whole_directory():
    judged(SITE, f"{ROOT}/pages/guide/deep/a.adoc", good=xrefs("./../index.adoc"), bad=xrefs("./../b.adoc"))


def test_fix_drops_a_dot_that_no_longer_leads_there(tmp_path):
    (tmp_path / ".git/HEAD").unlink()
    repository(tmp_path, SITE | {PAGE: "= A\n\nxref:./b.adoc[]"})
    move(tmp_path, PAGE, f"{ROOT}/pages/guide/deep/a.adoc")
    check(".", fix=True)
    assert Path(f"{ROOT}/pages/guide/deep/a.adoc").read_text().endswith("xref:guide/b.adoc[]")


def test_includes():
    judged(
        SITE,
        PAGE,
        good=["include::partial$note.adoc[tag=a]", "include::{examplesdir}/a.py[]", "<<tagged>>"],
        bad=["<<untagged>>"],
    )  # fmt: skip
    bad = ["include::partial$gone.adoc[]", "include::../../../../antora.yml[]"]
    judged(SITE, PAGE, good=["include::../_hidden.adoc[]"], bad=bad)


def test_a_partials_links_start_from_the_page_that_includes_it():
    files = SITE | {"more/extra/modules/ROOT/pages/a.adoc": "= A\n\n[#own]\ninclude::main::partial$shared.adoc[]"}
    judged(
        files, f"{ROOT}/partials/shared.adoc", "Text.\n", good=["xref:a.adoc[]", "<<own>>"], bad=["xref:guide/b.adoc[]"]
    )


def test_a_partial_that_nothing_here_includes_gets_no_error():
    judged(SITE, f"{ROOT}/partials/shared.adoc", good=["xref:index.adoc[]"], unjudged=["xref:gone.adoc[]", "<<gone>>"])


def test_with_no_playbook_ids_and_other_modules_are_not_known():
    good = xrefs("admin:users.adoc#set-up", "admin:users.adoc#_set_up")
    judged(COMPONENTS, PAGE, good=good, bad=xrefs("admin:users.adoc#gone"), unjudged=xrefs("gone:index.adoc"))


def test_an_extension_may_set_the_form_of_ids():
    playbook = "content: {sources: [{url: ., start_path: docs}]}\nantora: {extensions: [./attributes.js]}"
    files = COMPONENTS | {"site.yml": playbook}
    judged(files, PAGE, good=xrefs("admin:users.adoc#set-up"), bad=xrefs("admin:users.adoc#gone"))


def test_navigation():
    files = {
        name: text.replace("index.adoc", "gone.adoc").replace("/nav.adoc", "/nav.adoc\n- gone.txt")
        for name, text in SITE.items()
    }
    write_tree(Path.cwd(), files)
    assert errors() == ["gone.adoc", "gone.adoc", "gone.txt", "main::gone.adoc"]


@pytest.mark.parametrize("text", ["[", "name: [a]\nversion: {a: b}\nnav: 3\nasciidoc: {attributes: [a]}", ""])
def test_a_bad_config_file_gives_no_error_in_a_page(text):
    write_tree(
        Path.cwd(), {"antora.yml": text, "antora-playbook.yml": text, "modules/ROOT/pages/a.adoc": "xref:a.adoc[]"}
    )
    assert errors() == []


def test_fix_keeps_the_form_of_each_id(tmp_path):
    text = "xref:index.adoc[] xref:ROOT:index.adoc[] <<2.0@main::index.adoc#,x>>"
    text += " `+xref:index.adoc[]+`"
    other = "more/extra/modules/ROOT/pages/a.adoc"
    (tmp_path / ".git/HEAD").unlink()
    repository(tmp_path, SITE | {PAGE: text, other: "xref:main::index.adoc[]"})
    git("mv", f"{ROOT}/pages/index.adoc", f"{ROOT}/pages/home.adoc")
    assert found(check(".", fix=True)) == []
    assert Path(PAGE).read_text() == text.replace("index", "home", 3)
    assert Path(other).read_text() == "xref:main::home.adoc[]"
    assert "start_page: home.adoc" in Path("docs/antora.yml").read_text()
    assert "xref:home.adoc[]" in Path(f"{ROOT}/nav.adoc").read_text()
    assert "main::home.adoc" in Path("antora-playbook.yml").read_text()
