"""The same job in Scrapy, as its documentation would have it: each link's URL and anchor, following those in scope."""

from collections.abc import Iterator

import scrapy
from scrapy.http import HtmlResponse, Response


class Links(scrapy.Spider):
    name = "links"
    custom_settings = {  # noqa: RUF012
        "CONCURRENT_REQUESTS": 16,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
    }

    def __init__(self, site: str) -> None:
        super().__init__(start_urls=[f"{site}/index.html"])
        self.site = site

    def parse(self, response: Response) -> Iterator[object]:
        if not isinstance(response, HtmlResponse):
            return
        for link in response.css("a[href], area[href]"):
            url = response.urljoin(link.attrib["href"])
            yield {"source": response.url, "url": url, "anchor": link.xpath("string()").get()}
            if url.startswith(f"{self.site}/"):
                yield scrapy.Request(url)
