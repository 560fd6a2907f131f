"""Opens what the user named: URLs, files, folders, pipes and lists of them."""
