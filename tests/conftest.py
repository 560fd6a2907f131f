import logging
import os

import pytest

from support.server import Site


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of a case's name: gzip puts the time in them, and all workers must agree on the names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    """Fixed timestamps, and no proxy or key of whoever runs the tests."""
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1767225600")
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name in ("LINK_HARVEST_AUTH", "LINK_HARVEST_TOKEN", "ANYCRAWLER_API_KEY"):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def plain_logging():
    """Undoes what a command, or `log_level`, does to the logger, which would hide its records from later tests."""
    yield
    logger = logging.getLogger("link_harvest")
    logger.handlers[:] = [each for each in logger.handlers if isinstance(each, logging.NullHandler)]
    logger.propagate = True
    logger.setLevel(logging.NOTSET)


@pytest.fixture
def serve():
    """Starts Sites that end with the test."""
    sites = []

    def start(*arguments, **keywords):
        sites.append(Site(*arguments, **keywords))
        return sites[-1]

    yield start
    for site in sites:
        site.close()
