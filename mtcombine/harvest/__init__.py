"""Keeping the confident segments of a details file as a parallel corpus."""
