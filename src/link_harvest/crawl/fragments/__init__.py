"""Asks the browser about the fragments that a page's ids cannot settle."""
