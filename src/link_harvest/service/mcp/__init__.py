"""Offers the jobs as tools for agents, as `link-harvest mcp`."""
