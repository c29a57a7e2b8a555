import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from slips import SLIPS

from course_utils.exercises import QUESTIONS, check, hint, solution, worked
from course_utils.exercises.questions import Choice, Function, Number, Open
from course_utils.publishing import masters

CELLS, BY_NOTEBOOK = defaultdict(list), {}
for path in masters.master_paths():
    cells = [cell for cell in masters.read(path).cells if "exercise" in cell.metadata]
    BY_NOTEBOOK[path.stem] = [c.metadata.exercise for c in cells if "exercise" in masters.tags(c)]
    for cell in cells:
        CELLS[cell.metadata.exercise].append(cell)


def named(*kinds):
    return [name for name, question in QUESTIONS.items() if isinstance(question, kinds)]


def test_every_exercise_has_one_key_and_every_key_one_exercise():
    assert sorted(name for names in BY_NOTEBOOK.values() for name in names) == sorted(QUESTIONS)
    assert set(SLIPS) == set(named(Number))


@pytest.mark.parametrize("notebook", BY_NOTEBOOK)
def test_each_notebook_has_a_mix(notebook):
    kinds = [type(QUESTIONS[name]) for name in BY_NOTEBOOK[notebook]]
    assert len(kinds) >= 5
    assert Open in kinds
    assert len(set(kinds)) >= 3


@pytest.mark.parametrize("name", named(Number, Choice, Function))
def test_the_solution_passes(name):
    """nbval confirms that this stored output is what the cell prints now."""
    (cell,) = (c for c in CELLS[name] if c.cell_type == "code" and "solution" in masters.tags(c))
    assert f'check("{name}"' in cell.source
    assert cell.outputs[-1].text.splitlines()[-1].startswith("Correct")


@pytest.mark.parametrize("name", named(Number, Choice, Function))
def test_each_known_mistake_gets_its_own_message(name):
    mistakes = QUESTIONS[name].mistakes
    pairs = list(mistakes.items() if isinstance(mistakes, dict) else mistakes)
    assert len({why for _, why in pairs}) == len(pairs) >= 2
    for answer, why in pairs:
        assert check(name, answer).message == f"Not yet: {why}"


@pytest.mark.parametrize("name", QUESTIONS)
def test_blanks_are_met_kindly_and_help_is_one_call_away(name, monkeypatch):
    for blank in [..., None, "...", ""]:
        assert check(name, blank).status == "unanswered"
    shown = []
    monkeypatch.setattr(worked, "display", lambda data, raw: shown.append(data["text/markdown"]))
    hint(name)
    solution(name)
    assert shown[0].startswith("**Hint.**")
    assert re.search(r"```python|\*\*A model answer", shown[1])


@pytest.mark.parametrize(
    "answer",
    [
        0.246153,
        0.246,
        0.25,
        np.float32(0.24615),
        np.array(0.2462),
        [0.246],
        "0.246",
        "24.6%",
        24.6,
        25,
        pd.Series([0.246], ["ppv"]),
        pd.DataFrame([[0.246]]),
    ],
)
def test_every_right_form_of_a_number(answer):
    assert check("screening_ppv", answer)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (0.2, "rounded too far"),
        (0.26, "not the answer"),
        ([0.246, 0.246], "one number"),
        (np.nan, "nan"),
        ("high", "a number"),
        (True, "a number"),
        (np.mean, "Call it"),
    ],
)
def test_wrong_forms_of_a_number(answer, message):
    feedback = check("screening_ppv", answer)
    assert not feedback
    assert message in feedback.message


@pytest.mark.parametrize("answer", ["too low", " Too-Low ", "too_low", pd.Index(["too low"])])
def test_every_right_form_of_a_choice(answer):
    assert check("same_strain_later", answer)


@pytest.mark.parametrize(
    ("name", "answer"),
    [("halved_risks", "the same"), ("more_shuffles", "same"), ("treat_all_at_prevalence", 0.0)],
)
def test_a_choice_in_other_words(name, answer):
    assert check(name, answer)


def test_a_wrong_answer_to_an_exact_question_is_not_blamed_on_rounding():
    assert "not the answer" in check("events_needed", 500).message


def test_rounding_that_hides_which_answer_it_is():
    assert "another digit" in check("rmse_new_data", 1.1).message
    assert check("rmse_new_data", 1.08)
    assert check("survival_chance", 0.86)


def test_a_function_written_for_pandas():
    assert check("paired_se", lambda a, b: (a - b).sem())


def test_a_random_answer_may_differ_by_monte_carlo_noise():
    shares = np.random.default_rng(0).binomial(2000, 0.337, size=200) / 2000
    assert np.mean([bool(check("worst_miss_p", share)) for share in shares]) >= 0.99


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda observed, low, high: 1 / 0, "raised ZeroDivisionError: division by zero"),
        (lambda observed: 0, "raised TypeError"),
        (lambda observed, low, high: None, "return statement"),
        (lambda observed, low, high: 0.25, "given ([1, 2, 3]"),
        (lambda observed, low, high: observed > low, "several values"),
        (lambda y, low, high: 100 * np.mean((low <= y) & (y <= high)), "a percentage"),
        (0.25, "the function itself"),
    ],
)
def test_a_faulty_function_gets_one_short_line(function, message, capsys):
    assert not check("coverage", function)
    (line,) = capsys.readouterr().out.splitlines()
    assert message in line


def test_a_function_that_changes_its_arguments_spoils_nothing():
    def in_place(a, b):
        a -= b
        return pd.Series(a).sem()

    assert check("paired_se", in_place)
    assert check("paired_se", in_place)


anything = st.recursive(
    st.none() | st.floats() | st.integers() | st.text() | st.binary(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
)


@given(st.sampled_from(sorted(QUESTIONS)), anything)
def test_no_answer_makes_check_raise(name, answer):
    assert check(name, answer).message
    assert check(name, lambda *arguments: answer).message


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'coverage'"):
        check("coverag", 1)
