"""Reads users' text files and tables, and holds the word lists that several layers share."""
