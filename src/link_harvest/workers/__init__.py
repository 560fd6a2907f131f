"""Where parsing runs: in this process, in worker processes or on a Dask cluster. The result is the same."""


class ParserCrashedError(Exception):
    """The job killed its worker, and again when it was tried on another."""
