import pytest

from link_harvest.audit.check.contacts import contact_fault
from support.checking import check, found
from support.server import Reply, redirect


def test_a_forms_action_is_an_error_only_if_it_is_gone(serve):
    routes = {
        "/needs": Reply(status=400),
        "/crash": Reply(status=500),
        "/moved": redirect("/"),
        "/410": Reply(status=410),
    }
    site = serve(
        {"/": "".join(f'<form action="{path}">Search</form>' for path in (*routes, "/404", "/logout")), **routes}
    )
    assert found(check(site.url)) == ["broken /404", "broken /410"]
    assert not site.hits["/logout"]


def test_notices_that_need_no_request(serve):
    page = '<img src=""><script src=" "></script><a href="">T</a><a href="mailto:a">A</a><img data-src="a" src="">'
    result = check(serve({"/": page, "/a": Reply("GIF89a", type="image/gif")}).url)
    assert [(each.kind, each.severity, each.occurrence_count) for each in result.findings] == [
        ("malformed-contact", "notice", 1),
        ("empty-src", "notice", 2),
    ]


@pytest.mark.parametrize(
    "href",
    [
        "mailto:ann@example.com?subject=Hi", "MAILTO:a+b@example.co.uk,%20c@example.org", "mailto:?body=Look",
        "mailto:Ann%20%3Cann@example.com%3E", "mailto:ann%40example.com", "mailto:ann@bücher.example",
        "tel:+1-555-0100", "tel:(030)%20123 45/6;ext=7", "tel:1-800-FLOWERS", "tel:*123%23", "tel:112", "sms:anything",
    ],
)  # fmt: skip
def test_contacts_that_work(href):
    assert contact_fault(href) is None


@pytest.mark.parametrize(
    "href",
    [
        "mailto:", "mailto:ann", "mailto:ann@", "mailto:ann@@example.com", "mailto:ann at example.com",
        "mailto:https://example.com/", "mailto:mailto:ann@example.com", "mailto:ann@example.com&subject=Hi",
        "mailto:ann@example..com", "mailto:ann lee@example.com", "tel:", "tel:call-us", "tel:ann@example.com", "tel:+",
    ],
)  # fmt: skip
def test_contacts_that_cannot(href):
    assert contact_fault(href)


@pytest.mark.parametrize(
    ("path", "media_type"), [("/manifest.json", "application/json"), ("/a.webmanifest", "application/octet-stream")]
)
def test_a_manifest_with_a_generic_media_type_is_read(serve, path, media_type):
    manifest = Reply('{"icons": [{"src": "gone.png"}]}', type=media_type)
    assert found(check(serve({"/": f"<link rel=manifest href={path}>", path: manifest}).url)) == ["broken /gone.png"]


def test_a_name_as_cite_is_no_reference(serve):
    page = '<q cite="Mark Twain">A</q><q cite="gone">B</q><q cite="/a b">C</q>'
    assert found(check(serve({"/": page}).url)) == ["broken /a%20b", "broken /gone"]


def test_an_svg_file_whose_only_references_are_in_styles_is_read(serve):
    image = '<svg xmlns="http://www.w3.org/2000/svg"><style>@font-face {src: url(gone.woff)}</style></svg>'
    site = serve({"/": "<img src=a.svg>", "/a.svg": Reply(image, type="image/svg+xml")})
    assert found(check(site.url)) == ["broken /gone.woff"]
