"""Tokens that keep their place in the original; stems, synonyms and function words."""
