import json
import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import logit
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

from course_utils import datasets
from course_utils.learners import Logistic
from course_utils.measures import BINARY
from course_utils.report import assess
from course_utils.simulation import draw_data

R = json.loads((Path(__file__).parent / "reference" / "validation.json").read_text())
TITANIC, WOMEN = datasets.load_titanic(), datasets.load_diabetes()
BASIC = ["Sex", "SibSp", "Parch", "Fare"]
D = pd.DataFrame({"x": range(1, 7), "y": [0, 0, 1, 0, 1, 1]})


def simulated(n_rows=120, n_covariates=2, effect=1.0, seed=0):
    x, y, _ = draw_data(1, n_rows, n_covariates, effect=effect, seed=seed)
    return pd.DataFrame(x[0]).add_prefix("x").assign(y=y[0])


def worries(*arguments, **options):
    return " ".join(assess(*arguments, **{"n_boot": 50, **options}).worries)


@pytest.mark.parametrize(
    ("name", "arguments", "tolerance"),
    [
        ("titanic", (TITANIC, "Survived", BASIC), [0.002, 0.001, 0.008]),
        ("diabetes", (WOMEN[:200], "type"), [0.003, 0.0015, 0.015]),
        ("bmi", (WOMEN[:200].drop(columns="type"), "bmi"), [0.03, 0.007, 0.012]),
    ],
)
def test_corrected_scores_match_rms_validate(name, arguments, tolerance):
    corrected = assess(*arguments, n_boot=2000).table["corrected"]
    for (measure, expected), allowed in zip(R[name].items(), tolerance, strict=True):
        assert corrected[measure] == approx(expected, abs=allowed)


def test_external_scores_match_rms_val_prob():
    report = assess(WOMEN[:200], "type", new_data=WOMEN[200:], n_boot=0)
    expected = R["external"] | {"calibration_intercept": -0.0646}
    assert report.table["external"].to_dict() == approx(expected, abs=1e-4)  # rms rounds the risks
    auc = report.estimates.set_index(["model", "measure", "method"]).loc["model", "auc", "external"]
    assert (auc["low"], auc["high"]) == approx((0.8264, 0.9054), abs=5e-5)


def test_the_shape_of_the_results():
    report = assess(TITANIC, "Survived", BASIC, n_boot=20)
    assert list(report.table) == ["apparent", "cross_validated", "corrected", "external"]
    assert list(report.estimates) == ["model", "measure", "method", "estimate", "low", "high"]
    assert report.to_quote == "corrected"
    assert "under 50 usable resamples" in str(report)
    rival = report.estimates.query("model == 'intercept_only' and measure == 'auc'")
    assert rival["estimate"].dropna().tolist() == [0.5] * 3
    folds = report.predictions.groupby("fold")
    each = folds.apply(lambda fold: roc_auc_score(fold["observed"], fold["predicted"]))
    assert report.table.loc["auc", "cross_validated"] == approx(each.mean())


@pytest.mark.parametrize("effect", [0, 0.8])
def test_corrected_intervals_cover_the_truth(effect):
    fresh, outcomes, _ = draw_data(1, 20_000, 4, effect=effect, seed=1000)
    covered = []
    for seed in range(60):
        rows = simulated(200, 4, effect, seed)
        truth = pd.Series(BINARY(outcomes[0], Logistic()(rows.drop(columns="y"), rows.y, fresh[0])))
        found = assess(rows, "y", n_boot=60).estimates.query(
            "model == 'model' and method == 'corrected'"
        )
        covered.append(
            truth.astype(float).between(*found.set_index("measure")[["low", "high"]].T.to_numpy())
        )
    # A missing interval counts as a miss, so no rule may keep them for the lucky samples alone.
    assert np.mean(covered, axis=0).min() > 0.85
    assert np.mean(covered) < 1


def intervals(report, method="corrected"):
    ours = report.estimates.query("model == 'model' and method == @method")
    return set(ours.dropna(subset="low")["measure"])


