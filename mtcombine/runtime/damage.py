"""One message for every way in which a model's file can be damaged."""

import contextlib
import zipfile
import zlib
from collections.abc import Iterator

from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.files import PathLike


@contextlib.contextmanager
def reading(path: PathLike) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise MtcombineError(f"{path} is damaged; copy the model again, or train it again") from error
