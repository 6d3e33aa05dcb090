"""Side files that one run at a time may hold. The system frees them when a run dies."""

import fcntl
import os
from pathlib import Path
from typing import BinaryIO


def open_locked(path: Path, *, wait: bool) -> BinaryIO | None:
    """Open or create `path` for this run alone; None if another has it. Unlink it before closing it."""
    while True:
        file = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "r+b")
        try:
            fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                return file
        except BlockingIOError:
            file.close()
            return None
        except FileNotFoundError:
            pass
        file.close()  # The last holder removed it while this run waited.
