import pytest

from support.command import ROOT
from support.server import Site, files_of
from support.service import Service


@pytest.fixture(scope="session")
def service():
    """May reach 127.0.0.1, but not by the name localhost."""
    started = Service("--allow-host", "127.0.0.1", env={"LINK_HARVEST_AUTH": "operator:secret"})
    yield started
    started.stop()


@pytest.fixture
def start_service():
    services = []

    def start(*flags, **keywords):
        services.append(Service(*flags, **keywords))
        return services[-1]

    yield start
    for each in services:
        each.stop()


@pytest.fixture(scope="session")
def sites():
    """The example site before and after its move."""
    both = [Site(fallback=files_of(ROOT / "examples" / name)) for name in ("site", "site-moved")]
    yield [site.url + "/" for site in both]
    for site in both:
        site.close()
