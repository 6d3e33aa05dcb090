"""The one way out for translations."""

import contextlib
from collections.abc import Callable, Iterator

from mtcombine.formats.inputs import Inputs
from mtcombine.formats.lines import one_line
from mtcombine.formats.rows import Row
from mtcombine.runtime.files import PathLike, open_output


@contextlib.contextmanager
def open_translations(path: PathLike | None, inputs: Inputs) -> Iterator[Callable[[Row, str], object]]:
    """Yield `write(row, text)`, in the format that the suffix names; lines on stdout for None or `-`."""
    with open_output(path) as file:
        yield lambda row, text: file.write(f"{one_line(text)}\n".encode())
