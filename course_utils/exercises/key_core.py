"""Answer keys for notebooks 1 to 7. The tests run each solution and each mistake against them."""

import numpy as np
from scipy import special

from course_utils.exercises.questions import Choice, Function, Number, Open, Question
from course_utils.inputs import Floats


def _pair_share(y: Floats, p: Floats, tie: float) -> float:
    gaps = p[y == 1][:, None] - p[y == 0]
    return np.mean(gaps > 0) + tie * np.mean(gaps == 0)


def _row_rmse(sets: Floats, mean: float) -> Floats:
    return np.sqrt(((sets - mean) ** 2).mean(axis=-1))


_HONEST_DATA_USE: dict[str, Question] = {
    "backward_optimism": Number(
        0.20559,
        {
            -0.20559: "the size is right and the sign is not. Which error is the flattering one?",
            0.32257: "that is the validation MSPE. Optimism compares it with something.",
            0.22593: "that is a difference of root mean squared errors. MSPE takes no root.",
        },
    ),
    "best_on_pure_noise": Choice(
        "full",
        {
            "truth": "nothing beats the truth on new rows, on average. But these rows are not new.",
            "intercept_only": "it is the right model here. Does training error reward being right?",
        },
    ),
    "logistic_risk": Function(
        [
            ((0.0, 1.0, [0.0, 1.0]), [0.5, 0.7311]),
            ((1.0, 0.5, [-2.0, 2.0]), [0.5, 0.8808]),
            ((-1.0, -2.0, [1.0]), [0.0474]),
        ],
        [
            (
                lambda a, b, x: special.expit(-a - b * x),
                "that is the probability of y = 0. High log-odds should mean a high risk.",
            ),
            (
                lambda a, b, x: a + b * x,
                "those are log-odds, which are not confined between 0 and 1.",
            ),
            (
                lambda a, b, x: special.expit(-a + b * x),
                "the slope works now, but raising the intercept lowers your risk.",
            ),
        ],
        bug=lambda a, b, x: special.expit(a - b * x),
    ),
    "honest_estimate": Function(
        [
            (([0.30, 0.21, 0.26], [0.24, 0.29, 0.27]), 0.29),
            (([0.2, 0.4], [0.35, 0.1]), 0.35),
            (([0.5, 0.4, 0.3, 0.2], [0.3, 0.2, 0.5, 0.4]), 0.4),
        ],
        [
            (lambda v, t: t.min(), "that lets the test rows pick the winner, which uses them up."),
            (lambda v, t: v.min(), "that is the score that won the contest, luck included."),
            (lambda v, t: t.mean(), "that averages in models that nobody will use."),
            (lambda v, t: v.argmin(), "that is which model won. How well will it do?"),
        ],
    ),
    "thirty_models": Open(),
}

_ERROR_MEASURES: dict[str, Question] = {
    "screening_ppv": Number(
        0.24615,
        {
            0.8: "that is the sensitivity: the share of the ill who test positive. Turn it round.",
            0.94118: "that would hold if half of the people were ill. Use the prevalence.",
            0.016: "that is the share who are ill and positive. Out of how many positives?",
            0.99572: "that is the predictive value of a negative result.",
        },
        is_share=True,
    ),
    "halved_risks": Choice(
        "same",
        {
            "lower": "the probabilities do change. But which pairs change their order?",
            "higher": "fewer cases pass 0.5, but the AUC uses no one threshold.",
        },
    ),
    "concordance": Function(
        [
            (([0, 0, 1, 1], [0.2, 0.5, 0.5, 0.8]), 0.875),
            (([0, 0, 1, 1], [0.9, 0.8, 0.2, 0.1]), 0),
            (([0, 1, 1], [0.4, 0.4, 0.4]), 0.5),
            (([1, 0, 0, 1, 0], [0.7, 0.1, 0.8, 0.3, 0.2]), 0.6667),
        ],
        [
            (
                lambda y, p: _pair_share(y, p, 1),
                "a tie now counts as a success, so a model that says nothing scores 1.",
            ),
            (
                lambda y, p: 1 - _pair_share(y, p, 0.5),
                "that is the share of pairs in the wrong order.",
            ),
        ],
        bug=lambda y, p: _pair_share(y, p, 0),
    ),
    "mean_deviance": Function(
        [
            (([1, 0], [0.5, 0.5]), 1.3863),
            (([1, 1, 0], [0.9, 0.6, 0.2]), 0.5596),
            (([0], [0.99]), 9.2103),
        ],
        [
            (
                lambda y, p: -np.log(np.where(y, p, 1 - p)).mean(),
                "that is the log loss. Deviance is on another scale.",
            ),
            (
                lambda y, p: -2 * np.log(np.where(y, p, 1 - p)).sum(),
                "that is a total, which grows with the number of rows.",
            ),
            (
                lambda y, p: 2 * np.log(np.where(y, p, 1 - p)).mean(),
                "a loss should not be negative. What sign has the log of a probability?",
            ),
            (
                lambda y, p: -2 * (y * np.log(p)).mean(),
                "the rows with y = 0 cost nothing here, however wrong the forecast.",
            ),
        ],
    ),
    "auc_is_not_enough": Open(),
}

