"""The front doors for callers whom we do not trust: HTTP and MCP, over one set of jobs and worker processes."""
