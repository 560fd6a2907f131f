"""`link-harvest mcp`: the jobs as tools for agents."""
