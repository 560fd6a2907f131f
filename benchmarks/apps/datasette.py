"""Datasette with one table of 30 rows and two facets."""

import json
import re
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from wordpress import free_port, server

from .hosting import FRAGMENT, Application, Fault, Known, Site, Visitor, call, proxy_rules

ROWS = 30
BRANDS = ["Aldous", "Brine", "Corvid", "Dunlin", "Eider"]
KINDS = ["anchor", "buoy", "compass", "rope", "sail", "winch"]
MANUALS = {17: "/manuals/withdrawn-manual.pdf", ROWS: "/shop/products/9031"}

METADATA = {
    "title": "Chandlery",
    "description_html": 'Our stock. Read the <a href="/terms-of-sale">terms of sale</a> first.',
    "databases": {
        "shop": {
            "description_html": 'What the shop holds. <img src="/static/shop-front.png" alt="The shop">',
            "tables": {
                "products": {
                    "facets": ["brand", "kind"],
                    "description_html": 'Prices are in euros. See the <a href="/shop#opening-hours">opening hours</a>.',
                }
            },
        }
    },
}


class Datasette(Application):
    name = "datasette"
    bound = 600
    private = "/-/permissions"
    pages = ("/", "/shop", "/shop/products", *(f"/shop/products/{row}" for row in range(1, ROWS + 1)))
    faults = (
        Fault("dead link on the home page", "/terms-of-sale"),
        Fault("dead image on the database's page", "shop-front.png"),
        Fault("missing fragment in the table's description", "#opening-hours", FRAGMENT),
        Fault("dead link to a file in row 17", "withdrawn-manual.pdf"),
        Fault("link to a deleted row in the last row", "/products/9031"),
    )
    known = (
        Known(r"broken 404 /(fixtures|data)\b", "Root's menu leads to /-/patterns, whose sample links are made up."),
    )

    def install(self) -> None:
        if not (self.programs / "bin/datasette").exists():
            call(sys.executable, "-m", "venv", self.programs)
            call(self.programs / "bin/pip", "install", "datasette==0.65.*")

    def seed(self, site: Site) -> None:
        (site.folder / "metadata.json").write_text(json.dumps(METADATA))
        with closing(sqlite3.connect(site.folder / "shop.db")) as database, database:
            database.execute(
                "CREATE TABLE products"
                " (id INTEGER PRIMARY KEY, name TEXT, brand TEXT, kind TEXT, price REAL, manual TEXT)"
            )
            for row in range(1, ROWS + 1):
                brand, kind = BRANDS[row % len(BRANDS)], KINDS[row % len(KINDS)]
                values = (row, f"{brand} {kind} {100 + 7 * row}", brand, kind, 9.5 + row * 37 % 200, MANUALS.get(row))
                database.execute("INSERT INTO products VALUES (?, ?, ?, ?, ?, ?)", values)

    @contextmanager
    def run(self, site: Site) -> Iterator[None]:
        # Datasette makes a link of a value only if it is a whole URL.
        with closing(sqlite3.connect(site.folder / "shop.db")) as database, database:
            database.execute("UPDATE products SET manual = ? || manual", (site.url,))
        port = free_port()
        command = [self.programs / "bin/datasette", site.folder / "shop.db", "--root", "--port", port]
        command += ["--metadata", site.folder / "metadata.json"]
        with server(command, port, site.folder / "datasette.log", PYTHONUNBUFFERED="1"), site.front(proxy_rules(port)):
            yield

    def sign_in(self, site: Site, visitor: Visitor) -> None:
        visitor.open(re.search(r"/-/auth-token\?token=\w+", (site.folder / "datasette.log").read_text())[0])
