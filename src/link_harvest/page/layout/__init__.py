"""Lays a page out as visible text with blocks and links as spans over it."""
