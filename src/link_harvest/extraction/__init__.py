"""Runs `extract`, `citations`, `resources` and `review`, from the inputs to the results."""