_GOODNESS_OF_FIT: dict[str, Question] = {
    "upper_bound": Number(
        8.9991,
        {
            1871.5: "that is a huge titer. SciPy's gamma takes a scale, and you have a rate.",
            144.18: "SciPy took the rate as a shift. Pass the scale by name.",
            129.82: "SciPy took that third argument as a shift. Pass the scale by name.",
            8.7453: "that leaves 5% above it. A 95% interval shares the 5% between two tails.",
            7.5194: "that is the mean, the middle of the interval.",
        },
    ),
    "many_more_rabbits": Choice(
        "mean",
        {
            "prediction": "knowing the curve exactly does not make rabbits alike.",
            "both": "one of the two also holds the scatter between rabbits. Can data remove that?",
        },
    ),
    "rmse_p_value": Function(
        [
            (([2.5, 1.5], [[2.6, 1.4], [2.1, 1.9], [2.7, 2.7], [4, 0]], 2.0), 0.75),
            (([7.0, 3.0], [[6.5, 3.5], [8, 2], [6.8, 5], [5.5, 5]], 5.0), 0.25),
            (([1.2, 0.8], [[1.3, 0.7], [1.1, 1], [1, 1.1], [1, 1], [1.4, 1.4]], 1.0), 0.4),
        ],
        [
            (
                lambda t, s, m: np.mean(_row_rmse(s, m) < _row_rmse(t, m)),
                "that is the share of simulated sets that fit better than the real one.",
            ),
            (
                lambda t, s, m: np.mean(_row_rmse(s, m) >= _row_rmse(t, m) ** 2),
                "the root has moved to the other side. Both sides need the same units.",
            ),
        ],
        bug=lambda t, s, m: np.mean(_row_rmse(s, m) ** 2 >= _row_rmse(t, m)),
    ),
    "worst_miss_p": Number(
        0.337,
        {
            0.663: "that is the other tail, or both. Count the sets that miss by as much or more.",
            0.402: "our curve was fitted to our data. Did each simulated set get its own?",
            1.6428: "that is the worst miss itself. How often do simulated sets match it?",
            0.255: "a large miss can lie below the curve too.",
        },
        noise=0.032,
        is_share=True,
    ),
    "passed_the_check": Open(),
}

