"""Says what differs between two runs of one site."""
