"""Run the optimism bootstrap, and decide how far its answer can be trusted."""

import math

import pandas as pd

from course_utils.inputs import Floats
from course_utils.measures import Measures
from course_utils.report.methods import Method
from course_utils.report.preparation import Problem
from course_utils.resampling import Optimism, bootstrap_optimism

_NO_FIGURE = "There is no bootstrap-corrected figure, because {}. Use the cross-validated one."
_MEMORISES = _NO_FIGURE.format(
    "this model overfits so much that it all but memorises its rows, and the bootstrap would test "
    "it largely on rows that it has seen"
)
_TUNES = _NO_FIGURE.format(
    "this model cross-validates itself, and a resample would put copies of a row in different folds"
)
_OVERFITS = (
    "The model overfits heavily, and then the corrected scores are often still too good. "
    "Quote the cross-validated ones."
)
_LEAST = {"auc": 0, "brier": 0, "rmse": 0, "mae": 0}
_MOST = {"auc": 1, "brier": 1, "r_squared": 1}


def correct(
    problem: Problem,
    method: Method,
    measures: Measures,
    errors: tuple[Floats, Floats],
    cross_validated: dict[str, float],
    n_boot: int,
    seed: int,
) -> tuple[Optimism | None, pd.DataFrame | None, str | None]:
    """Return the bootstrap, the corrected scores if they are sound, and any caution.

    `errors` are the apparent and the cross-validated mean squared error, and `cross_validated`
    has every score.
    """
    training, is_binary = problem.training, problem.event is not None
    apparent, honest = (error + 1e-12 * training.y.var() for error in errors)
    if not n_boot:
        return None, None, None
    if apparent < 0.5 * honest:
        return None, None, _MEMORISES
    if method.tunes_itself:
        return None, None, _TUNES
    optimism = bootstrap_optimism(
        method.fit_predict,
        method.x,
        training.y,
        measures,
        n_boot,
        groups=training.groups,
        seed=seed,
    )
    table = optimism.table
    estimate = table["corrected"]
    if (
        apparent < 0.8 * honest
        and (estimate["brier"] if is_binary else estimate["rmse"] ** 2) < 0.88 * honest
    ):
        return optimism, None, _MEMORISES

    headline = table.loc["auc" if is_binary else "r_squared"]
    overfits = headline["optimism"] > max(0.03, 1.5 * headline["spread"])
    ends = _intervals(table, pd.Series(cross_validated, dtype=float))
    has_enough = (table["n_used"] >= resamples_needed(n_boot)) & training.is_large(is_binary)
    ends = ends.where(has_enough & estimate.notna(), axis="index")
    ends.insert(0, "estimate", estimate.clip(*_limits(estimate.index)))
    return optimism, ends, _OVERFITS if overfits else None


def resamples_needed(n_boot: int) -> int:
    """Return how many resamples must give a score for it to have an interval."""
    return max(50, math.ceil(0.99 * n_boot))


def _intervals(table: pd.DataFrame, cross_validated: pd.Series) -> pd.DataFrame:
    """Allow for sampling, for doubt about the correction, and for cross-validation's opinion.

    Heavy overfitting widens an interval. Withholding it would leave one to lucky samples alone.
    `benchmarks/coverage.py` measures how often these hold.
    """
    reach = 1.96 * table["spread"] + table["optimism"].abs() / 2
    both = pd.concat([table["corrected"], cross_validated], axis="columns")
    ends = pd.DataFrame({"low": both.min(axis=1) - reach, "high": both.max(axis=1) + reach})
    return ends.clip(*_limits(ends.index), axis="index")


def _limits(measures: pd.Index) -> list[pd.Series]:
    return [pd.Series(limits).reindex(measures) for limits in (_LEAST, _MOST)]
