"""Bytes to records, with no network and no state."""
