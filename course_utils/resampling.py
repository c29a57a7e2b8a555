"""Refit a whole modelling method on folds and on bootstrap resamples.

A method is any function `fit_predict(x, y, x_new)`. Those in `learners` are refitted many at once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from tqdm.auto import tqdm

from course_utils.inputs import Floats, Integers, as_count, as_numbers, require_same_rows
from course_utils.learners import Learner
from course_utils.logistic import N_THREADS
from course_utils.measures import BRIER, Measures

FitPredict = Callable[[Any, Floats, Any], ArrayLike]
Score = Callable[[Floats, Floats], Any]

MAX_RESAMPLES = 10_000
BATCH_CELLS = 1_000_000
LONG_WORK = 30_000_000  # cells refitted; from here on a run takes seconds, and shows progress


@dataclass(frozen=True)
class Optimism:
    """The result of `bootstrap_optimism`."""

    table: pd.DataFrame  # a row a score: apparent, optimism, corrected, spread, n_used
    n_asked: int
    n_used: int  # resamples that could be fitted; `table` counts those that gave each score
    out_of_bag_error: float = field(repr=False)  # squared error of rows left out, for .632


def bootstrap_optimism(
    fit_predict: FitPredict,
    x: Any,
    y: ArrayLike,
    score: Score = BRIER,
    n_boot: int = 200,
    *,
    groups: ArrayLike | None = None,
    seed: int = 0,
) -> Optimism:
    """Correct apparent scores by how much refits flatter themselves on their own resamples.

    `score(y, p)` returns a number or a dict of them. `optimism` is the mean of its value on the
    resample minus its value on the original rows, so it is negative for a loss, and `corrected`
    is `apparent - optimism`. `spread` is the standard deviation of that gap over resamples.

    With `groups`, whole groups are resampled. A resample is skipped if its outcome is constant or
    the method raises ValueError on it. A score is NaN if most resamples leave it undefined.
    Do not trust the result for a method that memorises its rows.
    """
    n_boot = as_count(n_boot, "n_boot", 1, MAX_RESAMPLES)
    require_same_rows(x=x, y=y, groups=groups)
    x, outcomes = _as_data(fit_predict, x, y)
    n_rows = len(outcomes)
    apparent = _scores(score, outcomes[None], _predict(fit_predict, x, outcomes, x)[None]).iloc[0]

    def judge(rows: Integers, p: Floats) -> tuple[pd.DataFrame, Floats]:
        on_resample = _scores(score, outcomes[rows], np.take_along_axis(p, rows, axis=1))
        gaps = on_resample - _scores(score, np.broadcast_to(outcomes, p.shape), p)
        left_out = np.ones(p.shape, bool)
        np.put_along_axis(left_out, rows, False, axis=1)
        return gaps, np.array([(left_out * (outcomes - p) ** 2).sum(axis=0), left_out.sum(axis=0)])

    resamples = _bootstrap_rows(n_rows, n_boot, groups=groups, seed=seed)
    found, out_of_bag = [], np.zeros((2, n_rows))
    for _, (batch, errors) in _refit(fit_predict, x, outcomes, resamples, n_boot, judge):
        found.append(batch)
        out_of_bag += errors
    gaps = pd.concat(found).replace([np.inf, -np.inf], np.nan)
    optimism = gaps.mean().where(gaps.count() > len(gaps) / 2)
    columns = {"apparent": apparent, "optimism": optimism, "corrected": apparent - optimism}
    table = pd.DataFrame({**columns, "spread": gaps.std(), "n_used": gaps.count()})
    total, times = out_of_bag[:, out_of_bag[1] > 0]
    return Optimism(table, n_boot, len(gaps), float(pd.Series(total / times).mean()))


def out_of_fold(fit_predict: FitPredict, x: Any, y: ArrayLike, fold: ArrayLike) -> Floats:
    """Predict each row from a fit to the rows of all the other folds; `fold` labels the rows.

    A fold is left as NaN if the other rows' outcome is constant or the method raises ValueError.
    """
    require_same_rows(x=x, y=y, fold=fold)
    x, outcomes = _as_data(fit_predict, x, y)
    labels = _as_labels(fold, "fold", len(outcomes))
    n_folds = as_count(int(labels.max()) + 1, "The number of folds", 2, MAX_RESAMPLES)
    kept = (np.flatnonzero(labels != k) for k in range(n_folds))
    predicted = np.full(len(outcomes), np.nan)
    for folds, p in _refit(fit_predict, x, outcomes, kept, n_folds, lambda _, p: p):
        fit, row = np.nonzero(labels == np.array(folds)[:, None])
        predicted[row] = p[fit, row]
    return predicted


def bootstrap_scores(
    y: ArrayLike,
    p: ArrayLike,
    score: Score = BRIER,
    n_boot: int = 1000,
    *,
    groups: ArrayLike | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Score fixed predictions on resamples of their rows. Nothing is refitted.

    The table has a row for each resample, and its quantiles are percentile intervals.
    """
    n_boot = as_count(n_boot, "n_boot", 1, MAX_RESAMPLES)
    require_same_rows(y=y, p=p, groups=groups)
    outcomes, predicted = as_numbers(y, "y"), as_numbers(p, "p")
    if len(outcomes) != len(predicted):
        raise ValueError(f"y has {len(outcomes)} values and p has {len(predicted)}.")
    resamples = _bootstrap_rows(len(outcomes), n_boot, groups=groups, seed=seed)
    batches = _batches(resamples, max(1, BATCH_CELLS // (5 * len(outcomes))))
    stacks = (rows for batch in batches for _, rows in _stacks(batch))
    return pd.concat((_scores(score, outcomes[r], predicted[r]) for r in stacks), ignore_index=True)


def _batches(row_sets: Iterable[Integers], size: int) -> Iterator[list[tuple[int, Integers]]]:
    numbered = enumerate(row_sets)
    return iter(lambda: list(islice(numbered, size)), [])


def _stacks(batch: Iterable[tuple[int, Integers]]) -> Iterator[tuple[list[int], Integers]]:
    """Stack the numbered row sets that are of one size."""
    by_size: dict[int, dict[int, Integers]] = defaultdict(dict)
    for number, rows in batch:
        by_size[len(rows)][number] = rows
    return ((list(alike), np.array(list(alike.values()))) for alike in by_size.values())


def _bootstrap_rows(
    n_rows: int, n_boot: int, *, groups: ArrayLike | None = None, seed: int = 0
) -> Iterator[Integers]:
    """Yield the row numbers of each resample: rows, or whole groups, drawn with replacement."""
    rng = np.random.default_rng(seed)
    if groups is None:
        return (rng.integers(n_rows, size=n_rows) for _ in range(n_boot))
    labels = _as_labels(groups, "groups", n_rows)
    n_groups = labels.max() + 1
    draws = (rng.integers(n_groups, size=n_groups) for _ in range(n_boot))
    return (np.repeat(np.arange(n_rows), np.bincount(d, minlength=n_groups)[labels]) for d in draws)


def _as_labels(values: ArrayLike, name: str, n_rows: int) -> Integers:
    labels = pd.factorize(np.ravel(values))[0]
    if len(labels) != n_rows or labels.min() < 0:
        raise ValueError(f"{name} must have one label for each of the {n_rows} rows, none missing.")
    if labels.max() == 0:
        raise ValueError(f"{name} has the same label in every row. It needs two or more.")
    return labels


def _as_data(fit_predict: FitPredict, x: Any, y: ArrayLike) -> tuple[Any, Floats]:
    outcomes = as_numbers(y, "y")
    if len(x) != len(outcomes):
        raise ValueError(f"x has {len(x)} rows and y has {len(outcomes)}. They must pair up.")
    keeps_names = isinstance(x, pd.DataFrame) and not isinstance(fit_predict, Learner)
    return (x if keeps_names else np.asarray(x)), outcomes


def _predict(fit_predict: FitPredict, x: Any, y: Floats, x_new: Any) -> Floats:
    p = as_numbers(fit_predict(x, y, x_new), "What fit_predict returns")
    if len(p) != len(x_new):
        raise ValueError(f"fit_predict gave {len(p)} predictions for {len(x_new)} rows of x_new.")
    return p


def _scores(score: Score, y: Floats, p: Floats) -> pd.DataFrame:
    if isinstance(score, Measures):
        return pd.DataFrame(score(y, p))
    name = getattr(score, "__name__", "score")
    values = map(score, y, p)
    return pd.DataFrame(v if isinstance(v, Mapping | pd.Series) else {name: v} for v in values)


def _refit(
    fit_predict: FitPredict,
    x: Any,
    y: Floats,
    row_sets: Iterable[Integers],
    n_sets: int,
    judge: Callable[[Integers, Floats], Any],
) -> Iterator[tuple[list[int], Any]]:
    """Fit to each set of rows and predict all rows; yield the sets' numbers and `judge`'s word."""
    stacks = isinstance(fit_predict, Learner)
    batch_size = max(1, BATCH_CELLS // (np.size(x) + 4 * len(y))) if stacks else 1
    failures = ["the outcome was the same in all of their rows"]

    def run(batch: list[tuple[int, Integers]]) -> list[tuple[list[int], Any]]:
        judged = []
        for numbers, rows in _stacks(entry for entry in batch if np.ptp(y[entry[1]]) > 0):
            try:
                if stacks:
                    p = np.asarray(fit_predict(x.take(rows, axis=0), y[rows], x))
                else:
                    p = _predict(fit_predict, x.take(rows[0], axis=0), y[rows[0]], x)[None]
            except ValueError as error:
                failures.append(str(error))
            else:
                judged.append((numbers, judge(rows, p)))
        return judged

    # A caller's own function may not be safe to run on threads.
    workers = N_THREADS if stacks and n_sets > batch_size else 1
    slowness = 200 if not stacks else 10 if getattr(fit_predict, "select", None) else 1
    is_short, n_used = np.size(x) * n_sets * slowness < LONG_WORK, 0
    with tqdm(total=n_sets, unit="fit", disable=is_short, leave=False) as bar:
        pool = Parallel(workers, require="sharedmem", return_as="generator")
        for judged in pool(map(delayed(run), _batches(row_sets, batch_size))):
            bar.update(min(batch_size, n_sets - bar.n))
            n_used += sum(len(numbers) for numbers, _ in judged)
            yield from judged
    if n_used < n_sets / 2:
        raise ValueError(f"{n_sets - n_used} of {n_sets} refits failed: {failures[-1]}")
