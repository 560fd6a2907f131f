"""The two live sites behind the run files in fixtures/format-1/live. They must stay as they are.

Both are reached through a proxy on loopback, so that their URLs hold no port.
"""

from support.server import Reply, redirect

OLD, NEW = "http://old.example", "http://new.example"

_MENU = '<nav><a href="/">Home</a> <a href="/app/">App</a></nav>'
_GUIDE = "<h1 id=top>Guide</h1><p>Mount the gauge on the harbour wall, a metre above the highest tide that it has seen."
_SCRIPT = "document.body.append(Object.assign(document.createElement('a'), {href: '/built', text: 'Built by script'}))"


def _page(title, body):
    return f"<!doctype html><title>{title}</title>{_MENU}<main>{body}</main>"


def _routes(origin, pages):
    return {f"{origin}/robots.txt": Reply("User-agent: *\nDisallow: /private", type="text/plain")} | {
        origin + path: reply for path, reply in pages.items()
    }


_SHARED = {
    "/app/": _page("App", f"<p>The readings of the last day, drawn as a chart.</p><script>{_SCRIPT}</script>"),
    "/built": _page("Built", '<p>Only a script links here. <a href="/last">Last page</a>'),
    "/last": _page("Last", "<p>The end of the site."),
}
_OLD_HOME = (
    '<p>Read <a href="/guide#gone">the guide</a>, <a href="/moved">the moved page</a>, <a href="/missing">a missing '
    'page</a>, <a href="/error">an error</a> and <a href="/private">a private page</a>.'
)
_OLD = {
    "/": _page("Home", _OLD_HOME),
    "/guide": _page("Guide", _GUIDE),
    "/moved": redirect("/guide"),
    "/error": Reply("Gone", 410),
}
_NEW = {"/": _page("Home", '<p>Read <a href="/manual">the manual</a>.'), "/manual": _page("Guide", _GUIDE)}


def serve_sites(serve):
    """Starts the proxy, and returns it with the environment that makes the command use it."""

    def unknown_path(request):
        return Reply(_page("Not found", "<h1>No such page</h1>"), 200 if request.path.startswith(OLD) else 404)

    proxy = serve(_routes(OLD, _OLD | _SHARED) | _routes(NEW, _NEW | _SHARED), fallback=unknown_path)
    return proxy, {"http_proxy": proxy.url}
