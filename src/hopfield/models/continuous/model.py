"""The continuous Hopfield network (Hopfield 1984). A unit has a potential u and an output v = g(u).

    du/dt = -u / tau + W v + external_input - thresholds
    E = -1/2 v'Wv - (external_input - thresholds)'v + sum of (the integral of g^-1 to v_i) / tau

A state is a row of outputs, with NaN for a unit that starts at u = 0.
"""

from dataclasses import dataclass, replace
from typing import Any, Self, cast

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask
from hopfield.core.couplings import Couplings
from hopfield.core.errors import LimitError, require_room_for_overlaps
from hopfield.core.options import one_of, positive_number, real_number
from hopfield.core.rows import Bits, rows_of, signs_beyond
from hopfield.core.runs import SPURIOUS, Chunk, Columns
from hopfield.core.threads import single_threaded_blas
from hopfield.core.weights import ROUNDING, Factors, Matrix
from hopfield.dynamics.graded import GAIN, gains_of
from hopfield.dynamics.plan import sweep_limit
from hopfield.models.base import Job, Runner
from hopfield.models.continuous.activations import ACTIVATIONS, Activation
from hopfield.models.continuous.flow import Flow, Integration
from hopfield.models.pairwise import OneLayer
from hopfield.search.matches import compare

DEFAULT_MAX_TIME = 1000
"""In units of tau."""
DEFAULT_MAX_STEPS = 100_000
MAX_DRIVE = 1e10
"""Past this, gain x tau x field leaves float64 too few digits to follow a switch."""
_UNDECIDED = 1e-3
"""An output this near the middle of its range is on neither side."""
_WEAKEST_HOLD = 2 / 3
"""Of the median margin. It drives a tanh unit to 2; units that hold each other fade below 1."""


