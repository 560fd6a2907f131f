"""Edits a real WordPress site and runs `changes` after each edit: `scripts/isolated python benchmarks/watching.py`.

It needs what wordpress.py names, and `postgresql-doc-15`, whose pages serve as posts. Every page has what plugins add
on each request: tokens, a cache-busting query, a timer and a box of random posts. It exits with 1 if a check fails.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from migration import Post, body, read_posts
from wordpress import run_script, wordpress

import link_harvest
from link_harvest import ChangesResult

POSTS = 30

_PLUGIN = """<?php
function seo($name) { return is_singular() ? get_post_meta(get_queried_object_id(), $name, true) : ''; }
add_filter('get_canonical_url', fn($url) => seo('canonical') ?: $url);
add_filter('wp_robots', fn($robots) => seo('noindex') ? ['noindex' => true] : $robots);
add_action('wp_head', function () {
    if (seo('description')) echo '<meta name="description" content="' . seo('description') . '">';
    if (seo('german')) echo '<link rel="alternate" hreflang="de" href="' . seo('german') . '">';
    echo '<script src="/wp-includes/js/wp-embed.min.js?ver=' . microtime(true) . '"></script>';
}, 0);
add_filter('the_content', function ($html) {
    if (!is_singular() || !in_the_loop()) return $html;
    return $html . '<p>Made in ' . timer_stop(0, 5) . ' seconds, as request ' . wp_generate_uuid4() . '.</p>'
        . '<p><a href="https://share.example/post?k=' . wp_generate_password(6, false) . '">Share</a></p>';
});
add_action('wp_footer', function () {
    echo '<aside><h2>Read on</h2><ul>';
    foreach (get_posts(['orderby' => 'rand', 'numberposts' => 4]) as $post) {
        echo '<li><a href="' . get_permalink($post) . '">' . $post->post_title . '</a>';
    }
    echo '</ul></aside><footer><a href="https://help.example/?_wpnonce=' . bin2hex(random_bytes(5)) . '">Help</a>';
    echo get_option('footer_html') . '</footer>';
    if (is_home() && !is_paged()) echo '<nav>' . wp_list_pages(['echo' => false, 'title_li' => '']) . '</nav>';
});
"""
_PRELUDE = """<?php
require __DIR__ . '/wp-load.php';
kses_remove_filters();
function edit($id, $old, $new) {
    wp_update_post(wp_slash(['ID' => $id, 'post_content' => str_replace($old, $new, get_post($id)->post_content)]));
}
function publish($id, $type, $title) {
    $text = "<p>This is what there is to say about $title, and there is no more to it than that.</p>";
    wp_insert_post(['import_id' => $id, 'post_type' => $type, 'post_title' => $title, 'post_content' => $text,
        'post_status' => 'publish', 'post_author' => 1, 'post_date' => '2024-06-01 12:00:00']);
}
"""


class Edit(NamedTuple):
    name: str
    code: str
    expected: set[tuple[object, ...]]  # all that is to be reported
    moves_entries: bool = False  # listings and widgets may then also gain and lose links to the site's own pages


def edits(posts: list[Post], site: str) -> Iterator[Edit]:
    def post(number: int) -> tuple[int, str]:
        return posts[number].id, posts[number].old_path

    yield Edit("none", "", set())
    yield Edit("none, again", "", set())
    id_, path = post(3)
    yield Edit(
        "a casino link in a post",
        f"""edit({id_}, 'Setup</h2>', 'Setup</h2><p>Play at <a href="https://casino.example/">the casino</a>.</p>');""",
        {(path, "+", "https://casino.example/"), (path, "text"), ("host", "casino.example")},
    )
    id_, path = post(5)
    old = posts[5].title
    yield Edit(
        "a title turned to spam",
        f"wp_update_post(['ID' => {id_}, 'post_title' => 'Buy cheap pills']);",
        {
            (path, "title", f"{old} \N{EN DASH} PG Notes", "Buy cheap pills \N{EN DASH} PG Notes"),
            (path, "h1", old, "Buy cheap pills"),
        },
    )
    yield Edit(
        "a description",
        "update_post_meta(900, 'description', 'Who we are.');",
        {("/about/", "description", None, "Who we are.")},
    )
    id_, path = post(7)
    yield Edit(
        "a canonical URL that points elsewhere",
        f"update_post_meta({id_}, 'canonical', '{site}/about/');",
        {(path, "canonical", site + path, f"{site}/about/"), (path, "indexability", "indexable", "canonical")},
    )
    id_, path = post(9)
    yield Edit("noindex", f"update_post_meta({id_}, 'noindex', 1);", {(path, "indexability", "indexable", "noindex")})
    id_, path = post(11)
    yield Edit(
        "an hreflang",
        f"update_post_meta({id_}, 'german', '{site}/about/');",
        {(path, "hreflang", None, str({"de": f"{site}/about/"}))},
    )
    id_, path = post(13)
    link = f"{posts[14].old_path}#setup"
    yield Edit(
        "a link taken out",
        f"""edit({id_}, '<a href="{link}">an earlier note</a>', 'an earlier note');""",
        {(path, "-", site + link)},
    )
    id_, path = post(15)
    yield Edit("one word replaced", f"edit({id_}, 'This builds on', 'This rests on');", {(path, "text")})
    yield Edit("a price", "edit(900, 'no more', 'for $5 no more');", {("/about/", "text")})
    yield Edit("its number alone", "edit(900, '$5', '$6');", {("/about/", "text")})
    added, removed = ("/", "+", f"{site}/prices/"), ("/", "-", f"{site}/history/")
    yield Edit("a page published", "publish(902, 'page', 'Prices');", {("/prices/", "added"), added})
    yield Edit("a page deleted", "wp_delete_post(901, true);", {("/history/", "removed"), removed})
    yield Edit(
        "a script from another host in the footer",
        """update_option('footer_html', '<script src="https://cdn.tracker.example/t.js"></script>');""",
        {("site-wide", "+", "https://cdn.tracker.example/t.js"), ("host", "cdn.tracker.example")},
    )
    id_, path = post(17)
    moved = path.replace(posts[17].slug, "moved")
    yield Edit(
        "a post's slug changed",
        f"wp_update_post(['ID' => {id_}, 'post_name' => 'moved']);",
        {(path, "status", 200, 301), (path, "redirect", None, site + moved), (moved, "added")},
    )
    yield Edit(
        "a post published",
        "publish(903, 'post', 'News');",
        {(path, "added") for path in ("/2024/06/01/news/", "/category/uncategorized/", "/page/4/")}
        | {("/author/editor/page/4/", "added")},
        moves_entries=True,
    )


def reported(result: ChangesResult, site: str) -> Iterator[tuple[object, ...]]:
    yield from (("host", host) for host in result.new_hosts)
    for row in (*result.site_wide, *result.pages):
        where = getattr(row, "url", "site-wide").removeprefix(site)
        if getattr(row, "change", "changed") != "changed":
            yield where, row.change
            continue
        for name, values in row.fields.items():
            yield where, name, values.old, str(values.new) if name == "hreflang" else values.new
        yield from ((where, "+", link.resolved_url) for link in row.links_added)
        yield from ((where, "-", link.resolved_url) for link in row.links_removed)
        if row.text_changed:
            yield where, "text"


def main() -> int:
    posts, failures = read_posts()[:POSTS], 0
    published = [
        vars(post) | {"html": body(post.paragraphs, posts[(number + 1) % POSTS].old_path)}
        for number, post in enumerate(posts)
    ]
    with tempfile.TemporaryDirectory() as folder, wordpress(Path(folder), published) as site:
        root, run = Path(folder, "wordpress"), Path(folder, "site.db")
        (root / "wp-content/mu-plugins/watched.php").write_text(_PLUGIN)
        run_script(root, _PRELUDE + "publish(900, 'page', 'About'); publish(901, 'page', 'History');")
        options = {"run": run, "concurrency": 3}
        link_harvest.changes(run, site, **options)
        print("| Edit | Pages compared | Rows | Reported as expected |\n| --- | --- | --- | --- |")
        for edit in edits(posts, site):
            run_script(root, _PRELUDE + edit.code)
            result = link_harvest.changes(run, site, **options)
            found = list(reported(result, site))
            if edit.moves_entries:
                found = [each for each in found if not (each[1] in "+-" and each[2].startswith(site))]
            is_right = result.coverage.new.complete and sorted(map(str, found)) == sorted(map(str, edit.expected))
            rows = len(result.pages) + len(result.site_wide)
            print(f"| {edit.name} | {result.summary.compared} | {rows} | {'yes' if is_right else 'NO'} |", flush=True)
            if not is_right:
                failures += 1
                print(b"".join(result.report("text")).decode(), f"Expected: {edit.expected}", file=sys.stderr)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
