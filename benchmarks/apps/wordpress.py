"""WordPress with plain permalinks (`?p=12`): 25 posts, four pages, three categories and some comments."""

from collections.abc import Iterator
from contextlib import contextmanager

from wordpress import configure, free_port, install, mariadb, php_server, run_script

from .hosting import FRAGMENT, PASSWORD, USER, Application, Fault, Known, Site, Visitor, php_rules, prose

POSTS = range(101, 126)  # from the oldest
PAGES = {201: "About", 202: "Contact", 203: "History", 204: "The first gauge"}
MENU = (201, 202)
CATEGORIES = {2: "Tides", 3: "Weather", 4: "Repairs"}  # WordPress gives them these ids

_LINKS = {
    125: 'The figures are in <a href="/wp-content/uploads/yearly-figures.pdf">the report</a>.',
    120: 'This builds on <a href="/?p=104#details">an earlier note</a>.',
    113: '<img src="/wp-content/uploads/storm-damage.jpg" alt="After the storm">',
    101: 'This replaces <a href="/?p=9051">a deleted note</a>.',
    201: 'Read <a href="/?page_id=203">our history</a>.',
    203: 'It began with <a href="/?page_id=204#details">the first gauge</a>.',
    204: 'Meet <a href="/?page_id=201#the-founders">the founders</a>.',
}
_COMMENTS = {
    102: 'Here are <a href="/readers-photos/">my photos</a>.',
    108: "Thanks, that helped.",
    117: "We saw the same last winter.",
    124: 'See also <a href="/?p=108">this note</a>.',
}

_FILL = """<?php
require __DIR__ . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/taxonomy.php';
kses_remove_filters();
$site = json_decode(file_get_contents('php://stdin'), true);
$wp_rewrite->set_permalink_structure('');
foreach ([1, 2] as $sample) wp_delete_post($sample, true);
$author = wp_insert_user($site['user']);
foreach ($site['categories'] as $name) wp_create_category($name);
foreach ($site['posts'] as $post) wp_insert_post(wp_slash($post + ['post_author' => $author]));
foreach ($site['comments'] as $id => $text) {
    wp_insert_comment(['comment_post_ID' => $id, 'comment_author' => 'Reader', 'comment_content' => $text]);
}
$menu = wp_create_nav_menu('Main');
foreach ($site['menu'] as $id) {
    wp_update_nav_menu_item($menu, 0, [
        'menu-item-type' => 'post_type', 'menu-item-object' => 'page', 'menu-item-object-id' => $id,
        'menu-item-status' => 'publish',
    ]);
}
set_theme_mod('nav_menu_locations', ['primary' => $menu]);
"""


class WordPress(Application):
    name = "wordpress"
    private = "/wp-admin/profile.php"
    debian = ("wordpress", "wordpress-theme-twentytwentyone", "mariadb-server", "php-cli", "php-mysql", "php-xml")
    pages = (
        "/",
        *(f"/?p={post}" for post in POSTS),
        *(f"/?page_id={page}" for page in PAGES),
        *(f"/?cat={category}" for category in CATEGORIES),
    )
    faults = (
        Fault("dead link in the newest post", "yearly-figures.pdf"),
        Fault("dead image in the 13th post", "storm-damage.jpg"),
        Fault("link to a deleted post in the oldest post", "?p=9051"),
        Fault("missing fragment in a page three links from the start", "#the-founders", FRAGMENT),
        Fault("dead link in a comment on the second oldest post", "readers-photos"),
    )
    known = (
        Known(r"broken 403 /wp-admin/options-writing\.php$", "The page of categories links there, also for an editor."),
        Known(r"broken 404 /wp-admin/images/freedoms\.png$", "The stylesheet names an image that is not shipped."),
    )

    def seed(self, site: Site) -> None:
        content = {
            "user": {"user_login": USER, "user_pass": PASSWORD, "user_email": f"{USER}@example.com", "role": "editor"},
            "categories": list(CATEGORIES.values()),
            "posts": list(_posts()),
            "comments": _COMMENTS,
            "menu": MENU,
        }
        with mariadb(site.folder):
            run_script(install(site.folder, site.url), _FILL, content)

    @contextmanager
    def run(self, site: Site) -> Iterator[None]:
        port, root = free_port(), site.folder / "wordpress"
        configure(site.folder, site.url)
        with mariadb(site.folder), php_server(root, port, site.folder / "php.log"), site.front(php_rules(root, port)):
            yield

    def sign_in(self, site: Site, visitor: Visitor) -> None:
        visitor.submit("/wp-login.php", log=USER, pwd=PASSWORD, redirect_to=site.url + self.private)


def _posts() -> Iterator[dict[str, object]]:
    paragraphs = prose()
    for number, post in enumerate((*POSTS, *PAGES)):
        first, second, third = (next(paragraphs) for _ in range(3))
        html = f'<p>{first}</p><h2 id="details">Details</h2><p>{second}</p><p>{third} {_LINKS.get(post, "")}</p>'
        yield {
            "import_id": post,
            "post_type": "page" if post in PAGES else "post",
            "post_title": PAGES.get(post) or " ".join(first.split()[:5]),
            "post_content": html,
            "post_date": f"2024-{1 + number // 5:02}-{1 + number % 5 * 6:02} 12:00:00",
            "post_status": "publish",
            "post_category": [] if post in PAGES else [list(CATEGORIES)[number % len(CATEGORIES)]],
        }
