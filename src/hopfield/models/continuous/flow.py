"""Following graded units through continuous time, a batch at once and each probe at its own pace.

With time in units of tau and scaled potentials x, Hopfield's equation is

    dx/dt = -x + drive(x),      drive = coupling * W curve(x) + bias

A step is the Dormand-Prince 5(4) pair under Lawson's transformation: an exponential decay, at the
rate fitted to the last step, is solved exactly, and the pair handles only what is left. Units in
saturation do nothing but decay, so a high gain costs steps only while some unit switches.

The stages need only the *change* in the drive since the step began. It is small, so its matrix
products lose nothing in float32; each step ends with one product in float64.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask
from hopfield.core.rows import rows_of
from hopfield.core.runs import FIXED_POINT, LIMIT, Recorder
from hopfield.core.threads import check_interrupt
from hopfield.core.weights import Weights
from hopfield.kernels.compiled import kernel, summing_helper

AT_REST = 1e-7
"""A run ends when no output is further than this from the one that its drive calls for."""

_NODES = np.array([1 / 5, 3 / 10, 4 / 5, 8 / 9, 1, 1, 1])
# The first stage's change is 0, so its column is left out. The last row is the error estimate.
_TABLEAU = np.array(
    [
        [0, 0, 0, 0, 0, 0],
        [9 / 40, 0, 0, 0, 0, 0],
        [-56 / 15, 32 / 9, 0, 0, 0, 0],
        [-25360 / 2187, 64448 / 6561, -212 / 729, 0, 0, 0],
        [-355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656, 0, 0],
        [0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84, 0],
        [0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40],
    ]
)
_END, _ERROR = 5, 6
_LONGEST_STEP = 10.0
_LOOSEST, _TIGHTEST = 3e-6, 1e-9
_SHORT_RUN = 80
_SHARE_OF_MOVE = 0.01
_LEAST_DECAY = 0.01
_CALMING = 1e-5
_ROUNDING = 1e-15
_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class Flow:
    """The equation. `coupling` multiplies the raw weights; `bias` has one row, or one a probe."""

    weights: Weights
    curve: np.ufunc
    coupling: float
    bias: Floats


class _Point(NamedTuple):
    """A row for each running probe: x, curve(x), its raw weighted sums, and dx/dt."""

    x: Floats
    curved: Floats
    sums: Floats
    rates: Floats
    drive: Floats
    """The length of the vector of drives."""
    unrest: Floats
    """How far the furthest output is from the one that its drive calls for."""


class Integration:
    """One chunk of probes on one thread.

    After `run`, `potentials`, `times`, `steps` and `status` say where each ended. With `record`,
    `recorder` holds each one's potentials and time after every step.
    """

    def __init__(self, flow: Flow, potentials: Floats, held: Mask | None, record: bool) -> None:
        count = len(potentials)
        self._flow, self._held = flow, held
        self.potentials, self.times = potentials, np.zeros(count)
        self.steps, self.status = np.zeros(count, np.int64), np.full(count, LIMIT, np.int8)
        self.recorder = Recorder() if record else None
        if self.recorder:
            self.recorder.add(np.arange(count), potentials.copy(), self.times.copy())

    def run(self, max_time: float, max_steps: int) -> None:
        """Step each probe until it comes to rest or reaches a limit.

        A run of many steps has wandered past saddles, each of which magnifies its errors, so it
        starts again at the tightest tolerance.
        """
        starts = self.potentials.copy()
        self._follow(np.arange(len(starts)), _LOOSEST, max_time, min(max_steps, _SHORT_RUN))
        rows = np.flatnonzero((self.status == LIMIT) & (self.steps == _SHORT_RUN))
        if max_steps > _SHORT_RUN and len(rows):
            self.potentials[rows], self.times[rows], self.steps[rows] = starts[rows], 0, 0
            if self.recorder:
                self.recorder.restart(rows)
            self._follow(rows, _TIGHTEST, max_time, max_steps)

    def _follow(self, rows: Array, tolerance: float, max_time: float, max_steps: int) -> None:
        now = self._point(rows, self.potentials[rows])
        lengths, decays = 0.1 / np.maximum(_largest(now.rates), 1), np.ones(len(rows))
        resting, goals = now.unrest == 0, self._goals(now.unrest)
        while True:
            going = ~resting & (self.times[rows] < max_time) & (self.steps[rows] < max_steps)
            if not going.all():
                self.potentials[rows[~going]] = now.x[~going]
                self.status[rows[resting]] = FIXED_POINT
                rows, goals = rows[going], goals[going]
                lengths, decays = lengths[going], decays[going]
                now = _Point(*(part[going] for part in now))
            if not len(rows):
                return
            lengths = np.minimum(lengths, max_time - self.times[rows])
            new, errors = self._attempt(rows, now, lengths, decays)
            excess = errors / _allowed_errors(now, lengths, tolerance)
            taken = excess <= 1
            _fit_decays(now.x, new.x, now.rates, new.rates, decays)
            resting = taken & (new.unrest <= np.minimum(now.unrest, goals))
            if not taken.all():
                for after, before in zip(new, now, strict=True):
                    after[~taken] = before[~taken]
            now = new
            self._count_step(rows, taken, lengths, now.x)
            growth = (0.85 * (excess + 1e-12) ** -0.2).clip(0.2, 5)
            lengths = np.minimum(lengths * growth, _LONGEST_STEP)

    def _goals(self, unrest: Floats) -> Floats:
        """The unrest at which to stop. A start that is nearly at rest may be on a hilltop."""
        rounding = 100 * _ROUNDING * (1 + self._flow.coupling * self._flow.weights.bound)
        return np.minimum(np.maximum(_CALMING * unrest, rounding), AT_REST)

    def _attempt(
        self, rows: Array, now: _Point, lengths: Floats, decays: Floats
    ) -> tuple[_Point, Floats]:
        """Where one step leads, and an estimate of its error in any potential."""
        flow, work, end = self._flow, np.empty(now.x.shape), np.empty(now.x.shape)
        shift = np.empty(now.x.shape, np.float32)
        changes = [shift] * _TABLEAU.shape[1]
        shares = np.zeros((len(rows), _ERROR + 1, _ERROR + 1))
        _fill_shares(lengths, decays, flow.coupling, shares)
        for stage in range(_END):
            check_interrupt()
            _combine(stage, shares, now.x, now.rates, tuple(changes), work)
            np.subtract(flow.curve(work, out=work), now.curved, out=shift)
            changes[stage] = self._on_free_units(rows, flow.weights.sums(shift))
        _combine(_END, shares, now.x, now.rates, tuple(changes), end)
        new = self._point(rows, end)
        changes[_END] = self._on_free_units(rows, np.subtract(new.sums, now.sums, out=shift))
        _combine(_ERROR, shares, now.x, now.rates, tuple(changes), work)
        return new, _largest(work)

    def _point(self, rows: Array, x: Floats) -> _Point:
        flow = self._flow
        curved = flow.curve(x)
        sums = flow.weights.sums(curved)
        rates = flow.coupling * sums
        rates += rows_of(flow.bias, rows)
        rates -= x
        gaps = x + self._on_free_units(rows, rates)
        drive = _length(gaps)
        flow.curve(gaps, out=gaps)
        gaps -= curved
        return _Point(x, curved, sums, rates, drive, _largest(gaps))

    def _on_free_units(self, rows: Array, values: Array) -> Array:
        if self._held is not None:
            values[self._held[rows]] = 0
        return values

    def _count_step(self, rows: Array, taken: Mask, lengths: Floats, x: Floats) -> None:
        self.times[rows] += lengths * taken
        self.steps[rows] += taken
        if self.recorder:
            self.recorder.add(rows[taken], x[taken], self.times[rows[taken]])


def _allowed_errors(now: _Point, lengths: Floats, tolerance: float) -> Floats:
    speed = _length(now.rates)
    size = _length(now.x) + lengths * speed
    # The stronger the drives, the more a later switch magnifies an error.
    allowed = np.maximum(tolerance / (1 + now.drive / np.sqrt(now.x.shape[1])), _TIGHTEST)
    # An error small next to the move makes stiff runs come to rest, where they would chatter.
    allowed = np.minimum(allowed * np.minimum(size, 1), _SHARE_OF_MOVE * lengths * speed)
    return np.asarray(allowed + _ROUNDING * (size + speed) + _TINY)


def _largest(values: Floats) -> Floats:
    """The largest size in each row."""
    return np.asarray(abs(values).max(axis=1))


def _length(values: Floats) -> Floats:
    return np.asarray(np.sqrt(np.vecdot(values, values)))


@kernel
def _fill_shares(lengths: Array, decays: Array, coupling: float, shares: Array) -> None:
    """Each stage's move as a sum: `shares[row, stage]` weighs the rates, then each change."""
    for row in range(len(lengths)):
        length, decay, own = lengths[row], decays[row], shares[row]
        for stage in range(_ERROR + 1):
            if stage != _ERROR:
                own[stage, 0] = -np.expm1(-decay * _NODES[stage] * length) / decay
            for earlier in range(stage):
                weight = _TABLEAU[stage, earlier] * length
                weight *= np.exp(decay * (_NODES[earlier] - _NODES[stage]) * length)
                own[stage, earlier + 1] += weight * coupling
                for term in range(earlier + 1):
                    own[stage, term] += weight * (decay - 1) * own[earlier, term]


