"""ARPA files, the text form that n-gram toolkits share."""

from mtcombine.lm.arpa_reading import read_arpa
from mtcombine.lm.arpa_writing import write_arpa, write_ngrams

__all__ = ["read_arpa", "write_arpa", "write_ngrams"]
