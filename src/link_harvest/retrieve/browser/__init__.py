"""Rendering pages in Chromium. The browser has no network of its own: what it asks for, our fetcher gets."""
