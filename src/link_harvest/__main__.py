"""Runs the command as `python -m link_harvest`."""

import sys

from link_harvest.cli import main

sys.exit(main())
