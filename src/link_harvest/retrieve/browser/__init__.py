"""Renders pages in Chromium. The browser has no network of its own: our fetcher makes its requests."""
