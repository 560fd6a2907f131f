"""Documentation sources other than Markdown, and what all source formats share. Each is converted to HTML."""
