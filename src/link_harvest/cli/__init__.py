"""The command line: parse the request, call the client, print."""

from collections.abc import Sequence

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        # Imported here so that Ctrl-C is as quiet while we load as it is afterwards.
        from link_harvest.cli.entry import exit_status_of

        return exit_status_of(arguments)
    except KeyboardInterrupt:
        return _INTERRUPTED
