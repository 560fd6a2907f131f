"""Judges runs: one by itself for `check`, and two for `compare`."""
