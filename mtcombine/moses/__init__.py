"""Moses' file formats, running Moses, and standing in for it."""
