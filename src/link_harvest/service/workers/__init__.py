"""Runs each task in a worker process that has no other.

A caller chooses pages, selectors and regular expressions, and any of them can hold the interpreter for as long as
it likes. In a process of its own it delays nobody else, and can always be ended.
"""
