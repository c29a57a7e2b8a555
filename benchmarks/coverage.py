"""How often the intervals of `assess` hold: `python -m benchmarks.coverage` prints the table."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special

from course_utils.inputs import Floats, Integers
from course_utils.learners import Linear, Logistic
from course_utils.measures import BINARY, CONTINUOUS
from course_utils.report import assess

N_SETS = 400
N_FRESH = 20_000


@dataclass(frozen=True)
class World:
    """`signal` is the standard deviation of the true log-odds, or of the true mean."""

    n_units: int  # rows, or groups
    n_predictors: int
    signal: float
    outcome: Literal["binary", "normal", "heavy-tailed", "skewed"] = "binary"
    groups: Literal["equal", "unequal"] | None = None
    select: Literal["forward"] | None = None

    def __str__(self) -> str:
        units = f"{self.groups} groups" if self.groups else "rows"
        selection = ", selected" if self.select else ""
        return f"{self.n_units} {units}, {self.n_predictors} predictors{selection}"

    def draw(self, sizes: Integers, rng: np.random.Generator) -> tuple[Floats, Floats, Integers]:
        group = np.repeat(np.arange(len(sizes)), sizes)

        def normal(*shape: int) -> Floats:
            """Half of the variance is shared within a group."""
            shared = rng.normal(size=(len(sizes), *shape))[group]
            return (shared + rng.normal(size=shared.shape)) / 2**0.5

        x = normal(self.n_predictors)
        mean, error = self.signal * x.sum(axis=1) / self.n_predictors**0.5, normal()
        if self.outcome == "binary":
            risk = special.expit(mean - 0.4 + (error if self.groups else 0))
            return x, (rng.random(len(x)) < risk).astype(float), group
        errors = {
            "normal": error,
            "heavy-tailed": rng.standard_t(5, len(x)),
            "skewed": np.exp(error),
        }
        return x, mean + errors[self.outcome], group


WORLDS = [
    World(120, 3, 0),
    World(120, 3, 0.5),
    World(300, 10, 0.5),
    World(300, 6, 1.5),
    World(200, 12, 0, select="forward"),
    World(200, 12, 1, select="forward"),
    World(40, 3, 1.2, groups="equal"),
    World(80, 3, 1.2, groups="unequal"),
    World(40, 3, 1, "normal"),
    World(150, 8, 0.3, "normal"),
    World(40, 3, 1, "normal", "equal"),
    World(80, 3, 1, "normal", "unequal"),
    World(150, 4, 1, "heavy-tailed"),
    World(150, 4, 2, "skewed"),
]


def covered(world: World, seed: int) -> pd.Series:
    """For one data set: 1 where an interval holds, 0 where it misses, and NaN for no interval."""
    rng = np.random.default_rng([seed, world.n_units])
    sizes = {
        None: np.ones(world.n_units, int),
        "equal": np.full(world.n_units, 6),
        "unequal": np.ceil(rng.lognormal(1.2, 1, world.n_units)).astype(int),
    }
    x, y, group = world.draw(sizes[world.groups], rng)
    x_new, y_new, _ = world.draw(np.ones(N_FRESH, int), rng)
    is_binary = world.outcome == "binary"
    measures, method = (BINARY, Logistic(world.select)) if is_binary else (CONTINUOUS, Linear())
    truth = pd.Series(measures(y_new, method(x, y, x_new)), dtype=float)

    rows = pd.DataFrame(x).add_prefix("x").assign(y=y)
    report = assess(rows, "y", select=world.select, groups=group if world.groups else None)
    ends = report.estimates.query("model == 'model' and method == 'corrected'").set_index("measure")
    return truth.between(ends["low"], ends["high"]).where(ends["low"].notna()).astype(float)


def _cell(results: pd.Series) -> str:
    given = "" if results.count() > 0.9 * N_SETS else f" of {results.count()}"
    return f"{results.mean():.0%}{given}" if results.count() else "none given"


def main() -> None:
    heading = None
    for world in WORLDS:
        table = pd.DataFrame(Parallel(-1)(delayed(covered)(world, seed) for seed in range(N_SETS)))
        if heading != (heading := list(table)):
            print(f"\n| outcome | data | signal | {' | '.join(heading).replace('_', ' ')} |")
            print("|---|---|" + "--:|" * (1 + len(heading)))
        print(f"| {world.outcome} | {world} | {world.signal} | {' | '.join(table.apply(_cell))} |")


if __name__ == "__main__":
    main()
