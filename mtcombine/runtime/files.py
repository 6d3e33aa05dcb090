"""Opening inputs, and writing outputs so that a failure loses nothing."""

import contextlib
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, cast

from mtcombine.runtime.errors import MtcombineError

PathLike = str | os.PathLike[str]


def open_input(path: PathLike) -> BinaryIO:
    """Open a plain or compressed file, or stdin for `-`, as bytes."""
    from xopen import xopen

    return cast(BinaryIO, xopen(path, "rb", threads=0))


def _beside(target: Path) -> Path:
    if not target.parent.is_dir():
        raise MtcombineError(f"cannot write {target}: the folder {target.parent} does not exist; create it")
    if not os.access(target.parent, os.W_OK):
        raise MtcombineError(f"cannot write {target}: its folder is read-only; choose another")
    # The name ends as the target's does, since the suffix chooses the compression.
    return target.with_name(f".partial-{secrets.token_hex(4)}-{target.name[-50:]}")


@contextlib.contextmanager
def replacing_path(path: PathLike) -> Iterator[Path]:
    """Yield a path beside `path`, and rename it over `path` if the block succeeds."""
    if Path(path).is_dir():
        raise MtcombineError(f"cannot write {path}: it is a folder; name a file")
    if Path(path).exists() and not Path(path).is_file():  # A pipe or device cannot be replaced.
        yield Path(path)
        return
    target = Path(path).resolve()
    partial = _beside(target)
    try:
        partial.touch()
        if target.exists():
            shutil.copymode(target, partial)
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def open_output(path: PathLike | None) -> Iterator[BinaryIO]:
    """Write bytes to `path`, compressed as its suffix says, or to stdout for None or `-`."""
    if path is None or path == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    from xopen import xopen

    with replacing_path(path) as partial, xopen(partial, "wb", threads=0) as file:
        yield cast(BinaryIO, file)


def check_replaceable(path: PathLike, marker: str) -> None:
    """Refuse a folder that holds anything but an earlier result, known by the file `marker`."""
    target = Path(path)
    if target.exists() and not (
        target.is_dir() and ((target / marker).exists() or not any(target.iterdir()))
    ):
        raise MtcombineError(
            f"{path} exists and is not an earlier result of this command; choose a new folder"
        )


@contextlib.contextmanager
def replacing_folder(path: PathLike, marker: str) -> Iterator[Path]:
    """Yield an empty folder beside `path`, which takes its place if the block succeeds.

    Files of an earlier result that the new one does not replace are carried over, since they may
    be the user's own.
    """
    check_replaceable(path, marker)
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial, earlier = _beside(target), _beside(target)
    partial.mkdir()
    try:
        yield partial
        if target.exists():
            shutil.copymode(target, partial)
            target.rename(earlier)
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
        if earlier.exists() and not target.exists():
            earlier.rename(target)
    if earlier.exists():
        for entry in earlier.iterdir():
            if not (target / entry.name).exists():
                entry.rename(target / entry.name)
        shutil.rmtree(earlier)


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Refuse an output that is also an input or another output. None and `-` are passed over."""

    def identity(path: PathLike) -> object:
        if Path(path).exists():
            status = Path(path).stat()
            return status.st_dev, status.st_ino
        return Path(path).resolve()

    taken = {identity(path): "an input" for path in inputs if path not in (None, "-") and path}
    for path in outputs:
        if path is None or path == "-" or Path(path).is_char_device():
            continue
        if identity(path) in taken:
            raise MtcombineError(f"the output {path} is also {taken[identity(path)]}; choose another name")
        taken[identity(path)] = "another output"
