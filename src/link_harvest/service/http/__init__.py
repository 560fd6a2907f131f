"""`link-harvest serve`: the jobs over HTTP."""
