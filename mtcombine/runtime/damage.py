"""One message for every way in which a model's file can be damaged."""

import contextlib
from collections.abc import Iterator

from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.files import PathLike


@contextlib.contextmanager
def reading(path: PathLike) -> Iterator[None]:
    try:
        yield
    except MtcombineError:
        raise
    except Exception as error:  # JSON, zip, zlib and NumPy each have error types of their own.
        if isinstance(error, OSError) and error.filename:
            raise MtcombineError(f"cannot read {error.filename}: {error.strerror}") from error
        raise MtcombineError(
            f"{path} is damaged ({error!s:.100}); copy its folder again, or make it again"
        ) from error
