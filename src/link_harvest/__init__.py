"""Which links a page or a site has, why each is there, and where each leads."""
