"""Turns a document's bytes into link records, with no network and no state."""
