"""What `log_level` does."""

import logging

_LEVELS = {
    "silent": logging.CRITICAL + 1,
    "error": logging.ERROR,
    "warn": logging.WARNING,
    "info": logging.INFO,
    "debug": logging.DEBUG,
}


def set_log_level(name: object) -> None:
    logging.getLogger("link_harvest").setLevel(_LEVELS[str(name)])
