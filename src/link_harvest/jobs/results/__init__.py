"""Holds the objects that the jobs return."""
