"""Compares a claim with the text of its source: pure functions of words, with no model."""
