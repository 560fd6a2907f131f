"""docsify with eight pages, which the browser builds from Markdown under routes such as `#/install`."""

import shutil
from contextlib import AbstractContextManager

from .hosting import FRAGMENT, Application, Fault, Site, call, prose, write_files, write_picture

# Each page's title and own links. The sidebar lacks the last three, each of which is reached from the one before.
PAGES = {
    "README.md": ("Tide", "First [install it](install.md), then see [the details](usage.md#details)."),
    "install.md": ("Install", "![The gauge](images/gauge.png) ![The wiring](images/wiring-plan.png)"),
    "usage.md": ("Usage", "See [the background](#background), and [how to upgrade](upgrading-notes.md)."),
    "settings.md": ("Settings", "These are read [at the first start](install.md#first-start)."),
    "guides/README.md": ("Guides", "There is one on [calibration](guides/calibration.md)."),
    "guides/calibration.md": ("Calibration", "Go on to [the datum](guides/datum.md?id=details)."),
    "guides/datum.md": ("The datum", "Mind [the drift](guides/drift.md) and [the units](settings.md?id=metric-units)."),
    "guides/drift.md": ("Drift", "If it stays, [replace the sensor](guides/sensor-swap.md)."),
}
_SIDEBAR = "- [Tide](/)\n- [Install](install.md)\n- [Usage](usage.md)\n- [Settings](settings.md)\n- [Guides](guides/)\n"
# The alias is the manual's way to have one sidebar; without it, docsify first asks each folder for its own.
_INDEX = """<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>Tide</title>
  <link rel="stylesheet" href="vendor/core.min.css">
</head>
<body class="loading">
  <div id="app"></div>
  <script>window.$docsify = {name: 'Tide', loadSidebar: true, alias: {'/.*/_sidebar.md': '/_sidebar.md'}};</script>
  <script src="vendor/docsify.min.js"></script>
</body>
</html>
"""


class Docsify(Application):
    name = "docsify"
    debian = ("php-cli", "php-gd")  # to draw the picture
    pages = tuple(f"/{path}" for path in PAGES)
    faults = (
        Fault("dead image in Install", "wiring-plan.png"),
        Fault("dead link in Usage", "upgrading-notes"),
        Fault("link to a heading that is gone in Settings", "first-start", FRAGMENT),
        Fault("link to a heading that is gone, three links from the start", "metric-units", FRAGMENT),
        Fault("dead link four links from the start", "sensor-swap"),
    )

    def install(self) -> None:
        if not (self.programs / "node_modules/docsify").exists():
            call("npm", "install", "--ignore-scripts", "--prefix", self.programs, "docsify@5.1")

    def seed(self, site: Site) -> None:
        root, paragraphs = site.folder / "docs", prose()
        files = {"index.html": _INDEX, "_sidebar.md": _SIDEBAR}
        for path, (title, links) in PAGES.items():
            blocks = [f"# {title}", next(paragraphs), links, "## Background", next(paragraphs)]
            files[path] = "\n\n".join([*blocks, "## Details", next(paragraphs)]) + "\n"
        write_files(root, files)
        write_picture(root / "images/gauge.png", 100)
        (root / "vendor").mkdir()
        for name in ("docsify.min.js", "themes/core.min.css"):
            shutil.copy(self.programs / "node_modules/docsify/dist" / name, root / "vendor")

    def run(self, site: Site) -> AbstractContextManager[None]:
        return site.front(f'root "{site.folder / "docs"}";')
