"""Divides a page into regions, and finds its main text."""
