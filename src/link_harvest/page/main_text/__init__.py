"""Decides which links belong to a page's main text."""
