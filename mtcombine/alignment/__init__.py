"""TER and TERp within a language; word alignment across two."""
