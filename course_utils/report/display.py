"""The report that `assess` returns, in Jupyter and as a file."""

import datetime
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import display

from course_utils import plots, saving
from course_utils.plots.style import image_tag
from course_utils.report import figures, tables
from course_utils.report.estimates import METHODS

_MARK = "model-assessment-course report"


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """An assessment. Show it in Jupyter, `print` it, or `save` it."""

    outcome: str
    event: str | None  # None for a continuous outcome
    predictors: list[Hashable]
    left_out: dict[Hashable, str]  # each column that was set aside, and why
    columns: pd.DataFrame  # role, reason, range, missing, and the AUC or R² alone
    estimates: pd.DataFrame  # tidy: model, measure, method, estimate, low, high
    rounds: pd.DataFrame  # the scores of each shuffle, or of each forward fold
    predictions: pd.DataFrame  # observed, predicted (out of fold) and fold, in the first shuffle
    new_predictions: pd.DataFrame | None  # observed and predicted, for each new row used
    to_quote: str  # "external" if there are new rows, and otherwise "cross_validated"
    facts: dict[str, str]
    worries: list[str]
    methods: str  # a paragraph, with its sources
    fit: Any  # to all the rows: a statsmodels result, or a copy of the estimator
    coefficients: pd.DataFrame | None  # estimate, se, low and high, for a regression
    source: str  # names the data
    is_forward: bool  # the cross-validated low and high are then a range, not an interval
    _predict: Callable[[pd.DataFrame], pd.Series] | None

    @property
    def table(self) -> pd.DataFrame:
        """The model's own estimates, with a row for each measure and a column for each method."""
        ours = self.estimates[self.estimates["model"] == "model"]
        wide = ours.pivot(index="measure", columns="method", values="estimate")
        return wide.loc[ours["measure"].unique(), METHODS].rename_axis(index=None, columns=None)

    @property
    def quoted(self) -> pd.DataFrame:
        """The scores to quote, as text: with their intervals, and beside the rival's."""
        chosen = self.estimates[self.estimates["method"] == self.to_quote]
        if self.to_quote != "external":  # calibration is for the bootstrap, or for new data
            chosen = chosen[~chosen["measure"].str.startswith("calibration")]
        is_range = self.is_forward and self.to_quote != "external"
        name = self.to_quote + " (range)" * is_range
        return tables.wide(chosen, "model").rename(columns={"model": name})

    def predict(self, rows: pd.DataFrame) -> pd.Series:
        """Predict from the fit to all the data. A row that lacks a value it needs gets NaN."""
        if self._predict is None:
            raise ValueError(
                "These were finished predictions, so there is no model to predict with."
            )
        return self._predict(rows)

    def draw(self, *, new: bool = False, square: bool = False) -> str:
        """Draw the out-of-fold predictions, or those for the `new` data; return the alt text."""
        is_new = new or self.fit is None
        predictions = self.new_predictions if is_new else self.predictions
        if predictions is None:
            raise ValueError("There are no new predictions to draw. Give assess some new_data.")
        title = "Predictions for the new data" if is_new else "Out-of-fold predictions"
        rows = predictions.dropna(subset="predicted")
        y, p = rows["observed"].to_numpy(), rows["predicted"].to_numpy()
        with plots.course_style():
            if self.event is None:
                figures.residual_panels(title, y, p)
                return f"Observed values and residuals against the {title.lower()}."
            figures.risk_panels(title, y, p, square=square)
        return f"Calibration, risks by outcome, ROC and decision curves of the {title.lower()}."

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report as one offline HTML file. Only an earlier report is ever replaced."""
        target = Path(path).expanduser()
        if target.suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"A report is a web page, so {target.name} should end in .html.")
        if not target.parent.is_dir():
            raise FileNotFoundError(f"There is no folder {target.parent} to save the report in.")
        if target.exists() and target.stat().st_size and _MARK.encode() not in target.read_bytes():
            raise FileExistsError(f"{target} is not an earlier report. Choose another name.")
        page = self._parts(datetime.date.today()).page(self._figures(), _MARK)
        saving.replace(target.resolve(), str(page))

    def __repr__(self) -> str:
        facts = (f"{heading}: {text}" for heading, text in self.facts.items())
        scores = [f"\n{t.to_string()}" for t in (self.quoted, self._others()) if not t.empty]
        roles = self.columns.to_string(float_format="{:.2f}".format, na_rep="")
        worries = (f"- {worry}" for worry in self.worries)
        return "\n".join([*facts, *scores, "", *worries, "", roles])

    def _repr_html_(self) -> str:
        parts = self._parts()
        return str(parts.top() + parts.images(self._figures()) + parts.bottom())

    def _ipython_display_(self) -> None:
        # The figure goes out as an image of its own, so that a notebook's text stays comparable.
        parts = self._parts()
        display({"text/html": str(parts.top()), "text/plain": repr(self)}, raw=True)
        for alt in self._draw_each(square=False):
            plots.show(alt)
        display({"text/html": str(parts.bottom()), "text/plain": ""}, raw=True)

    def _draw_each(self, *, square: bool) -> Iterator[str]:
        """Draw the predictions to quote first."""
        if self.new_predictions is not None:
            yield self.draw(new=True, square=square)
        if self.fit is not None:
            yield self.draw(square=square)

    def _figures(self) -> list[str]:
        tags = []
        for alt in self._draw_each(square=True):
            tags.append(image_tag(plt.gcf(), alt, plt.gcf().dpi))
            plt.close()
        return tags

    def _others(self) -> pd.DataFrame:
        rest = self.estimates.query("model == 'model' and method != 'external'")
        if self.to_quote != "external":
            rest = rest.assign(low=np.nan)  # their intervals are on show already
        others = tables.wide(rest, "method")
        return others.loc[(others != "–").any(axis=1), (others != "–").any()]

    def _parts(self, date: datetime.date | None = None) -> Any:
        names = {"report": self, "others": self._others(), "figure": tables.figure, "date": date}
        return tables.TEMPLATES.get_template("report.html").make_module(names)
