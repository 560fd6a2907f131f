"""Decides which files a job may write, and writes them."""
