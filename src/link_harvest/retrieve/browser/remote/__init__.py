"""Renders on Playwright servers. Their browsers have no network of their own either."""