def test_long_tails_leave_no_interval_on_squared_errors():
    report = assess(TITANIC[:500], "Fare", ["Pclass", "Sex"], new_data=TITANIC[500:])
    assert intervals(report) == intervals(report, "external") == {"mae", "calibration_slope"}
    assert "Prefer the MAE" in str(report)
    assert report.to_quote == "external"
    assert "rmse" in intervals(assess(TITANIC, "Age", ["Pclass", "SibSp"]))


def test_unequal_groups_count_for_less_and_the_report_says_so():
    rows = simulated(400, 2, 0.8)
    assert "auc" in intervals(assess(rows, "y", groups=np.arange(400) % 40))
    report = assess(rows, "y", groups=np.repeat(np.arange(40), [61] * 4 + [5] * 12 + [4] * 24))
    assert not intervals(report)
    assert "the groups are worth 10 of equal size" in str(report)  # 400² / 15,568


def test_new_data_gets_its_own_figure():
    report = assess(TITANIC[:500], "Fare", ["Pclass"], new_data=TITANIC[500:], n_boot=0)
    report.draw(new=True)
    by_class = np.polyfit(TITANIC["Pclass"][:500], TITANIC["Fare"][:500], 1)
    expected = np.column_stack([np.polyval(by_class, TITANIC["Pclass"]), TITANIC["Fare"]])[500:]
    assert np.asarray(plt.gcf().axes[0].collections[0].get_offsets()) == approx(expected)
    assert report._repr_html_().count("<img") == 2
    with pytest.raises(ValueError, match="new_data"):
        assess(TITANIC, "Fare", ["Pclass"], n_boot=0).draw(new=True)


@pytest.mark.parametrize("select", ["forward", "backward"])
def test_selection_on_noise_is_not_rewarded(select):
    sets = [simulated(150, 25, 0, seed) for seed in range(12)]
    auc = pd.DataFrame(assess(rows, "y", select=select, n_boot=0).table.loc["auc"] for rows in sets)
    assert auc["apparent"].mean() > 0.65
    assert auc["cross_validated"].mean() == approx(0.5, abs=0.05)


def test_groups_stay_whole_and_take_away_a_forests_memory():
    forest = RandomForestClassifier(20)
    loose, whole = (
        assess(TITANIC, "Survived", BASIC, model=forest, groups=g) for g in (None, "Ticket")
    )
    assert whole.predictions.groupby(TITANIC["Ticket"])["fold"].nunique().max() == 1
    assert (
        whole.table.loc["auc", "cross_validated"]
        < loose.table.loc["auc", "cross_validated"] - 0.015
    )
    assert forest.random_state is None and not hasattr(forest, "classes_")


@pytest.mark.parametrize("model", [RandomForestClassifier(10), KNeighborsClassifier(1)])
def test_a_model_that_memorises_gets_no_corrected_figure(model):
    report = assess(simulated(), "y", model=model)
    assert report.table["corrected"].isna().all()
    assert "memorises" in " ".join(report.worries)


def test_scikit_learn_models_agree_with_the_built_in_ones():
    plain = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    encoding = make_column_transformer(
        (OneHotEncoder(drop="first"), ["Sex"]), remainder="passthrough"
    )
    for outcome, model in [
        ("Survived", plain),
        ("Survived", make_pipeline(encoding, plain)),
        ("Age", LinearRegression()),
    ]:
        ours, theirs = (assess(TITANIC, outcome, BASIC, model=m, n_boot=5) for m in (None, model))
        pd.testing.assert_frame_equal(ours.table, theirs.table, atol=1e-3)


def test_a_pipeline_that_imputes_keeps_its_rows():
    model = make_pipeline(SimpleImputer(), LogisticRegression())
    assert len(assess(TITANIC, "Survived", ["Age"], model=model, n_boot=0).predictions) == 891
    assert "714 of 891 used; 177 lost" in str(assess(TITANIC, "Survived", ["Age"], n_boot=0))


