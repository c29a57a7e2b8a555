"""From a user's table to an outcome, predictors and groups, with a record of what was set aside."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from course_utils.inputs import Floats, Integers, require_same_rows
from course_utils.report import columns
from course_utils.report.outcome import outcome_labels, outcome_values

MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000  # after each category has become a column
MAX_CELLS = 10_000_000
MIN_ROWS = 6
LEAST_FOR_INTERVAL = 30


@dataclass(frozen=True)
class Sample:
    """The usable rows of one table."""

    predictors: pd.DataFrame
    y: Floats
    groups: pd.Series | None
    n_given: int
    missing: dict[Hashable, int]  # rows without a value, for each column that cost rows

    def fingerprints(self, *, with_outcome: bool) -> Integers:
        """Return a number for each row, which is the same for identical rows."""
        rows = self.predictors.set_axis(range(self.predictors.shape[1]), axis="columns")
        rows = rows.assign(y=self.y) if with_outcome else rows
        return pd.util.hash_pandas_object(rows, index=False).to_numpy().astype(np.intp)

    def is_large(self, is_binary: bool) -> bool:
        """Say whether there are enough events, rows and groups for an interval to hold."""
        return min(self.n_units(), self.n_scarce(is_binary)) >= LEAST_FOR_INTERVAL

    def n_units(self) -> int:
        """Count the rows or else the groups, of which unequal ones are worth fewer."""
        if self.groups is None:
            return len(self.y)
        sizes = self.groups.value_counts().to_numpy(float)
        return round(sizes.sum() ** 2 / (sizes**2).sum())

    def n_scarce(self, is_binary: bool) -> int:
        """Count what limits precision: the rows, or those with the rarer outcome."""
        return int(min(self.y.sum(), len(self.y) - self.y.sum())) if is_binary else len(self.y)


@dataclass(frozen=True)
class Problem:
    """What is to be predicted, and from what."""

    outcome: Hashable
    event: str | None  # None for a continuous outcome
    training: Sample
    new: Sample | None
    levels: dict[Hashable, list[str]]  # of each categorical predictor, the commonest first
    left_out: dict[Hashable, str]
    n_copies: int  # rows that repeat another, where chance cannot explain it
    repeated_ids: list[Hashable]  # columns named like an ID whose values repeat
    respelled: list[Hashable]  # columns in which two spellings of a label were merged

    def encode(self, sample: Sample) -> tuple[pd.DataFrame, list[Hashable]]:
        """Return all-numeric columns, and the predictor that each one comes from."""
        blocks, owners = [], []
        for name, column in sample.predictors.items():
            parts = [column.rename(str(name))]
            if name in self.levels:
                parts = [
                    (column == level).astype(float).mask(column.isna()).rename(f"{name}[{level}]")
                    for level in self.levels[name][1:]
                ]
            blocks += parts
            owners += [name] * len(parts)
        return pd.concat(blocks, axis="columns"), owners


def prepare(
    data: pd.DataFrame,
    outcome: Hashable,
    predictors: Sequence[Hashable] | None,
    event: object,
    groups: Any,
    new_data: pd.DataFrame | None,
    keep_missing: bool,
) -> Problem:
    """Settle the columns, the rows and the event. `keep_missing` keeps incomplete predictors."""
    _check_table(data, "data")
    outcome = columns.find(outcome, data, "data")
    group_name = None
    if isinstance(groups, list) and len(groups) == 1:
        groups = groups[0]
    if groups is not None and np.ndim(groups) == 0:
        group_name = columns.find(groups, data, "data")
        groups = data[group_name]
    elif groups is not None:
        require_same_rows(data=data, groups=groups)
        if len(groups) != len(data):
            raise ValueError(f"groups has {len(groups)} labels, and data has {len(data)} rows.")
        groups = pd.Series(np.asarray(groups), data.index, name="groups")

    chosen, left_out = _choose_predictors(data, outcome, predictors, group_name)
    labels = outcome_labels(data[outcome], event)
    training = _sample(chosen, outcome_values(data[outcome], labels, "data"), groups, keep_missing)
    _check_outcome_varies(training, outcome, labels, "data")
    for name in training.predictors.columns[training.predictors.nunique() < 2]:
        left_out[name] = "the same value in every complete row"
        del training.predictors[name]
    if training.predictors.columns.empty:
        reasons = "; ".join(f"{name!r}: {why}" for name, why in left_out.items())
        raise ValueError(f"No column is left to predict from. {reasons}")

    levels = {
        name: column.value_counts()
        .sort_index()
        .sort_values(ascending=False, kind="stable")
        .index.tolist()
        for name, column in training.predictors.items()
        if columns.is_category(column)
    }
    n_columns = training.predictors.shape[1] + sum(len(each) - 2 for each in levels.values())
    if n_columns > MAX_COLUMNS or n_columns * len(training.y) > MAX_CELLS:
        raise ValueError(
            f"The model would have {len(training.y):,} rows and {n_columns:,} columns. "
            f"The limits are {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells."
        )
    new = None
    if new_data is not None:
        _check_table(new_data, "new_data")
        y = outcome_values(
            new_data[columns.find(outcome, new_data, "new_data")], labels, "new_data"
        )
        new_groups = new_data.get(group_name) if group_name is not None else None
        new = _sample(_match(new_data, training, levels), y, new_groups, keep_missing)
        _check_outcome_varies(new, outcome, labels, "new_data")
    repeated = [
        name for name in data if columns.is_named_as_id(name) and not data[name].dropna().is_unique
    ]
    training, n_copies = _keep_copies_together(training)
    respelled = [name for name in levels if chosen[name].nunique() < data[name].nunique()]
    return Problem(
        outcome,
        labels and labels[1],
        training,
        new,
        levels,
        left_out,
        n_copies,
        repeated,
        respelled,
    )


def _keep_copies_together(sample: Sample) -> tuple[Sample, int]:
    """Group copied rows, which would otherwise be predicted from themselves."""
    whole = sample.fingerprints(with_outcome=True)
    n_different = len(set(whole))
    # Coarse predictors repeat by chance, but then the outcomes sometimes differ.
    is_chance = n_different > len(set(sample.fingerprints(with_outcome=False)))
    if sample.groups is not None or is_chance or not 20 <= n_different < len(whole):
        return sample, 0
    return replace(sample, groups=pd.Series(whole)), len(whole) - n_different


def _check_table(data: object, owner: str) -> None:
    if not isinstance(data, pd.DataFrame):
        raise TypeError(f"{owner} must be a DataFrame. To read a file, use files.read_table(path).")
    if len(data) > MAX_ROWS:
        raise ValueError(f"{owner} has {len(data):,} rows, and the limit is {MAX_ROWS:,}.")


def _choose_predictors(
    data: pd.DataFrame, outcome: Hashable, asked: Sequence[Hashable] | None, group_name: Hashable
) -> tuple[pd.DataFrame, dict[Hashable, str]]:
    wanted = (
        data.columns.drop(outcome)
        if asked is None
        else [asked]
        if isinstance(asked, str)
        else asked
    )
    if len(wanted) > MAX_COLUMNS or len(wanted) * len(data) > MAX_CELLS:
        raise ValueError(f"The limits are {MAX_COLUMNS:,} predictors and {MAX_CELLS:,} cells.")
    chosen, left_out = {}, {}
    for name in (columns.find(each, data, "data") for each in wanted):
        if name == outcome:
            raise ValueError(f"{name!r} is the outcome, so it cannot also be a predictor.")
        column = columns.tidy(data[name])
        if asked is None and name == group_name:
            left_out[name] = "used for the groups"
            continue
        if not isinstance(data[name].dtype, pd.CategoricalDtype):
            columns.check_not_numbers_as_text(column, "data")
        why = columns.why_unusable(column)
        if why and asked is not None and column.nunique() != 1:
            raise ValueError(f"{name!r} cannot be a predictor: {why}.")
        if asked is None and column.nunique() > 1:
            why = columns.why_doubtful(column) or why
        if why:
            left_out[name] = why
        else:
            chosen[name] = column.array
    return pd.DataFrame(chosen, data.index), left_out


def _sample(
    predictors: pd.DataFrame, y: pd.Series, groups: pd.Series | None, keep_missing: bool
) -> Sample:
    needed = [y, *([] if groups is None else [groups])]
    needed += [] if keep_missing else [column for _, column in predictors.items()]
    missing = {column.name: int(column.isna().sum()) for column in needed if column.hasnans}
    usable = ~np.any([column.isna() for column in needed], axis=0)
    if usable.sum() < MIN_ROWS:
        raise ValueError(
            f"Only {usable.sum()} of {len(y)} rows are complete, and an assessment needs "
            f"{MIN_ROWS}, in new data too."
            + (f" Missing values by column: {missing}." if missing else "")
        )
    for column in [y, *(column for _, column in predictors.select_dtypes(float).items())]:
        if np.isinf(column[usable]).any():
            raise ValueError(f"Column {column.name!r} has infinite values. Correct or remove them.")
    groups = None if groups is None else columns.tidy(groups[usable])
    return Sample(predictors[usable], y[usable].to_numpy(), groups, len(y), missing)


def _check_outcome_varies(
    sample: Sample, name: Hashable, labels: tuple[str, str] | None, owner: str
) -> None:
    if labels and sample.n_scarce(is_binary=True) < 2:
        raise ValueError(
            f"The {len(sample.y)} complete rows of {owner} have {sample.y.sum():.0f} with "
            f"{name!r} = "
            f"{labels[1]!r}. The AUC and its interval are undefined without two of each outcome."
        )
    if np.ptp(sample.y) == 0:
        raise ValueError(f"The outcome {name!r} is the same in every complete row of {owner}.")


def _match(
    new_data: pd.DataFrame, training: Sample, levels: dict[Hashable, list[str]]
) -> pd.DataFrame:
    """Return the new rows' predictors, named and spelled as in the training rows."""
    matched = {}
    for name in training.predictors:
        given = new_data[columns.find(name, new_data, "new_data")]
        column = columns.tidy(given.astype("category") if name in levels else given)
        if name in levels:
            known = {columns.plain(level): level for level in levels[name]}
            spelling = {
                value: known.get(columns.plain(value)) for value in column.dropna().unique()
            }
            if unseen := [value for value, level in spelling.items() if level is None]:
                raise ValueError(
                    f"Column {name!r} of new_data has {unseen[0]!r}, which the training rows never "
                    "had. Merge it with a known category, or drop those rows."
                )
            column = column.map(spelling).astype("str")
        elif columns.is_category(column):
            raise ValueError(f"Column {name!r} holds numbers in data, but text in new_data.")
        matched[name] = column.array
    return pd.DataFrame(matched, new_data.index)
