"""Writes the report of `check` and `compare` as one self-contained HTML file."""
