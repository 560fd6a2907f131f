"""Runs parsing in this process, in worker processes or on a Dask cluster. The result is the same."""

# One call waits in the pipe while another runs, so that a worker does not idle while the coordinator is busy.
CALLS_PER_WORKER = 2


class ParserCrashedError(Exception):
    """The call killed its worker, and again when it was tried on another."""
