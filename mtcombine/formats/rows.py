"""A segment with all its translations, the form in which every format is read."""

from typing import NamedTuple


class Row(NamedTuple):
    """An empty translation means that the system abstains, an empty reference that there is none."""

    id: str
    source: str | None
    translations: tuple[str, ...]
    references: tuple[str, ...] = ()
    locked: bool = False  # Its file forbids changes to it.

    @property
    def locked_text(self) -> str:
        """What stands for a locked row in the output."""
        return next(filter(None, self.translations), self.source or "")
