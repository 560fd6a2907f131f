"""The command line: parse the request, call the client, print."""

from link_harvest.cli.entry import main

__all__ = ["main"]
