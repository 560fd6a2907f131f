"""Rehearses a move from WordPress to Hugo: `scripts/isolated python benchmarks/migration.py FOLDER`.

It needs what wordpress.py names, and Debian's `hugo`, `nginx`, `apache2` and `postgresql-doc-15`, whose pages serve as
posts. The old site's snapshot stays in FOLDER, so a second run starts no WordPress. It exits with 1 if a check fails.
"""

import datetime
import json
import random
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

import turbohtml
from wordpress import free_port, server, wordpress

import link_harvest
from link_harvest import CompareResult

MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
POSTS, RENAMED, EDITED, DELETED = 200, 10, 15, 5
CATEGORIES = ["admin", "internals", "sql", "tools", "tuning"]
TAGS = ["backup", "catalog", "index", "joins", "locks", "planner", "security", "sql", "types", "vacuum", "wal"]
LOREM = "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor incididunt ut labore et dolore."

# Hugo's pages are written for the old host, as for a site that keeps its domain.
HUGO_FILES = {
    "config.toml": 'title = "PG Notes"\n[markup.goldmark.renderer]\nunsafe = true\n',
    "layouts/_default/baseof.html": """<!doctype html><html lang=en><meta charset=utf-8>
<title>{{ if not .IsHome }}{{ .Title }} | {{ end }}{{ site.Title }}</title>
<link rel="canonical" href="{{ .Permalink }}">{{ with .OutputFormats.Get "rss" }}
<link rel=alternate type=application/rss+xml href="{{ .RelPermalink }}">{{ end }}{{ if .IsPage }}
<meta name="description" content="{{ .Summary | plainify | truncate 150 }}">
<script type="application/ld+json">{"@type": "BlogPosting"}</script>{{ end }}
<div class=top><a href="/">PG Notes</a> <a href="/posts/">Posts</a> <a href="/categories/">Categories</a>
<a href="/tags/">Tags</a><p>Notes from running a database, written down so that nobody has to learn them twice.</div>
<div class=content>{{ block "main" . }}{{ end }}</div>
<div class=bottom><p>All text may be copied under the licence of the manual that it was taken from.</div>""",
    "layouts/_default/single.html": """{{ define "main" }}<h1>{{ .Title }}</h1>
<p>Published on {{ .Date.Format "2 January 2006" }}, {{ .ReadingTime }} min read</p><div id=text>{{ .Content }}</div>
<p>{{ range .GetTerms "tags" }}<a href="{{ .RelPermalink }}">{{ .Title }}</a> {{ end }}</p>{{ end }}""",
    "layouts/_default/list.html": """{{ define "main" }}<h1>{{ .Title }}</h1>
{{ range (.Paginate (cond .IsHome site.RegularPages .Pages)).Pages }}
<h2><a href="{{ .RelPermalink }}">{{ .Title }}</a></h2><p>{{ .Summary | plainify }}</p>{{ end }}
{{ with .Paginator.Next }}<p><a href="{{ .URL }}">Older</a></p>{{ end }}{{ end }}""",
}


@dataclass
class Post:
    id: int
    title: str
    slug: str
    date: str
    category: str
    tags: list[str]
    paragraphs: list[str]
    new: dict[str, object] = field(default_factory=dict)  # what the move changed

    @property
    def old_path(self) -> str:
        return f"/{self.date.replace('-', '/')}/{self.slug}/"

    @property
    def new_path(self) -> str | None:
        return None if self.new.get("deleted") else f"/posts/{self.new.get('slug', self.slug)}/"


