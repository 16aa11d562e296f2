"""What a trial measures, and the sums over trials that give a point its 95% confidence intervals.

Unbiased random patterns go by their overlap. Others overlap by chance, and go by their correlation.
"""

import math
import operator
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from hopfield.core.aliases import Array, Floats
from hopfield.core.rows import correlations, directions

UNIT = 10**6
"""Measures are kept in millionths, so that sums over trials are exact in any order."""


@dataclass(frozen=True)
class Measures:
    """`threshold_of` names the measure that the threshold applies to.

    For biased patterns, a folder from release 0.1 shows an overlap `by_variance`:
    1 - mean((s - x)^2) / (2 variance).
    """

    threshold_of: str
    by_variance: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        """What a trial yields."""
        names = ("retrieved", "overlap", "sweeps")
        return names if self.threshold_of == "overlap" else (*names, self.threshold_of)

    def compared(self, states: Array, patterns: Array) -> dict[str, Floats]:
        """How like its own pattern each state is. Binary ones are both rows of -1/+1."""
        if self.threshold_of == "overlap":
            return {
                "overlap": 1 - 2 * np.count_nonzero(states != patterns, axis=1) / patterns.shape[1]
            }
        ends, targets = directions(states), directions(patterns)
        overlaps = np.vecdot(ends, targets)
        found = {"overlap": overlaps, "correlation": correlations(ends, targets, overlaps)}
        is_exact = (states == patterns).all(axis=1)
        return {name: np.where(is_exact, 1.0, values) for name, values in found.items()}


_UPPER = 0.975
_NORMAL = float(ndtri(_UPPER))


class Tally:
    """The sums are whole numbers, so the order of the trials cannot change them.

    Trials finish almost in order, so it remembers just the first gap and the few beyond it.
    """

    def __init__(self, measures: Measures) -> None:
        self._measures, self._lowest = measures.names, -np.inf if measures.by_variance else -1.0
        self.trials = 0
        self._sums = [0] * len(self._measures)
        self._squares = [0] * len(self._measures)
        self._gap = 0
        self._beyond: set[int] = set()

    def lacking(self, trials: Iterable[int]) -> set[int]:
        """Those of these trials that are still to be run."""
        return {trial for trial in trials if trial >= self._gap} - self._beyond

    def add(self, trials: Array, outcomes: Array) -> tuple[Array, Array]:
        """Count the trials that are new, and return those with their outcomes."""
        if len(new := self.lacking(trials.tolist())) < len(trials):
            kept = np.isin(trials, list(new))
            trials, outcomes = trials[kept], outcomes[kept]
        self.trials += len(new)
        self._beyond |= new
        while self._gap in self._beyond:
            self._beyond.remove(self._gap)
            self._gap += 1
        for measure, values in enumerate(outcomes.T.tolist()):
            self._sums[measure] += sum(values)
            self._squares[measure] += sum(map(operator.mul, values, values))
        return trials, outcomes

    def statistics(self, probes: int) -> dict[str, float]:
        """A row of the table: the counts, and each measure's mean with its interval."""
        found = {}
        for place, name in enumerate(self._measures):
            mean = found[name] = self._sums[place] / (self.trials * UNIT)
            if name == "retrieved":
                found["retrieved_low"], found["retrieved_high"] = self._wilson(mean, probes)
            elif name != "sweeps":
                reach = self._reach(place)
                found[f"{name}_low"] = max(mean - reach, self._lowest)
                found[f"{name}_high"] = min(mean + reach, 1.0)
        rounded = {name: round(value, 6) + 0.0 for name, value in found.items()}
        return {"trials": self.trials, "probes": self.trials * probes, **rounded}

    def _reach(self, measure: int) -> float:
        """Half of Student's interval for the mean over the trials; NaN for a single trial."""
        if (trials := self.trials) < 2:
            return math.nan
        spread = trials * self._squares[measure] - self._sums[measure] ** 2
        return float(stdtrit(trials - 1, _UPPER)) * math.sqrt(spread / (trials - 1)) / trials / UNIT

    def _wilson(self, share: float, probes: int) -> tuple[float, float]:
        """Wilson's interval. Probes of one memory tend to fail together, so they count for as many
        independent ones as the spread between the trials shows (after Korn and Graubard 1998).
        """
        worth, reach = float(self.trials), self._reach(self._measures.index("retrieved"))
        if reach == 0:
            worth *= probes
        elif reach > 0:
            worth = min(max(share * (1 - share) * (_NORMAL / reach) ** 2, worth), worth * probes)
        pull = _NORMAL**2 / worth
        centre, half = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
        return (centre - half) / (1 + pull), (centre + half) / (1 + pull)