@pytest.mark.parametrize(
    ("labels", "event", "stated"),
    [
        ((0, 1), None, "1"),
        ((False, True), None, "1"),
        (("NO", "Yes "), None, "Yes"),
        (("false", "TRUE"), None, "TRUE"),
        (("FALSE", "TRUE"), True, "TRUE"),
        ((1, 2), 2, "2"),
        ((1, 0), 0, "0"),
        (("well", "ill"), "Ill", "ill"),
    ],
)
def test_the_event_is_stated(labels, event, stated):
    report = assess(D.assign(y=[labels[y] for y in D.y]), "y", event=event, n_boot=0)
    assert report.event == stated
    assert report.predictions["observed"].tolist() == D.y.tolist()
    assert np.diff(
        logit(Logistic()(D[["x"]], report.predictions["observed"], [[0], [1]]))
    ) == approx(1.2140, abs=1e-4)


def test_sorted_outcomes_get_shuffled_stratified_folds():
    rows = pd.DataFrame({"y": [0] * 10 + [1] * 10, "x": np.sin(range(20))})
    predictions = assess(rows, "y", n_boot=0).predictions
    assert predictions.groupby("fold")["observed"].mean().eq(0.5).all()
    assert not predictions["fold"][:10].is_monotonic_increasing


def test_awkward_names_and_spellings_change_nothing():
    names = ["blood pressure", "2h", "class", "C", "emp.rate", "Temp(°C)", "x-ray", "x", 7]
    plain = simulated(200, 9).assign(kind=["None", "NA"] * 100)
    odd = plain.set_axis([*names, "y", "kind"], axis=1).set_axis([0] * 200)
    odd["kind"] = ["None", "NA", "none ", "NA"] * 50
    found, expected = (assess(rows, "y", select="backward", n_boot=10) for rows in (odd, plain))
    assert found.predictors == [*names, "kind"]
    pd.testing.assert_frame_equal(found.table, expected.table)


def test_columns_that_are_left_out_are_named():
    rng = np.random.default_rng(0)
    extra = {
        "patient_id": rng.integers(50, size=120),
        "n": rng.permutation(120),
        "who": [f"person {n}" for n in range(120)],
        "empty": np.nan,
        "same": 1,
        "when": ["01/02/2024", "02/02/2024"] * 60,
        "then": pd.date_range("2020", periods=120),
        "Participant": np.arange(120) * 7,
        "sparse": [1, 2, None, None, None] * 24,
    }
    report = assess(simulated().assign(**extra, double=lambda rows: 2 * rows.x0), "y", n_boot=0)
    assert list(report.left_out) == list(extra)
    assert {*extra, "double"} <= set(re.findall(r"(\w+)[,:]", report.facts["Left out"]))
    assert "pass groups=" in " ".join(report.worries)


def test_a_category_seen_once_does_not_stop_resampling():
    rows = simulated().assign(kind=["rare"] + ["a"] * 60 + ["b"] * 59)
    assert "10 of 10 shuffled folds and 50 of 50" in str(assess(rows, "y", n_boot=50))
    strict = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["kind"])), LogisticRegression()
    )
    assert "9 of 10 shuffled folds" in str(assess(rows, "y", model=strict, n_boot=20))


def test_copied_rows_are_not_predicted_from_themselves():
    noise, forest = simulated(80, 3, effect=0), RandomForestClassifier(10)
    report = assess(pd.concat([noise] * 3), "y", model=forest)
    assert report.table.loc["auc", "cross_validated"] < 0.7
    assert "160 rows are exact copies" in str(report)
    assert "80 rows of the new data match" in worries(noise, "y", new_data=noise)


def test_the_bootstrap_is_not_trusted_for_tuning_or_heavy_overfitting():
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [15, 25]}, cv=2)
    assert "cross-validates itself" in worries(simulated(), "y", model=search)
    report = assess(simulated(100, 15, effect=0), "y")
    assert "overfits heavily" in str(report)
    assert report.to_quote == "cross_validated"
    auc = report.estimates.query("model == 'model' and measure == 'auc'").set_index("method")
    assert auc.loc["corrected", "low"] < 0.5 < auc.loc["corrected", "high"]


