"""Errors, safe writes, progress, compiled kernels and batches."""
