"""Runs `extract` and `resources`, from the inputs to the results."""
