"""A real WordPress site on loopback, for the rehearsals. It needs Debian's `wordpress`,
`wordpress-theme-twentytwentyone`, `mariadb-server`, `php-cli`, `php-mysql` and `php-xml`."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

_CONFIG = """<?php
define('DB_NAME', 'site'); define('DB_USER', 'root'); define('DB_PASSWORD', ''); define('DB_CHARSET', 'utf8mb4');
define('DB_HOST', 'localhost:' . __DIR__ . '/../mariadb.sock');
define('WP_HOME', '%(url)s'); define('WP_SITEURL', '%(url)s'); define('WP_DEFAULT_THEME', 'twentytwentyone');
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
"""
_NO_MAIL = "<?php add_filter('pre_wp_mail', '__return_true');"
# What an SEO plugin adds.
_PLUGIN = """<?php
add_action('wp_head', function () {
    if (!is_single()) return;
    echo '<meta name="description" content="' . esc_attr(wp_trim_words(get_the_excerpt(), 20)) . '">';
    echo '<script type="application/ld+json">' . json_encode(['@type' => 'BlogPosting']) . '</script>';
});
"""
_INSTALL = """<?php
define('WP_INSTALLING', true);
require __DIR__ . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('PG Notes', 'editor', 'editor@example.com', true, '', 'rehearsal');
"""
_PUBLISH = """<?php
require __DIR__ . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/taxonomy.php';
kses_remove_filters();
$wp_rewrite->set_permalink_structure('/%year%/%monthnum%/%day%/%postname%/');
foreach ([1, 2] as $sample) wp_delete_post($sample, true);
foreach (json_decode(file_get_contents('php://stdin')) as $number => $post) {
    $id = wp_insert_post(wp_slash([
        'import_id' => $post->id, 'post_title' => $post->title, 'post_name' => $post->slug, 'post_author' => 1,
        'post_content' => $post->html, 'post_date' => $post->date . ' 12:00:00', 'post_status' => 'publish',
        'post_category' => [wp_create_category($post->category)], 'tags_input' => $post->tags,
    ]));
    if ($number % 4 == 0) {
        wp_insert_comment(['comment_post_ID' => $id, 'comment_author' => 'Reader', 'comment_content' => 'Thanks.']);
    }
}
delete_option('rewrite_rules');
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


@contextmanager
def server(command: Sequence[object], address: int | Path, log: Path, **environment: str) -> Iterator[None]:
    """Runs a command, which is to listen on a loopback port or a Unix socket, until the block ends."""
    family, target = (
        (socket.AF_UNIX, str(address)) if isinstance(address, Path) else (socket.AF_INET, ("127.0.0.1", address))
    )
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, env=os.environ | environment, start_new_session=True
        )
    try:
        while True:
            with socket.socket(family) as client:
                if client.connect_ex(target) == 0:
                    break
            if process.poll() is not None:
                raise SystemExit(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.05)
        yield
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def php_server(root: Path, port: int, log: Path, **environment: str) -> AbstractContextManager[None]:
    command = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}", "-t", root]
    return server(command, port, log, PHP_CLI_SERVER_WORKERS="3", **environment)


@contextmanager
def mariadb(folder: Path) -> Iterator[None]:
    """Runs the database of the WordPress in a folder, and makes it if it is not there."""
    data, address = folder / "mariadb", folder / "mariadb.sock"
    # The default log of 96 MB would be most of what there is to copy.
    storage = ["--no-defaults", f"--datadir={data}", f"--user={getpass.getuser()}", "--innodb-log-file-size=8M"]
    if not data.exists():
        subprocess.run(["mariadb-install-db", *storage], check=True, capture_output=True)
    command = ["mariadbd", *storage, f"--socket={address}", "--skip-networking", "--skip-grant-tables"]
    with server([*command, "--innodb-flush-log-at-trx-commit=0"], address, folder / "mariadb.log"):
        create = "CREATE DATABASE IF NOT EXISTS site"
        subprocess.run(["mariadb", "--no-defaults", f"--socket={address}", "-e", create], check=True)
        yield


def configure(folder: Path, url: str) -> None:
    (folder / "wordpress/wp-config.php").write_text(_CONFIG % {"url": url})


def install(folder: Path, url: str) -> Path:
    """Installs WordPress in a folder whose database is running, and returns the root of its files."""
    root = folder / "wordpress"
    # Debian's package is full of relative links.
    subprocess.run(["cp", "-rL", "/usr/share/wordpress", root], check=False, stderr=subprocess.DEVNULL)
    configure(folder, url)
    (root / "wp-content/mu-plugins").mkdir(exist_ok=True)
    (root / "wp-content/mu-plugins/no-mail.php").write_text(_NO_MAIL)
    run_script(root, _INSTALL)
    return root


def run_script(root: Path, code: str, data: object = None) -> None:
    """Runs PHP code in WordPress's root, with JSON on its standard input."""
    script = root / "script.php"
    script.write_text(code)
    subprocess.run(["php", script], check=True, input=json.dumps(data).encode())
    script.unlink()


@contextmanager
def wordpress(folder: Path, posts: list[dict[str, object]]) -> Iterator[str]:
    """Installs WordPress in an empty folder, publishes the posts, and yields the site's URL."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with mariadb(folder):
        root = install(folder, url)
        (root / "wp-content/mu-plugins/seo.php").write_text(_PLUGIN)
        run_script(root, _PUBLISH, posts)
        with php_server(root, port, folder / "php.log"):
            yield url
    shutil.rmtree(root)
