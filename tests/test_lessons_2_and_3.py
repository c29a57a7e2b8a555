"""A figure in notebook 2 and an exercise in notebook 3, against what each is there to teach."""

import numpy as np
from house import definitions, lesson
from matplotlib.figure import Figure

from course_utils import datasets
from course_utils.calibration import calibration_curve
from course_utils.curves import ricker
from course_utils.exercises import check
from course_utils.gamma_model import fit_gamma


def test_a_calibration_curve_is_drawn_between_zero_and_one():
    taught = definitions("02_error_measures")
    p = np.linspace(0.05, 0.95, 100)
    y = taught["y"] = 1 * (p > 0.5)
    raw = calibration_curve(y, p)["event_rate"].to_numpy()
    inside = (raw >= 0) & (raw <= 1)
    assert raw.min() < 0 < 1 < raw.max()

    ax = Figure().subplots()
    taught["draw_calibration"](p, ax, "black")
    drawn = np.asarray(ax.lines[-1].get_ydata())
    assert (drawn.min(), drawn.max()) == (0, 1)
    assert (drawn[inside] == raw[inside]).all()


def test_the_analysis_of_grade_3_tells_whether_each_set_was_refitted():
    lesson("03_goodness_of_fit")
    day, titer = datasets.load_myxomatosis().query("grade == 3")[["day", "titer"]].to_numpy().T
    fit, late = fit_gamma(ricker, day, titer), day > 20
    real = (titer - fit.mean(day))[late].mean()

    def reply(residuals):
        reference = residuals[:, late].mean(axis=1)
        return check("bend_in_grade_3", (real - reference.mean()) / reference.std())

    for seed in range(20):
        sets = fit.simulate(day, 2000, seed=seed)
        assert reply(sets - fit_gamma(ricker, day, sets).mean(day))
        assert "Refit" in reply(sets - fit.mean(day)).slip
