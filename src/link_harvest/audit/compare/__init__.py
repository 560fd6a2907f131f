"""What became of each address when a site moved."""
