"""Serves a local folder as a static host or a code host would."""
