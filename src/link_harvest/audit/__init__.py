"""Judges runs: one by itself for `check`, and two for `compare`. `fix/` corrects the sources."""
