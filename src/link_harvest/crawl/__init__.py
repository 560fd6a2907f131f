"""Reads a site into a run: its scope, the ordered pipeline, walls and outages."""
