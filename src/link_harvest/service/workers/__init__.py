"""Runs each task in a worker process that has no other.

A caller chooses pages, selectors and regular expressions, and any of them can hold the interpreter for as long as
it likes. In a process of its own it delays nobody else, and can always be ended.

Tasks on single pages pass `workers=None`, whatever the operator chose: a page is then parsed in the task's own process,
and only a PDF or a very large page in a further one.
"""
