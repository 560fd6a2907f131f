"""Detects "not found" pages that come with status 200."""
