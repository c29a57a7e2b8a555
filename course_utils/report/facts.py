"""Say in plain sentences what was done: under headings, and as a paragraph for a thesis."""

from collections.abc import Hashable, Iterable

from course_utils import cross_validation as cv
from course_utils.report import roles
from course_utils.report.assessment import Assessment
from course_utils.report.estimates import N_EXTERNAL_RESAMPLES, CrossValidation
from course_utils.report.preparation import Problem
from course_utils.report.samples import Sample

SOURCES = {
    "DeLong et al., 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Biometrics 44:837-845.",
    "Harrell et al., 1996": (
        "Harrell FE, Lee KL, Mark DB (1996). Statistics in Medicine 15:361-387."
    ),
    "Shao and Wu, 1989": "Shao J, Wu CFJ (1989). Annals of Statistics 17:1176-1197.",
    "Tashman, 2000": "Tashman LJ (2000). International Journal of Forecasting 16:437-450.",
    "Van Calster et al., 2024": "Van Calster B, Collins GS, et al. (2024). arXiv:2412.10288.",
}


def listed(names: Iterable[Hashable]) -> str:
    return ", ".join(map(str, names))


def left_out(problem: Problem) -> dict[Hashable, str]:
    """Return the columns that might have been predictors and are not, with the reasons."""
    table = problem.roles()
    is_unused = ~table["role"].isin([roles.PREDICTOR, "outcome"])
    return dict(table["reason"][is_unused & (table["reason"] != roles.NOT_NAMED)])


def about_the_data(problem: Problem) -> dict[str, str]:
    """Return a sentence or two on the rows and on the outcome."""
    y, outcome = problem.training.y, f"{problem.outcome}, treated as a continuous number."
    if problem.event is not None:
        outcome = (
            f"{problem.outcome}. The event is “{problem.event}”, in {y.sum():,.0f} rows "
            f"({y.mean():.0%})."
        )
    facts = {"Rows": _rows(problem.training), "Outcome": outcome}
    if notes := problem.data.attrs.get("notes"):
        facts["Reading"] = " ".join(notes)
    return facts


def describe(found: Assessment) -> dict[str, str]:
    """Return a sentence or two under each heading."""
    problem, model, facts = found.problem, found.model, about_the_data(found.problem)
    if model is None:
        facts["Model"] = (
            f"Finished predictions, in {listed(problem.predictors)}. Nothing was fitted."
        )
        return facts | ({"Resampling": text} if (text := together(problem.training)) else {})
    kinds = (
        f"{name} ({column.nunique()} categories)" if column.dtype == "category" else name
        for name, column in problem.training.values.items()
    )
    facts["Predictors"] = f"{listed(kinds) or 'None'}. {strongest(problem)}".strip()
    unused = left_out(problem) | dict.fromkeys(model.redundant, "a combination of earlier columns")
    reasons = [
        f"{listed(name for name in unused if unused[name] == why)}: {why}."
        for why in dict.fromkeys(unused.values())
    ]
    if problem.is_default and any(name in problem.doubts for name in unused):
        reasons.append("To overrule a guess, name the column in predictors=.")
    if reasons:
        facts["Left out"] = " ".join(reasons)
    facts["Model"] = " ".join([f"{model.name[0].upper()}{model.name[1:]}.", *model.notes])
    counts = [
        f"{found.ours[method].n_used:,} of {found.ours[method].n_asked:,} {what}"
        for method, what in [("cross_validated", "folds"), ("corrected", "bootstrap resamples")]
        if method in found.ours
    ]
    facts["Resampling"] = (
        f"{' and '.join(counts)} could be fitted. {together(problem.training)}".strip()
    )
    if found.new:
        y = found.new.y
        outcome = f"The mean outcome is {y.mean():,.5g}."
        if found.new.is_binary:
            outcome = f"The event is in {y.sum():,.0f} rows ({y.mean():.0%})."
        notes = found.new_notes
        parts = [_rows(found.new), outcome, together(found.new), *notes]
        facts["New data"] = " ".join(filter(None, parts))
    return facts


def strongest(problem: Problem) -> str:
    alone = {name: s for name, s in problem.training.strengths.items() if s >= 0}
    if not alone:
        return ""
    name, measure = max(alone, key=alone.__getitem__), "R²" if problem.event is None else "AUC"
    return f"The strongest alone is {name}, with an {measure} of {alone[name]:.2f}."


