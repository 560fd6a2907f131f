"""Converts Markdown to HTML that keeps the source lines."""
