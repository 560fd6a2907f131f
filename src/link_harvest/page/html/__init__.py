"""Reads HTML: its tree, references, base URL and page facts."""