def methods(found: Assessment) -> str:
    """Return a paragraph that says how the figures were made, with its sources."""
    problem, sentences = found.problem, []
    if found.model and found.folds:
        with_intervals = found.ours["cross_validated"].table.dropna().index.tolist()
        sentences += [
            f"We predicted {problem.outcome} from {listed(problem.predictors) or 'nothing'} by "
            f"{found.model.name}, using {len(problem.training.y):,} of {len(problem.data):,} rows.",
            cross_validation_method(problem, found.folds, with_intervals),
        ]
    if "corrected" in found.ours:
        sentences.append(
            "We also corrected the apparent scores and the calibration slope for optimism, with "
            f"{found.ours['corrected'].n_used:,} bootstrap resamples (Harrell et al., 1996)."
        )
    if new := found.new:
        what = "The model fitted to all those rows was" if found.model else "The predictions were"
        sentences.append(f"{what} validated on {len(new.y):,} external rows, without updating.")
        if found.ours["external"].table["low"].notna().any():
            is_grouped = new.grouping.is_grouped
            delong = ", except for the AUC's, which is by DeLong's method (DeLong et al., 1988)"
            sentences.append(
                f"External 95% intervals are percentiles of {N_EXTERNAL_RESAMPLES} bootstrap "
                f"resamples of the {'groups' if is_grouped else 'rows'}"
                f"{delong if new.is_binary and not is_grouped else ''}."
            )
    if problem.event is not None:
        sentences.append(
            "We plotted a smoothed calibration curve (lowess), the risks by outcome and the "
            "decision curve, as recommended (Van Calster et al., 2024)."
        )
    return with_sources(" ".join([*sentences, f"The random seed was {found.seed}."]))


def cross_validation_method(problem: Problem, folds: CrossValidation, intervals: list[str]) -> str:
    """Say how the folds were made, and the intervals of the measures that got one."""
    sample, n_rounds = folds.sample, len(folds.rounds)
    text = (
        f"Performance was estimated by {n_rounds} repeats of "
        f"{'stratified ' if sample.is_binary else ''}{folds.n_asked // n_rounds}-fold "
        "cross-validation, with all of the fitting repeated in every fold"
        f"{' and the AUC averaged over the folds' if sample.is_binary else ''}."
    )
    if problem.time is not None:
        order = problem.order[sample.is_usable]
        first, last = problem.time.iloc[sample.places[[order.argmin(), order.argmax()]]]
        text = (
            "Performance was estimated from a rolling origin (Tashman, 2000). The rows were put in "
            f"order of {problem.time.name}, from {first} to {last}. Each of {n_rounds} later "
            f"blocks, with {folds.predictions(0)['predicted'].count():,} rows in all, was "
            "predicted by a fit to the rows before it. We give the mean and the range over the "
            "blocks."
        )
    sentences = [text, together(sample) if len(sample.grouping.sizes) < len(sample.y) else ""]
    n_groups = len(sample.grouping.sizes)
    if sample.is_binary and sample.grouping.is_grouped and n_groups < cv.FEW_GROUPS:
        is_across = n_groups >= cv.N_FOLDS
        pairs = "different groups" if is_across else "the same group, where a fold held only one"
        sentences.append(f"The AUC compared rows from {pairs}.")
    if folds.failures:
        sentences.append(f"The model failed on {len(folds.failures)} folds, which were left out.")
    if intervals and not folds.is_forward:
        sentences.append(
            "The 95% intervals are by the delete-half jackknife (Shao and Wu, 1989), from "
            f"cross-validation within both halves of {cv.N_HALVINGS} random splits of the data, "
            f"and Student's t with {cv.N_HALVINGS} degrees of freedom."
        )
        sentences += ["That of the RMSE is formed on the log scale."] * ("rmse" in intervals)
        sentences += ["That of the AUC would be extended to 0.5 if it lay wholly below."] * (
            "auc" in intervals
        )
    return " ".join(filter(None, sentences))


def with_sources(text: str) -> str:
    cited = [source for citation, source in SOURCES.items() if citation in text]
    return f"{text} References: {' '.join(cited)}" if cited else text


def _rows(sample: Sample) -> str:
    text, n_given = f"{len(sample.y):,} of {len(sample.is_usable):,} used", len(sample.is_usable)
    if n_given == len(sample.y):
        return f"{text}."
    where = listed(f"{name} {count:,}" for name, count in sample.missing.items())
    text += f"; {n_given - len(sample.y):,} lost to missing values ({where})."
    if sample.is_binary and len(sample.lost_y):
        text += f" They held {sample.lost_y.sum():,.0f} of the events."
    return text


def together(sample: Sample) -> str:
    grouping, sentences = sample.grouping, []
    if grouping.by:
        reasons = listed(grouping.by) + " and with their copies" * grouping.has_copies
        sentences.append(
            f"Rows were kept together by {reasons}, in {len(grouping.sizes):,} groups."
        )
    if grouping.n_repeats and (grouping.has_copies or not grouping.by):
        fate = "and stayed with it" if grouping.has_copies else "with no sign of copying"
        rows = "1 row repeats" if grouping.n_repeats == 1 else f"{grouping.n_repeats:,} rows repeat"
        sentences.append(f"{rows} {grouping.shared} of another, {fate}.")
    return " ".join(sentences)
