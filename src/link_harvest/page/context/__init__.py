"""Finds each link's anchor, context and heading."""