@kernel
def _combine(stage: int, shares: Array, x: Array, rates: Array, changes: Any, out: Array) -> None:
    """The potentials at one stage, or the error estimate."""
    kept = 0.0 if stage == _ERROR else 1.0
    for row in range(len(x)):
        own, total, start, rate = shares[row, stage], out[row], x[row], rates[row]
        share = own[0]
        for unit in range(len(total)):
            total[unit] = kept * start[unit] + share * rate[unit]
        for earlier in range(stage):
            share, change = own[earlier + 1], changes[earlier][row]
            for unit in range(len(total)):
                total[unit] += share * change[unit]


@kernel
def _fit_decays(x: Array, new_x: Array, rates: Array, new_rates: Array, decays: Array) -> None:
    for row in range(len(x)):
        slope = _slope(x[row], new_x[row], rates[row], new_rates[row])
        decays[row] = min(max(-slope, _LEAST_DECAY), 1.0)


@summing_helper
def _slope(x: Array, new_x: Array, rates: Array, new_rates: Array) -> float:
    """Of the rates against the potentials along a step, by least squares."""
    along, squares = 0.0, _TINY
    for unit in range(len(x)):
        move = new_x[unit] - x[unit]
        along += move * (new_rates[unit] - rates[unit])
        squares += move * move
    return along / squares
