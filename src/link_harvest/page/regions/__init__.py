"""Divides a page into regions by rules. The main-text model reads them, and never changes them."""
