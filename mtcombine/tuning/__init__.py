"""Optimisers of log-linear weights, over any source of candidates."""
