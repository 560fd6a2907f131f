"""What the projects that are built with Next.js share."""

from collections.abc import Iterator

from projects.base import PNG, Page, Project


class NextProject(Project):
    def next_settings(self) -> dict[str, object]:
        self.base = self.random.choice(("/", "/", "/project/"))
        self._has_slash = self.random.choice((False, True))
        self.files |= {
            ".gitignore": "/out\nnode_modules\n.next\n.source\nnext-env.d.ts\n",
            "package.json": "{}",
            "public/img/logo.png": PNG,
            "public/CNAME": "docs.example\n",
        }
        self.assets["public/img/logo.png"] = f"{self.base}img/logo.png"
        return {
            "output": "export",
            "basePath": self.base.rstrip("/"),
            "trailingSlash": self._has_slash,
            "images": {"unoptimized": True},
            "typescript": {"ignoreBuildErrors": True},
            "experimental": {"cpus": 1},
        }

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        yield from super().destinations(page, target)
        yield self.random.choice(("/about/team", "/about/nobody"))
        if target.url:
            yield from ["/" + target.url.removeprefix(self.base)] * 3

    def asset_markup(self, page: Page, text: str, destination: str) -> str:
        """An image in Markdown is imported from `public`, so one that is not there stops the build."""
        is_found = destination == "/img/logo.png" or (destination.startswith(".") and page.marker)
        forms = (f'<img alt="{text}" src="{destination}" />', self.markup(page, text, destination))
        return f"![{text}]({destination})" if is_found and self.random.random() < 0.5 else self.random.choice(forms)

    def own_url(self, path: str) -> str:
        return path.removesuffix(".html")
