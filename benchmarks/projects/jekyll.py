import json
import posixpath
from collections.abc import Iterator
from typing import Any

from projects.base import PNG, Page, Project, escaped
from projects.built import HOST

# The `link` tag makes a build fail on an entry that names no page.
LAYOUT = """<!doctype html><title>{{ page.title }}</title>
<nav>{% for path in site.header_pages %}<a href="{% link {{ path }} %}">Entry</a>{% endfor %}</nav>{{ content }}"""
PLUGINS = ("jekyll-redirect-from", "jekyll-relative-links", "jekyll-optional-front-matter")
STYLES = (
    "date",
    "pretty",
    "none",
    "ordinal",
    "/blog/:year/:i_month/:slug",
    "/:slugified_categories/:short_year/:title/",
)
POSTS = {
    "_posts/2020-1-2-Short date.md": {},
    "_posts/2020-03-04-what's-new.md": {"categories": "[Web Dev, News]"},
    "_posts/old/2020-05-06-late.md": {"date": "2020-05-06 23:30:00 -0500", "categories": "one Two"},
    "news/_posts/2021-07-08-v1.2_café.md": {"category": "Big Things"},
    "_posts/2021-09-10-early.markdown": {"date": "2021-09-11 01:00:00", "slug": "Own Slug"},
    "_posts/2999-01-01-future.md": {},
    "_drafts/idea.md": {},
}


class Jekyll(Project):
    debian = ("jekyll", *(f"ruby-{name}" for name in PLUGINS))

    def make(self) -> None:
        choose, chance = self.random.choice, self.random.random
        self.base, self.is_plain = choose(("/", "/", "/project/")), chance() < 0.5
        manual = choose(({}, {"permalink": "/m/:path/"}, {"permalink": "/:collection/:name:output_ext"}))
        settings: dict[str, Any] = {
            "url": HOST,
            "baseurl": self.base.rstrip("/"),
            "permalink": choose(STYLES),
            "plugins": PLUGINS[:1] if self.is_plain else PLUGINS,
            "exclude": ["private", "*.tmp.md"],
            "collections": {"manual": {"output": True, **manual}, "parts": {}},
            "defaults": [
                {"scope": {"path": ""}, "values": {"layout": "default"}},
                {"scope": {"path": choose(("guide/*/*.md", "Ref*"))}, "values": {"permalink": "/by/:path/:basename/"}},
            ],
        }
        if zone := choose((None, "America/Los_Angeles", "Asia/Tokyo")):
            settings["timezone"] = zone
        self._add("index.md", {}).can_move = False
        for name in self.page_names(10):
            self._add(name, self._matter())
        pages = [page.file for page in self.pages if "published" not in page.text]
        settings["header_pages"] = pages[:6]
        for name, matter in POSTS.items():
            self._add(name, matter)
        for name in ("_manual/First Steps.md", "_manual/deep/v1.2.md", "_parts/a.md", "private/a.md", "a.tmp.md"):
            self._add(name, {})
        self.pages.append(Page("_includes/note.md", "Shared text.\n", can_move=False))
        self.pages.append(Page("_near.md", "Near text.\n", can_move=False))
        self.pages[1].text += "\n{% include note.md %}\n"
        self.pages[0].text += "\n{% include_relative _near.md %}\n"
        for file, path in (("assets/logo.png", "assets/logo.png"), ("_manual/chart.png", "manual/chart.png")):
            self.files[file], self.assets[file] = PNG, self.base + path
        self.files["_layouts/default.html"] = LAYOUT
        self.files["_includes/card.html"] = '<a href="{{ include.url }}">{{ include.title }}</a>'
        self.files["_config.yml"] = json.dumps(settings, indent=2, ensure_ascii=False)
        if self.is_plain:
            self.files["Gemfile"] = 'gem "jekyll"\n'
            self.files[".gitlab-ci.yml"] = "pages:\n  script: jekyll build -d public\n"

    def _matter(self) -> dict[str, str]:
        number = len(self.pages)
        return self.random.choice(
            (
                *[{}] * 5,
                {"permalink": f"/Own/place{number}/"},
                {"permalink": f"bare{number}"},
                {"redirect_from": f"[/old{number}/, /older{number}]"},
                {"published": "false"},
            )
        )

    def _add(self, name: str, matter: dict[str, str]) -> Page:
        return self.add_page(name, "---\ntitle: TITLE\n" + "".join(f"{k}: {v}\n" for k, v in matter.items()) + "---\n")

    def command(self, *, strict: bool) -> str:
        return "env JEKYLL_NO_BUNDLER_REQUIRE=true TZ=UTC LC_ALL=C.UTF-8 jekyll build -q --disable-disk-cache -d out"

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        yield from super().destinations(page, target)
        yield f"{self.base}{self.random.choice(('old', 'older'))}{self.pages.index(target)}"

    def link(self, page: Page, text: str) -> str:
        choose = self.random.choice
        target = choose([each for each in self.pages if each.url])
        if self.random.random() > 0.3 or not target.url:
            return super().link(page, text)
        path = "/" + escaped(choose((target.url, target.url, target.url + "gone")).removeprefix(self.base))
        # A tag that names no page stops the build.
        forms = [f'{{{{ "{path}" | relative_url }}}}', "{{ site.baseurl }}" + path, f"{{% link {target.file} %}}"]
        if "_posts/" in target.file:
            forms += [f"{{% post_url {posixpath.splitext(target.file.replace('_posts/', ''))[0]} %}}"] * 2
        return f"[{text}]({choose(forms)}{choose(('', '#' + escaped(choose(self.fragments(target)))))})"

    def markup(self, page: Page, text: str, destination: str) -> str:
        chance = self.random.random()
        if chance < 0.08:
            return f'{{% include card.html title="{text}" url="{destination}" %}}'
        return super().markup(page, text, destination.replace("%20", " ") if chance < 0.3 else destination)

    def new_place(self, page: Page) -> str:
        directory, name = posixpath.split(page.file)
        stem, extension = posixpath.splitext(name)
        return posixpath.join(directory, self.random.choice((f"moved/{name}", f"{stem}-new{extension}")))
