"""Several engines' translations in, one better translation out."""
