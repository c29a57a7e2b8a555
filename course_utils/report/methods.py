"""Choose the modelling method, and put the predictors in the form that it takes."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.compose import ColumnTransformer

from course_utils.inputs import Floats
from course_utils.learners import Linear, Logistic
from course_utils.logistic import Stack, separating
from course_utils.report.preparation import Problem
from course_utils.resampling import FitPredict
from course_utils.search import Terms


@dataclass(frozen=True)
class Method:
    """A fit-and-predict function with its inputs, and what a fit to all the rows showed."""

    name: str
    fit_predict: FitPredict
    x: Any
    x_new: Any
    selected: list[Hashable] | None = None
    redundant: list[str] = field(default_factory=list)
    separating: list[str] = field(default_factory=list)
    tunes_itself: bool = False
    warned: set[str] = field(default_factory=set)  # grows as a user's model is refitted


def imputes(model: Any) -> bool:
    """Say whether a pipeline fills in missing values itself."""
    return any(type(part).__name__.endswith("Imputer") for part in _parts(model))


def choose_method(
    problem: Problem, model: Any, select: Literal["forward", "backward"] | None, seed: int
) -> Method:
    """Wrap the user's model, or set up the default one for this kind of outcome."""
    if select is not None and (model is not None or problem.event is None):
        raise ValueError(
            "select= works only with the built-in logistic model for a binary outcome. "
            "For any other model, put the selection inside a pipeline and pass it as model=."
        )
    x, owners = problem.encode(problem.training)
    x_new = problem.new and problem.encode(problem.new)[0]
    if model is not None:
        return _wrap(model, problem, x, x_new, seed)

    rows, y = x.to_numpy(), problem.training.y
    if select != "forward" and rows.shape[1] + 1 >= len(rows):
        raise ValueError(
            f"{rows.shape[1] + 1} coefficients would fit any {len(rows)} rows exactly. Name fewer "
            "predictors, use select='forward', or pass a penalised model as model=."
        )
    has_room = rows.shape[1] < len(rows) - 1
    redundant = (
        x.columns[Stack(rows[None], np.ones((1, len(y)))).aliased()[0, 1:]].tolist()
        if has_room
        else []
    )
    if problem.event is None:
        return Method("linear regression", Linear(), rows, x_new, redundant=redundant)
    names = list(problem.training.predictors)
    membership = np.array([[False, *(owner == name for owner in owners)] for name in names])
    learner = Logistic(select, Terms(membership, np.zeros((len(names), len(names)), bool)))
    coefficients, included, fits = learner.fit(rows[None], y[None])
    selected = [name for name, chosen in zip(names, included[0], strict=True) if chosen]
    name = "logistic regression" + (f" with {select} selection" if select else "")
    unbounded = []
    if fits.separated[0]:
        used = x.loc[:, coefficients[0, 1:] != 0]
        unbounded = used.columns[separating(used.to_numpy(), learner(rows, y, rows))].tolist()
    return Method(name, learner, rows, x_new, selected if select else None, redundant, unbounded)


def _parts(model: Any) -> list[Any]:
    is_estimator = isinstance(model, BaseEstimator)
    return [model, *model.get_params(deep=True).values()] if is_estimator else []


def _wrap(model: Any, problem: Problem, x: pd.DataFrame, x_new: Any, seed: int) -> Method:
    if not isinstance(model, BaseEstimator):
        raise TypeError(f"model must be a scikit-learn estimator, such as Ridge(), not {model!r}.")
    name, is_binary = type(model).__name__, problem.event is not None
    if is_binary and not hasattr(model, "predict_proba"):
        raise ValueError(f"The outcome is binary, but {name} has no predict_proba to give risks.")
    if not is_binary and is_classifier(model):
        raise ValueError(f"The outcome is continuous, but {name} is a classifier.")

    template = clone(model)
    warned: set[str] = set()
    settings = template.get_params(deep=True)
    unseeded = (k for k, value in settings.items() if k.endswith("random_state") and value is None)
    template.set_params(**dict.fromkeys(unseeded, seed))

    def fit_predict(rows: Any, y: Floats, new_rows: Any) -> Floats:
        # Hundreds of refits would repeat each warning; the report gives it once.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            try:
                fitted = clone(template).fit(rows, y.astype(int) if is_binary else y)
            except ValueError as error:
                if "string to float" in str(error):
                    error.add_note(
                        f"The pipeline must encode these columns: {list(problem.levels)}."
                    )
                raise
            p = fitted.predict_proba(new_rows)[:, 1] if is_binary else fitted.predict(new_rows)
        warned.update(str(warning.message).partition("\n")[0] for warning in caught)
        return np.ravel(p)

    parts = _parts(model)
    tunes = any(isinstance(part, BaseEstimator) and hasattr(part, "cv") for part in parts)
    if any(isinstance(p, ColumnTransformer) or type(p).__name__.endswith("Encoder") for p in parts):
        raw_new = problem.new and problem.new.predictors
        return Method(
            name,
            fit_predict,
            problem.training.predictors,
            raw_new,
            tunes_itself=tunes,
            warned=warned,
        )
    return Method(name, fit_predict, x, x_new, tunes_itself=tunes, warned=warned)
