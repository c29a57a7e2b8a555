"""Modelling methods as fit-and-predict functions: `method(x, y, x_new)` returns predictions."""

from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from course_utils.inputs import Flags, Floats, as_outcome, require_same_rows
from course_utils.logistic import Fits, Stack
from course_utils.search import Terms, search

MOST_LOG_ODDS = 30  # as in R's glm, so that a separated fit never predicts exactly 0 or 1


class Learner(ABC):
    """A method that can also fit a stack of data sets in one call.

    `x` is (..., rows, covariates) and `y` is (..., rows). `x_new` is either one set of rows for
    every fit to predict, or a stack with a set for each.
    """

    def __call__(self, x: ArrayLike, y: ArrayLike, x_new: ArrayLike) -> Floats:
        require_same_rows(x=x, y=y)
        rows, outcomes, new_rows = (np.asarray(values, float) for values in (x, y, x_new))
        if rows.ndim < 2 or rows.shape[:-1] != outcomes.shape:
            raise ValueError(
                f"x needs a row for each y, but they are {rows.shape} and {outcomes.shape}."
            )
        if not all(np.isfinite(values).all() for values in (rows, outcomes, new_rows)):
            raise ValueError("x, y and x_new must have no missing or infinite values.")
        flat_y = outcomes.reshape(-1, outcomes.shape[-1])
        fitted = self.coefficients(rows.reshape(*flat_y.shape, rows.shape[-1]), flat_y)
        fitted = fitted.reshape(*outcomes.shape[:-1], -1)
        return self.link(fitted[..., :1] + np.matvec(new_rows, fitted[..., 1:]))

    @abstractmethod
    def coefficients(self, x: Floats, y: Floats) -> Floats:
        """Return an intercept and slopes for each data set of a stack."""

    def link(self, linear: Floats) -> Floats:
        """Turn the linear predictor into a prediction."""
        return linear


class InterceptOnly(Learner):
    """Predict the training mean for everyone."""

    def coefficients(self, x: Floats, y: Floats) -> Floats:
        return np.column_stack([y.mean(axis=1), np.zeros_like(x[:, 0])])


class Linear(Learner):
    """Least squares. A constant column gets no weight."""

    def coefficients(self, x: Floats, y: Floats) -> Floats:
        centre, level = x.mean(axis=1, keepdims=True), y.mean(axis=1, keepdims=True)
        scale = np.where(np.ptp(x, axis=1) > 0, x.std(axis=1), np.inf)
        pairs = zip((x - centre) / scale[:, None], y - level, strict=True)
        slopes = np.array([np.linalg.lstsq(*pair, rcond=1e-10)[0] for pair in pairs]) / scale
        return np.column_stack([level[:, 0] - np.vecdot(centre[:, 0], slopes), slopes])


@dataclass(frozen=True)
class Logistic(Learner):
    """Unpenalised logistic regression, after stepwise selection by AIC if `select` is given."""

    select: Literal["forward", "backward"] | None = None
    terms: Terms | None = None  # which columns move together; by default each moves alone

    def __post_init__(self) -> None:
        if self.select not in (None, "forward", "backward"):
            raise ValueError(f"select must be 'forward', 'backward' or None, not {self.select!r}.")

    def coefficients(self, x: Floats, y: Floats) -> Floats:
        return self.fit(x, y)[0]

    def fit(self, x: Floats, y: Floats) -> tuple[Floats, Flags, Fits]:
        """Return the coefficients for a stack, with the terms chosen and the fits."""
        as_outcome(y.ravel())
        stack, terms = Stack(x, y), self.terms or Terms.one_per_column(x.shape[2])
        if self.select == "backward" and stack.n_columns >= stack.n_rows:
            raise ValueError(f"Backward selection needs more than {stack.n_columns} rows to start.")
        steps = search(stack, terms, forward=self.select == "forward")
        (step,) = deque(islice(steps, None if self.select else 1), maxlen=1)
        coefficients, fits = stack.estimate(terms.model(step.included), step.margin)
        return coefficients, step.included, fits

    def link(self, linear: Floats) -> Floats:
        return expit(linear.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS))
