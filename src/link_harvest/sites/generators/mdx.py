"""What the generators that compile MDX share: a file takes in another by importing it."""

from link_harvest.model.sources import TextRule

# The imported file is compiled by itself, so it is an excerpt. The target is a module's name, which only names a file
# beside the importing one if it starts with a dot.
MDX_IMPORT = TextRule(
    "import",
    "excerpt",
    r"""(?m)^import\s[\w\s$,*{}]{1,500}?(?<![\w$])from\s*(["'])(?P<target>(?:(?!\1).){1,500}\.mdx?)\1""",
)
