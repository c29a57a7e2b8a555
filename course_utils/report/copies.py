"""Tell copied rows from those that share their predictors by chance."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from course_utils._inputs import Floats, Integers

COARSE = 20  # rows for each pattern; with more, new rows will repeat the patterns too


@dataclass(frozen=True)
class Twins:
    """Rows that repeat one another."""

    patterns: Integers  # numbers the different rows
    are_copies: bool = False  # or may be
    shared: str = "the predictors"


def fingerprints(rows: pd.DataFrame, *, shuffled: bool = False) -> Integers:
    """Return a number that identical rows share. Shuffling each column shows what chance gives."""
    rng, mixed = np.random.default_rng(0), np.zeros(len(rows), np.uint64)
    for _, column in rows.items():
        hashes = pd.util.hash_pandas_object(column, index=False).to_numpy()
        mixed = mixed * np.uint64(1_000_003) ^ (rng.permutation(hashes) if shuffled else hashes)
    return mixed.view(np.intp)


def find(
    predictors: pd.DataFrame, whole: pd.DataFrame, y: Floats, is_binary: bool, counts_twins: bool
) -> Twins:
    """Look for copies among the predictors, and then among the `whole` rows."""
    patterns, events = _patterns(predictors), y if is_binary else None
    if _twins_agree(patterns, y) or (counts_twins and _too_many_twins(predictors, events)):
        return Twins(patterns, True)
    # Coarse predictors hide copying. Agreement is no sign here: a column may restate the outcome.
    if counts_twins and _too_many_twins(whole, events):
        return Twins(_patterns(whole), True, "every column")
    return Twins(patterns)


def _patterns(table: pd.DataFrame) -> Integers:
    return pd.factorize(fingerprints(table))[0]


def _twins_agree(patterns: Integers, y: Floats) -> bool:
    """Say whether rows with the same predictors nearly always have the same outcome."""
    previous = pd.Series(y).groupby(patterns).shift().to_numpy()
    has_twin = ~np.isnan(previous)
    by_chance = has_twin.sum() * (1 - (pd.Series(y).value_counts(normalize=True) ** 2).sum())
    return bool(by_chance >= 5 and (previous != y)[has_twin].sum() < by_chance / 6)


def _too_many_twins(table: pd.DataFrame, events: Floats | None) -> bool:
    """Say whether far more rows have a twin than the fineness of the columns allows."""
    patterns = _patterns(table)
    sizes = np.bincount(patterns)
    if not len(sizes) < len(patterns) <= COARSE * len(sizes):
        return False
    if np.mean(sizes[patterns] == 1) < 0.1 and any(_is_fine(c) for _, c in table.items()):
        return True

    def odds_of_a_twin(rows: Integers) -> float:
        n_twinned = pd.Series(rows).duplicated(keep=False).sum()
        return (n_twinned + 0.5) / (len(rows) - n_twinned + 2)

    def is_past_chance(columns: pd.DataFrame) -> bool:
        classes = [np.ones(len(patterns), bool)] if events is None else [events == 0, events == 1]
        return any(
            odds_of_a_twin(patterns[rows])
            > 4 * odds_of_a_twin(fingerprints(columns[rows], shuffled=True))
            for rows in classes
        )

    return is_past_chance(table) and is_past_chance(_underived(table))


def _is_fine(column: pd.Series) -> bool:
    """Say whether a column takes under a twentieth of the values that its precision allows."""
    values = np.unique(column.dropna()) if column.dtype == float else np.empty(0)
    return len(values) > 2 and 20 * len(values) * np.diff(values).min() < np.ptp(values)


def _underived(table: pd.DataFrame) -> pd.DataFrame:
    """Drop columns such as age squared, which shuffling would turn into new information."""
    counts = table.nunique(dropna=False)
    sources: list[Hashable] = []
    derived = []
    for name in counts.sort_values(ascending=False, kind="stable").index:
        if any(len(set(fingerprints(table[[s, name]]))) == counts[s] for s in sources[:3]):
            derived.append(name)
        elif not _is_fine(table[name]):
            sources.append(name)
    return table.drop(columns=derived)
