"""Where parsing runs: in this process, in worker processes or on a Dask cluster. The result is the same."""
