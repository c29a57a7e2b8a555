"""Score a method and the intercept-only model in each of the four ways."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from course_utils.discrimination import auc_interval, stacked_auc
from course_utils.inputs import Floats, Integers
from course_utils.learners import InterceptOnly
from course_utils.measures import BINARY, CONTINUOUS, Measures, mean_squared_error
from course_utils.report.correction import correct
from course_utils.report.methods import Method
from course_utils.report.preparation import Problem, Sample
from course_utils.resampling import Optimism, bootstrap_scores, out_of_fold

N_FOLDS = 10
N_EXTERNAL_RESAMPLES = 500
LONG_TAILS = 2  # of excess kurtosis, which is 0 for normal errors
MODELS = ["model", "intercept_only"]
METHODS = ["apparent", "cross_validated", "corrected", "external"]


@dataclass(frozen=True)
class Results:
    """The estimates, and how the resampling went."""

    estimates: pd.DataFrame
    predictions: pd.DataFrame  # observed, predicted (out of fold) and fold, for each usable row
    new_predictions: pd.DataFrame | None
    optimism: Optimism | None
    bootstrap_caution: str | None

    @property
    def to_quote(self) -> str:
        if self.new_predictions is not None:
            return "external"
        return "corrected" if self.optimism and not self.bootstrap_caution else "cross_validated"


def estimate(problem: Problem, method: Method, n_boot: int, seed: int) -> Results:
    """Cross-validate, bootstrap and, with new data, validate externally."""
    training, is_binary = problem.training, problem.event is not None
    fold = _deal_folds(training, is_binary, seed)
    no_columns = np.empty((len(training.y), 0))
    new_columns = problem.new and np.empty((len(problem.new.y), 0))
    rival = Method("intercept only", InterceptOnly(), no_columns, new_columns)
    ours, theirs = (_score(problem, each, fold, n_boot, seed) for each in (method, rival))
    estimates = pd.concat([ours.estimates, theirs.estimates], keys=MODELS, names=["model"])
    return replace(ours, estimates=estimates.reset_index())


def _deal_folds(sample: Sample, is_binary: bool, seed: int) -> Integers:
    y = sample.y
    groups = None if sample.groups is None else pd.factorize(sample.groups)[0]
    most = sample.n_scarce(is_binary)
    if groups is not None and (most := min(most, groups.max() + 1)) < 2:
        raise ValueError("groups has the same label in every row. It needs two or more.")
    plain, grouped = (StratifiedKFold, StratifiedGroupKFold) if is_binary else (KFold, GroupKFold)
    splitter = (plain if groups is None else grouped)(
        min(N_FOLDS, most), shuffle=True, random_state=seed
    )
    fold = np.empty(len(y), np.intp)
    for number, (_, held_out) in enumerate(splitter.split(y, y, groups)):
        fold[held_out] = number
    return fold


def _score(problem: Problem, method: Method, fold: Integers, n_boot: int, seed: int) -> Results:
    training, y = problem.training, problem.training.y
    measures = CONTINUOUS if problem.event is None else BINARY
    apparent = np.asarray(method.fit_predict(method.x, y, method.x))
    held_out = out_of_fold(method.fit_predict, method.x, y, fold)
    predictions = pd.DataFrame(
        {"observed": y, "predicted": held_out, "fold": fold}, training.predictors.index
    )
    done = ~np.isnan(held_out)
    cross_validated = _cross_validated(measures, y[done], held_out[done], fold[done])
    if isinstance(method.fit_predict, InterceptOnly):
        # Its predictions differ only from fold to fold, which is nothing to take a slope of.
        cross_validated["calibration_slope"] = np.nan
    found = {
        "apparent": _points(measures(y, apparent)),
        "cross_validated": _points(cross_validated),
    }

    errors = mean_squared_error(y, apparent), mean_squared_error(y[done], held_out[done])
    optimism, corrected, caution = correct(
        problem, method, measures, errors, cross_validated, n_boot, seed
    )
    if corrected is not None:
        found["corrected"] = corrected
    new_predictions = None
    if problem.new:
        p = np.asarray(method.fit_predict(method.x, y, method.x_new))
        found["external"] = _external(measures, problem.new, p, y.mean(), seed)
        columns = {"observed": problem.new.y, "predicted": p}
        new_predictions = pd.DataFrame(columns, problem.new.predictors.index)
    for name, rows in [("corrected", predictions), ("external", new_predictions)]:
        if problem.event is None and name in found and has_long_tails(rows):
            squared = found[name].index.str.startswith(("rmse", "r_squared"))
            found[name].loc[squared, ["low", "high"]] = np.nan

    names = dict.fromkeys(name for table in found.values() for name in table.index)
    index = pd.MultiIndex.from_product([list(names), METHODS], names=["measure", "method"])
    estimates = pd.concat(found).swaplevel().reindex(index)
    return Results(estimates, predictions, new_predictions, optimism, caution)


def has_long_tails(predictions: pd.DataFrame) -> bool:
    """Say whether a few large misses rule the squared error, so that no interval holds for it."""
    return bool((predictions["observed"] - predictions["predicted"]).kurtosis() > LONG_TAILS)


def _points(scores: dict[str, Floats]) -> pd.DataFrame:
    estimates = {name: float(value) for name, value in scores.items()}
    return pd.DataFrame({"estimate": estimates, "low": np.nan, "high": np.nan})


def _cross_validated(measures: Measures, y: Floats, p: Floats, fold: Integers) -> dict[str, Any]:
    scores: dict[str, Any] = measures(y, p)
    if "auc" in scores:
        # Pooling would rank the predictions of different fits against each other.
        each = [float(stacked_auc(y[fold == k], p[fold == k])) for k in np.unique(fold)]
        scores["auc"] = pd.Series(each).mean()  # a fold with one outcome has no AUC, and is skipped
    return scores


def _external(
    measures: Measures, new: Sample, p: Floats, training_mean: float, seed: int
) -> pd.DataFrame:
    """Score fixed predictions, with DeLong's interval for the AUC and percentile ones otherwise."""
    y, is_binary = new.y, measures is BINARY
    if not is_binary:

        def against_training_mean(y: Floats, p: Floats) -> Floats:
            return 1 - mean_squared_error(y, p) / np.mean((y - training_mean) ** 2, axis=-1)

        measures = Measures(measures.scores | {"r_squared_vs_training_mean": against_training_mean})
    table = _points(measures(y, p))
    if not new.is_large(is_binary):
        return table
    draws = bootstrap_scores(y, p, measures, N_EXTERNAL_RESAMPLES, groups=new.groups, seed=seed)
    bounds = draws.quantile([0.025, 0.975]).T
    table[["low", "high"]] = bounds.where(draws.notna().all() & table["estimate"].notna(), axis=0)
    if is_binary and new.groups is None:
        delong = auc_interval(y, p)
        table.loc["auc", ["low", "high"]] = delong.low, delong.high
    return table