_VALIDATION: dict[str, Question] = {
    "rmse_new_data": Number(
        1.0834,
        {
            1.17376: "that is the mean squared error. One step is left to get back to titer units.",
            1.12741: "that is the Ricker curve's score. Fit the other curve.",
            0.59001: "that is the error on the rows that the curve was fitted to.",
            0.87676: "that curve has seen the new titers. Fit to the training rows only.",
        },
    ),
    "degree_eight": Choice(
        "same",
        {
            "lower": "it has been so far. How many different days are there to bend towards?",
            "zero": "rabbits measured on the same day differ. Can any curve hit them all?",
        },
    ),
    "forecast_r_squared": Function(
        [
            (([4.0, 6.0], [5.0, 5.0], [1.0, 3.0]), 0.9),
            (([1.0, 2.0, 3.0], [1.0, 2.0, 5.0], [-1.0, 3.0]), 0.2),
            (([2.0, 4.0], [5.0, 1.0], [3.0, 5.0]), -3.5),
        ],
        [
            (
                lambda y, p, t: 1 - ((y - p) ** 2).mean() / t.var(),
                "that divides by the spread of the training rows. Score both forecasts on the"
                " new rows.",
            ),
            (
                lambda y, p, t: 1 - ((y - p) ** 2).sum() / ((t - t.mean()) ** 2).sum(),
                "the sums now run over different rows. Score both forecasts on the new rows.",
            ),
            (
                lambda y, p, t: ((y - p) ** 2).sum() / ((y - t.mean()) ** 2).sum(),
                "that is the share of error that remains, not the share removed.",
            ),
        ],
        bug=lambda y, p, t: 1 - ((y - p) ** 2).mean() / y.var(),
    ),
    "coverage": Function(
        [
            (([1, 5, 9, 4], [2, 2, 2, 2], [6, 6, 6, 3]), 0.25),
            (([1, 2, 3], [0, 0, 0], [4, 4, 4]), 1),
            (([0, 3, 3, 3, 9], [1, 1, 2, 2, 2], [4, 4, 4, 5, 5]), 0.6),
        ],
        [
            (lambda y, a, b: ((a <= y) & (y <= b)).sum(), "that is a count. Coverage is a share."),
            (lambda y, a, b: (y <= b).mean(), "a value can also miss by being too low."),
            (lambda y, a, b: (y >= a).mean(), "a value can also miss by being too high."),
            (
                lambda y, a, b: ((y < a) | (y > b)).mean(),
                "that is the share that the intervals miss.",
            ),
        ],
    ),
    "seven_points": Open(),
}

_EXTRAPOLATION: dict[str, Question] = {
    "late_bias": Number(
        -2.69784,
        {
            2.69784: (
                "that is predicted minus observed, or a mean of absolute values. Mind the sign."
            ),
            -1.37861: (
                "that uses all seven days, and the early misses cancel some of the late ones."
            ),
        },
    ),
    "same_strain_later": Choice(
        "too low",
        {
            "too high": "that happened on the invented titers. Look at the real ones for grade 4.",
            "about right": "the strain is right now, but Ricker must still decay after its peak.",
        },
    ),
    "gamma_spread": Function(
        [((8.0, 2.0), 2), ((9.0, 4.0), 1.5), ((2.0, 0.5), 2)],
        [
            (lambda mean, rate: mean / rate, "that is the variance."),
            (
                lambda mean, rate: np.sqrt(mean) / rate,
                "the scale is right, but now the distribution's mean is not `mean`. Check the"
                " shape.",
            ),
            (
                lambda mean, rate: np.sqrt(mean * rate),
                "pass `scale=1 / rate`, by name: a second number without one is a shift. The shape"
                " stays `mean * rate`.",
            ),
        ],
        bug=lambda mean, rate: np.sqrt(mean * rate) * rate,
    ),
    "share_beyond": Function(
        [
            (([2, 4, 9], [1, 3, 9, 12]), 0.5),
            (([0, 10], [0, 5, 7]), 0),
            (([5, 6], [1, 2, 3, 6, 7]), 0.8),
        ],
        [
            (
                lambda t, n: np.mean(n > t.max()),
                "a value below the training range is an extrapolation too.",
            ),
            (
                lambda t, n: np.mean(~np.isin(n, t)),
                "a value between two training values is an interpolation.",
            ),
            (
                lambda t, n: np.mean((n <= t.min()) | (n >= t.max())),
                "the ends of the range were seen in training.",
            ),
        ],
    ),
    "day_twenty": Open(),
}

