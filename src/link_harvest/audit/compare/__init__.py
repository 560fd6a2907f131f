"""Judges what became of each URL when a site moved."""
