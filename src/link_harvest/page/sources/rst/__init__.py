"""Reads reStructuredText with docutils, in time and memory that are proportional to the text."""
