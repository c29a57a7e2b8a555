"""Assess a prediction model on your own data: `assess` returns a `Report`."""

from collections.abc import Hashable, Sequence
from typing import Any, Literal

import pandas as pd
from numpy.typing import ArrayLike

from course_utils.inputs import as_count
from course_utils.report.display import Report
from course_utils.report.estimates import estimate
from course_utils.report.facts import describe
from course_utils.report.methods import choose_method, imputes
from course_utils.report.preparation import prepare
from course_utils.report.worries import worries
from course_utils.resampling import MAX_RESAMPLES

__all__ = ["Report", "assess"]


def assess(
    data: pd.DataFrame,
    outcome: Hashable,
    predictors: Sequence[Hashable] | None = None,
    *,
    event: object = None,
    model: Any = None,
    new_data: pd.DataFrame | None = None,
    select: Literal["forward", "backward"] | None = None,
    groups: Hashable | ArrayLike | None = None,
    n_boot: int = 200,
    seed: int = 0,
) -> Report:
    """Fit a model for `outcome`, and estimate how well it will predict new rows.

    An outcome with two values gets logistic regression, and a numeric one linear regression.

    - `predictors`: column names. By default all, except IDs, free text and the like.
    - `event`: the label to predict, unless the labels are 0/1, yes/no or true/false.
    - `model`: a scikit-learn estimator or pipeline to use instead. It is copied, never changed.
    - `select`: stepwise selection for the logistic model, repeated in every fold and resample.
    - `groups`: a column name, or a label for each row. A group is never split between fit and test.
    - `new_data`: rows from elsewhere, for external validation.
    - `n_boot`: bootstrap resamples; 0 skips the bootstrap.

    The course's guide "Your own data" gives the rules and limits in full.
    """
    n_boot = as_count(n_boot, "n_boot", 0, MAX_RESAMPLES)
    seed = as_count(seed, "seed", 0, 2**32 - 1)
    problem = prepare(data, outcome, predictors, event, groups, new_data, imputes(model))
    method = choose_method(problem, model, select, seed)
    results = estimate(problem, method, n_boot, seed)
    return Report(
        outcome=str(problem.outcome),
        event=problem.event,
        predictors=list(problem.training.predictors.columns),
        left_out=problem.left_out,
        estimates=results.estimates,
        predictions=results.predictions,
        new_predictions=results.new_predictions,
        to_quote=results.to_quote,
        facts=describe(problem, method, results),
        worries=worries(problem, method, results),
    )
