"""Pretrained text encoders. `identity`, `loading` and `windows` can be imported without PyTorch."""
