"""The endings of the files that are pages, in lower case."""

HTML = (".html", ".htm", ".xhtml", ".shtml")
MDX = ".mdx"  # Markdown with components, which only a site's generator can finish
MARKDOWN = (".md", ".markdown", ".mdown", ".mkd", MDX)
