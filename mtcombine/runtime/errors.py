"""The one error that users are meant to see."""


class MtcombineError(Exception):
    """Bad input or a missing resource. The message names the file, the line and the remedy."""
