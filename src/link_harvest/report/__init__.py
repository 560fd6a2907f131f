"""Writes rows and findings as bytes. Text from a page stays text in every format."""