def test_worries():
    rows = simulated(400)
    assert worries(rows, "y") == ""
    assert "Possible leak: after" in worries(rows.assign(after=rows.y + rows.x1 / 100), "y")
    assert "far outside" in worries(
        rows, "y", new_data=simulated(400, seed=1).eval("x0 = x0 * 100")
    )
    assert "Few events" in worries(rows[:40], "y")
    assert "no better than" in worries(rows, "y", ["x1"])
    assert "-999 stands out in x1" in worries(
        rows.assign(x1=rows.x1.mask(rows.index < 5, -999)), "y"
    )
    quasi = pd.DataFrame({"x": [0, 0, 0, 0, 1, 1, 1], "y": [0, 1, 0, 1, 1, 1, 1]})
    assert "Separation by x:" in worries(quasi, "y")


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, {"outcome": "why"}, "no column 'why'"),
        ({"y": [1, 2] * 60}, {}, "'1' and '2'. Name one with event="),
        ({"y": ["a", "b", "c"] * 40}, {}, "3 labels"),
        ({"y": 0}, {}, "nothing to predict"),
        ({"y": [1] + [0] * 119}, {}, "undefined without two"),
        ({"x0": [*map(str, range(119)), "lost"]}, {}, "numbers as text, because of 'lost'"),
        ({"x0": [np.inf] + [1, 2] * 59 + [3]}, {}, "'x0' has infinite"),
        ({}, {"predictors": ["x0", "y"]}, "is the outcome"),
        ({}, {"event": "yes"}, "Name one with event="),
        ({}, {"outcome": "x0", "select": "forward"}, "select= works only"),
        ({}, {"model": LogisticRegression(), "select": "forward"}, "select= works only"),
        ({}, {"select": "both"}, "select must be"),
        ({}, {"model": LinearSVC()}, "no predict_proba"),
        ({}, {"groups": [1] * 120}, "two or more"),
        ({}, {"n_boot": 10**6}, "n_boot"),
        ({}, {"new_data": simulated().drop(columns="x1")}, "new_data has no column 'x1'"),
        ({}, {"new_data": simulated().assign(y=[0, 1, 2] * 40)}, "new label, '2'"),
        (
            {"g": ["a", "b"] * 60},
            {"new_data": simulated().assign(g="c")},
            "'g' of new_data has 'c'",
        ),
    ],
)
def test_bad_input_names_its_cause(changes, options, message):
    with pytest.raises(ValueError, match=message):
        assess(simulated().assign(**changes), **{"outcome": "y", **options})


@pytest.mark.parametrize("outcome", ["y", "x0"])
def test_the_saved_page_is_offline_and_keeps_text_as_text(outcome, tmp_path, page, complaints):
    names = {outcome: r"<b>$\bad{$</b>", "x1": "<img src=x onerror=console.error(1)>"}
    assess(simulated().rename(columns=names), names[outcome], n_boot=10).save(tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    assert all(name in page.inner_text("body") for name in names.values())
    assert page.locator("b").count() == 0
    assert page.locator("img").evaluate("image => image.naturalWidth") > 0
    assert complaints == []


def test_saving_replaces_only_an_earlier_report(tmp_path):
    report = assess(simulated(), "y", n_boot=0)
    for name in ["data.csv", "mine.html"]:
        (tmp_path / name).write_text("mine")
        with pytest.raises((ValueError, FileExistsError), match=name):
            report.save(tmp_path / name)
        assert (tmp_path / name).read_text() == "mine"
    report.save(tmp_path / "report.html")
    report.save(tmp_path / "report.html")


def test_the_figure_draws_the_out_of_fold_predictions():
    report = assess(simulated(), "x0", n_boot=0)
    report.draw()
    observed, residuals = (ax.collections[0].get_offsets() for ax in plt.gcf().axes)
    y, p = report.predictions[["observed", "predicted"]].to_numpy().T
    assert np.array_equal(observed, np.column_stack([p, y]))
    assert np.array_equal(residuals[:, 1], y - p)
