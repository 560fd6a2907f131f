"""Offers the jobs over HTTP, as `link-harvest serve`."""
