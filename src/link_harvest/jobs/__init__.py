"""Implements each job as one async function of a `Session`, and holds the jobs' results and commands."""
