"""Implements the Python interface: the jobs, their results and the clients."""
