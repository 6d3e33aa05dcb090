"""Side files that one run at a time may hold. The system frees them when a run dies."""

import fcntl
import io
import os
from pathlib import Path
from typing import BinaryIO

from mtcombine.runtime.naming import NamedFile


def open_locked(path: Path, *, wait: bool) -> BinaryIO | None:
    """Open or create `path` for this run alone; None if another has it. Unlink it before closing it."""
    while True:
        file = io.BufferedRandom(NamedFile(path, "r+", opener=_open_or_create))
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


def _open_or_create(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT | os.O_NOFOLLOW, 0o600)
