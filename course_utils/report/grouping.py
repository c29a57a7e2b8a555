"""Decide which rows must stay together, so that none is predicted from its own double."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from course_utils._inputs import Integers
from course_utils.report.copies import Twins
from course_utils.report.labels import plain

FEWEST_GUESSED = 5  # groups, for a column that only looks like an ID
FEWEST_JOINED = 20  # groups, once a further reason to keep rows together has been applied


@dataclass(frozen=True)
class Grouping:
    """The units that resampling keeps whole."""

    units: Integers  # for each row, a number from 0
    by: list[Hashable]  # the columns that were followed
    n_repeats: int  # rows that repeat an earlier one
    shared: str  # what they repeat of it
    has_copies: bool  # they may be copies, and so they are kept together

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.units)

    @property
    def has_many_copies(self) -> bool:
        return self.has_copies and self.n_repeats > len(self.units) / 10

    @property
    def is_grouped(self) -> bool:
        """Say whether rows are far from independent. A few copies matter only to the folds."""
        return self.has_many_copies or (bool(self.by) and len(self.sizes) < len(self.units))


def keep_together(given: pd.Series | None, ids: list[pd.Series], twins: Twins) -> Grouping:
    """Join rows by the `given` groups, then by each ID and by copying, while enough remain."""
    units, by = np.arange(len(twins.patterns)), []
    if given is not None:
        units, by = _numbered(given), [given.name]
    for column in sorted(ids, key=lambda column: -column.nunique()):
        joined = _join(units, _numbered(column))
        if joined.max() + 1 >= (FEWEST_JOINED if by else FEWEST_GUESSED):
            units, by = joined, [*by, column.name]
    joined = _join(units, twins.patterns) if twins.are_copies else units
    has_copies = bool(twins.are_copies and joined.max() + 1 >= FEWEST_JOINED)
    n_repeats = len(units) - int(twins.patterns.max()) - 1
    return Grouping(joined if has_copies else units, by, n_repeats, twins.shared, has_copies)


def _numbered(labels: pd.Series) -> Integers:
    """Number the labels exactly, but for case and padding. A missing label stands alone."""
    codes, values = pd.factorize(labels)
    merged = pd.factorize(np.array([plain(value) for value in values.tolist()], object))[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), merged[codes]))[0]


def _join(first: Integers, second: Integers) -> Integers:
    """Return the finest units that keep both sets of units whole."""
    size = len(first)
    links = coo_array((np.ones(size), (first, size + second)), shape=(2 * size, 2 * size))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]
