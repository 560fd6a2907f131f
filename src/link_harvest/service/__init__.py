"""Serves untrusted callers over HTTP and MCP, with one set of jobs and worker processes."""
