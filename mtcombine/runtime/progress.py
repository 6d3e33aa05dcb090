"""Notices and progress bars, both on stderr."""

import functools
import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")

LOGGER = logging.getLogger("mtcombine")


def notice(message: str) -> None:
    """Tell the user something. Programs silence or redirect it through the `mtcombine` logger."""
    LOGGER.warning(message)


notice_once = functools.cache(notice)


def progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Show a bar while `items` is consumed, if stderr is a terminal and the work outlasts a second."""
    if not (sys.stderr and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    return tqdm(items, desc=label, total=total, delay=1, leave=False)
