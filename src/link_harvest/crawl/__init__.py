"""Reading a site: scope, frontier, the ordered pipeline, and where parsing runs."""
