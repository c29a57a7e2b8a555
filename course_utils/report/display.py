"""The report that `assess` returns, in Jupyter and as a file."""

import base64
import io
import textwrap
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import display
from jinja2 import Environment, PackageLoader
from sklearn.metrics import roc_curve

from course_utils import plots
from course_utils.calibration import calibration_table
from course_utils.decisions import net_benefit
from course_utils.inputs import Floats
from course_utils.report.estimates import METHODS

_MARK = "model-assessment-course report"
_TEMPLATES = Environment(
    loader=PackageLoader("course_utils.report"), autoescape=True, trim_blocks=True
)


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """An assessment. Show it in Jupyter, `print` it, or `save` it."""

    outcome: str
    event: str | None  # None for a continuous outcome
    predictors: list[Hashable]
    left_out: dict[Hashable, str]  # each column that was not used, and why
    estimates: pd.DataFrame  # tidy: model, measure, method, estimate, low, high
    predictions: pd.DataFrame  # observed, predicted (out of fold) and fold, for each row used
    new_predictions: pd.DataFrame | None  # observed and predicted, for each new row used
    to_quote: str  # the column of `table` that is most to be trusted
    facts: dict[str, str]
    worries: list[str]

    @property
    def table(self) -> pd.DataFrame:
        """The model's own estimates, with a row for each measure and a column for each method."""
        ours = self.estimates[self.estimates["model"] == "model"]
        wide = ours.pivot(index="measure", columns="method", values="estimate")
        return wide.loc[ours["measure"].unique(), METHODS].rename_axis(index=None, columns=None)

    def draw(self, *, new: bool = False) -> str:
        """Draw the out-of-fold predictions, or those for the `new` data; return the alt text."""
        predictions = self.new_predictions if new else self.predictions
        if predictions is None:
            raise ValueError("There are no new predictions to draw. Give assess some new_data.")
        title = "Predictions for the new data" if new else "Out-of-fold predictions"
        y, p = predictions.dropna()[["observed", "predicted"]].to_numpy().T
        if self.event is None:
            return _draw_residuals(y, p, self.outcome, title)
        names = ["Calibration", "ROC curve", "Decision curve"]
        left, middle, right = plots.panels(title, names, share=False)
        plots.calibration(calibration_table(y, p, int(np.clip(len(y) // 20, 2, 10))), ax=left)
        plots.roc(*roc_curve(y, p)[:2], ax=middle)
        thresholds = np.linspace(0, min(0.95, 1.1 * np.quantile(p, 0.99) + 0.01), 60)
        plots.decision_curve(net_benefit(y, p, thresholds), ax=right).set_box_aspect(1)
        right.figure.legend(*right.get_legend_handles_labels(), loc="outside lower right", ncols=3)
        return f"Calibration plot, ROC curve and decision curve of the {title.lower()}."

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report as one offline HTML file. Only an earlier report is ever replaced."""
        target = Path(path).expanduser()
        if target.suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"A report is a web page, so {target.name} should end in .html.")
        if target.exists() and target.stat().st_size and _MARK.encode() not in target.read_bytes():
            raise FileExistsError(f"{target} is not an earlier report. Choose another name.")
        target.write_text(self._parts().page(self._repr_html_(), _MARK), encoding="utf-8")

    def __repr__(self) -> str:
        facts = (f"{heading}: {text}" for heading, text in self.facts.items())
        worries = (f"- {worry}" for worry in self.worries)
        return "\n".join([*facts, "", self._cells().to_string(), "", *worries])

    def _repr_html_(self) -> str:
        parts = self._parts()
        page = parts.top()
        with plots.course_style():
            for alt in self._draw_each():
                plt.gcf().savefig(png := io.BytesIO(), format="png")
                plt.close()
                page += parts.figure(base64.b64encode(png.getvalue()).decode(), alt)
        return str(page + parts.bottom())

    def _ipython_display_(self) -> None:
        # The figure goes out as an image of its own, so that a notebook's text stays comparable.
        parts = self._parts()
        display({"text/html": str(parts.top()), "text/plain": repr(self)}, raw=True)
        with plots.course_style():
            for alt in self._draw_each():
                plots.show(alt)
        display({"text/html": str(parts.bottom()), "text/plain": ""}, raw=True)

    def _draw_each(self) -> Iterator[str]:
        yield self.draw()
        if self.new_predictions is not None:
            yield self.draw(new=True)

    def _parts(self) -> Any:
        return _TEMPLATES.get_template("report.html").make_module(
            {"report": self, "cells": self._cells()}
        )

    def _cells(self) -> pd.DataFrame:
        """Return the table as text, without the rows and columns that have no estimate."""

        def cell(row: Any) -> str:
            # Errors in the outcome's own units may be tiny or huge.
            style = "#.4g" if row.measure in ("rmse", "mae") else "z.3f"
            is_shown = row.model == "model" and pd.notna(row.low)
            interval = f" ({row.low:{style}} to {row.high:{style}})" if is_shown else ""
            return f"{row.estimate:{style}}{interval}"

        known = self.estimates.dropna(subset="estimate")
        text = list(map(cell, known.itertuples()))
        cells = known.assign(text=text).pivot(
            index=["measure", "model"], columns="method", values="text"
        )
        rows = [(m, who) for m in self.table.index for who in ("model", "intercept_only")]
        shown = (
            cells.reindex(index=rows, columns=METHODS).dropna(how="all").dropna(how="all", axis=1)
        )
        return shown.fillna("–").rename_axis(index=[None, None], columns=None)


def _draw_residuals(y: Floats, p: Floats, outcome: str, title: str) -> str:
    names = ["Observed", "Residuals"]
    left, right = plots.panels(title, names, "Predicted", share=False)
    for ax, values, slope in [(left, y, 1), (right, y - p, 0)]:
        ax.scatter(p, values, s=14, alpha=float(np.clip(300 / len(y), 0.05, 0.7)))
        ax.axline((p.mean(), slope * p.mean()), slope=slope, color="black", linestyle=":")
    left.set_ylabel(textwrap.shorten(outcome, 40), parse_math=False)
    right.set_ylabel("Observed − predicted")
    return f"Observed values and residuals against the {title.lower()}."
