"""What a reader should worry about in the rows and columns, whatever the model."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import compress

import numpy as np
import pandas as pd
from scipy import stats

from course_utils._inputs import Floats
from course_utils.report import roles
from course_utils.report.copies import fingerprints
from course_utils.report.facts import listed, strongest
from course_utils.report.preparation import Problem
from course_utils.report.samples import Sample

_NINES = [sign * (10**n - 1) for n in range(1, 10) for sign in (1, -1)]
_MISSING_CODES = [0, -1, -7, -8, -88, -100, -200, 77, 88, 98, 99.9, 777, 888, 998, 999.9, *_NINES]
_YEAR = re.compile(r"(?!.*(birth|born|buil))(.*\b(year|yr|date|dt)\b.*)")
_CLOCK = re.compile(r"period|time(stamp)?")
_CYCLES = {"month": 12, "week": 53, "day": 31, "quarter": 4}
_PREDICTION = re.compile(r"\b(risks?|prob(abilit\w+)?|pred(ict\w+)?|forecast|fitted|p ?hat)\b")


def about_leaks(problem: Problem, scores: pd.Series) -> Iterator[str]:
    """Worry about a predictor, or about cross-validated `scores`, too good to be true."""
    name, measure = ("R²", "r_squared") if problem.event is None else ("AUC", "auc")
    strong = {column: s for column, s in problem.training.strengths.items() if s >= 0.95}
    for column, value in strong.items():
        yield (
            f"Possible leak: {column} alone has an {name} of {value:.2f}. Would it really be "
            "known before the outcome? If not, leave it out. No resampling can detect this."
        )
    if not strong and scores[measure] >= 0.99:
        yield (
            f"Possible leak: an {name} of {scores[measure]:.3f} is almost perfect. Is the outcome "
            f"worked out from the predictors? {strongest(problem)}"
        )
    for column in problem.predictors:
        is_label = problem.taken.get(column) == "groups" or "ID" in problem.doubts.get(column, "")
        if is_label and column not in problem.offered:
            yield f"The model takes {column} as a predictor, though it labels rows or groups."


def about_the_design(problem: Problem, has_new_data: bool) -> Iterator[str]:
    """Worry about the ways in which the scores could answer the wrong question."""
    training = problem.training
    for name, column in training.values.select_dtypes(float).items():
        is_risk = training.is_binary and column.between(0, 1).all() and column.nunique() > 2
        if _PREDICTION.search(roles.words(name)) or (is_risk and len(problem.predictors) == 1):
            yield (
                f"If {name} holds finished predictions, use assess_predictions. Fitting a new "
                "model to them repairs their calibration, so these scores are not theirs."
            )
    if times := [name for name, why in problem.doubts.items() if why == roles.FOLLOW_UP]:
        yield (
            f"{listed(times)} may be how long each case was followed. If so, censoring is ignored: "
            "a case that left early counts as free of the event. That needs a survival model "
            "(notebook 15)."
            + (
                " As a predictor it also leaks the outcome."
                if set(times) & {*problem.predictors}
                else ""
            )
        )
    clocks = [name for name in problem.tidied if name not in times and _is_clock(problem, name)]
    remedies = [repr(name) for name in clocks]
    remedies += ["data.index"] * isinstance(problem.data.index, pd.DatetimeIndex | pd.PeriodIndex)
    if remedies and problem.time is None and not has_new_data:
        alone = " in place of the groups" if problem.groups is not None else ""
        yield (
            f"The folds ignore the order of {listed(clocks) or 'the index'}. If the model is to "
            f"predict later times, these scores may flatter it: pass time={remedies[0]}{alone}."
        )
    repeated = [name for name, why in problem.doubts.items() if why in roles.GROUPING]
    repeated += [
        name
        for name, column in training.values.select_dtypes("category").items()
        if column.nunique() >= roles.MANY_LEVELS and name not in repeated
    ]
    if problem.may_guess and not training.grouping.by and repeated:
        yield (
            f"Rows that share a label of {listed(repeated)} were not kept together. If the model "
            f"is to predict for new ones, these scores may flatter it: pass groups={repeated[0]!r}."
        )
    if (grouping := training.grouping).has_many_copies:
        yield (
            f"{grouping.n_repeats:,} rows repeat {grouping.shared} of another, and were "
            "kept with it in case they are copies. If they were entered twice, or oversampled, "
            "remove them. If every row is a separate case, pass groups=False."
        )


def about_codes(problem: Problem) -> Iterator[str]:
    """Worry about numbers that may stand for a missing value."""
    strays = defaultdict(list)
    for name, values in _numbers(problem, problem.training).items():
        for code in _stray_codes(values.dropna().to_numpy()):
            strays[code].append(name)
    for code, names in strays.items():
        remedy = f"use data.replace({dict.fromkeys(names, code)}, float('nan'))"
        if "source" in problem.data.attrs:
            remedy = f"read the file with missing={ {name: [code] for name in names} }"
        yield f"The value {code} stands out in {listed(names)}. If it means missing, {remedy}."


def about_the_values(problem: Problem) -> Iterator[str]:
    """Worry about lost rows, and values that are too few."""
    training = problem.training
    yield from about_lost_rows(training)
    categories = training.values.select_dtypes("category")
    if rare := [name for name in categories if categories[name].value_counts().between(1, 4).any()]:
        yield (
            f"Rare categories, with under five rows, in {listed(rare)}. Some refits never see "
            "them, and must guess. Consider merging them."
        )
    if not training.is_binary and len(np.unique(training.y)) <= 6:
        yield "The outcome has few values. If they are codes and not amounts, make it yes/no."


def about_lost_rows(sample: Sample) -> Iterator[str]:
    """Compare the outcomes of the rows that were lost with those of the rest."""
    kept, lost, share = sample.y, sample.lost_y, 1 - sample.is_usable.mean()
    differs, contrast = False, ""
    if len(lost) > 1:
        standard_error = np.concatenate([kept, lost]).std() * np.sqrt(1 / len(kept) + 1 / len(lost))
        differs = abs(lost.mean() - kept.mean()) > stats.norm.ppf(0.995) * standard_error
        contrast = f" Their mean outcome is {lost.mean():,.5g}, against {kept.mean():,.5g}."
        if sample.is_binary:
            contrast = (
                f" They held {lost.sum():,.0f} of the {lost.sum() + kept.sum():,.0f} events, "
                f"a rate of {lost.mean():.0%} against {kept.mean():.0%} in the rest."
            )
    if differs or share > 0.1:
        yield (
            f"{share:.0%} of the rows were lost to missing values.{contrast} "
            "These figures may not describe such rows (see notebook 14)."
        )


def about_new_data(problem: Problem, new: Sample) -> Iterator[str]:
    """Worry about new rows that are not new, or not comparable."""
    old = problem.training
    before, now = (_numbers(problem, sample) for sample in (old, new))
    seen, fresh = (
        s.values.set_axis(range(s.values.shape[1]), axis=1).assign(y=s.y) for s in (old, new)
    )
    n_same, by_chance = (
        np.isin(fingerprints(fresh, shuffled=shuffled), fingerprints(seen)).sum()
        for shuffled in (False, True)
    )
    if n_same >= 5 + 3 * by_chance:
        yield (
            f"{n_same:,} rows of the new data match training rows exactly. If they are the "
            "same cases, the external scores flatter: remove them."
        )
    for name in old.grouping.by:
        if (
            name in new.rows
            and name in old.rows
            and (shared := {*old.rows[name].dropna()} & {*new.rows[name]})
        ):
            yield f"{len(shared):,} groups of {name} are in both the training and the new data."
    width = before.max() - before.min()
    if len(far := now.columns[((now > before.max() + width) | (now < before.min() - width)).any()]):
        yield (
            f"The new data lies far outside the training range in {listed(far)}. "
            "Check its units, and its codes for missing values."
        )
    yield from (f"In the new data, {worry}" for worry in about_lost_rows(new))


def _is_clock(problem: Problem, name: Hashable) -> bool:
    """Say whether a column could order the rows in time. Months that come round again cannot."""
    column, words = problem.tidied[name].dropna(), roles.words(name)
    if name == problem.outcome or column.dtype != float:
        return problem.doubts.get(name) == roles.DATES
    if words in _CYCLES:
        return bool(column.max() > _CYCLES[words] or column.is_monotonic_increasing)
    is_year = _YEAR.fullmatch(words) and (column.min() > 1000 or " " not in words)
    return column.nunique() > 1 and bool(is_year or _CLOCK.fullmatch(words))


def _numbers(problem: Problem, sample: Sample) -> pd.DataFrame:
    numbers = sample.values.select_dtypes(float)
    numbers[problem.outcome] = sample.y
    return numbers


def _stray_codes(values: Floats) -> Iterator[float]:
    """Yield the usual codes for a missing value that lie apart from a column's other values."""
    codes = list(compress(_MISSING_CODES, pd.Index(_MISSING_CODES).isin(values)))
    if not codes or not len(rest := values[~np.isin(values, codes)]):
        return
    levels = np.unique(rest)
    step = np.median(np.diff(levels)) if len(levels) > 1 else 1
    for code in codes:
        count, gap = np.count_nonzero(values == code), max(levels[0] - code, code - levels[-1])
        is_spike = code and count >= max(5, 3 * len(rest) / len(levels))
        is_far = gap > rest.std() * (1 if count >= 3 else 4)
        if gap > 3 * step and (is_far or is_spike) and (code or len(levels) > 5):
            yield code
