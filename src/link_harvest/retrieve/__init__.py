"""Gets bytes: over HTTP, from a folder, through a browser. Nothing here looks for links."""
