"""Recognising a site's "not found" page when it comes with status 200."""

import msgspec

from link_harvest import urls
from link_harvest.store.facts import PackedPage, Probe, Site

# Fixed, so that runs are repeatable and a site's owner can tell what it is.
PROBE_NAME = "link-harvest-no-such-page-5c8e21d7"

_HOME_FILES = ("index.html", "index.htm", "index.php", "default.aspx", "home")
_decode_blocks = msgspec.json.Decoder(list[tuple[int, int]]).decode


def blocks_of(page: PackedPage) -> list[tuple[int, int]]:
    return _decode_blocks(page.blocks)


def is_soft_404(url: str, page: PackedPage, probe: Probe | None, site: Site) -> bool:
    """Whether a page has the text that the made-up path got, but for where it repeats its own address."""
    if probe is None or not probe.blocks or page.facts.obstacle == "shell":
        return False
    # Where every unknown path gets the home page, or is sent to a page of its own, that page is still real.
    if url in (*site.landings, probe.final_url, site.root, *(site.root + name for name in _HOME_FILES)):
        return False
    blocks = blocks_of(page)
    if len(blocks) != len(probe.blocks):
        return False
    echoes = _echo_lengths(url, probe.url)
    differing = [(ours, theirs) for ours, theirs in zip(blocks, probe.blocks, strict=True) if ours != theirs]
    return len(differing) < len(blocks) and all(ours[1] - theirs[1] in echoes for ours, theirs in differing)


def _echo_lengths(url: str, probe_url: str) -> set[int]:
    """By how much a block's length changes if it quotes the URL, its path or its last segment."""
    path, probe_path = urls.path(url), urls.path(probe_url)
    return {len(url) - len(probe_url), len(path) - len(probe_path), len(path.rpartition("/")[2]) - len(PROBE_NAME)}
