"""Parses and applies the `_headers` format of Netlify and Cloudflare Pages."""

from link_harvest import urls
from link_harvest.text.redirects_file import RedirectRule, RedirectRules, is_url


class HeaderRules:
    """Each block is a URL pattern, as in `_redirects`, and then lines of `Name: value` or `! Name`."""

    def __init__(self, text: str) -> None:
        self._blocks: dict[int, list[str]] = {}
        patterns = []
        block: list[str] = []
        for number, line in enumerate(map(str.strip, text.splitlines())):
            if is_url(line):
                block = self._blocks[number] = []
                # A host with a placeholder, such as `:project.pages.dev`, is a preview's.
                if line.startswith("/") or urls.resolve_web(line):
                    patterns.append(RedirectRule(number, line, ""))
            elif not line.startswith("#"):
                block.append(line)
        self._patterns = RedirectRules(patterns)

    def values(self, url: str, name: str) -> list[str]:
        """Returns the values of a header, named in lower case. The hosts serve `/a.html` as `/a` too."""
        spellings = {url, url.removesuffix("/index.html").removesuffix(".html")}
        values = []
        for number in sorted({rule.line for each in spellings for rule, _ in self._patterns.matches(each)}):
            for line in self._blocks[number]:
                key, _, value = line.partition(":")
                if key.rstrip().lower() == name:
                    values.append(value.strip())
                elif key.startswith("!") and key[1:].strip().lower() == name:
                    values.clear()
        return values
