"""Declares every option once. Flags, settings files, Python keywords and service bodies derive from these.

A group is a TypedDict whose fields are annotated with an `Option`. As `**keywords` it types a call, where any
field may be absent; after `resolve` every field is present and valid, and a `Sequence[str]` is always a list.
"""
