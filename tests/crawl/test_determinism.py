"""Random sites with redirects and cycles: any concurrency gives the same bytes, and what a plain search finds."""

import random
import time

import pytest

from support.crawling import crawl, printed
from support.server import Reply, links, redirect


def random_site(chance):
    """Maps each path to a list of the paths it links to, to the path it redirects to, or to a status."""
    paths = [
        "/",
        *(f"/{chance.choice('abc')}{number}{chance.choice(['', '/'])}" for number in range(chance.randint(10, 45))),
    ]
    graph = {}
    for path in paths:
        roll = chance.random()
        if path == "/" or roll < 0.6:
            graph[path] = chance.choices(paths, k=chance.randint(4 if path == "/" else 0, 7))
        else:
            graph[path] = chance.choice(paths) if roll < 0.9 else chance.choice([404, 410])
    return graph


def sequential_search(graph, max_depth, max_pages):
    """The links view as (depth, url, source, final path, status or reason), and every path requested."""
    results, requested, read, found = {}, set(), set(), []
    level, depth, admitted = ["/"], 0, 0
    while level:
        following = set()
        for path in sorted(level):
            admitted += 1
            if admitted > max_pages:
                results[path] = None, "max-pages"
                continue
            chain = [path]
            while isinstance(graph[chain[-1]], str) and chain.count(chain[-1]) == 1:
                chain.append(graph[chain[-1]])
            requested.update(chain)
            final, node = chain[-1], graph[chain[-1]]
            results[path] = (
                (None, "redirect-loop") if isinstance(node, str) else (final, 200 if isinstance(node, list) else node)
            )
            if isinstance(node, list) and depth <= max_depth and final not in read:
                read.add(final)
                found += [(depth + 1, target, final) for target in node]
                following.update(node)
        level, depth = following - results.keys(), depth + 1
    shown = [(depth, _shown(target), _shown(source), *results[target]) for depth, target, source in found]
    return sorted(shown, key=lambda row: row[:3]), requested


def _shown(path):
    return path.removesuffix("/") or "/"


@pytest.mark.parametrize("seed", range(24))
def test_timing_never_shows(serve, seed):
    chance = random.Random(seed)
    graph = random_site(chance)
    limits = {"max_depth": chance.choice([1, 2, 99, 99]), "max_pages": chance.choice([1000, chance.randint(3, 20)])}

    def respond(request):
        time.sleep(chance.random() ** 3 * 0.02)
        node = graph[request.path]
        return (
            links(*node) if isinstance(node, list) else redirect(node) if isinstance(node, str) else Reply(status=node)
        )

    site = serve(fallback=respond)
    expected, requested = sequential_search(graph, **limits)
    outputs = []
    for concurrency in (1, 64):
        site.seen.clear()
        run = crawl(site, concurrency=concurrency, ignore_robots=True, **limits)
        cut = len(site.url)
        assert expected == [
            (
                link.depth,
                link.url[cut:],
                link.discovered_on[0][cut:],
                link.final_url and link.final_url[cut:],
                link.status or link.error or link.skipped,
            )
            for link in run.links
        ]
        assert site.hits == dict.fromkeys(requested, 1)
        outputs.append((printed(run), list(run.observations), list(run.destinations), list(run.pages)))
    assert outputs[0] == outputs[1]
