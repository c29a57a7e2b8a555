"""Which columns predict, which rows stay together, and what the report worries about."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from report_data import BASIC, TITANIC, WOMEN, linear, quick, quoted, simulated, worries
from scipy.special import expit
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import ExtraTreeClassifier

from course_utils.files import read_table
from course_utils.report import assess, assess_predictions, compare

RNG = np.random.default_rng
TEN_EACH = np.repeat(np.arange(60), 10)


@pytest.mark.parametrize(
    ("name", "values", "role", "reason"),
    [
        ("patient_id", TEN_EACH, "groups", "ID"),
        ("Subject", TEN_EACH + 300, "groups", "ID"),
        ("who", [f"P{n:02}" for n in TEN_EACH], "groups", "ID"),
        ("column_1", RNG(0).integers(10**5, 10**6, 590)[np.arange(600) % 590], "groups", "ID"),
        ("unitstayid", TEN_EACH, "groups", "ID"),
        ("PATNO", TEN_EACH, "groups", "ID"),
        ("nhs_number", TEN_EACH * 7, "groups", "ID"),
        ("key", [f"{n // 4 * 7919:x}z" for n in range(600)], "groups", "over 100 labels"),
        ("fu_yrs", RNG(0).random(600), "left out", "follow-up"),
        ("Overall Survival (Months)", RNG(0).random(600), "left out", "follow-up"),
        ("time_to_hospital", RNG(0).random(600), "predictor", "nothing"),
        ("tree", np.arange(600) % 7, "predictor", "nothing"),
        ("band", ["Decile 1", "Market 2", "4-4-2"] * 200, "predictor", "nothing"),
        ("PassengerId", range(600), "left out", "ID"),
        ("n", RNG(0).permutation(600), "left out", "row number"),
        ("Sample no.", np.arange(600) * 7, "left out", "ID"),
        ("label", [f"person {n}" for n in range(600)], "left out", "name"),
        ("blank", np.nan, "left out", "empty"),
        ("same", 1, "left out", "same value"),
        ("sparse", [1, 2, None, None, None] * 120, "left out", "missing in 60%"),
        ("when", pd.date_range("2020", periods=600), "left out", "dates"),
        ("when", ["01/02/2024", "02/02/2024"] * 300, "left out", "dates"),
        ("when", ["06 Jan 2024", "7 February 2024"] * 300, "left out", "dates"),
        ("when", ["Jan 6, 2024", "Mar-24", "2024-03"] * 200, "left out", "dates"),
        ("time", RNG(0).random(600), "left out", "follow-up"),
        ("rfstime", RNG(0).random(600), "left out", "follow-up"),
        ("FollowUpDays", RNG(0).random(600), "left out", "follow-up"),
        ("protime", RNG(0).random(600), "predictor", "nothing"),
        ("sqft", np.sort(RNG(0).choice(5000, 600, replace=False)), "predictor", "nothing"),
        ("lipid", RNG(0).random(600), "predictor", "nothing"),
        ("month", ["Jan", "Feb", "May"] * 200, "predictor", "nothing"),
        ("month", [f"{n % 12 + 1:02}" for n in range(600)], "predictor", "nothing"),
    ],
)
def test_each_column_gets_a_role_and_a_reason(name, values, role, reason):
    report = quick(simulated(600).assign(**{name: values}), "y")
    assert report.columns.loc[name, "role"] == role
    assert reason in report.columns.loc[name, "reason"]
    assert (name in report.left_out) == (name not in report.predictors) == (role != "predictor")


def test_naming_a_column_overrides_the_guess():
    rows = simulated(600).assign(time=RNG(0).random(600), Subject=TEN_EACH)
    report = quick(rows, "y", ["time", "Subject"])
    assert report.predictors == ["time", "Subject"]
    assert "censoring is ignored" in str(report) and "pass groups='Subject'" in str(report)
    assert "kept together" not in str(quick(rows, "y", groups=False).facts)


@pytest.mark.parametrize("predictors", [None, ["x0"]])
def test_a_patients_rows_stay_together_unasked(predictors):
    rows = linear(600).assign(patient=[f"P{n:02}" for n in TEN_EACH])
    rows["y"] = RNG(1).normal(size=60)[TEN_EACH] + RNG(2).normal(size=600) / 2
    rows["visit_id"] = np.arange(600) % 10  # crosses the patients, so it cannot be kept whole too
    report = quick(rows, "y", predictors)
    assert report.predictions.groupby(rows["patient"])["fold"].nunique().max() == 1
    assert -0.1 < report.table.loc["r_squared", "cross_validated"] < 0
    assert "by patient, in 60 groups" in report.facts["Resampling"]


def test_long_whole_numbers_stay_different_labels():
    report = quick(simulated(600), "y", groups=10**17 + np.arange(600) // 6)
    assert "in 100 groups" in report.facts["Resampling"]


@pytest.mark.parametrize("n_values", [None, 10, 5])
@pytest.mark.parametrize("kind", ["twice", "flipped", "oversampled"])
def test_copied_rows_are_not_predicted_from_themselves(kind, n_values):
    noise = simulated(150, 3, effect=0)
    if n_values:
        noise[["x0", "x1", "x2"]] = RNG(0).integers(n_values, size=(150, 3))
    extra = noise.query("y == 0").sample(150, replace=True, random_state=0)
    rows = pd.concat([noise, extra if kind == "oversampled" else noise], ignore_index=True)
    rows.loc[0, "y"] = 1 - rows.loc[0, "y"] if kind == "flipped" else rows.loc[0, "y"]
    report = quick(rows, "y", model=ExtraTreeClassifier())
    assert report.table.loc["auc", "cross_validated"] == approx(0.5, abs=0.12)
    n_repeats = rows.duplicated(["x0", "x1", "x2"]).sum()
    assert f"{n_repeats} rows repeat the predictors of another, and stayed" in str(report)


@pytest.mark.parametrize("times", [2, 30])
@pytest.mark.parametrize("timed", [False, True])
def test_copies_are_seen_with_a_single_predictor(times, timed):
    rows = pd.concat([simulated(150, 1, effect=0)] * times).sample(frac=1, random_state=0)
    options = {"time": np.arange(len(rows))} if timed and times == 2 else {}
    report = quick(rows, "y", model=ExtraTreeClassifier(), **options)
    assert report.table.loc["auc", "cross_validated"] == approx(0.5, abs=0.15)


def test_a_table_entered_twice_is_no_more_certain_however_coarse_its_predictors():
    rows = WOMEN.assign(older=WOMEN["age"] > 30, heavy=WOMEN["bmi"] > 33)
    once, twice = (quick(pd.concat([rows] * n), "type", ["older", "heavy"]) for n in (1, 2))
    widths = [quoted(report).eval("high - low").dropna().tolist() for report in (once, twice)]
    assert widths[1] == approx(widths[0], rel=0.1)
    assert "532 rows repeat every column of another" in " ".join(twice.worries)


def test_rows_that_are_only_alike_are_not_called_copies_and_the_remedy_works():
    model = make_pipeline(SimpleImputer(), LogisticRegression())
    arguments = TITANIC, "Survived", ["Sex", "Age", "Fare", "Pclass"]
    assert "separate case, pass groups=False" in worries(*arguments, model=model)
    assert "copies" not in str(quick(*arguments, model=model, groups=False))


def test_a_column_that_restates_the_outcome_does_not_make_rows_copies():
    rows = TITANIC[["Survived", "Sex", "Pclass", "Embarked"]].eval("alive = Survived == 1")
    assert "no sign of copying" in str(quick(rows, "Survived", ["Sex", "Pclass"]))


def test_derived_columns_do_not_make_rows_copies():
    rows = WOMEN.eval("square = age ** 2").assign(band=WOMEN["age"] // 10, many=WOMEN["npreg"] > 3)
    assert "no sign of copying" in str(quick(rows, "type", ["age", "square", "band", "many"]))


def test_an_id_in_the_index_keeps_rows_together():
    rows = linear(600).set_axis(pd.Index(TEN_EACH, name="patient"))
    assert quick(rows, "y").predictions.groupby("patient")["fold"].nunique().max() == 1


def test_the_time_to_pass_is_never_one_that_comes_round_again():
    rows = linear(120).assign(month=np.arange(120) % 12 + 1, YrSold=2001 + np.arange(120) // 12)
    assert "time='YrSold'" in worries(rows, "y")
    assert "time=" not in worries(rows.drop(columns="YrSold"), "y")
    assert "time=data.index" in worries(linear().set_axis(pd.date_range("2020", periods=120)), "y")


@pytest.mark.parametrize("predictors", [["Sex", "Pclass"], BASIC])
def test_coarse_predictors_get_ordinary_folds(predictors):
    sizes = quick(TITANIC, "Survived", predictors).predictions["fold"].value_counts()
    assert set(sizes) == {89, 90}


def test_labels_merge_only_where_case_means_nothing():
    rows = simulated().assign(gene=["AA", "Aa", "aa"] * 40, sex=["Male", "male", "F", "F"] * 30)
    report = quick(rows, "y")
    assert "gene (3 categories), sex (2 categories)" in report.facts["Predictors"]
    assert "In sex, labels that differ only in case" in str(report)
    assert "sex (3 categories)" in str(quick(rows.astype({"sex": "category"}), "y"))


def test_codes_kept_as_text_are_categories_to_any_model():
    rows = linear(240).assign(month=[f"{n % 12 + 1:02}" for n in range(240)])
    ours, theirs = (quick(rows, "y", model=model) for model in (None, LinearRegression()))
    assert len(ours.coefficients) == len(theirs.coefficients) == 14


@pytest.mark.parametrize("kind", ["category", "str"])
def test_a_code_matches_whatever_its_type_in_new_data(kind):
    rows = simulated().assign(stage=[1, 2, 3] * 40)
    report = quick(rows.astype({"stage": kind}), "y", new_data=rows.astype({"stage": float}))
    assert report.table["external"].tolist() == approx(report.table["apparent"].tolist(), abs=1e-6)


def test_awkward_names_and_spellings_change_nothing():
    names = ["blood pressure", "2h", "class", "C", "emp.rate", "Temp(°C)", "x-ray", "x", 7]
    plain = simulated(200, 9).assign(kind=["None", "NA"] * 100)
    odd = plain.set_axis([*names, "y", "kind"], axis=1).set_axis([0] * 200)
    odd["kind"] = ["None", "NA", "none ", "NA"] * 50
    found, expected = (assess(rows, "y", select="backward", n_boot=10) for rows in (odd, plain))
    assert found.predictors == [*names, "kind"]
    pd.testing.assert_frame_equal(found.table, expected.table)


def test_new_data_has_the_same_limit_as_data():
    def table(n_rows):
        labels = np.array([f"level {n}" for n in range(100)])
        rows = pd.DataFrame(labels[RNG(0).integers(100, size=(n_rows, 5))])
        return rows.assign(y=RNG(1).normal(size=n_rows))

    with pytest.raises(ValueError, match="30,000 rows and 495 columns"):
        assess(table(1000), "y", new_data=table(30_000))


def test_sound_data_gets_no_worry():
    assert worries(simulated(400), "y") == worries(linear(400), "y") == ""


def test_leaks_are_named():
    rows = simulated(400)
    assert "Possible leak: after" in worries(rows.assign(after=rows.y + rows.x1 / 100), "y")
    after = rows.assign(after=rows.y + rows.x1 / 100)
    assert "Possible leak: after" in str(compare(after, "y", {"a": "y ~ x0", "b": None}))
    said = worries(linear().eval("y = 2 * x0 + x1"), "y")
    assert "Possible leak" in said and "strongest alone is x0" in said
    assert "80 rows of the new data match" in worries(rows[:80], "y", new_data=rows[:80])
    coarse = (TITANIC[:500], "Survived", ["Sex", "Pclass"])
    assert "match" not in worries(*coarse, new_data=TITANIC[500:])


def test_lost_events_are_counted():
    rows = linear(500).assign(y=[1] * 50 + [0] * 450)
    rows.loc[42:61, "x0"] = np.nan
    assert "8 of the 50 events, a rate of 40% against 9%" in worries(rows, "y")


@pytest.mark.parametrize(
    ("name", "code"), [("glu", 0), ("age", 99), ("age", -9), ("bmi", 99999), ("ped", -999)]
)
def test_a_code_for_missing_is_noticed_and_its_remedy_works(name, code, tmp_path):
    data = WOMEN[:300].copy()
    assert "stands out" not in worries(data, "type")
    data.loc[:19, name] = code
    report = quick(data, "type")
    assert str(code) in report.columns.loc[name, "range"].split()
    (worry,) = (
        w for w in report.worries if w.startswith(f"The value {code} stands out in {name}.")
    )
    data.to_csv(tmp_path / "women.csv", index=False)
    data = eval(worry.partition("missing, use ")[2].rstrip("."))
    assert "280 of 300 used" in str(quick(data, "type"))
    said = worries(read_table(tmp_path / "women.csv"), "type")
    data = read_table(tmp_path / "women.csv", missing=eval(re.search("missing=({.*?})", said)[1]))
    assert "280 of 300 used" in str(quick(data, "type"))


def test_a_bend_is_noticed_and_its_remedy_works():
    rows = linear(2000).rename(columns={"x0": "body mass"})
    rows["y"] = RNG(1).random(2000) < expit(rows["body mass"] ** 2 - 1 + rows["x1"] / 2)
    straight = quick(rows, "y")
    (worry,) = (w for w in straight.worries if "bends" in w)
    assert "body mass" in worry
    curved = quick(rows, "y", model=eval(worry.partition("the formula ")[2].rstrip(".")))
    assert curved.table.loc["auc"].iloc[1] > straight.table.loc["auc"].iloc[1] + 0.1
    assert curved.worries == []


def test_a_count_is_noticed_and_its_remedy_works():
    rows = linear(300)
    rows["y"] = RNG(1).poisson(np.exp(rows["x0"]))
    assert "smf.poisson" in worries(rows, "y")
    assert "Poisson" not in worries(rows, "y", model=smf.poisson("y ~ x0", rows))


@pytest.mark.parametrize(
    ("rows", "topic", "elective"),
    [
        (linear(400).eval("y = y + x0 ** 2"), "bends", 13),
        (linear().assign(x0=lambda rows: rows["x0"][30:]), "lost to missing values", 14),
        (simulated().assign(time=RNG(0).random(120)), "censoring", 15),
        (linear().assign(y=RNG(0).poisson(0.7, 120)), "may be a count", 16),
    ],
)
def test_a_worry_names_the_elective_that_teaches_its_remedy(rows, topic, elective):
    (worry,) = (w for w in quick(rows, "y").worries if topic in w)
    assert re.findall(r"notebook (\d+)", worry) == [str(elective)]


def test_an_outlier_is_found_by_the_reference_given():
    rows = linear().set_axis([0] * 120)
    rows.iloc[3, 0], rows.iloc[10, 2] = np.nan, 500
    assert "data.iloc[10], where y is 500" in worries(rows, "y")


def test_the_size_needed_is_rileys():
    rows = simulated(400, 15, 0.25)  # ten events a variable, and still too few
    fit = smf.logit("y ~ " + " + ".join(rows.columns[:-1]), rows).fit(disp=False)
    r_squared = 1 - np.exp(-(fit.llr - 15) / 400)
    needed = 15 / (-0.1 * np.log(1 - r_squared / 0.9))
    assert f"Riley's criterion asks for about {needed:,.0f} rows" in worries(rows, "y")


def test_the_slope_comes_from_the_bootstrap_when_there_is_skill():
    report = assess(simulated(200, 30, 0.6), "y")
    slope = report.table.loc["calibration_slope", "corrected"]
    assert f"slope is {slope:.2f}: the predictions look too extreme" in str(report)


def test_other_worries():
    rows = simulated(400)
    far = simulated(400, seed=1).eval("x0 = x0 * 100")
    assert "far outside" in worries(rows, "y", new_data=far)
    assert "too low, by 3." in worries(linear(), "y", new_data=linear(seed=1).eval("y = y + 3.3"))
    backwards = rows.assign(risk=expit(-rows["x0"]))
    assert "ranking is reversed" in assess_predictions(backwards, "y", "risk").worries[0]
    assert "no better than" in worries(rows, "y", ["x1"])
    assert "Neighbouring rows" in worries(linear(200).eval("y = y + index / 20"), "y")
    assert "double: a combination" in str(quick(rows.assign(double=2 * rows.x0), "y"))
    quasi = pd.DataFrame({"x": [0, 0, 0, 0, 1, 1, 1], "y": [0, 1, 0, 1, 1, 1, 1]})
    assert "Separation by x:" in worries(quasi, "y")
