"""Sites with URLs without end, and sites that only look so."""

import random
from calendar import month_name
from urllib.parse import parse_qsl, urlencode

from support.server import Reply

WORDS = ["tide", "gauge", "harbour", "anchor", "sail", "rope", "keel", "mast", "chart", "buoy", "wind", "wave", "fog"]


def prose(seed, words=14):
    return " ".join(random.Random(str(seed)).choices(WORDS, k=words)).capitalize() + "."


def page(title, body, *hrefs, head=""):
    anchors = " ".join(f'<a href="{href}">more</a>' for href in hrefs)
    return f"<title>{title}</title>{head}<nav><a href='/'>Home</a></nav><h1>{title}</h1><p>{body}</p>{anchors}"


def parts(request):
    path, _, query = request.path.partition("?")
    return path, parse_qsl(query)


def serving(*corners):
    """A `fallback` that asks each corner in turn."""
    return lambda request: next(filter(None, (each(*parts(request)) for each in corners)), Reply("Not found", 404))


def calendar(path, query):
    if path == "/calendar":
        year, month = map(int, dict(query).get("month", "2026-01").split("-"))
        beside = [f"?month={(n := year * 12 + month - 1 + step) // 12}-{n % 12 + 1:02}" for step in (-1, 1)]
        days = [f"/day/{year}-{month:02}-{day:02}" for day in (1, 15, 28)]
        return page(f"{month_name[month]} {year}", "Nothing is planned.", *beside, *days, f"/ical/{year}-{month}.ics")
    if path.startswith("/ical/"):
        return Reply("BEGIN:VCALENDAR", type="text/calendar")
    return path.startswith("/day/") and page(path[5:], "Nothing is planned on this day.")


def facets(path, query):
    if path == "/shop":
        choices = [(name, value) for name in ("brand", "colour", "size", "sort", "stock") for value in WORDS[:4]]
        further = ["?" + urlencode([*query, choice]) for choice in choices if choice not in query]
        items = [
            number for number in range(12) if all(random.Random(f"{number}{each}").random() < 0.7 for each in query)
        ]
        listing = "".join(f"<li><a href='/item/{number}'>{prose(number, 3)}</a>" for number in items)
        heading = f"{len(items)} items for " + " and ".join(" ".join(each) for each in query)
        return page("Shop", f"{heading}<ul>{listing}</ul>Took {random.random():.4f} s", *further)
    return path.startswith("/item/") and page("Item", prose(path))


def repeating(path, _):
    text = "The regatta is event 12 of the season, and starts at noon."
    return path.startswith("/event/12/") and page("Regatta", text, "www.sails.example/", "www.ropes.example/")


def named_months(path, _):
    if path.startswith("/diary/"):
        names = [name[:3].lower() for name in month_name]
        _, _, year, month, _ = path.split("/")
        following = int(year) * 12 + names.index(month)
        return page("Diary", "No entries.", f"/diary/{following // 12}/{names[following % 12 + 1]}/")
    return None


def growing_pager(path, query):
    return path == "/news" and page("News", "No more news.", "?" + urlencode([*query, ("page", len(query) + 2)]))


def growing_names(path, query):
    names = {f"a{name}": 1 for name, _ in query} | {"x": 1}
    return path == "/list" and page("List", "The list is empty.", "?" + urlencode(names))


def rel_next(path, query):
    number = int(dict(query).get("n", 0))
    return path == "/feed" and page("Feed", "No entries.", head=f"<link rel=next href='?n={number + 1}'>")


# Each with the path that leads into it, and the most requests that it may cost.
TRAPS = {
    calendar: ("/calendar", 200),
    facets: ("/shop", 250),
    repeating: ("/event/12/", 12),
    growing_pager: ("/news", 40),
    growing_names: ("/list", 120),
    named_months: ("/diary/2026/jan/", 50),
    rel_next: ("/feed", 50),
}
