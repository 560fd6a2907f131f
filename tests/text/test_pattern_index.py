"""The index of patterns, and its users, agree with trying each pattern in turn."""

import random
from fnmatch import fnmatchcase

from link_harvest import urls
from link_harvest.audit.baseline import KnownProblems
from link_harvest.text.pattern_index import PatternIndex
from link_harvest.text.redirects_file import RedirectRule, RedirectRules, parse_redirects_file


def joined(chance, pieces, most):
    return "".join(chance.choices(pieces, k=chance.randint(0, most)))


def test_the_index_finds_each_matching_pattern_once():
    chance = random.Random(1)
    for count in (1, 5, 50, 500):
        globs = [joined(chance, "abc/*", 4) + "*" + joined(chance, "abc/*", 4) for _ in range(count)]
        index = PatternIndex()
        for number, glob in enumerate(globs):
            index.add(glob.split("*"), number)
        for _ in range(200):
            text = joined(chance, "abc/", 8)
            assert sorted(index.matches(text)) == [n for n, glob in enumerate(globs) if fnmatchcase(text, glob)], text


def test_a_baselines_star_is_its_only_wildcard_and_holds_for_its_own_kind():
    globs = {("broken", "/a?[b]*"), ("broken", "*.png"), ("soft-404", "*")}
    known = KnownProblems(globs, {}, set())
    assert [("broken", url) in known for url in ("/a?[b]=1", "/axb", "/c.png", "/c.png?d")] == [True, False] * 2
    assert known.absent_from([("broken", "/a?[b].png")]) == {("soft-404", "*")}


def test_the_first_matching_redirect_rule_wins():
    chance, matched = random.Random(2), 0
    segments = ["/a", "/a", "/b", "/ab", "/", "/%61", "/é", ".html", "/a%2Fb"]
    pairs = ["id=1", "id=2", "id=a+b", "id=a%20b", "q=", "q=1", "%71=1", "id=:id", "q=:q"]
    hosts = ["http://a.example", "https://b.a.example:8080"]

    def line():
        source = chance.choice(["", "", "", *hosts]) + "/" + joined(chance, [*segments, "/*", "*", "/:x"], 3)[1:]
        query = " ".join(chance.sample(pairs, chance.choice([0, 0, 1, 2])))
        target = chance.choice(["/to", "/:splat", "/to/:x/:id"])
        return f"{source} {query} {target} {chance.choice(['301', '301!', '404', '302 Country=de'])}"

    def in_turn(rules, url, forced_only):
        for rule in rules:
            host = urls.hostname(url if rule.source.startswith("/") else rule.source)
            if host == urls.hostname(url) and (rule.forced or not forced_only) and rule.apply(url) is not None:
                return rule, rule.apply(url)
        return None

    for _ in range(150):
        rules = parse_redirects_file("\n".join(line() for _ in range(chance.randint(1, 25))))
        indexed = RedirectRules(rules)
        for _ in range(30):
            query = "&".join(chance.sample(pairs, chance.randint(0, 3)))
            url = urls.resolve(f"{chance.choice(hosts)}/{joined(chance, segments, 3)[1:]}?{query}".rstrip("?"))
            forced_only = chance.random() < 0.2
            expected = in_turn(rules, url, forced_only)
            assert indexed.match(url, forced_only=forced_only) == expected, url
            matched += bool(expected)
    assert matched > 1000


def test_a_url_is_tried_only_against_the_rules_that_resemble_it(monkeypatch):
    forms = ["/old{}x/*", "/*/end{}x", "/:year/post{}x/:slug", "/index.php id={}", "http://h{}.example/*"]
    rules = RedirectRules(
        parse_redirects_file("\n".join(f"{form.format(n)} /to" for form in forms for n in range(200)))
    )
    tried, apply = [], RedirectRule.apply
    monkeypatch.setattr(RedirectRule, "apply", lambda rule, url: tried.append(rule) or apply(rule, url))
    for path in ("/old199x/a", "/a/end199x", "/2020/post199x/a", "/index.php?id=199"):
        assert rules.match(f"http://a.example{path}")
    assert rules.match("http://h199.example/a")
    assert len(tried) == 5
