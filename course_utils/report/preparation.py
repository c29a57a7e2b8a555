"""From a user's table to the rows and columns of an assessment, with a record of each choice."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from course_utils._inputs import MAX_CELLS, MAX_ROWS, Floats, require_same_rows
from course_utils.report import copies, labels, roles
from course_utils.report.grouping import Grouping, keep_together
from course_utils.report.samples import Sample

MAX_CODED_COLUMNS = 1_000  # after each category has become a column
MIN_ROWS = 6


@dataclass(frozen=True)
class Needs:
    """What one model takes from the table."""

    shown: list[Hashable]  # the columns that it is handed, in order
    used: list[Hashable]  # those of them that it reads
    takes_gaps: bool = False
    takes_new_labels: bool = False


class Problem:
    """What is to be predicted, from what, and on which rows.

    `choose(offered)` gives each model's `Needs`, when offered the columns that could predict.
    """

    def __init__(
        self,
        data: pd.DataFrame,
        outcome: Hashable,
        predictors: Sequence[Hashable] | None,
        choose: Callable[[list[Hashable]], list[Needs]],
        *,
        event: object,
        groups: Any,
        time: Any = None,
        finds_copies: bool = True,
    ) -> None:
        self.data, self.outcome = data, labels.find(outcome, data, "data")
        check_size(len(data), data.shape[1] - 1 if predictors is None else 0)
        self.labels = labels.outcome_labels(data[self.outcome], event)
        self.event = self.labels and self.labels[1]
        self.may_guess = groups is not False and time is None
        self.finds_copies = finds_copies and groups is not False
        self.groups = None if groups is False else column_or_values(groups, data, "groups")
        self.time = column_or_values(time, data, "time")
        self.tidied = {name: labels.tidy(column) for name, column in data.items()}
        self.taken = {self.outcome: "outcome"}
        for role, column in [("groups", self.groups), ("time", self.time)]:
            if column is not None and column.name in data and data[column.name].equals(column):
                self.taken.setdefault(column.name, role)
        others = {name: column for name, column in self.tidied.items() if name not in self.taken}
        self.doubts = roles.doubts(others, self.outcome if self.labels else None)

        self.is_default = predictors is None
        self.offered = [name for name in others if name not in self.doubts]
        if predictors is not None:
            asked = [predictors] if isinstance(predictors, str) else predictors
            self.offered = list(dict.fromkeys(labels.find(name, data, "data") for name in asked))
        self.needs = choose(self.offered)
        self.predictors = list(dict.fromkeys(name for need in self.needs for name in need.used))
        self._check_predictors()
        self.order: Any = None if self.time is None else labels.time_order(self.time)
        self.training = self._sample(data, self.tidied, self.groups, "data")

    def roles(self) -> pd.DataFrame:
        """Return each column's role, and the reason for it."""
        found = {}
        for name in self.tidied:
            role, why = "left out", self.doubts.get(name, roles.NOT_NAMED)
            if name in self.predictors:
                role, why = roles.PREDICTOR, "the model uses it"
                if name in self.offered:
                    why = "nothing speaks against it" if self.is_default else "named"
            elif name in self.taken:
                role, why = self.taken[name], f"named as the {self.taken[name]}"
            elif name in self.training.grouping.by:
                role, why = "groups", f"{why}, so its rows are kept together"
            elif not self.is_default:
                why = roles.NOT_NAMED
            found[name] = role, why
        return pd.DataFrame.from_dict(found, orient="index", columns=["role", "reason"])

    def new_sample(self, new_data: pd.DataFrame) -> Sample:
        """Prepare rows from elsewhere, under the names and spellings of the training rows."""
        rows = self.match(new_data)
        rows[self.outcome] = new_data[labels.find(self.outcome, new_data, "new_data")].array
        for name in self.training.grouping.by:
            with suppress(ValueError):  # the report says what follows from its absence
                rows[name] = new_data[labels.find(name, new_data, "new_data")].array
        groups = None if self.groups is None else rows.get(self.groups.name)
        tidied = {name: labels.tidy(rows[name]) for name in self.predictors}
        return self._sample(rows, tidied, groups, "new_data")

    def match(self, new_data: pd.DataFrame) -> pd.DataFrame:
        """Return the predictors of new rows, named, spelled and typed as in the training rows."""
        check_table(new_data, "new_data")
        matched = {}
        for name in self.predictors:
            old, new = self.training.rows[name], new_data[labels.find(name, new_data, "new_data")]
            if labels.is_category(self.tidied[name]):
                new = labels.respell(new, old, all(need.takes_new_labels for need in self.needs))
            elif labels.is_category(labels.tidy(new)) and self.tidied[name].dtype == float:
                raise ValueError(f"Column {name!r} holds numbers in data, but text in new_data.")
            matched[name] = new.array
        return pd.DataFrame(matched, new_data.index)

    def _check_predictors(self) -> None:
        if self.outcome in self.predictors:
            raise ValueError(f"{self.outcome!r} is the outcome, so it cannot also be a predictor.")
        check_size(len(self.data), len(self.predictors))
        # A stray word can make a column of amounts look like names, so doubtful ones count too.
        for name in self.tidied if self.is_default else self.predictors:
            is_considered = name in self.predictors or "label" in self.doubts.get(name, "")
            if (
                is_considered
                and self.data[labels.find(name, self.data, "data")].dtype != "category"
            ):
                labels.check_not_numbers_as_text(self.tidied[name])

    def _grouping(
        self, rows: pd.DataFrame, whole: pd.DataFrame, y: Floats, given: pd.Series | None
    ) -> Grouping:
        ids = [name for name, why in self.doubts.items() if why in roles.GROUPING]
        columns = [rows[name] for name in ids if name in rows and name not in self.predictors]
        for name in (name for name in rows.index.names if name and name not in rows):
            level = pd.Series(rows.index.get_level_values(name))
            if roles.REPEATED_ID in roles.doubts({name: labels.tidy(level)}, None).values():
                columns.append(level)
        twins = copies.Twins(np.arange(len(y)))
        if self.finds_copies and self.predictors:
            # Over time the same subjects may return, so a count of twins then proves nothing.
            twins = copies.find(whole[self.predictors], whole, y, bool(self.labels), self.may_guess)
        return keep_together(given, columns if self.may_guess else [], twins)

    def _sample(
        self,
        data: pd.DataFrame,
        tidied: dict[Hashable, pd.Series],
        groups: pd.Series | None,
        owner: str,
    ) -> Sample:
        y = labels.outcome_values(data[self.outcome], self.labels, owner)
        needed = [y, *(tidied[name] for n in self.needs if not n.takes_gaps for name in n.used)]
        if groups is not None:
            needed.append(labels.tidy(groups))
        if self.time is not None and data is self.data:
            needed.append(pd.Series(self.order, name=self.time.name))
        missing = {column.name: int(column.isna().sum()) for column in needed if column.hasnans}
        usable = ~np.any([column.isna() for column in needed], axis=0)
        if usable.sum() < MIN_ROWS:
            raise ValueError(
                f"Only {usable.sum()} of the {len(y)} rows of {owner} are complete, and an "
                f"assessment needs {MIN_ROWS}."
                + (f" Missing values: {missing}." if missing else "")
            )
        outcomes = y.to_numpy()[usable]
        columns = {name: c.array[usable] for name, c in tidied.items() if name != self.outcome}
        whole = pd.DataFrame(columns, pd.RangeIndex(len(outcomes)))
        values = whole[self.predictors]
        for name, column in [(self.outcome, outcomes), *values.items()]:
            if column.dtype == float and np.isinf(column).any():
                raise ValueError(f"Column {name!r} has infinite values. Correct or remove them.")

        rows, lost_y = data[usable], y[~usable].dropna().to_numpy()
        grouping = self._grouping(rows, whole, outcomes, None if groups is None else groups[usable])
        sample = Sample(
            rows, values, outcomes, bool(self.labels), grouping, usable, lost_y, missing
        )
        if self.labels and sample.n_scarce < 2:
            raise ValueError(
                f"The {len(outcomes)} complete rows of {owner} have {outcomes.sum():.0f} with "
                f"{self.outcome!r} = {self.event!r}. The AUC and its interval are undefined "
                "without two of each outcome."
            )
        if np.ptp(outcomes) == 0:
            raise ValueError(f"{self.outcome!r} is the same in every complete row of {owner}.")
        if groups is not None and data is self.data and len(grouping.sizes) < 2:
            raise ValueError("groups has the same label in every row. It needs two or more.")
        return sample


