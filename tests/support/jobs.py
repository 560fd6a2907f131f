"""Jobs for worker processes, which import them by name."""

import os
from pathlib import Path


def die():
    os._exit(1)


def die_once(marker):
    if not Path(marker).exists():
        Path(marker).touch()
        die()
    return "second try"
