"""Say in plain sentences what a reader of the scores should worry about."""

from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd

from course_utils.discrimination import stacked_auc
from course_utils.report.columns import DATES
from course_utils.report.correction import resamples_needed
from course_utils.report.estimates import Results, has_long_tails
from course_utils.report.facts import listed
from course_utils.report.methods import Method
from course_utils.report.preparation import LEAST_FOR_INTERVAL, Problem, Sample

_MISSING_CODES = {-9999, -999, -200, -99, 999, 9999}


def worries(problem: Problem, method: Method, results: Results) -> list[str]:
    """Return the worries, the gravest first."""
    strengths = _strengths(problem)
    measure = "R²" if problem.event is None else "AUC"
    leaks = (
        f"Possible leak: {name} alone has an {measure} of {value:.2f}. Would it really be "
        "known before the outcome? If not, leave it out. No resampling can detect this."
        for name, value in strengths.items()
        if value >= 0.95
    )
    return [
        *leaks,
        *_about_new_data(problem),
        *_about_values(problem),
        *_about_performance(problem, results),
        *_about_the_fit(problem, method, results, strengths),
        *_about_rows(problem),
        *_about_intervals(problem, results),
    ]


def _strengths(problem: Problem) -> dict[Hashable, float]:
    """Return the AUC or R² of each predictor alone."""
    strengths = {}
    for name, column in problem.training.predictors.items():
        known = column.notna().to_numpy()
        y, values = problem.training.y[known], column[known]
        if name in problem.levels:
            codes = values.factorize()[0]
            values = (np.bincount(codes, y) / np.bincount(codes))[codes]
        if np.ptp(y) == 0 or np.ptp(values) == 0:
            continue
        if problem.event is None:
            strengths[name] = np.corrcoef(values, y)[0, 1] ** 2
        else:
            strengths[name] = 0.5 + abs(float(stacked_auc(y, np.asarray(values))) - 0.5)
    return strengths


def _numbers(problem: Problem, sample: Sample) -> pd.DataFrame:
    numbers = sample.predictors.select_dtypes(float)
    numbers[problem.outcome] = sample.y
    return numbers


def _about_new_data(problem: Problem) -> Iterator[str]:
    old, new = problem.training, problem.new
    if new is None:
        return
    # Coarse predictors repeat by chance, but then the outcomes sometimes differ.
    same_x = np.isin(new.fingerprints(with_outcome=False), old.fingerprints(with_outcome=False))
    same_row = np.isin(new.fingerprints(with_outcome=True), old.fingerprints(with_outcome=True))
    if (
        same_row.sum() == same_x.sum() >= 5
        and len(set(new.fingerprints(with_outcome=False)[same_x])) >= 5
    ):
        yield (
            f"{same_row.sum():,} rows of the new data match training rows exactly. If they are the "
            "same cases, the external scores flatter: remove them."
        )
    if (
        old.groups is not None
        and new.groups is not None
        and (shared := set(old.groups) & set(new.groups))
    ):
        yield f"{len(shared):,} groups are in both the training and the new data."
    before, now = _numbers(problem, old), _numbers(problem, new)
    width = before.max() - before.min()
    if len(far := now.columns[((now > before.max() + width) | (now < before.min() - width)).any()]):
        yield (
            f"The new data lies far outside the training range in {listed(far)}. "
            "Check its units, and its codes for missing values."
        )
    if (scarce := new.n_scarce(problem.event is not None)) < 100:
        kind = "to score" if problem.event is None else "of the rarer outcome"
        yield f"The new data has only {scarce} rows {kind}, too few to judge calibration well."


def _about_values(problem: Problem) -> Iterator[str]:
    training, coded = problem.training, {}
    for name, values in _numbers(problem, training).items():
        for code in {values.min(), values.max()} & _MISSING_CODES:
            rest = values[values != code]
            if len(rest) < len(values) - 1 or abs(code - rest.median()) > 10 * rest.std():
                coded[name] = f"{code:g}"
    if coded:
        codes = sorted(set(coded.values()))
        yield (
            f"The value {' or '.join(codes)} stands out in {listed(coded)}. If it means missing, "
            f"read the file with missing={codes}."
        )
    counts = {name: training.predictors[name].value_counts() for name in problem.levels}
    if rare := [name for name in counts if counts[name].min() < 5]:
        yield (
            f"Rare categories, with under five rows, in {listed(rare)}. A built-in model that has "
            "not seen a category predicts it like the commonest one. Consider merging them."
        )
    if problem.event is None and len(np.unique(training.y)) <= 6:
        yield "The outcome has few values. If they are codes and not amounts, make it yes/no."


