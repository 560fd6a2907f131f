"""MediaWiki on SQLite with 15 articles, some with several revisions, a category and uploaded files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from xml.sax.saxutils import escape

from wordpress import free_port, php_server

from .hosting import (
    FRAGMENT,
    PASSWORD,
    USER,
    Application,
    Fault,
    Known,
    Site,
    Visitor,
    call,
    php_rules,
    prose,
    write_picture,
)

ROOT = Path("/usr/share/mediawiki")

# Each article's own links. Moorings is reached through the category, and each article after it from the one before.
ARTICLES = {
    "Main Page": "Start with [[Tides]], [[Charts]], [[Buoys]], [[Weather]], [[Knots]] or [[Engines]]. "
    "There is also a list of [[:Category:Harbour|all about the harbour]].",
    "Tides": "See [[Charts#Details|the details of charts]], and [{{SERVER}}/downloads/tide-tables.pdf the tables].",
    "Charts": "[[File:Chart.png|thumb|The approach]] See [[Lights]].",
    "Buoys": "[[File:Lost-buoy.png|A buoy]] See [[Lights#Background]].",
    "Weather": "See [[Tides#Storm surges|storm surges]] and [[Radio]].",
    "Knots": "See [[Sails]].",
    "Engines": "See [[Fuel]].",
    "Lights": "See [[Buoys]].",
    "Radio": "See [[Weather]].",
    "Sails": "See [[Knots]].",
    "Fuel": "See [[Engines]].",
    "Moorings": "See [[Moorings/Visitors]], and [[Fuel#Diesel prices|the prices]].",
    "Moorings/Visitors": "See [[Harbour dues]].",
    "Harbour dues": "See [[Winter storage]].",
    "Winter storage": "Book [{{fullurl:Crane bookings}} the crane] early.",
}
IN_CATEGORY = ("Lights", "Radio", "Fuel", "Moorings")
REVISIONS = {"Main Page": 3, "Tides": 5, "Charts": 3, "Knots": 4, "Harbour dues": 2}

# The web installer chooses APCu where it exists. It also keeps pages that name another port out of the seed.
_SETTINGS = """
$wgServer = getenv('SITE_URL');
$wgEnableUploads = true;
$wgUploadDirectory = __DIR__ . '/images';
$wgUseImageMagick = false;
$wgCacheDirectory = __DIR__ . '/cache';
$wgMainCacheType = $wgParserCacheType = CACHE_ACCEL;
$wgSessionCacheType = CACHE_DB;
"""


class MediaWiki(Application):
    name = "mediawiki"
    bound = 1500
    private = "/index.php/Special:Preferences"
    debian = ("mediawiki", "php-cli", "php-sqlite3", "php-apcu", "php-gd", "php-intl", "php-mbstring", "php-xml")
    pages = tuple(
        f"/index.php/{title.replace(' ', '_')}"
        for title in (*ARTICLES, "Category:Harbour", "File:Chart.png", "File:Lost-buoy.png")
    )
    faults = (
        Fault("dead link in Tides", "tide-tables.pdf"),
        Fault("image in Buoys whose file is gone", "/Lost-buoy.png"),
        Fault("missing fragment in Weather", "#Storm_surges", FRAGMENT),
        Fault("missing fragment in Moorings, which only the category lists", "#Diesel_prices", FRAGMENT),
        Fault("dead link in Winter storage, five links from the start", "Crane_bookings"),
    )
    known = (
        Known(r"broken 404 /favicon\.ico$", "Every page names an icon that is not shipped."),
        Known(
            r"broken 404 /(rest\.php|COPYING|index\.php/(\$1|Special:Version/License/MediaWiki))$",
            "Special:Version links to the REST API's root, a path's template and licences that Debian moves.",
        ),
        Known(r"broken 404 /index\.php/Special:Redirect/", "That page's examples are made up."),
        Known(
            r"broken 404 /index\.php(/|\?title=)(Talk|\w+_talk|Quay|Help|User|Category):",
            "The footer, the tabs and special pages link to pages that nobody has written.",
        ),
        Known(
            r"broken 404 /index\.php(/|\?title=)Special:(WhatLinksHere|RecentChanges(Linked)?)\b",
            "These lists have the status 404 when they are empty.",
        ),
    )

    def seed(self, site: Site) -> None:
        folder, settings = site.folder, site.folder / "LocalSettings.php"

        def maintain(script: str, *arguments: object) -> None:
            call("php", ROOT / f"maintenance/{script}.php", *arguments, env=os.environ | _environment(site))

        database = ["--dbtype=sqlite", f"--dbpath={folder / 'data'}", f"--confpath={folder}"]
        maintain("install", *database, f"--server={site.url}", "--scriptpath=", f"--pass={PASSWORD}", "Quay", "Admin")
        settings.write_text(settings.read_text().replace(f'"{folder}/', '__DIR__ . "/') + _SETTINGS)
        maintain("createAndPromote", USER, PASSWORD)
        for shade, name in enumerate(("Chart.png", "Lost-buoy.png")):
            write_picture(folder / "uploads" / name, 100 * shade)
        maintain("importImages", folder / "uploads", "--comment=Drawn for this wiki.")
        # The import adds revisions by date, so the installer's Main Page would stay the newest.
        maintain("nukePage", "Main Page", "--delete")
        (folder / "dump.xml").write_text(_dump())
        maintain("importDump", "--username-prefix=imported", folder / "dump.xml")
        maintain("rebuildall")
        maintain("runJobs")
        next(folder.glob("images/?/??/Lost-buoy.png")).unlink()

    @contextmanager
    def run(self, site: Site) -> Iterator[None]:
        port, uploads = free_port(), f'location /images/ {{ root "{site.folder}"; }}'
        with (
            php_server(ROOT, port, site.folder / "php.log", **_environment(site)),
            site.front(php_rules(ROOT, port) + uploads),
        ):
            yield

    def sign_in(self, site: Site, visitor: Visitor) -> None:
        # The search form on the same page has a hidden `title` too.
        visitor.submit("/index.php/Special:UserLogin", title="Special:UserLogin", wpName=USER, wpPassword=PASSWORD)


def _environment(site: Site) -> dict[str, str]:
    return {"MW_CONFIG_FILE": str(site.folder / "LocalSettings.php"), "SITE_URL": site.url}


def _dump() -> str:
    """Returns the articles in MediaWiki's export format. Each revision adds a paragraph."""
    paragraphs, pages = prose(), []
    for number, (title, links) in enumerate((ARTICLES | {"Category:Harbour": ""}).items(), 1):
        text = f"{next(paragraphs)}\n\n{links}\n\n== Background ==\n{next(paragraphs)}\n\n== Details =="
        category = "\n\n[[Category:Harbour]]" if title in IN_CATEGORY else ""
        revisions = []
        for days in range(REVISIONS.get(title, 1), 0, -1):
            # Within a week, so that Recent changes lists it.
            date = datetime.now(UTC) - timedelta(days=days, minutes=number)
            text += f"\n\n{next(paragraphs)}"
            revisions.append(
                f"<revision><timestamp>{date:%Y-%m-%dT%H:%M:%SZ}</timestamp>"
                f"<contributor><username>{USER.title()}</username></contributor><comment>Add a paragraph</comment>"
                f"<model>wikitext</model><format>text/x-wiki</format><text>{escape(text + category)}</text></revision>"
            )
        pages.append(f"<page><title>{title}</title>{''.join(revisions)}</page>")
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11">{"".join(pages)}</mediawiki>'
