"""Judges one run for `check`, without the network and without holding the site in memory."""
