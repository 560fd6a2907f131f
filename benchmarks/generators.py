"""Compares `check` on documentation sources with `check` on what the generator builds from them.

    scripts/isolated python benchmarks/generators.py planted [GENERATOR...]
    python benchmarks/generators.py trees FOLDER...

`planted` writes a small project with working links of every style and 20 faults, and builds it. It needs `mkdocs` (with
mkdocs-material), `sphinx-build` (with myst-parser), `vitepress` and `hugo` on PATH. It exits with 1 if the check of the
sources finds under 95% of the faults that the check of the build finds, or reports a working link.

`trees` prints the errors in real documentation, for reading, and the share of its internal links that is not judged.
docs/figures.md has it for these revisions: mkdocs 2862536, uv 26a9dd4, mkdocs-material 5b36f2a, flask 2ac8988,
MyST-Parser 4ec4cf8, prettier 4f84a93, vitepress ed2bfb2, hugoDocs 1c61334, jekyll 202df57 and mdBook 641d06a.
"""

import base64
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import link_harvest

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
INSTALL = """\
# Install

## Set-up & run

## What's new in 2.0?

## Café / bar

## Usage

## Usage

## 2 ways
"""


class Project(NamedTuple):
    """In `good` and `faults`, each line is markup with `@` for its link's text, and `\\n` for a line end."""

    build: str  # the command, which writes to `out`
    files: dict[str, str | bytes]
    pages: dict[str, tuple[str, str]]  # a page's good links, and its faults
    sources: str = "docs"


