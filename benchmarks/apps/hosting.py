"""What the applications share: their description, the nginx that logs their requests, and a visitor to sign in."""

import fcntl
import hashlib
import inspect
import re
import shutil
import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import unquote, urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from migration import read_posts
from wordpress import free_port, server

USER, PASSWORD = "ada", "rehearsal-of-a-check"

_NGINX = """daemon off; master_process off; pid nginx.pid; events {{ worker_connections 1024; }}
http {{
  include /etc/nginx/mime.types; log_not_found off;
  log_format brief '$request_method $status $request_uri'; access_log requests.log brief;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  proxy_set_header Host $http_host; proxy_buffer_size 32k; proxy_buffers 8 32k;
  server {{ listen 127.0.0.1:{port}; {rules} }}
}}"""


@dataclass(frozen=True)
class Fault:
    description: str
    marker: str  # text that only this fault's URLs have; an application may show one link under several URLs
    kinds: tuple[str, ...] = ("broken", "soft-404")


FRAGMENT = ("missing-fragment",)


@dataclass(frozen=True)
class Known:
    """A fault that the application ships with, confirmed without the product."""

    pattern: str  # for the start of `KIND STATUS TARGET`
    reason: str


@dataclass(frozen=True)
class Site:
    """One running copy of an application."""

    folder: Path
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self) -> Path:
        """Has a line for each request: the method, the status and the target."""
        return self.folder / "requests.log"

    def front(self, rules: str) -> AbstractContextManager[None]:
        """Runs nginx on the site's port, so that every application's requests are counted in the same way."""
        (self.folder / "nginx.conf").write_text(_NGINX.format(port=self.port, rules=rules))
        command = ["nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]
        return server(command, self.port, self.folder / "nginx.log")

    def forget_requests(self) -> None:
        self.log.write_text("")

    def request_count(self) -> int:
        return self.log.read_bytes().count(b"\n")

    def served(self) -> set[str]:
        """Returns the targets whose body was sent."""
        return {unquote(target) for target in re.findall(r"^GET 200 (.*)", self.log.read_text(), re.MULTILINE)}


class Application(ABC):
    name: str
    pages: Sequence[str]  # the content, as targets of requests
    faults: Sequence[Fault]
    known: Sequence[Known] = ()
    bound: int | None = None  # most requests for one check
    private: str | None = None  # a page that needs a session
    debian: Sequence[str] = ()

    def __init__(self, folder: Path) -> None:
        self.programs = folder / "programs" / self.name
        # Named after the code that fills it, so that an edit never meets a stale seed.
        version = hashlib.sha256(Path(inspect.getfile(type(self))).read_bytes()).hexdigest()[:8]
        self.seeded = folder / "seeds" / f"{self.name}-{version}"

    def install(self) -> None:  # noqa: B027 (most need only Debian's packages)
        """Puts what Debian does not have into `programs`. This step alone has the network."""

    @abstractmethod
    def seed(self, site: Site) -> None:
        """Fills the site's empty folder. Copies of it run in other folders and on other ports."""

    @abstractmethod
    def run(self, site: Site) -> AbstractContextManager[None]: ...

    def sign_in(self, site: Site, visitor: "Visitor") -> None:
        raise NotImplementedError(f"{self.name} has no sign-in")

    @contextmanager
    def fresh_copy(self) -> Iterator[Site]:
        """A check that is signed in can change an application, so no two share one."""
        self._seed_once()
        with _empty_site() as site:
            shutil.copytree(self.seeded, site.folder, symlinks=True, dirs_exist_ok=True)
            with self.run(site):
                yield site

    def cookie(self, site: Site) -> str:
        """Signs in, and returns the value of the Cookie header."""
        visitor = Visitor(site)
        self.sign_in(site, visitor)
        cookie = "; ".join(f"{each.name}={each.value}" for each in visitor.cookies)
        if not self.accepts(site, cookie):
            raise SystemExit(f"Could not sign in to {self.name}.")
        return cookie

    def expired(self, site: Site, valid: str) -> str:
        """Returns a cookie of the right shape, for a session that the server does not know."""
        cookie = re.sub(r"[\w-]{16,}(?=[;%]|$)", lambda token: token[0][::-1], valid)
        if self.accepts(site, cookie):
            raise SystemExit(f"{self.name} accepts the cookie that should be invalid.")
        return cookie

    def accepts(self, site: Site, cookie: str) -> bool:
        request = Request(f"{site.url}{self.private}", headers={"Cookie": cookie})
        try:
            with build_opener(ProxyHandler({})).open(request) as response:
                return response.url == request.full_url
        except HTTPError:
            return False

    def _seed_once(self) -> None:
        self.seeded.parent.mkdir(parents=True, exist_ok=True)
        with (self.seeded.parent / f"{self.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not self.seeded.exists():
                with _empty_site() as site:
                    self.seed(site)
                    partial = self.seeded.with_suffix(".partial")
                    shutil.rmtree(partial, ignore_errors=True)
                    shutil.copytree(site.folder, partial, symlinks=True, ignore=shutil.ignore_patterns("*.sock"))
                partial.rename(self.seeded)


class Visitor:
    """Keeps cookies, as a browser does."""

    def __init__(self, site: Site) -> None:
        self.cookies = CookieJar()
        self._url = site.url
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))

    def open(self, target: str, body: bytes | None = None, **request: object) -> str:
        with self._opener.open(Request(self._url + target, body, **request)) as response:
            return response.read().decode()

    def submit(self, target: str, **fields: str) -> None:
        """Sends the form at a target, with its hidden fields, which hold the tokens."""
        hidden = {}
        for tag in re.findall(r'<input[^>]*type="hidden"[^>]*>', self.open(target)):
            attributes = dict(re.findall(r'(\w+)="([^"]*)"', tag))
            hidden[attributes.get("name", "")] = attributes.get("value", "")
        self.open(target, urlencode(hidden | fields).encode())


@contextmanager
def _empty_site() -> Iterator[Site]:
    with tempfile.TemporaryDirectory(prefix="application-") as folder:
        yield Site(Path(folder), free_port())


def proxy_rules(port: int) -> str:
    return f"location / {{ proxy_pass http://127.0.0.1:{port}; }}"


def php_rules(root: Path, port: int) -> str:
    """PHP's own server gives index.php for a path that does not exist, so it gets only the scripts."""
    scripts = rf"location ~ \.php(/|$) {{ proxy_pass http://127.0.0.1:{port}$request_uri; }}"
    return f'root "{root}"; index index.php; {scripts}'


def call(*command: object, **options: object) -> None:
    """Runs a command, and shows its output only if it fails."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write_picture(file: Path, shade: int) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    code = f"$p = imagecreate(160, 120); imagecolorallocate($p, 0, {shade}, 160); imagepng($p, $argv[1]);"
    call("php", "-r", code, file)


def prose() -> Iterator[str]:
    """Yields real paragraphs, no two alike, with nothing that Markdown or wikitext would make a link of."""
    paragraphs = dict.fromkeys(text for post in read_posts() for text in post.paragraphs)
    return (text for text in paragraphs if re.fullmatch(r"[A-Za-z ,.;()-]+", text) and "www." not in text)