@dataclass(frozen=True, eq=False)
class Continuous(OneLayer):
    """With no `gain`, it is chosen so that the units hold the patterns."""

    gain: float | None = None
    activation: str = "tanh"
    tau: float = 1.0
    external_input: Floats | float = 0.0

    def __post_init__(self) -> None:
        if self.gain is not None:
            object.__setattr__(self, "gain", positive_number("gain", self.gain))
        object.__setattr__(self, "tau", positive_number("tau", self.tau))
        one_of("activation", self.activation, ACTIVATIONS)

    @property
    def is_named(self) -> bool:
        return self.rule is not None or self.gain is not None

    def chosen(self, learned: "Circuit") -> dict[str, Any]:
        is_chosen = self.gain is None and len(learned.patterns)
        return super().chosen(learned) | ({"gain": learned.gain} if is_chosen else {})

    def wired(self, patterns: Bits, couplings: Couplings) -> "Circuit":
        unit, source = ACTIVATIONS[self.activation], couplings
        with single_threaded_blas:
            couplings = couplings if self.is_named else _with_weak_units_held(couplings)
            couplings = couplings.for_units(unit.units) if len(patterns) else couplings
            gain = self.gain or _gain_that_holds(couplings, patterns, unit, self.tau)
            weights = couplings.weights
            if isinstance(weights, Factors) and 2 * weights.rank > weights.size:
                couplings = replace(couplings, weights=Matrix(weights.matrix()))
            totals = couplings.weights.sums(np.ones((1, patterns.size)))
        resting = unit.middle * totals / couplings.weights.divisor
        outside = self.external_input + np.zeros(patterns.size)
        return Circuit(
            patterns, source, couplings, outside, self.activation, gain, self.tau, resting
        )

    def rewired(self, learned: "Circuit", weights: Matrix) -> tuple[Self, Any]:
        """Neither the gain nor the thresholds may make up for a lesion."""
        return OneLayer.rewired(
            replace(self, gain=learned.gain), replace(learned, source=learned.couplings), weights
        )

    def energy(self, states: Floats, circuit: "Circuit") -> Floats:
        return circuit.energies(circuit.outputs(states), circuit.bias())

    def runner(
        self,
        circuit: "Circuit",
        job: Job,
        *,
        max_time: float | None = None,
        max_sweeps: int | None = None,
        external_input: Array | None = None,
        record: bool = False,
    ) -> Runner:
        end = DEFAULT_MAX_TIME if max_time is None else real_number("max_time", max_time) / self.tau
        steps, bias = sweep_limit(max_sweeps, DEFAULT_MAX_STEPS), circuit.bias(external_input)

        def run(chunk: Chunk) -> Columns:
            starts, own = circuit.outputs(chunk.rows), rows_of(bias, chunk.part)
            course = Integration(
                circuit.flow(own), circuit.unit.potentials(starts), chunk.held, record
            )
            course.run(end, steps)
            return circuit.matched(circuit.columns(course, starts, chunk.held, own))

        size = circuit.patterns.size
        return Runner(run, max(2**15 // size, min(64, 2**20 // size), 1))


@dataclass(frozen=True, eq=False)
class Circuit:
    """`couplings` are those of the `source`, for these units.

    `resting_sums` are the weighted sums when every output is in the middle of its range.
    """

    patterns: Bits
    source: Couplings
    couplings: Couplings
    external_input: Floats
    activation: str
    gain: float
    tau: float
    resting_sums: Floats

    @property
    def unit(self) -> Activation:
        return ACTIVATIONS[self.activation]

    @property
    def strength(self) -> float:
        """The scaled potential that a field of 1 drives a unit to."""
        return self.unit.slope * self.gain * self.tau

    def outputs(self, states: Floats) -> Floats:
        """With the unknown cells in the middle of the units' range."""
        return np.where(np.isnan(states), self.unit.middle, states)

    def bias(self, external_input: Array | None = None) -> Floats:
        """One row, or one for each row of another `external_input`."""
        outside = self.external_input[None] if external_input is None else external_input
        return outside.astype(np.float64) - self.couplings.thresholds

    def velocities(self, states: Floats) -> Floats:
        """dv/dt = g'(u) du/dt."""
        outputs = self.outputs(states)
        rates = self.strength * (self._sums(outputs) + self.bias()) - self.unit.potentials(outputs)
        return self.unit.steepness(outputs) * rates / self.tau

    def energies(self, outputs: Floats, bias: Floats) -> Floats:
        integral = self.unit.integral(outputs).sum(axis=1) / self.strength
        return np.asarray(integral - np.vecdot(outputs, self._sums(outputs) / 2 + bias))

    def overlaps(self, states: Floats) -> Floats:
        """With each pattern, of the outputs put from -1 to 1."""
        require_room_for_overlaps(len(states), len(self.patterns))
        sums: Floats = (self.outputs(states) - self.unit.middle) @ self.patterns.signs().T
        return sums / (self.patterns.size * (1 - self.unit.middle))

    def flow(self, bias: Floats) -> Flow:
        weights, strength = self.couplings.weights, self.strength
        drive = strength * (weights.bound / weights.divisor + abs(bias).max(initial=0))
        if not drive <= MAX_DRIVE:
            raise LimitError(
                f"gain x tau x field can reach {drive:.0e}, and the limit is {MAX_DRIVE:.0e}; "
                "lower gain=, or use hf.Hopfield, which is this network at infinite gain"
            )
        coupling = strength * self.unit.height / weights.divisor
        return Flow(weights, self.unit.curve, coupling, strength * (bias + self.resting_sums))

    def columns(
        self, course: Integration, starts: Floats, held: Mask | None, bias: Floats
    ) -> Columns:
        """Where the probes ended, and the record of their runs if one was kept."""

        def outputs(potentials: Floats, rows: slice) -> Floats:
            free = self.unit.outputs(potentials)
            return free if held is None else np.where(held[rows], starts[rows], free)

        states = outputs(course.potentials, slice(None))
        ends = Columns(states=states, status=course.status, sweeps=course.steps)
        ends.update(energy=self.energies(states, bias), time=course.times * self.tau)
        if course.recorder:
            ends.update(trajectory=[], energies=[], times=[])
            for row, (potentials, times) in enumerate(zip(*course.recorder.runs(), strict=True)):
                passed = outputs(potentials, own := slice(row, row + 1))
                ends["trajectory"].append(passed)
                ends["energies"].append(_steadied(self.energies(passed, rows_of(bias, own))))
                ends["times"].append(times * self.tau)
            ends["energy"] = np.array([run[-1] for run in ends["energies"]])
        return ends

    def matched(self, ends: Columns) -> Columns:
        """A state is judged by the side of each unit, unless one of them has not decided."""
        if len(self.patterns):
            centred = ends["states"] - self.unit.middle
            ends.update(compare(self.patterns, signs_beyond(centred)))
            undecided = abs(centred).min(axis=1) < _UNDECIDED
            ends["match"][undecided], ends["wrong"][undecided] = SPURIOUS, 0
        return ends

    def _sums(self, outputs: Floats) -> Floats:
        return self.couplings.weights.sums(outputs) / self.couplings.weights.divisor


def _with_weak_units_held(projection: Couplings) -> Couplings:
    """A unit that the others barely tell, as in sparse patterns, would fade at the usual gain.

    It keeps enough of the projector's diagonal to hold. A higher gain would hold spurious states.
    """
    if (margins := projection.margins) is None:
        return projection
    lacking = np.maximum(_WEAKEST_HOLD * np.median(margins) - margins, 0)
    weights = _SelfConnected(cast(Factors, projection.weights), lacking)
    return replace(projection, weights=weights, margins=margins + lacking)


class _SelfConnected(Factors):
    """Factors that keep some of their diagonal."""

    def __init__(self, whole: Factors, kept: Floats) -> None:
        vars(self).update(vars(whole), diagonal=whole.diagonal - kept)
        self._kept = kept

    def outgoing(self) -> Array:
        np.fill_diagonal(raw := super().outgoing(), self._kept)
        return raw


def _gain_that_holds(couplings: Couplings, patterns: Bits, unit: Activation, tau: float) -> float:
    """The gain at which a typical unit's weakest field in a pattern holds it firm."""
    gains = gains_of(couplings, patterns)
    margins = GAIN / (gains[gains > 0] * couplings.weights.divisor)
    margin = float(np.median(margins)) if len(margins) else 1.0
    return float(f"{unit.firm / (margin * unit.slope * tau):.3g}")


def _steadied(energies: Floats) -> Floats:
    """Near rest the energy moves by less than its rounding, which must not seem to raise it."""
    lowest = np.minimum.accumulate(energies)
    return np.where(energies - lowest <= ROUNDING * abs(energies).max(), lowest, energies)
