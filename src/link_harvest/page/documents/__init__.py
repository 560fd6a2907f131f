"""Reads the files that are read only when they are named: feeds, sitemaps, plain text, e-mail and Word documents."""
