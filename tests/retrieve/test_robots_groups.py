import pytest

from link_harvest.retrieve.robots import RobotsRules

TEXT = """
User-agent: *
Disallow: /any
User-agent: Mozilla
User-agent: compatible
User-agent: example
Disallow: /browser
User-agent: mybot/2.1
Disallow: /first
User-agent: my
User-agent: mybot-images
Disallow: /other
useragent MyBot # again
Disallow: /second
User-agent: *
Disallow: /more
"""


@pytest.mark.parametrize(
    ("user_agent", "disallowed"),
    [
        ("mybot", "first second"),
        ("Mozilla/5.0 (compatible; mybot/1.0)", "first second"),
        ("Mozilla/5.0 (X11; Linux) Chrome/120.0 Safari/537.36 mybot/1.0", "first second"),
        ("mybot-images/1.0 (like mybot)", "other"),
        ("Mozilla/5.0 (compatible; newbot/1.0; +https://example.com/mybot)", "any more"),
        ("newbot/1.0 (mybot@example.com; +https://example.com/mybot)", "any more"),
        ("*", "any more"),
    ],
)
def test_the_groups_of_the_crawlers_own_name_are_merged(user_agent, disallowed):
    rules = RobotsRules(TEXT, user_agent)
    paths = ["any", "browser", "first", "other", "second", "more"]
    assert [path for path in paths if not rules.allows(f"http://example.com/{path}")] == disallowed.split()