_CROSS_VALIDATION: dict[str, Question] = {
    "line_loo": Number(
        0.71413,
        {
            0.65334: "that is the apparent RMSE: each row helped to fit the line that predicts it.",
            0.56627: (
                "an RMSE for each one-row fold, averaged, is the mean absolute error. Pool first."
            ),
            0.50998: "that is the mean squared error.",
        },
    ),
    "reshuffled": Choice(
        "10-fold",
        {
            "leave-one-out": "how many ways are there to cut the rows into folds of one?",
            "both": "for one of the two, every shuffle makes the very same folds.",
            "neither": "does a shuffle change which rows are held out together?",
        },
    ),
    "out_of_fold": Function(
        [
            (([1.0, 2.0, 3.0, 6.0], [0, 0, 1, 1]), [4.5, 4.5, 1.5, 1.5]),
            (([3.0, 6.0, 12.0], [0, 1, 2]), [9, 7.5, 4.5]),
            (([1.0, 2.0, 3.0, 4.0, 8.0], [0, 1, 0, 1, 0]), [3, 4, 3, 4, 3]),
        ],
        [
            (
                lambda y, fold: [y[fold == k].mean() for k in fold],
                "now each fold is predicted from itself, and from nothing else.",
            ),
            (
                lambda y, fold: (y.sum() - y) / (len(y) - 1),
                "that leaves out one row at a time. Its whole fold should go with it.",
            ),
        ],
        bug=lambda y, fold: np.full(len(y), y.mean()),
    ),
    "paired_se": Function(
        [
            (([1.0, 5.0, 9.0], [0.0, 3.0, 6.0]), 0.5774),
            (([2.0, 4.0], [1.0, 3.0]), 0),
            (([1.0, 1.0, 4.0, 6.0], [2.0, 0.0, 1.0, 1.0]), 1.291),
        ],
        [
            (
                lambda a, b: np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / len(a)),
                "that treats the two lists as unrelated. They score the same rows: subtract first.",
            ),
            (
                lambda a, b: (a - b).std(ddof=1),
                "that is the spread of single differences. Their mean is steadier.",
            ),
            (
                lambda a, b: (a - b).std() / np.sqrt(len(a)),
                "nearly. NumPy's std divides by n unless you pass ddof=1.",
            ),
        ],
    ),
    "folds_for_forecasts": Open(),
}

_TITANIC: dict[str, Question] = {
    "survival_chance": Number(
        0.85498,
        {
            1.77422: "those are log-odds. Turn them into a probability.",
            0.31882: "that is the chance for a man. Which sex is the baseline?",
            1.0: "the model expects standardised covariates, not years and pounds.",
        },
        is_share=True,
    ),
    "pooled_auc": Number(
        0,
        {
            0.5: (
                "so it would be if every prediction were the same. Does leaving a row out move it?"
            ),
            1: "the held-out outcome does move the prediction. But in which direction?",
        },
    ),
    "false_positive_rate": Function(
        [
            (([0, 0, 0, 1], [0.1, 0.6, 0.2, 0.9], 0.5), 0.3333),
            (([0, 0, 1, 1, 1], [0.3, 0.1, 0.3, 0.8, 0.9], 0.3), 0.5),
            (([0, 0, 0, 0, 1], [0.7, 0.8, 0.9, 0.1, 0.2], 0.4), 0.75),
        ],
        [
            (
                lambda y, p, t: np.mean((p >= t) & (y == 0)),
                "that divides by everyone. A survivor cannot be a false positive.",
            ),
            (lambda y, p, t: np.mean(p[y == 0] < t), "that is the specificity."),
            (
                lambda y, p, t: np.mean(p[y == 0] > t),
                "nearly. A case exactly at the threshold counts as positive.",
            ),
        ],
        bug=lambda y, p, t: np.mean(y[p >= t] == 0),
    ),
    "class_added": Number(
        0.29675,
        {
            0.31226: "that is the apparent value. Every passenger should be predicted out of fold.",
            0.25644: "that is the model without class.",
            0.2987: "that treats class as a number. Wrap it in C() to make it a category.",
        },
    ),
    "unsinkable_claim": Open(),
}

QUESTIONS = {
    **_HONEST_DATA_USE,
    **_ERROR_MEASURES,
    **_GOODNESS_OF_FIT,
    **_VALIDATION,
    **_EXTRAPOLATION,
    **_CROSS_VALIDATION,
    **_TITANIC,
}
