"""The course's figures. Each helper draws numbers that it is given on `ax`, and returns `ax`."""

from course_utils.plots.binary import calibration, confusion, decision_curve, roc
from course_utils.plots.comparisons import coefficients, estimates, folds, intervals, strategy_boxes
from course_utils.plots.fits import band, cloud, reference_distribution, titers, traces
from course_utils.plots.style import COLORS, axes, course_style, legend, panels, show, use_style

__all__ = [
    "COLORS",
    "axes",
    "band",
    "calibration",
    "cloud",
    "coefficients",
    "confusion",
    "course_style",
    "decision_curve",
    "estimates",
    "folds",
    "intervals",
    "legend",
    "panels",
    "reference_distribution",
    "roc",
    "show",
    "strategy_boxes",
    "titers",
    "traces",
    "use_style",
]
