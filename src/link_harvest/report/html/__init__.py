"""The report of `check` and `compare` as one HTML file that needs nothing else."""