def read_posts() -> list[Post]:
    """Makes posts of pages of the PostgreSQL manual, many of which are much alike, and plans their move."""
    chance, by_slug = random.Random(1), {}
    files = sorted(MANUAL.glob("*.html"))
    for file in chance.sample(files, len(files)):
        tree = turbohtml.parse(file.read_bytes())
        title = re.sub(r"^(Chapter )?[A-Z]?[\d.]+ ", "", " ".join(tree.select_one("title").text.split()))
        slug = "-".join(re.findall("[a-z0-9]+", title.lower()))
        paragraphs = [text for element in tree.select("p") if len(text := " ".join(element.text.split())) > 80]
        if len(paragraphs) >= 4 and slug not in by_slug and len(by_slug) < POSTS:
            date = str(datetime.date(2022, 1, 1) + datetime.timedelta(chance.randrange(730)))
            category, tags = chance.choice(CATEGORIES), chance.sample(TAGS, 2)
            by_slug[slug] = Post(100 + len(by_slug), title, slug, date, category, tags, paragraphs[:20])
    posts = list(by_slug.values())
    for post in posts[-DELETED:]:
        post.new = {"deleted": True}
    # These overlap, so that some posts have a new slug, a new title and no paragraph left as it was.
    for post in posts[100 : 100 + RENAMED]:
        post.new = {"slug": f"note-{post.id}", "title": f"Note {post.id}"}
    for post in posts[105 : 105 + EDITED]:
        post.new["paragraphs"] = [_one_word_changed(paragraph, chance) for paragraph in post.paragraphs]
    return posts


def _one_word_changed(paragraph: str, chance: random.Random) -> str:
    words = paragraph.split()
    words[chance.randrange(len(words))] = "indeed"
    return " ".join(words)


def body(paragraphs: list[str], see_also: str | None) -> str:
    first, *rest = (f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    link = f'<p>This builds on <a href="{see_also}#setup">an earlier note</a>.</p>' if see_also else ""
    return f'{first}<h2 id="setup">Setup</h2>{"".join(rest)}{link}'


def take_snapshot(folder: Path, posts: list[Post]) -> None:
    """Each of the first posts links to a part of the next."""
    published = [
        vars(post) | {"html": body(post.paragraphs, posts[number + 1].old_path if number < 50 else None)}
        for number, post in enumerate(posts)
    ]
    with wordpress(folder, published) as url:
        # A search console knows the short links, which no page has as a link.
        starts = [url, *(f"{url}/?p={post.id}" for post in posts[:20])]
        link_harvest.harvest(start=starts, all=True, run=folder / "old.db", render="never", concurrency=2).close()


def build_hugo(folder: Path, posts: list[Post], old_root: str) -> Path:
    source, files = folder / "hugo", dict(HUGO_FILES)
    shutil.rmtree(source, ignore_errors=True)
    for number, post in enumerate(posts):
        now = vars(post) | post.new
        matter = {"title": now["title"], "date": post.date, "categories": [post.category], "tags": post.tags}
        text = body(now["paragraphs"], posts[number + 1].new_path if number < 50 else None)
        if post.new_path:
            files[f"content/posts/{now['slug']}.md"] = f"{json.dumps(matter)}\n{text}\n"
    for name, text in files.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text)
    subprocess.run(["hugo", "--quiet", "--source", source, "--baseURL", old_root], check=True)
    return source / "public"