MKDOCS = Project(
    "mkdocs build -q -d out",
    {
        "mkdocs.yml": "site_name: T\ntheme: material\nmarkdown_extensions: [admonition, attr_list, def_list, "
        "md_in_html, pymdownx.details, pymdownx.superfences, pymdownx.tabbed]\n",
        "docs/index.md": "# Home\n",
        "docs/guide/index.md": "# Guide\n",
        "docs/guide/install.md": INSTALL + "\n## Named {#own}\n",
        "docs/img/logo.png": PNG,
        "docs/files/a.txt": "a",
        "LICENSE.md": "MIT",
    },
    {
        "docs/guide/links.md": (
            r"""[@](install.md#set-up-run)
            [@](install.md#whats-new-in-20)
            [@](install.md#cafe-bar)
            [@](install.md#usage_1)
            [@](install.md#own)
            [@](../install/)
            [@](../install/#2-ways)
            [@](/guide/install/)
            [@](../index.md)
            [@](../)
            [@](../files/a.txt)
            ![@](../img/logo.png)
            <img alt="@" src="../../img/logo.png">
            !!! note\n\n    [@](install.md)
            ```\n[@](in-code.md)\n```
            !!! note\n\n        [@](in-code.md)""",
            r"""[@](instal.md)
            [@](Install.md)
            [@](install.md#set-up--run)
            [@](install.md#usage-1)
            [@](install.md#named)
            [@](install.md#Usage)
            [@](#nowhere)
            [@](install/)
            [@](../install.html)
            [@](/guide/gone/)
            [@](../../LICENSE.md)
            ![@](../img/gone.png)
            <img alt="@" src="../img/logo.png">
            <a href="install.md">@</a>
            !!! note\n\n    [@](gone-1.md)
            ??? tip "Title"\n\n    - [@](gone-2.md)
            === "Tab"\n\n    !!! note\n\n        [@](gone-3.md)
            <div markdown>\n[@](gone-4.md)\n</div>
            Term\n:   First.\n\n    [@](gone-5.md)
            [@][label]\n\n[label]: gone-6.md""",
        )
    },
)
SPHINX = Project(
    "sphinx-build -q -b html -d doctrees docs out",
    {
        "docs/conf.py": 'extensions = ["myst_parser"]\nmyst_heading_anchors = 3\nhtml_static_path = ["_static"]\n'
        'myst_enable_extensions = ["colon_fence"]\n',
        "docs/index.rst": "Home\n====\n\n.. toctree::\n\n   guide/install\n   Other <guide/other>\n"
        "   guide/links\n   guide/myst\n",
        "docs/guide/install.md": "(install-label)=\n" + INSTALL,
        "docs/guide/other.rst": ".. _Other Label:\n\nOther\n=====\n\nSet-up & run\n------------\n",
        "docs/_static/a.txt": "a",
        "docs/img/logo.png": PNG,
    },
    {
        "docs/guide/links.rst": (
            r"""`@ <other.html#set-up-run>`__
            `@ <other.html#other-label>`__
            `@ <install.html#what-s-new-in-2-0>`__
            `@ <../_static/a.txt>`__
            :doc:`@ <install>`
            :doc:`@ </index>`
            :ref:`@ <other label>`
            :ref:`@ <install-label>`
            :download:`@ <../img/logo.png>`
            .. image:: /img/logo.*\n   :alt: @
            .. code-block:: rst\n\n   `@ <in-code.html>`__""",
            r"""`@ <gone.html>`__
            `@ <other.rst>`__
            `@ <other.html#set-up--run>`__
            `@ <../_static/gone.txt>`__
            `@ <#nowhere>`__
            `@`_\n\n.. _@: gone-1.html
            .. note:: See `@ <gone-2.html>`__.
            .. versionadded:: 2\n   See `@ <gone-3.html>`__.
            .. list-table::\n\n   * - `@ <Other.html>`__
            .. image:: gone.png\n   :alt: @
            :doc:`@ <instal>`
            :ref:`@ <no-label>`""",
        ),
        "docs/guide/myst.md": (
            r"""[@](install.md#usage)
            [@](install.md#whats-new-in-20)
            [@](other.rst)
            [@](other)
            [@](/index.rst)
            [@](install-label)
            [@](#install-label)
            {doc}`@ <other>`
            ```{code-block} md\n[@](in-code.md)\n```""",
            r"""[@](instal.md)
            [@](install.md#nowhere)
            [@](#nowhere-2)
            [@](no-label)
            ![@](gone-4.png)
            ```{note}\n[@](gone-5.md)\n```
            :::{admonition} Title\n:class: tip\n\n[@](gone-6.md)\n:::
            ```{figure} gone-7.png\n:alt: @\n```""",
        ),
    },
)
VITEPRESS = Project(
    "vitepress build docs --outDir out",
    {
        "package.json": '{"type": "module"}',
        "docs/.vitepress/config.mjs": "export default { ignoreDeadLinks: true, rewrites: { 'en/:rest*': ':rest*' } }",
        "docs/en/index.md": "# Home\n",
        "docs/en/guide/index.md": "# Guide\n",
        "docs/en/guide/install.md": INSTALL + '\n## Named {#own}\n\n## Badged <Badge text="new" />\n',
        "docs/en/guide/logo.png": PNG,
        "docs/public/a.txt": "a",
        "docs/public/top.png": PNG,
    },
    {
        "docs/en/guide/links.md": (
            r"""[@](./install)
            [@](install.md#set-up-run)
            [@](./install.html#what-s-new-in-2-0)
            [@](/guide/install#cafe-bar)
            [@](/guide/install.md#usage-1)
            [@](./install#_2-ways)
            [@](./install#own)
            [@](./install#badged)
            [@](./)
            [@](../index.md)
            [@](/)
            [@](/a.txt)
            ![@](./logo.png)
            ![@](/top.png)
            ```md\n[@](./in-code)\n```""",
            r"""[@](./instal)
            [@](./Install)
            [@](./gone.md)
            [@](./gone.html)
            [@](/install)
            [@](/en/guide/install)
            [@](./install/)
            [@](../gone/)
            [@](./install#set-up--run)
            [@](./install#2-ways)
            [@](./install#named)
            [@](./install#usage-2)
            [@](#nowhere)
            [@](/gone.txt)
            [@](/public/a.txt)
            <a href="./gone-1">@</a>
            ::: tip\n[@](./gone-2)\n:::
            ::: details Title\n- [@](./gone-3)\n:::
            | A |\n|---|\n| [@](./gone-4) |
            [@][label]\n\n[label]: ./gone-5""",
        )
    },
)
HUGO = Project(
    "hugo --quiet -d out",
    {
        "hugo.toml": 'baseURL = "https://docs.example/"\ncontentDir = "docs"\nrefLinksErrorLevel = "WARNING"\n'
        'refLinksNotFoundURL = "/not-found/"\n[permalinks]\nposts = "/:year/:slug/"\n'
        "[markup.goldmark.renderer]\nunsafe = true\n",
        "layouts/_default/single.html": "<!doctype html><main>{{ .Content }}</main>",
        "layouts/_default/list.html": "<!doctype html><main>{{ .Title }}{{ .Content }}</main>",
        "layouts/shortcodes/note.html": "{{ .Inner }}",
        "docs/_index.md": "# Home\n",
        "docs/guide/install.md": "---\naliases: [/old/]\ntags: [tea]\n---\n" + INSTALL + "\n## Named {#own}\n",
        "docs/guide/Mixed Case.md": "# Mixed\n",
        "docs/guide/renamed.md": '+++\nslug = "other-name"\n+++\n',
        "docs/guide/bundle/index.md": "# Bundle\n",
        "docs/guide/bundle/logo.png": PNG,
        "docs/posts/first.md": "---\ntitle: First post\ndate: 2020-02-03\n---\n",
        "static/img/top.png": PNG,
    },
    {
        "docs/guide/links.md": (
            r"""[@](../install/#set-up--run)
            [@](/guide/install/#whats-new-in-20)
            [@](/guide/install#usage-1)
            [@]({{< ref "install.md#own" >}})
            [@]({{< relref "/guide/bundle" >}})
            [@]({{< ref "first" >}})
            [@](/guide/mixed-case/)
            [@](../other-name/)
            [@](/old/)
            [@](/2020/first-post/)
            [@](/guide/)
            [@](/tags/tea/)
            [@](/index.xml)
            ![@](../bundle/logo.png)
            ![@](/img/top.png)
            {{< highlight md >}}\n[@](/in-code/)\n{{< /highlight >}}""",
            r"""[@](./instal)
            [@](./install)
            [@](install.md)
            [@](../Install/)
            [@](/guide/gone/)
            [@](/guide/renamed/)
            [@](/posts/first/)
            [@](/guide/install.html)
            [@](../install/#set-up-run)
            [@](../install/#named)
            [@](#nowhere)
            [@]({{< ref "instal.md" >}})
            [@]({{< relref "install#nowhere" >}})
            ![@](bundle/logo.png)
            ![@](/img/gone.png)
            ![@](/static/img/top.png)
            <a href="/gone-1/">@</a>
            {{% note %}}\n[@](/gone-2/)\n{{% /note %}}
            Term\n: [@](/gone-3/)
            [@][label]\n\n[label]: /gone-4/""",
        )
    },
)
PROJECTS = {"mkdocs": MKDOCS, "sphinx": SPHINX, "vitepress": VITEPRESS, "hugo": HUGO}