def _about_performance(problem: Problem, results: Results) -> Iterator[str]:
    scores = results.estimates.set_index(["model", "measure", "method"])["estimate"].to_dict()
    loss, its_name = ("rmse", "RMSE") if problem.event is None else ("brier", "Brier score")
    places = {"cross_validated": "In cross-validation", "external": "On the new data"}
    for method, where in places.items():
        slope = scores["model", "calibration_slope", method]
        if scores["model", loss, method] >= scores["intercept_only", loss, method]:
            yield f"{where} the {its_name} is no better than that of ignoring every predictor."
        elif slope < 0.8 or slope > 1.25:
            fault = "extreme" if slope < 1 else "timid"
            yield f"{where} the calibration slope is {slope:.2f}: the predictions look too {fault}."
        if abs(shift := scores.get(("model", "calibration_intercept", method), np.nan)) > 0.3:
            yield f"{where} the risks are too {'low' if shift > 0 else 'high'} on average."
    errors = (results.predictions["observed"] - results.predictions["predicted"]) ** 2
    if len(errors) >= 20 and errors.max() > errors.sum() / 2 > 1e-9 * problem.training.y.var():
        yield f"Row {errors.idxmax()} alone makes over half of the squared error. Is it a mistake?"


def _about_the_fit(
    problem: Problem, method: Method, results: Results, strengths: dict[Hashable, float]
) -> Iterator[str]:
    if method.separating:
        alone = [name for name, auc in strengths.items() if auc == 1]
        yield (
            f"Separation by {listed(alone or method.separating)}: some outcomes are predicted "
            "perfectly, so the coefficients are really infinite. Look for a leak or a rare "
            "category, or use a penalised model."
        )
    if results.bootstrap_caution:
        yield results.bootstrap_caution
    if problem.event is not None and results.predictions["predicted"].isin([0, 1]).any():
        yield (
            "Some predicted risks are exactly 0 or 1. Their log-odds are infinite, which leaves "
            "the calibration intercept and slope undefined. Read the calibration plot."
        )
    yield from (f"The model warned: {message}" for message in sorted(method.warned)[:3])


def _about_rows(problem: Problem) -> Iterator[str]:
    training, is_binary = problem.training, problem.event is not None
    n_columns = training.predictors.shape[1] + sum(len(v) - 2 for v in problem.levels.values())
    if (scarce := training.n_scarce(is_binary)) < max(50, 10 * n_columns):
        lead = "Few events: the rarer outcome has" if is_binary else "Few rows: there are"
        yield (
            f"{lead} {scarce} rows, for {n_columns} predictor column(s). Expect overfitting, "
            "and treat every figure here as rough."
        )
    if (lost := 1 - len(training.y) / training.n_given) > 0.1:
        yield (
            f"{lost:.0%} of the rows were lost to missing values. If they differ from the rest, "
            "these figures do not describe them."
        )
    if training.groups is None and problem.repeated_ids:
        yield (
            f"Values repeat in {listed(problem.repeated_ids)}. If those rows belong together, "
            "pass groups=, or the model will be tested on close relatives of its training rows."
        )
    if problem.new is None and DATES in problem.left_out.values():
        yield (
            "The rows have dates or times, and the folds ignore them. To assess a forecast, "
            "pass the earlier rows as data and the later ones as new_data."
        )


def _about_intervals(problem: Problem, results: Results) -> Iterator[str]:
    is_binary = problem.event is not None
    samples = {"corrected": problem.training if results.optimism else None, "external": problem.new}
    for method, sample in samples.items():
        if sample is None or sample.is_large(is_binary):
            continue
        if (scarce := sample.n_scarce(is_binary)) < LEAST_FOR_INTERVAL:
            found = f"there are {scarce} rows{' of the rarer outcome' if is_binary else ''}"
        else:
            found = f"the groups are worth {sample.n_units()} of equal size"
        yield f"No {method} intervals: {found}, and {LEAST_FOR_INTERVAL} are needed."
    if optimism := results.optimism:
        needed, counts = resamples_needed(optimism.n_asked), optimism.table["n_used"]
        if len(short := counts.index[counts.between(1, needed - 1)].str.replace("_", " ")):
            yield f"No corrected interval for {listed(short)}: under {needed} usable resamples."
    predictions = [p for p in (results.predictions, results.new_predictions) if p is not None]
    if not is_binary and any(map(has_long_tails, predictions)):
        yield (
            "A few large misses rule the squared error, and then no interval holds for RMSE or R². "
            "Prefer the MAE, or transform the outcome."
        )
