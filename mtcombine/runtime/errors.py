"""The errors that users are meant to see."""


class MtcombineError(Exception):
    """Bad input or a missing resource. The message names the file, the line and the remedy."""


class WorkerError(MtcombineError):
    """The fault is the workers', not the input's, so work that is done is worth keeping."""
