"""Decides which links belong to a page's main text, with a trained model. training/ makes the model."""
