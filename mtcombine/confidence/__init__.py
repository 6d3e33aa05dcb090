"""Which words and segments of one engine's output to trust."""
