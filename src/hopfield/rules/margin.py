"""The margin rule, solved in its dual form.

In a pass of the AdaTron (Anlauf and Biehl 1989), each embedding strength a >= 0 moves toward the
value that makes its own stability 1. Nesterov's momentum carries on from pass to pass. At any
strengths, the mean of the stabilities weighted by a bounds the least stability that weights of this
size could have, which says when to stop.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hopfield.core.aliases import Array
from hopfield.core.options import known_options
from hopfield.core.threads import check_interrupt
from hopfield.kernels.compiled import kernel, summing_helper
from hopfield.rules.embedding import Embedding, Iterative, Step
from hopfield.rules.products import symmetric_product


@known_options
@dataclass(frozen=True)
class Margin(Iterative):
    """Symmetric weights of largest least stability (after Gardner 1988; Krauth and Mezard 1987).

        minimise the sum of w_ij^2, subject to x_i h_i >= 1 for every pattern x and unit i

    It holds the least stable pattern as firmly as can be, and more than N random ones in N units.

    Args:
        tolerance: stop when the least stability is within this share of the largest possible.
        max_steps: stop after this many passes over the patterns in any case, with a warning.

    Example:
        >>> patterns = np.random.default_rng(0).choice([-1, 1], (40, 50))
        >>> int(hf.Hopfield(patterns, rule=hf.rules.Margin(tolerance=0.1)).stable.sum())
        40
    """

    tolerance: float = 0.05

    name = "margin"

    @property
    def leftover(self) -> float:
        return self.tolerance

    def steps(self, embedding: Embedding) -> Iterator[Step]:
        patterns = embedding.patterns
        softness = SOFTNESS * patterns.shape[1]
        # A fresh order for each pass is far quicker on correlated patterns; the seed never varies.
        orders = np.random.default_rng(0)
        strengths, last, soft = (np.zeros_like(patterns) for _ in range(3))
        run, last_objective = 0, 0.0
        while True:
            adatron_pass(patterns, orders.permutation(len(patterns)), strengths, soft)
            strengths, last = strengths + run / (run + 3) * (strengths - last), strengths
            np.maximum(strengths, 0, out=strengths)
            stabilities = embedding.stabilities(strengths)
            soft = stabilities + softness * strengths
            total, square = float(strengths.sum()), float(np.vdot(strengths, soft))
            objective = total - square / 2
            run = run + 1 if objective >= last_objective else run * 3 // 4
            last_objective = objective
            yield Step(strengths, stabilities, soft.min() * total / square / (1 - self.tolerance))


# A bound gives way by this times N a, so that patterns which cannot all be held have an answer too.
SOFTNESS = 1e-4
# A pattern's N strengths move at once, which along one direction doubles their effect.
_RATE = 0.55
_LARGEST_BLOCK = 512


def adatron_pass(patterns: Array, order: Array, strengths: Array, stabilities: Array) -> None:
    """Move each pattern's strengths once, given the stabilities before any of them moved."""
    count, size = patterns.shape
    rate = np.float32(_RATE / (size * (1 + SOFTNESS) - 1))
    # Earlier blocks act through an N x N matrix, which pays only if the patterns are many.
    step = min(max(size // 4, 64) if 3 * count > 2 * size else count, _LARGEST_BLOCK)
    earlier = np.zeros((size, size), np.float32) if step < count else None
    for start in range(0, count, step):
        check_interrupt()
        rows = order[start : start + step]
        block, moved = patterns[rows], strengths[rows]
        changes = stabilities[rows] * block
        if start:
            changes += block @ earlier
        _move_in_turn(block, block @ block.T, rate, moved, changes, np.zeros(size, np.float32))
        strengths[rows] = moved
        if start + step < count:
            earlier += symmetric_product(block, changes)


@kernel
def _move_in_turn(
    block: Array,
    overlaps: Array,
    rate: np.float32,
    strengths: Array,
    changes: Array,
    diagonal: Array,
) -> None:
    """A row of `changes` comes as its pattern's fields, and leaves as x times the change in a."""
    for row in range(len(block)):
        pattern, fields, own = block[row], changes[row], strengths[row]
        for other in range(row):
            _add_fields(fields, pattern, block[other], changes[other], overlaps[row, other])
        for unit in range(len(pattern)):
            stability = fields[unit] * pattern[unit] - diagonal[unit]
            change = max(rate * (np.float32(1) - stability), -own[unit])
            own[unit] += change
            diagonal[unit] += change + change
            fields[unit] = change * pattern[unit]


@summing_helper
def _add_fields(fields: Array, pattern: Array, other: Array, change: Array, overlap: float) -> None:
    """Add what another pattern's change does to this one's fields, its diagonal included."""
    along = np.float32(0)
    for unit in range(len(pattern)):
        along += change[unit] * pattern[unit]
    for unit in range(len(pattern)):
        fields[unit] += overlap * change[unit] + along * other[unit]
