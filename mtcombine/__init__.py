"""Combine machine translations, score their words, and harvest the good ones."""
