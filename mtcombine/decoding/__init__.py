"""Lattices and the phrase-based search."""
