"""Starts a crawl: its start URLs, folders and sitemaps, and the site that they define."""
