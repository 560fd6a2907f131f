"""The bit flags of `Box.traits`, which semantics.py and class_names.py set."""

# Plain bits, because `enum.Flag` is thirty times slower.
MAIN = 1
NAV = 1 << 1
HEADER = 1 << 2
FOOTER = 1 << 3
ASIDE = 1 << 4
LANDMARK = 1 << 5  # one of the five above is declared by a tag or a role, not guessed from a name
CLUTTER = 1 << 6  # bylines, share bars, advertisements, teasers
COMMENTS = 1 << 7
BODY = 1 << 8  # named as an article's text
CARD = 1 << 9
TITLE = 1 << 10  # wraps a heading
REFERENCES = 1 << 11
CAPTION = 1 << 12
HEADING = 1 << 13
ITEM = 1 << 14
PUBLISHED = 1 << 15  # clutter of a kind that only articles have
REGIONS = NAV | HEADER | FOOTER | ASIDE
BOILERPLATE = REGIONS | CLUTTER | COMMENTS

# Kinds of clutter. Each is set together with CLUTTER.
RELATED = 1 << 16  # links to other stories
SHARE = 1 << 17
BYLINE = 1 << 18
TAGS = 1 << 19
ADVERT = 1 << 20
PROMOTION = 1 << 21  # a call to subscribe, follow or donate
