import ssl

import pytest
import trustme

from link_harvest import UsageError
from support.checking import check, finding, found, printed
from support.command import write_tree
from support.server import Reply, links, redirect

EXTERNAL = {"external": True, "allow_host": ["127.0.0.*"]}


def test_a_fragment_on_another_host_is_missing_only_if_no_script_may_make_it(serve, tmp_path):
    script = "<script>start()</script>"
    other = serve(
        {
            "/plain": '<h1 id="there">A</h1>',
            "/moved": redirect("/plain", 302),
            "/app": f"<p>Text{script}",
            "/repo": f'<h1 id="user-content-usage">Usage</h1>{script}',
            "/file.pdf": Reply("%PDF", type="application/pdf"),
        }
    )
    paths = "/plain#there /plain#no /moved#no /app#no /repo#Usage /repo#L3-L9 /repo#issue-1 /repo#no /file.pdf#page=2"
    write_tree(tmp_path, {"index.html": links(*(other.url + path for path in paths.split()))})
    assert found(check(tmp_path, **EXTERNAL)) == []
    result = check(tmp_path, external_fragments=True, **EXTERNAL)
    assert found(result, "warning") == [f"missing-fragment /{path}#no" for path in ("moved", "plain", "repo")]
    assert (result.ok, result.coverage.unjudged) == (True, 2)
    with pytest.raises(UsageError, match="external"):
        check(tmp_path, external_fragments=True)


def test_a_host_that_is_down_is_one_group_for_people(serve, tmp_path):
    down, flaky = serve(host="127.0.0.2"), serve({"/a": Reply(status=500), "/b": Reply(status=500), "/c": "C"})
    down.close()
    hrefs = [f"{down.url}/{n}" for n in range(30)] + [f"{flaky.url}/{name}" for name in "abc"]
    result = check(write_tree(tmp_path, {"index.html": links(*hrefs)}), **EXTERNAL)
    for output in ("text", "markdown"):
        text = printed(result, output)
        assert (text.count("127.0.0.2:") < 5, "down for 30 URLs" in text, text.count("HTTP 500")) == (True, True, 2)
    assert (len(result.findings), result.baseline().count("broken ")) == (32, 32)


def test_a_missing_intermediate_certificate_is_unverified_on_another_host(serve, tmp_path, monkeypatch):
    root = trustme.CA()
    root.cert_pem.write_to_path(tmp_path / "root.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    leaf = root.create_child_ca().issue_cert("127.0.0.2")
    (tmp_path / "leaf.pem").write_bytes(leaf.private_key_pem.bytes() + leaf.cert_chain_pems[0].bytes())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "leaf.pem")
    other = serve({"/a": "A"}, host="127.0.0.2", tls=context)
    result = check(write_tree(tmp_path / "site", {"index.html": links(f"{other.url}/a")}), **EXTERNAL)
    assert (result.ok, "intermediate" in finding(result, "blocked").message) == (True, True)


def test_a_sitemap_on_a_forbidden_host(serve):
    entries = "".join(f"<url><loc>https://staging.example/{name}</loc></url>" for name in "ab")
    site = serve({"/": "Home", "/sitemap.xml": Reply(f"<urlset>{entries}</urlset>", type="application/xml")})
    assert "2 URLs" in finding(check(site.url, forbid_host=["staging.*"]), "forbidden-host").message


def test_what_was_not_verified_is_not_fixed(serve, tmp_path):
    other = serve({"/a": Reply(status=429), "/b": "B"})
    write_tree(tmp_path, {"index.html": links(f"{other.url}/a", f"{other.url}/b#no")})
    known = f"broken {other.url}/a\nmissing-fragment {other.url}/b#no\nbroken {other.url}/b"
    assert check(tmp_path, baseline_text=known, **EXTERNAL).summary.fixed == 1
