"""Fit one learner to many sets of rows: stacked on threads if it is ours, or else one at a time."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController
from tqdm import tqdm  # not the widget: even hidden, a notebook's thousands would flood it

from course_utils._fitting.base import Estimator, Learner
from course_utils._fitting.logistic import N_THREADS
from course_utils._inputs import Floats, Integers, as_numbers

FitPredict = Callable[[Any, Floats, Any], ArrayLike]
Split = tuple[Integers, Integers | None]  # the rows to fit, and those to predict: None for all
Attempt = Floats | ValueError  # a split's predictions, or why there are none
T = TypeVar("T")

BATCH_CELLS = 150_000  # of predictions: few enough to stay in the processor's cache
STACK_CELLS = 1_000_000  # of gathered covariates
WORTH_PROCESSES = 1.5  # seconds of work; they take about that long to start, and are kept
PATIENCE = 30  # seconds before a progress bar appears

_thread_pools = cache(ThreadpoolController)


class Refitter:
    """A learner with its data."""

    def __init__(self, learner: FitPredict | Any, x: Any, y: ArrayLike) -> None:
        self.learner: Any = Estimator(learner) if hasattr(learner, "get_params") else learner
        self.y = as_numbers(y, "y")
        if len(x) != len(self.y):
            raise ValueError(f"x has {len(x)} rows and y has {len(self.y)}. They must pair up.")
        self._shortcut = None
        if isinstance(learner, Learner):
            self.x: Any = np.asarray(x, float)
            learner.check(self.x, self.y)
            self._shortcut = learner.shortcut(self.x, self.y)
        else:
            self.x = x if isinstance(x, pd.DataFrame) else np.asarray(x)

    def run(
        self, splits: Iterable[Split], n_splits: int, judge: Callable[[list[Any], list[Any]], T]
    ) -> Iterator[T]:
        """Fit the splits in batches, and yield what `judge(splits, attempts)` makes of each."""

        def work(batch: list[Split]) -> tuple[int, T]:
            return len(batch), judge(batch, self.attempt(batch))

        first, start = [], time.perf_counter()
        with ExitStack() as stack:
            if isinstance(self.learner, Learner):
                # Without a shortcut, each fit gathers its own covariates.
                cells = BATCH_CELLS if self._shortcut else STACK_CELLS // (self.x.shape[1] + 4)
                jobs = batches(splits, max(8, cells // len(self.y)))
                n_jobs = N_THREADS if n_splits * len(self.y) > cells else 1
                pool = Parallel(n_jobs, require="sharedmem", return_as="generator")
                if n_jobs > 1:  # or the matrix library's threads would fight with ours
                    stack.enter_context(_thread_pools().limit(limits=1))
            else:
                jobs = batches(splits, 1)
                first = [work(next(jobs))]
                is_slow = (time.perf_counter() - start) * n_splits > WORTH_PROCESSES
                # A caller's own function may keep state, so it stays in this process.
                n_jobs = N_THREADS if is_slow and isinstance(self.learner, Estimator) else 1
                pool = Parallel(n_jobs, backend="loky", return_as="generator")

            bar = stack.enter_context(tqdm(total=n_splits, unit="fit", delay=PATIENCE, leave=False))
            for n_fits, verdict in chain(first, pool(map(delayed(work), jobs))):
                bar.update(n_fits)
                yield verdict

    def attempt(self, splits: Sequence[Split]) -> list[Attempt]:
        """Return each split's predictions, or the ValueError that stopped them."""
        found: dict[int, Attempt] = {
            number: ValueError("the outcome was the same in all of their rows")
            for number, (rows, _) in enumerate(splits)
            if not len(rows) or np.ptp(self.y[rows]) == 0
        }
        waiting = {number: split for number, split in enumerate(splits) if number not in found}
        if isinstance(self.learner, Learner):
            for number, p in self._stacked({n: rows for n, (rows, _) in waiting.items()}):
                wanted = splits[number][1]
                found[number] = p if wanted is None or isinstance(p, ValueError) else p[wanted]
        else:
            found |= {number: self._alone(*split) for number, split in waiting.items()}
        return [found[number] for number in range(len(splits))]

    def predict(self, rows: Integers | None, wanted: Integers | None) -> Floats:
        """Fit to `rows` and predict the `wanted` ones. None is all of them."""
        x, x_new = (self.x if r is None else self.x.take(r, axis=0) for r in (rows, wanted))
        p = self.learner(x, self.y if rows is None else self.y[rows], x_new)
        if len(p := as_numbers(p, "What fit_predict returns")) != len(x_new):
            raise ValueError(
                f"fit_predict gave {len(p)} predictions for {len(x_new)} rows of x_new."
            )
        return p

    def _alone(self, rows: Integers, wanted: Integers | None) -> Attempt:
        try:
            return self.predict(rows, wanted)
        except ValueError as error:
            return error

    def _stacked(self, row_sets: dict[int, Integers]) -> Iterator[tuple[int, Attempt]]:
        if self._shortcut and row_sets:
            counts = [np.bincount(rows, minlength=len(self.y)) for rows in row_sets.values()]
            linear, is_sound = self._shortcut(np.array(counts, float))
            for number, p, sound in zip(
                list(row_sets), self.learner.link(linear), is_sound, strict=True
            ):
                if sound:
                    del row_sets[number]
                    yield number, p
        for batch in batches(row_sets.items(), max(1, STACK_CELLS // max(1, self.x.size))):
            for numbers, rows in stacks(batch):
                try:
                    p = self.learner(self.x.take(rows, axis=0), self.y[rows], self.x)
                    yield from zip(numbers, np.asarray(p), strict=True)
                except ValueError as error:
                    yield from ((number, error) for number in numbers)


def require_most(failures: list[ValueError], n_splits: int) -> None:
    """Give up, with the learner's own error, if it failed on most splits."""
    if len(failures) > n_splits / 2:
        raise ValueError(f"{len(failures)} of {n_splits} refits failed: {failures[-1]}")


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Yield lists of `size` items, and then the rest."""
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def stacks(row_sets: Iterable[tuple[int, Integers]]) -> Iterator[tuple[list[int], Integers]]:
    """Stack the numbered row sets that are of one size."""
    by_size: dict[int, dict[int, Integers]] = defaultdict(dict)
    for number, rows in row_sets:
        by_size[len(rows)][number] = rows
    return ((list(alike), np.array(list(alike.values()))) for alike in by_size.values())
