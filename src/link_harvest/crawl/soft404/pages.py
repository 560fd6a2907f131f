"""Recognises a site's "not found" page when it comes with status 200.

Likeness to the probe's page is not enough, since a real page with a large template is like it too. What
counts is the message: the blocks that the probe has and the start page lacks.
"""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.assess.places import is_home
from link_harvest.model.sites import Site, Soft404Probe
from link_harvest.retrieve.response import Response
from link_harvest.store.facts import PackedPage
from link_harvest.text.words import SAYS_NOT_FOUND

# Fixed, so that runs are repeatable and a site's owner can tell what it is.
PROBE_NAME = "link-harvest-no-such-page-5c8e21d7"

Block = tuple[int, int]  # a hash, and a length
ReadText = Callable[[Response], Awaitable[PackedPage | None]]

MOST_CHANGING_TEXT = 120  # characters
decode_blocks = msgspec.json.Decoder(list[Block]).decode


def blocks_of(page: PackedPage | None) -> list[Block]:
    return decode_blocks(page.blocks) if page else []


async def echoes_of(response: Response, page: PackedPage | None, read: ReadText) -> list[Block]:
    """Returns the blocks of the probe's page that quote it. If a browser built it, any that is long enough may."""
    if page is None or response.body is None:
        return [block for block in blocks_of(page) if PROBE_NAME in response.url and block[1] >= len(PROBE_NAME)]
    renamed = await read(replace(response, body=response.body.replace(PROBE_NAME.encode(), b"x")))
    unchanged = set(blocks_of(renamed or page))
    return [block for block in blocks_of(page) if block not in unchanged]


async def probe_of(
    url: str, response: Response, page: PackedPage | None, start_page: PackedPage | None, read: ReadText
) -> Soft404Probe:
    """Describes the response to the probe. `read` parses a changed copy of its page."""
    return Soft404Probe(
        url=url,
        status=response.status,
        final_url=response.url if response.status else None,
        title=page.facts.title if page else None,
        blocks=blocks_of(page),
        echoes=await echoes_of(response, page, read),
        start_title=start_page.facts.title if start_page else None,
        start_blocks=blocks_of(start_page),
        failed=response.temporary or response.skipped == "unavailable",
    )


def is_soft_404(url: str, page: PackedPage, probe: Soft404Probe | None, site: Site) -> bool:
    is_obstructed = page.facts.obstacle or page.facts.wall == "sign-in"
    if probe is None or not probe.blocks or is_obstructed or _is_real_anyway(url, probe, site):
        return False
    if page.facts.title not in _titles(url, probe):
        return False
    ours, theirs = Counter(blocks_of(page)), Counter(probe.blocks)
    extra, lacking = list((ours - theirs).elements()), []
    for block in (theirs - ours).elements():
        echo = block in probe.echoes and next((each for each in extra if is_echo(each, url, block, probe.url)), None)
        if echo:
            extra.remove(echo)
        else:
            lacking.append(block)
    if not extra and not lacking:
        return True
    template = set(probe.start_blocks)
    lead = next((block for block in probe.blocks if block not in template), None)
    own = length_of([block for block in extra if block not in template])
    if lead is None or lead in lacking:
        return False
    if probe.title != probe.start_title and SAYS_NOT_FOUND.search(probe.title or ""):
        # The title says it and the first words agree, so what changes, such as "you may like", may be long.
        return len(extra) <= len(lacking) + 1 and own <= 2 * length_of(lacking) + MOST_CHANGING_TEXT
    return _differs_by_a_stamp(extra, lacking)


def _is_real_anyway(url: str, probe: Soft404Probe, site: Site) -> bool:
    """Says whether the URL is the home page or the error page itself, which exist although they match the probe."""
    is_sink = probe.final_url is not None and urls.path(url) == urls.path(probe.final_url)
    return is_sink or is_home(url, site) or url.partition("?")[0] in site.landings


def _titles(url: str, probe: Soft404Probe) -> set[str | None]:
    title = probe.title
    if title is None or PROBE_NAME not in title:
        return {title}
    return {title.replace(theirs, ours) for ours, theirs in _quotations(url, probe.url) if theirs in title}


def is_echo(block: Block, url: str, probes: Block, probe_url: str) -> bool:
    """Whether one block is as much longer than another as the URL that it would quote."""
    return any(block[1] - probes[1] == len(ours) - len(theirs) for ours, theirs in _quotations(url, probe_url))


def _quotations(url: str, probe_url: str) -> list[tuple[str, str]]:
    """The ways in which a page may quote its URL, each with the probe's: whole, path, or last segment."""
    path_of = urls.hash_route if urls.hash_route(probe_url) else urls.path
    path, probe_path = path_of(url), path_of(probe_url)
    forms = [
        (url, probe_url),
        (urls.split(url)[2], probe_path),
        (path, probe_path),
        (path.rstrip("/").rpartition("/")[2], PROBE_NAME),
    ]
    return forms + [(unquote(ours), theirs) for ours, theirs in forms]


def _differs_by_a_stamp(extra: list[Block], lacking: list[Block]) -> bool:
    """Says whether only a time or a request id differs: a short block that keeps its length."""
    return sorted(n for _, n in extra) == sorted(n for _, n in lacking) and length_of(extra) <= MOST_CHANGING_TEXT


def length_of(blocks: Iterable[Block]) -> int:
    return sum(length for _, length in blocks)
