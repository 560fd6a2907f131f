"""Implements each job as one async function of a `Session`."""
