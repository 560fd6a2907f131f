"""Defines the kinds of finding, and stores the findings of `check` and `compare`."""
