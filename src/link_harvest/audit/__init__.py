"""Judgements on what was read: contracts, checks, comparisons, baselines."""
