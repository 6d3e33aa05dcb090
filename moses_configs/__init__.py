"""The presets that --preset reads."""
