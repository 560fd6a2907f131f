"""Scores the installed `citations` policy on folders of labelled pages, and compares it with trafilatura.

The scores mean something only for pages that the model did not train on. For the others, use train.py --validate.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import trafilatura
from pages import Page, Scores, cited_urls, load_pages

from link_harvest import urls

_TIMED_ROUNDS = 5


def trafilatura_urls(page: Page) -> set[str]:
    """Returns the links in trafilatura's main text, without comments, other schemes or links to the page itself."""
    document = trafilatura.bare_extraction(page.html, include_links=True, include_comments=False)
    targets = [link.get("target", "") for link in document.body.iter("ref")] if document else []
    resolved = filter(None, (urls.resolve_web(target, page.url) for target in targets))
    return set(map(urls.without_fragment, resolved)) - {urls.without_fragment(urls.resolve(page.url) or "")}


def print_times(pages: list[Page]) -> None:
    def seconds(extract: Callable[[Page], object]) -> float:
        start = time.process_time()
        for page in pages:
            extract(page)
        return time.process_time() - start

    rounds = [
        (seconds(cited_urls), seconds(lambda page: trafilatura.extract(page.html, include_links=True)))
        for _ in range(_TIMED_ROUNDS)
    ]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    print(f"{len(pages)} pages: {ours:.2f} CPU seconds, trafilatura {theirs:.2f}, ratio {ours / theirs:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--time", action="store_true", help="compare CPU time instead of scores")
    arguments = parser.parse_args()
    pages = [page for folder in arguments.folders for page in load_pages(folder)]
    if arguments.time:
        print_times(pages)
        return
    scores = Scores()
    scores.add_with_alterations(pages)
    scores.add("trafilatura", pages, trafilatura_urls)
    scores.print()


if __name__ == "__main__":
    main()
