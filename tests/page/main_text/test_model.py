"""The stored model, and its evaluation."""

import random

import msgspec

from link_harvest.page.main_text.model import MODEL_FILE, Features, Model, Parameters
from support.reading import PROSE, records

STORED = msgspec.json.decode(MODEL_FILE.read_bytes(), type=Parameters)


def splits(tree):
    return [] if isinstance(tree, int) else [(tree[0], tree[1]), *splits(tree[2]), *splits(tree[3])]


def walk(tree, values):
    while not isinstance(tree, int):
        tree = tree[2] if values[tree[0]] <= tree[1] else tree[3]
    return tree


def test_the_score_is_that_of_walking_each_tree():
    model, rng = Model(STORED), random.Random(0)
    limits = [split for tree in STORED.trees for split in splits(tree)]
    for _ in range(50):
        rng.shuffle(limits)
        numbers = {name: limit + rng.choice((-1, 0, 0, 0.001)) for name, limit in limits if name not in STORED.weights}
        words = {name: [*rng.sample(list(weights), 3), "unknown word"] for name, weights in STORED.weights.items()}
        sums = {name: sum(STORED.weights[name].get(word, 0) for word in each) for name, each in words.items()}
        leaves = model.narrow(model.narrow(model.all_leaves, Features(numbers)), Features({}, words))
        assert model.score(leaves) == sum(walk(tree, numbers | sums) for tree in STORED.trees) - STORED.threshold


def test_the_features_give_all_that_the_stored_trees_ask(monkeypatch):
    left = []
    monkeypatch.setattr(Model, "score", lambda _, leaves: left.append(leaves.bit_count()) or 1)
    records(f"<p>{PROSE} <a href=a>A</a>")
    assert left == [len(STORED.trees)]
