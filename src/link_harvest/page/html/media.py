"""Tells the type of what a `source`, `iframe`, `embed`, `object` or preloading `link` loads."""

from turbohtml import Element

from link_harvest import urls
from link_harvest.model.records import LinkType

_KINDS: dict[str, LinkType] = {"video": "video", "audio": "audio", "image": "image", "picture": "image"}
# `.ogg` is missing because it may hold either audio or video.
_EXTENSIONS: dict[LinkType, tuple[str, ...]] = {
    "video": (
        ".mp4",
        ".m4v",
        ".webm",
        ".ogv",
        ".mov",
        ".avi",
        ".wmv",
        ".flv",
        ".mkv",
        ".mpg",
        ".mpeg",
        ".3gp",
        ".m3u8",
    ),
    "audio": (".mp3", ".m4a", ".aac", ".wav", ".oga", ".opus", ".flac", ".wma"),
    "image": (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif"),
}
_ASSET_EXTENSIONS: dict[LinkType, tuple[str, ...]] = {
    "js": (".js", ".mjs"),
    "css": (".css",),
    "font": (".woff", ".woff2", ".ttf", ".otf"),
}
_DESTINATIONS: dict[str, LinkType] = {
    "image": "image",
    "style": "css",
    "script": "js",
    "video": "video",
    "audio": "audio",
    "font": "font",
    "track": "media",
}
# A domain, which stands for its subdomains too, and how its players' paths begin.
_PLAYERS = {
    "youtube.com": ("/embed", "/v/", "/watch", "/shorts/"),
    "youtube-nocookie.com": ("/embed", "/v/"),
    "youtu.be": ("/",),
    "vimeo.com": ("/",),
    "dailymotion.com": ("/embed/", "/player", "/video/", "/swf/"),
    "player.twitch.tv": ("/",),
    "clips.twitch.tv": ("/embed",),
    "wistia.net": ("/embed/",),
    "wistia.com": ("/embed/",),
    "players.brightcove.net": ("/",),
    "jwplayer.com": ("/players/",),
    "jwplatform.com": ("/players/",),
    "loom.com": ("/embed/",),
    "play.vidyard.com": ("/",),
    "embed.ted.com": ("/",),
    "facebook.com": ("/plugins/video", "/video/embed"),
    "tiktok.com": ("/embed", "/player/"),
    "rumble.com": ("/embed/",),
    "streamable.com": ("/e/", "/o/"),
    "player.bilibili.com": ("/",),
    "player.youku.com": ("/",),
    "v.qq.com": ("/",),
}


def source_type(source: Element) -> LinkType:
    parent = source.parent
    by_parent = _KINDS.get(parent.tag) if isinstance(parent, Element) else None
    return by_parent or _declared_type(source) or _file_type(_absolute(source.attr("src") or "")) or "media"


def embedded_type(element: Element, reference: str) -> LinkType:
    url = _absolute(reference)
    if url and _is_player(url):
        return "video"
    kind = _declared_type(element) or _file_type(url)
    return kind if kind and (kind == "video" or element.tag in ("embed", "object")) else "frame"


def preloaded_type(link: Element) -> LinkType | None:
    """Tells the type of a `preload` or `prefetch` by its `as`. A prefetch needs none, and then its extension tells."""
    destination = link.attr("as")
    if destination is not None:
        return _DESTINATIONS.get(destination.strip().lower())
    return _file_type(_absolute(link.attr("href") or ""), _EXTENSIONS | _ASSET_EXTENSIONS)


def _absolute(reference: str) -> str | None:
    return urls.resolve_web(reference, "https://base.invalid/")


def _declared_type(element: Element) -> LinkType | None:
    return _KINDS.get((element.attr("type") or "").partition("/")[0].strip().lower())


def _file_type(url: str | None, table: dict[LinkType, tuple[str, ...]] = _EXTENSIONS) -> LinkType | None:
    path = urls.path(url).lower() if url else ""
    return next((kind for kind, extensions in table.items() if path.endswith(extensions)), None)


def _is_player(url: str) -> bool:
    host, path = "." + urls.hostname(url), urls.path(url)
    return any(host.endswith("." + domain) and path.startswith(paths) for domain, paths in _PLAYERS.items())
