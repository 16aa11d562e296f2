"""Relaxation with real-valued units, which leaves spurious states that trap binary ones.

    v <- v + STEP (clip(GAIN h(v) / margins, -1, 1) - v)

A unit's margin is the smallest positive s_i h_i over the stored patterns, so a stable pattern
drives every unit past the clip, while a state with weak fields melts.

A full step, s <- sign(h), would often overshoot. But once it would land on a pattern that is known
to be a fixed point, there is nothing left to melt, and the default recall takes it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask, Signs
from hopfield.core.couplings import Couplings
from hopfield.core.rows import Bits
from hopfield.dynamics.advance import Batch
from hopfield.dynamics.landscape import Landscape
from hopfield.kernels.bits import index_among
from hopfield.kernels.compiled import helper, kernel

STEP = np.float32(0.3)
GAIN = 1.5
MAX_STEPS = 100

_NOISE = np.float32(1e-5)
_AT_REST = np.float32(1e-3)
_ZERO, _ONE = np.float32(0), np.float32(1)


class Relaxation(NamedTuple):
    """A network's `gains_of`, and any packed `goals`: fixed points that all have this `energy`."""

    gains: Array
    goals: Array = np.empty((0, 0), np.uint64)
    energy: float = 0.0


def gains_of(couplings: Couplings, stored: Bits) -> Array:
    """What each unit's raw field is multiplied by; 0 for a unit with no field."""
    margins, weights = couplings.margins, couplings.weights
    if margins is None:
        margins = _margins(couplings, stored) if len(stored) else _typical_fields(couplings)
    raw = margins * weights.divisor
    return (GAIN / np.where(raw > weights.rounding, raw, np.inf)).astype(np.float32)


def relax(
    landscape: Landscape,
    relaxation: Relaxation,
    batch: Batch,
    rows: Array,
    arrived: Mask,
    max_sweeps: int,
) -> Iterator[None]:
    """Relax the free cells of some probes, and yield after each step, which counts as a sweep.

    `batch.states` follows the signs. A probe leaves once its free units are all driven past the
    clip on their own side, or have come to rest, or once it has `arrived` at a goal.
    """
    gains, goals, _ = relaxation
    graded, bias = batch.states.take(rows, 0).astype(np.float32), landscape.bias.astype(np.float32)
    work = np.empty(len(gains), np.int8), np.empty((2, goals.shape[1]), np.uint64)
    run = batch.states, batch.free, batch.logs, batch.sweeps, arrived
    for _ in range(MAX_STEPS if len(rows) else 0):
        sums = landscape.source.sums(graded if landscape.off_value else (graded + 1) / 2)
        count = _step(rows, graded, sums, bias, gains, goals, max_sweeps, *run, *work)
        yield
        if not count:
            return
        graded, rows = graded[:count], rows[:count]


@kernel
def _step(
    rows: Array,
    graded: Array,
    sums: Array,
    bias: Array,
    gains: Array,
    goals: Array,
    limit: int,
    states: Signs,
    frees: Mask,
    logs: Array,
    sweeps: Array,
    arrived: Mask,
    pointed: Signs,
    bits: Array,
) -> int:
    """One step. The probes that go on move to the top of `rows` and `graded`; returns how many.

    `pointed` and `bits` are work space.
    """
    count = 0
    for place in range(len(rows)):
        row = rows[place]
        own_bias, state, free = bias[min(row, len(bias) - 1)], states[row], frees[row]
        now, fields = graded[place], sums[place]
        going = _move(now, fields, own_bias, gains, free, state, pointed)
        if len(goals) and index_among(goals, pointed, bits) >= 0:
            arrived[row], going = True, False
            for unit in range(len(state)):
                state[unit] = pointed[unit]
        for unit in range(logs.shape[1]):
            if free[unit]:
                entry = logs[row, unit]
                entry[0], entry[1], entry[2] = unit, fields[unit] + own_bias[unit], state[unit]
        sweeps[row] += 1
        if going and sweeps[row] < limit:
            rows[count], kept = row, graded[count]
            for unit in range(len(now) if count < place else 0):
                kept[unit] = now[unit]
            count += 1
    return count


@helper
def _move(
    graded: Array, sums: Array, bias: Array, gains: Array, free: Mask, state: Signs, pointed: Signs
) -> bool:
    """Move one probe's units, with no branches, and return whether it should go on.

    `pointed` gets the sign of each field, or the state of a unit that cannot move.
    """
    unsure = moving = np.int32(0)
    for unit in range(len(graded)):
        drive = (sums[unit] + bias[unit]) * gains[unit]
        # Rounding must not break a tie that the gain would then amplify.
        target = min(max(drive, -_ONE), _ONE) if abs(drive) > _NOISE else _ZERO
        live = free[unit] & (gains[unit] > _ZERO)
        gap = target - graded[unit] if live else _ZERO
        moved, before = graded[unit] + STEP * gap, state[unit]
        graded[unit], state[unit] = moved, _sign(moved) if abs(moved) > _NOISE else before
        pointed[unit] = _sign(target) if live else before
        unsure = np.int32(unsure | (live & ((abs(target) < _ONE) | (target * moved <= _ZERO))))
        moving = np.int32(moving | (abs(gap) > _AT_REST))
    return bool(unsure & moving)


@helper
def _sign(value: np.float32) -> np.int8:
    return np.int8(np.int8(value > _ZERO) - np.int8(value < _ZERO))


def _margins(couplings: Couplings, stored: Bits) -> Floats:
    margins = np.full(stored.size, np.inf)
    floor = couplings.weights.rounding / couplings.weights.divisor
    step = 2**23 // stored.size + 1
    for start in range(0, len(stored), step):
        block = stored.signs(slice(start, start + step))
        aligned = block * couplings.fields(block)
        np.minimum(margins, aligned.min(axis=0, where=aligned > floor, initial=np.inf), out=margins)
    return margins


def _typical_fields(couplings: Couplings) -> Floats:
    """With no patterns to go by, the length of a unit's row: its field in a random state."""
    raw = couplings.weights.outgoing()
    return np.asarray(np.sqrt((raw * raw).sum(axis=0)) / couplings.weights.divisor, np.float64)