@contextmanager
def serving(style: str, folder: Path, root: Path, rules: str) -> Iterator[str]:
    port, settings = free_port(), folder / f"{style}.conf"
    if style == "nginx":
        scratch = "".join(
            f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        settings.write_text(
            f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
            f"http {{ {scratch} access_log off; include /etc/nginx/mime.types;\n"
            f"server {{ listen 127.0.0.1:{port}; root {root};\n{rules}\n}} }}\n"
        )
        command = ["nginx", "-e", "stderr", "-c", settings]
    else:
        modules = ("mpm_event", "authz_core", "dir", "mime", "rewrite")
        settings.write_text(
            "".join(f"LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so\n" for name in modules)
            + f"ServerName 127.0.0.1\nListen 127.0.0.1:{port}\nPidFile {folder}/apache.pid\n"
            f"ErrorLog {folder}/apache-errors.log\nTypesConfig /etc/mime.types\nDocumentRoot {root}\n{rules}"
        )
        command = ["apache2", "-f", settings, "-DFOREGROUND"]
    with server(command, port, folder / f"{style}.log"):
        yield f"http://127.0.0.1:{port}"


class Rehearsal:
    def __init__(self, folder: Path, posts: list[Post]) -> None:
        self.folder, self.posts, self.failures = folder, posts, 0
        self.baseline: set[tuple[str, str, str | None]] = set()  # the problems of the clean move
        with link_harvest.open_run(folder / "old.db") as run:
            self.old_root = run.pages[0].url
        self.public = build_hugo(folder, posts, self.old_root)

    def compare(self, rules: str = "", style: str = "nginx", root: Path | None = None, **options) -> CompareResult:
        alias = [self.old_root.split("/")[2]]
        with serving(style, self.folder, root or self.public, rules) as url:
            return link_harvest.compare(self.folder / "old.db", url, alias=alias, render="never", **options)

    def show(self, what: str, result: str, holds: bool) -> None:
        self.failures += not holds
        print(f"| {what} | {result} | {'ok' if holds else 'FAILED'} |", flush=True)

    def suggestions(self) -> CompareResult:
        result = self.compare(log_level="error")
        suggested = {path_of(page.old_url): page.suggestion and path_of(page.suggestion.url) for page in old(result)}
        moved = [post for post in self.posts if post.new_path]
        right = sum(suggested[post.old_path] == post.new_path for post in moved)
        wrong = sum(suggested[post.old_path] not in (None, post.new_path) for post in self.posts)
        self.show("Moved posts with the right suggestion", f"{right} of {len(moved)}", right >= 0.98 * len(moved))
        self.show("Posts with a wrong one, deleted posts included", str(wrong), not wrong)
        listings = {path_of(page.old_url) for page in old(result) if page.role == "listing" and page.suggestion}
        strays = [path for path in listings if suggested[path].split("/")[2] != path.split("/")[2]]
        self.show("Listings sent to one of another name", f"{len(strays)} of {len(listings)}", not strays)
        (self.folder / "first-report.txt").write_bytes(b"".join(result.report("text")))
        return result

    def rules(self, first: CompareResult) -> tuple[str, str]:
        """Returns nginx's rules and the redirect map, which gives the status 410 to what has no successor."""
        gone = [path_of(page.old_url) for page in old(first) if page.verdict == "lost" and not page.suggestion]
        removals = "".join(f'"{path}",,410\n' for path in gone)
        for style in ("nginx", "apache"):
            rules = first.redirect_rules(style, patterns=True)
            (self.folder / f"{style}.rules").write_text(rules)
            count, literal = (text.count("301") for text in (rules, first.redirect_rules(style)))
            after = {page.old_url: page for page in old(self.compare(rules, style))}
            missed = [
                page
                for page in old(first)
                if page.suggestion
                and (after[page.old_url].verdict, path_of(after[page.old_url].final_url).partition("?")[0])
                != ("redirected", path_of(page.suggestion.url))
            ]
            self.show(
                f"Moves that {style} misses with {count} rules in place of {literal}", str(len(missed)), not missed
            )
        rules = self.compare(redirect_map_text=removals).redirect_rules("nginx", patterns=True)
        clean = self.compare(rules, redirect_map_text=removals, max_occurrences=0)
        (self.folder / "clean-report.txt").write_bytes(b"".join(clean.report("text")))
        self.show("Errors of the clean move", str(clean.summary.errors), clean.ok)
        self.baseline = self.problems(clean)
        return rules, removals

    def plant(self, rules: str, removals: str, fault: "Fault") -> None:
        """Shows that a fault adds its own kind for each URL that it touches, and no other error."""
        root = self.folder / "faulty"
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(self.public, root)
        for path in fault.paths if fault.edit else ():
            file = root / path[1:] / "index.html"
            file.write_text(fault.edit(file.read_text()))
        if fault.robots:
            (root / "robots.txt").write_text(fault.robots)
        kept = "\n".join(line for line in rules.split("\n") if not (fault.drops and fault.drops in line))
        found = (
            self.problems(
                self.compare(f"{fault.rules}\n{kept}", root=root, redirect_map_text=removals, max_occurrences=0)
            )
            - self.baseline
        )
        caught = {path for kind, path, _ in found if kind == fault.kind}
        others = {kind for kind, _, severity in found if severity == "error"} - {fault.kind, *fault.also}
        result = f"`{fault.kind}`, {len(caught & set(fault.paths))} of {len(fault.paths)}"
        self.show(
            fault.name, result + "".join(f"; also {kind}" for kind in others), caught >= set(fault.paths) and not others
        )

    def problems(self, result: CompareResult) -> set[tuple[str, str, str | None]]:
        """Returns the kind, the page on the new site and the severity of everything that is wrong."""
        moved = {path: post.new_path for post in self.posts for path in (post.old_path, f"/?p={post.id}")}
        found = {(page.verdict, moved.get(path_of(page.old_url), ""), page.severity) for page in old(result)}
        for finding in result.findings:
            urls = [place.source_url for place in finding.occurrences] or [finding.url]
            found |= {(finding.kind, path_of(url), finding.severity) for url in urls}
        return found


@dataclass
class Fault:
    name: str
    kind: str
    paths: list[str]  # of the posts that it touches, on the new site
    edit: Callable[[str], str] | None = None
    rules: str = ""
    robots: str = ""
    drops: str = ""  # the rules with this text are left out
    also: tuple[str, ...] = ()  # other errors that rightly follow from it


def faults(posts: list[Post]) -> Iterator[Fault]:
    def sub(pattern: str, replacement: str) -> Callable[[str], str]:
        return lambda html: re.sub(pattern, lambda _: replacement, html, count=1, flags=re.DOTALL)

    def with_body(text: str) -> Callable[[str], str]:
        return sub("(?<=<div id=text>).*?(?=</div>)", text)

    def redirect(post: Post, to: Post) -> str:
        return f'if ($uri = "{post.old_path}") {{ return 301 {to.new_path}; }}\n'

    few, (a, b) = [post.new_path for post in posts[60:80]], posts[60:62]
    every = [post for post in posts if post.new_path]
    canonical = '<link rel="canonical"[^>]*>'
    yield Fault(
        "`noindex` in a `meta`", "deindexed", few, sub("<title>", '<meta name=robots content="noindex"><title>')
    )
    header = "location /posts/ { add_header X-Robots-Tag noindex; }"
    yield Fault("`noindex` in a header", "deindexed", few, rules=header)
    yield Fault("`Disallow` for Googlebot", "deindexed", few, robots="User-agent: Googlebot\nDisallow: /posts/\n")
    for name, url in (("staging", "https://staging.example/x/"), ("the home page", "/"), ("a 404", "/nowhere/")):
        edit = sub(canonical, f'<link rel="canonical" href="{url}">')
        yield Fault(f"A canonical to {name}", "deindexed", few, edit, also=("broken",))
    yield Fault("Two redirects swapped", "wrong-page", [a.new_path, b.new_path], rules=redirect(a, b) + redirect(b, a))
    to_one = "".join(redirect(post, a) for post in every)
    yield Fault("Every post sent to one article", "wrong-page", [p.new_path for p in every if p is not a], rules=to_one)
    other = with_body(body(posts[90].paragraphs, None))
    yield Fault("Another post's text", "wrong-page", few[:2], other)
    yield Fault("`/?p=100` shows the home page", "soft-404", [p.new_path for p in posts[:20]], drops="p=1")
    yield Fault("An empty body", "soft-404", few, with_body(""))
    yield Fault("Lorem ipsum", "soft-404", few, with_body(f"<p>{LOREM}</p>" * 3))
    long = [post.new_path for post in posts[60:100] if len(post.paragraphs) > 9]
    yield Fault("Most of the text cut off", "content-changed", long, sub('<h2 id="setup">.*?(?=</div>)', ""))
    for name, pattern in (
        ("title", "<title>.*?</title>"),
        ("description", '<meta name="description"[^>]*>'),
        ("`h1`", "<h1>.*?</h1>"),
        ("structured data", "<script.*?</script>"),
    ):
        yield Fault(f"No {name}", "metadata-lost", few, sub(pattern, ""))
    yield Fault("`nofollow` added", "metadata-lost", few, sub("<title>", "<meta name=robots content=nofollow><title>"))
    linked = [post.new_path for post in posts[1:21]]
    yield Fault("`#setup` gone", "anchor-lost", linked, sub(' id="setup"', ""), also=("missing-fragment",))


def old(result: CompareResult) -> list[link_harvest.PageVerdict]:
    return [page for page in result.pages if page.old_url]


def path_of(url: str | None) -> str:
    return "/" + (url or "///").split("/", 3)[3]


def main(folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    posts = read_posts()
    if not (folder / "old.db").exists():
        take_snapshot(folder, posts)
    rehearsal = Rehearsal(folder, posts)
    print("| Check | Result | |\n| --- | --- | --- |")
    rules, removals = rehearsal.rules(rehearsal.suggestions())
    for fault in faults(posts):
        rehearsal.plant(rules, removals, fault)
    return int(rehearsal.failures > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
