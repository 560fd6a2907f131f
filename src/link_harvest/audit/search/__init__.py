"""The rules of `check --audit`: what a site's links and metadata tell search engines."""