def write(project: Project, folder: Path) -> dict[str, tuple[str, int]]:
    """Writes the project, and returns the file and the first line of each link by its text."""
    files, places = dict(project.files), {}
    for name, groups in project.pages.items():
        text = "Links\n=====\n"
        for kind, lines in zip(("good", "fault"), groups, strict=True):
            for line in lines.splitlines():
                label = f"{kind}{len(places)}"
                places[label] = name, text.count("\n") + 2
                text += "\n" + line.strip().replace("@", label).replace("\\n", "\n") + "\n"
        files[name] = text
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    subprocess.run(["git", "init", "-q", folder], check=True)
    return places


def errors_in(folder: Path) -> set[str]:
    """Returns the text of each link with an error."""
    result = link_harvest.check(folder, render="never", max_occurrences=0)
    errors = (finding for finding in result.findings if finding.severity == "error")
    return {text for finding in errors for text in [place.anchor for place in finding.occurrences] or [finding.url]}


def planted(name: str) -> bool:
    project = PROJECTS[name]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        places = write(project, folder)
        if name == "vitepress":  # its pages import Vue from the project
            modules = next(each for each in Path(shutil.which(name)).resolve().parents if each.name == "node_modules")
            (folder / "node_modules").symlink_to(modules)
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        build = subprocess.run(
            project.build.split(), cwd=folder, env=environment, capture_output=True, text=True, check=False
        )
        if build.returncode:
            sys.exit(f"{name} failed:\n{build.stdout}{build.stderr}")
        in_build, in_sources = errors_in(folder / "out") & places.keys(), errors_in(folder / project.sources)
    faults = {label for label in places if label.startswith("fault")}
    missed, false = in_build - in_sources, in_sources - faults
    print(
        f"{name}: {len(faults)} faults and {len(places) - len(faults)} good links. "
        f"The build shows {len(in_build)} faults, "
        f"and the sources {len(in_build & in_sources)} of those and {len(in_sources & faults - in_build)} more. "
        f"False errors: {len(false)}."
    )
    for word, labels in (("missed", missed), ("false", false), ("not in the build", faults - in_build)):
        for label in sorted(labels):
            print(f"  {word}: {label} at {places.get(label)}")
    return len(missed) * 20 <= len(in_build) and not false


def tree(folder: str) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        run = Path(temporary, "run.db")
        result = link_harvest.check(folder, render="never", run=run)
        with closing(sqlite3.connect(run)) as database:
            query = "SELECT count(*) FROM observations WHERE internal OR syntax_rejection = 'no-base'"
            (internal,) = database.execute(query).fetchone()
    unjudged, errors = result.coverage.unjudged, [finding for finding in result.findings if finding.severity == "error"]
    print(
        f"{folder}: {internal:,} internal links, {unjudged:,} unjudged ({unjudged / internal:.1%}), "
        f"{len(errors)} errors"
    )
    for finding in errors:
        place = next((f"{each.file}:{each.line} {each.raw_href}" for each in finding.occurrences), finding.url)
        print(f"  {finding.kind} ({finding.occurrence_count}) {place}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["planted", *names]:
            passed = [planted(name) for name in names or PROJECTS]
            sys.exit(not all(passed))
        case ["trees", *folders] if folders:
            for each in folders:
                tree(each)
        case _:
            sys.exit(__doc__)
