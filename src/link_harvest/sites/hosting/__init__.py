"""Applies the redirect rules of the static hosts to a build folder, each as its own host does."""
