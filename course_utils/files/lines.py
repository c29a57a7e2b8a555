"""What a text file and a worksheet have in common: numbered lines of cells, within limits."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_utils._inputs import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Integers

N_SAMPLED = 100  # lines, from which the layout is judged

BLANK = {"", "?", "#N/A"}
_WORDS = ["na", "n/a", "#n/a", "nan", "NaN", "null", "none", "missing", "-", "."]
# Missing among numbers. In a column of words, None and NA may be categories like any other.
NO_NUMBER = BLANK | {form for word in _WORDS for form in (word, word.upper(), word.title())}

# An array of numbers, or else of objects: text, None, and any numbers that a worksheet stored.
Column = NDArray[Any]


class Lines(ABC):
    """The lines that are not empty. A *place* counts those from 0; a *number* is the file's own."""

    separator: str | None = None  # None for a worksheet
    notes: list[str]  # what was dropped or assumed

    def __init__(self, rows: NDArray[Any], numbers: Integers, widths: Integers) -> None:
        """Take every line, with its number and how many cells it has: 0 if they are all empty."""
        kept = np.flatnonzero(widths)
        self.rows, self.numbers, self.widths = rows.take(kept, axis=0), numbers[kept], widths[kept]
        self.n_empty_before = kept - np.arange(len(kept))

    @abstractmethod
    def cells(self, place: int) -> list[str]:
        """Return one line as text, without padding."""

    @abstractmethod
    def repeat_of(self, place: int) -> int | None:
        """Return the place of the next line that is the same as this one."""

    @abstractmethod
    def columns(
        self, body: range, numeric: set[int], gaps: set[str], mark: str | None
    ) -> list[Column]:
        """Return the columns. The `numeric` ones may be parsed, with these gaps and this mark."""

    def has_row_names(self, body: range) -> bool:
        """Say whether R could have written this table, with no name above its first column."""
        return False

    def sample(self, body: range) -> list[tuple[str, ...]]:
        """Return the top of each column, as text."""
        return list(zip_longest(*map(self.cells, body[:N_SAMPLED]), fillvalue=""))

    def width(self, body: range) -> int:
        return int(self.widths[body.start : body.stop].max())

    def is_set_apart(self, place: int) -> bool:
        return bool(self.n_empty_before[place] > self.n_empty_before[place - 1])


class Refusal(ValueError):
    """One of our own errors, as against one from a damaged file."""


def check_size(n_rows: int, n_columns: int, why: str = "Save a part of it.") -> None:
    limits = [
        (n_rows, MAX_ROWS, "rows"),
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
    ]
    for found, limit, name in limits:
        if found > limit:
            raise Refusal(f"The file is over the limit of {limit:,} {name}. {why}")


def as_text(value: Any) -> str:
    """Write a cell as text, without padding."""
    if isinstance(value, float):
        return "" if np.isnan(value) else repr(float(value)).removesuffix(".0")
    return "" if value is None else str(getattr(value, "value", value)).strip()


def some(items: Iterable[str]) -> str:
    """List the first few of some names or values."""
    texts = [repr(item[:60]) for item in items]
    return ", ".join(texts[:5]) + (f" and {len(texts) - 5} more" if texts[5:] else "")
