"""Runs parsing in this process, in worker processes or on a Dask cluster. The result is the same."""

# One call waits in the pipe while another runs, so that a worker does not idle while the coordinator is busy.
CALLS_PER_WORKER = 2
# One such document would hold up Ctrl-C and the sockets for too long, and may take the memory that ends a process.
HEAVY_BYTES = 4 << 20


class ParserCrashedError(Exception):
    """The call killed its worker, and again when it was tried on another."""