def check_table(data: object, owner: str) -> None:
    if not isinstance(data, pd.DataFrame):
        raise TypeError(f"{owner} must be a DataFrame. To read a file, use files.read_table(path).")
    if len(data) > MAX_ROWS:
        raise ValueError(f"{owner} has {len(data):,} rows, and the limit is {MAX_ROWS:,}.")


def check_size(n_rows: int, n_columns: int) -> None:
    if n_columns > MAX_CODED_COLUMNS or n_columns * n_rows > MAX_CELLS:
        raise ValueError(
            f"The model would have {n_rows:,} rows and {n_columns:,} columns. "
            f"The limits are {MAX_CODED_COLUMNS:,} columns and {MAX_CELLS:,} cells."
        )


def column_or_values(given: Any, data: pd.DataFrame, role: str) -> pd.Series | None:
    """Accept a column's name, or a value for each row."""
    if isinstance(given, list) and len(given) == 1:
        given = given[0]
    if given is None:
        return None
    if np.ndim(given) == 0:
        return data[labels.find(given, data, "data")]
    require_same_rows(data=data, **{role: given})
    if np.ndim(given) > 1 or len(given) != len(data):
        raise ValueError(
            f"{role} needs one column's name, or a value for each of {len(data)} rows."
        )
    column = pd.Series(given).set_axis(data.index)
    return column.rename(role) if column.name is None else column
