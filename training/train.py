"""Trains the main-text model on folders of labelled pages, or cross-validates it by host."""

import argparse
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from math import log
from pathlib import Path
from typing import Any
from unittest.mock import patch

import lightgbm
import msgspec
import numpy as np
from pages import Page, Scores, cited_urls, load_pages, scrambled
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from small_pages import small_pages

from link_harvest import urls
from link_harvest.page.layout.boxes import ReferenceSpan
from link_harvest.page.main_text import classifier
from link_harvest.page.main_text.features import FeatureReader
from link_harvest.page.main_text.model import MODEL_FILE, SCALE, Features, Model, Parameters

CREDIT = (
    "Trained on the dev split of the Web Content Extraction Benchmark (WCXB), copyright 2026 Murrough Foley, CC BY 4.0,"
    " https://github.com/Murrough-Foley/web-content-extraction-benchmark; on 60 pages of the article extraction"
    " benchmark, copyright 2020 Scrapinghub, MIT, https://github.com/scrapinghub/article-extraction-benchmark; and on"
    " generated pages. The labels of links were derived from each benchmark's labelled text."
)
FOLDS = 5
TREES = 300
BOOSTING = {
    "objective": "binary",
    "extra_trees": True,  # the best limit would often single out one page, since its links share most of their values
    "num_leaves": 24,
    "learning_rate": 0.1,
    "feature_fraction": 0.35,
    "bagging_fraction": 0.6,
    "bagging_freq": 1,
    "min_sum_hessian_in_leaf": 10,
    "lambda_l2": 20,
    "max_bin": 31,
    "use_missing": False,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
MIN_PROBABILITY = 0.41  # F1 is highest when the cut is about half of F1
MIN_HOSTS = 10  # a word that fewer hosts use says more about a site than about the web
MIN_WEIGHT = 4  # of SCALE
LINKS_PER_PAGE = 20  # more links of one label on a page count for less each
SMALL_PAGES = 1500

_words = re.compile(r"\w+").findall


@dataclass
class Example:
    """One link that the model has to judge."""

    page: Page
    features: Features
    is_main: bool
    weight: float


def examples_of(page: Page, weight: float) -> list[Example]:
    """Runs the extractor on a page, and labels each link that it describes to the model."""
    described: list[tuple[str, bool, Features]] = []
    main_text = f" {' '.join(_words(page.text.lower()))} "

    class Recorder(FeatureReader):
        def of_page(self) -> Features:
            self.page = super().of_page()
            return self.page

        def of_block(self, index: int) -> tuple[Features, int]:
            self.block, kinds = super().of_block(index)
            return self.block, kinds

        def of_link(self, ref: ReferenceSpan, index: int) -> tuple[Features, int]:
            link, kinds = super().of_link(ref, index)
            text, run = self._layout.text, self._layout.runs[index]
            window = _words(text[run.start : ref.start])[-3:] + _words(text[ref.start : ref.end])
            window += _words(text[ref.end : run.end])[:3]
            is_quoted = f" {' '.join(window).lower()} " in main_text if page.text else len(window) > 3
            numbers = self.page.numbers | self.block.numbers | link.numbers
            url = self._resolver.resolve(ref.element.attr("href") or "")[0] or ""
            words = {**self.page.words, **self.block.words, **link.words}
            described.append((url.partition("#")[0], is_quoted, Features(numbers, words)))
            return link, kinds

    with patch.object(classifier, "FeatureReader", Recorder), patch.object(classifier, "load_model", _Untrained):
        cited_urls(page)
    # The labels are by URL. Where several links share one, those whose words are in the main text earned it.
    unscored = {"", urls.without_fragment(urls.resolve(page.url) or ""), *page.undecided}
    quoted = {url for url, is_quoted, _ in described if is_quoted}
    labelled = [
        (features, url in page.inside)
        for url, is_quoted, features in described
        if url not in unscored and (is_quoted or url not in quoted or url not in page.inside)
    ]
    counts = Counter(is_main for _, is_main in labelled)
    return [
        Example(page, features, is_main, weight * min(1, LINKS_PER_PAGE / counts[is_main]) ** 0.5)
        for features, is_main in labelled
    ]


class _Untrained:
    """Stands in for the model while features are collected, since the stored one may expect others."""

    all_leaves = 0

    def narrow(self, leaves: int, features: Features) -> int:
        return 0

    def score(self, leaves: int) -> int:
        return 0


def collect(pages: list[Page]) -> list[Example]:
    """Labels the pages, a scrambled copy of every third (so that names are not relied on), and the generated pages."""
    weighted = [(page, 1.0) for page in pages]
    weighted += [(scrambled(page), 0.5) for page in pages[::3]]
    weighted += [(page, 0.5) for page in small_pages(SMALL_PAGES)]
    return [example for page, weight in weighted for example in examples_of(page, weight)]


def fit_words(examples: list[Example], name: str) -> tuple[dict[str, int], Any]:
    """Returns the weights of one feature's words, and each example's sum under weights fitted to other hosts.

    The trees must learn how far to trust the sums on new sites, where they are less exact than on the fitted ones.
    """
    is_real = np.array([bool(example.page.source) for example in examples])
    hosts: defaultdict[str, set[str]] = defaultdict(set)
    for example in examples:
        for word in example.features.words[name] if example.page.source else ():
            hosts[word].add(example.page.host)
    vocabulary = sorted(word for word in hosts if len(hosts[word]) >= MIN_HOSTS)
    counts = CountVectorizer(analyzer=list, vocabulary=vocabulary).transform(e.features.words[name] for e in examples)
    labels, weights = np.array([e.is_main for e in examples]), np.array([e.weight for e in examples])

    def fit(rows: Any) -> Any:
        regression = LogisticRegression(C=0.05, solver="liblinear", random_state=0)
        found = np.rint(SCALE * regression.fit(counts[rows], labels[rows], weights[rows]).coef_[0]).astype(int)
        return found * (abs(found) >= MIN_WEIGHT)

    folds = np.array([example.page.fold(FOLDS - 1) for example in examples])
    sums = np.zeros(len(examples))
    for fold in range(FOLDS - 1):
        sums[folds == fold] = counts[folds == fold] @ fit(is_real & (folds != fold))
    return {word: int(weight) for word, weight in zip(vocabulary, fit(is_real), strict=True) if weight}, sums


def train(examples: list[Example]) -> Parameters:
    first = examples[0].features
    fitted = {name: fit_words(examples, name) for name in first.words}
    names = [*first.numbers, *fitted]
    numbers = np.array([list(example.features.numbers.values()) for example in examples], dtype=float)
    table = np.column_stack([numbers, *(sums for _, sums in fitted.values())])
    data = lightgbm.Dataset(table, [e.is_main for e in examples], weight=[e.weight for e in examples])
    # A sign of boilerplate can only speak against a link.
    directions = [-name.startswith(("boilerplate_", "in_comments", "in_caption")) for name in names]
    booster = lightgbm.train({**BOOSTING, "monotone_constraints": directions}, data, TREES)

    threshold = round(SCALE * log(MIN_PROBABILITY / (1 - MIN_PROBABILITY)))
    trees = []
    for tree in booster.dump_model()["tree_info"]:
        lowest = _lowest_leaf(tree["tree_structure"])  # stored leaves are never negative
        threshold -= lowest
        trees.append(_stored(tree["tree_structure"], names, lowest))
    return Parameters(CREDIT, threshold, {name: weights for name, (weights, _) in fitted.items()}, trees)


def _lowest_leaf(node: dict[str, Any]) -> int:
    if "leaf_value" in node:
        return round(SCALE * node["leaf_value"])
    return min(_lowest_leaf(node["left_child"]), _lowest_leaf(node["right_child"]))


def _stored(node: dict[str, Any], names: list[str], lowest: int) -> Any:
    if "leaf_value" in node:
        return round(SCALE * node["leaf_value"]) - lowest
    children = [_stored(node[side], names, lowest) for side in ("left_child", "right_child")]
    return [names[node["split_feature"]], round(node["threshold"], 4), *children]


def validate(pages: list[Page], examples: list[Example]) -> None:
    """Scores each page through the public `extract`, with a model that saw no page of its host."""
    scores = Scores()
    for fold in range(FOLDS):
        model = Model(train([example for example in examples if example.page.fold(FOLDS) != fold]))
        with patch.object(classifier, "load_model", lambda model=model: model):
            scores.add_with_alterations([page for page in pages if page.fold(FOLDS) == fold])
    scores.print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--validate", action="store_true", help=f"print {FOLDS}-fold scores, and write no model")
    arguments = parser.parse_args()
    pages = [page for folder in arguments.folders for page in load_pages(folder)]
    examples = collect(pages)
    if arguments.validate:
        validate(pages, examples)
    else:
        MODEL_FILE.write_bytes(msgspec.json.encode(train(examples)) + b"\n")
        print(f"Wrote {MODEL_FILE} from {len(examples):,} links.")


if __name__ == "__main__":
    main()
