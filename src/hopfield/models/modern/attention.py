"""One update of the modern Hopfield network (Ramsauer et al. 2020), and its energy.

    p = separation(-beta cost)        s <- sum over patterns of p x
    E = p'cost + (R(p) - R(uniform)) / beta

R(p) is the sum of p log p for softmax, and of p^2 / 2 for sparsemax (Martins and Astudillo 2016).
The separation picks the p with the least E, and the update the s, so E cannot rise. Under "dot" E
also has (|s|^2 + max |x|^2) / 2. Under "cosine" directions and lengths are averaged apart.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask
from hopfield.core.errors import InputError
from hopfield.core.options import numbers
from hopfield.core.threads import cached, interruptible_slices
from hopfield.kernels.compiled import helper, kernel
from hopfield.search.costs import COSINE, DOT, Measure, are_equal, cost_of, largest_change
from hopfield.search.space import Estimate, Space

Separation: TypeAlias = Literal["softmax", "sparsemax"] | Callable[[Floats], Any]

SEPARATIONS = ("softmax", "sparsemax")

_CELLS_A_CALL = 2**27
_SCORES_AT_ONCE = 2**23
_FEW = 32
"""Up to this many contenders, or one pattern in so many, get exact costs."""
_RUNAWAY = 1e100
_HARMLESS = 0.01
"""Beta times a cost's worst error. The usual error is far smaller."""


class Step(NamedTuple):
    """For each state: its energy, the next state, and the weights that make it."""

    energies: Floats
    states: Floats
    weights: Array
    leader: Array
    share: Floats
    """The weight of the leader and its copies."""
    is_exact: Mask


class _Settings(NamedTuple):
    is_sparse: bool
    reach: float
    lengths: Floats


@dataclass(frozen=True, eq=False)
class Attention:
    """Costs, energies and betas are in the units of the `space`."""

    space: Space
    separation: Separation

    @cached
    def reach(self) -> float:
        """A pattern whose beta x cost is this far above the least has no weight, in float64."""
        if callable(self.separation):
            return math.inf
        return 1.0 if self.separation == "sparsemax" else math.log(len(self.space.rows) * 2.0**56)

    @cached
    def stillness(self) -> float:
        """A state is at rest once no cell moves by this share of the data's range."""
        return 1e-6 if self.space.precision is np.float32 else 1e-9

    @property
    def scored_at_once(self) -> int:
        """How many states may have a weight for every pattern at one time."""
        return _SCORES_AT_ONCE // len(self.space.rows) + 1

    def step(self, states: Floats, betas: Floats, estimate: Estimate | None = None) -> Step:
        """Update each state once. The `estimate` for these states, if given, is used up."""
        if callable(self.separation):
            return self._step_by(self.separation, states, betas)
        space, count = self.space, len(states)
        _, weights, errors = estimate or space.estimate(states)
        energies, shares = np.empty((2, count))
        leaders, are_exact = np.empty(count, np.int64), np.empty(count, bool)
        step = Step(energies, np.zeros(states.shape), weights, leaders, shares, are_exact)
        lengths = space.lengths if space.kind == COSINE else np.empty(0)
        settings = _Settings(self.separation == "sparsemax", self.reach, lengths)
        work = np.empty(len(space.rows), np.int64), np.empty(len(space.rows))
        stride = _CELLS_A_CALL // space.rows.size + 1
        for part in interruptible_slices(count, stride):
            rows = part.start, part.stop
            _attend(space.measure, settings, states, betas, errors, step, *rows, *work)
        if not step.is_exact.all():
            step.states[~step.is_exact] = self._blend(weights[~step.is_exact])
        if space.kind == DOT:
            squares = np.nansum(np.square(states * space.scale), axis=1)
            step.energies[:] += (squares + space.lengths.max() ** 2) / 2
        return step

    def moves(self, before: Floats, after: Array) -> Floats:
        """The largest change in each state, scaled; infinite if it had unknown cells."""
        moves = np.empty(len(before))
        _largest_changes(before, after, self.space.scale, moves)
        return moves

    def _step_by(self, separation: Callable[[Floats], Any], states: Floats, betas: Floats) -> Step:
        """The user's own separation has no energy, and its weights need not sum to 1."""
        space = self.space
        scores = betas[:, None] * ((space.kind == COSINE) - space.all_costs(states))
        weights = numbers("separation(scores)", separation(scores)).astype(float)
        if weights.shape != scores.shape:
            raise InputError(
                f"separation= gave an array of shape {weights.shape}, not {scores.shape}; it gets "
                "a row of scores for each state, and gives a weight for each score"
            )
        if not (abs(weights) < _RUNAWAY).all():
            raise InputError(
                "separation= gave weights that are NaN or grow without bound; make each row's "
                "sum to 1, or take a single step with max_sweeps=1"
            )
        none, ends = np.full(len(states), np.nan), weights @ space.rows
        return Step(none, ends, weights, weights.argmax(axis=1), weights.max(axis=1), none > 0)

    def _blend(self, weights: Array) -> Floats:
        space = self.space
        if space.kind == COSINE:
            lengths = space.lengths.astype(weights.dtype)
            weights = weights * (weights @ lengths)[:, None] / lengths
        total = np.zeros((len(weights), space.rows.shape[1]))
        for part, tile, _ in space.tiles(weights.dtype):
            total += weights[:, part] @ tile
        return total / space.scale + space.centre


@kernel
def _largest_changes(before: Floats, after: Array, scale: float, largest: Floats) -> None:
    for row in range(len(before)):
        largest[row] = largest_change(before[row], after[row]) * scale


@kernel
def _attend(
    measure: Measure,
    settings: _Settings,
    states: Floats,
    betas: Floats,
    errors: Floats,
    step: Step,
    start: int,
    stop: int,
    index_room: Array,
    cost_room: Floats,
) -> None:
    """`step.weights` comes with the estimates. Only a blend from exact costs is made here."""
    for row in range(start, stop):
        weights, beta, error = step.weights[row], betas[row], errors[row]
        count = _list_contenders(weights, settings.reach / beta + 2 * error, index_room)
        indices, values = index_room[:count], cost_room[:count]
        is_exact = count <= max(_FEW, len(weights) // _FEW) or not 0 < beta * error < _HARMLESS
        best = 0
        for place in range(count):
            index = indices[place]
            values[place] = (
                cost_of(measure, index, states[row]) if is_exact and error else weights[index]
            )
            best = place if values[place] < values[best] else best
        least, leader = values[best], indices[best]
        for place in range(count):
            values[place] = beta * (least - values[place])
        if settings.is_sparse:
            excess = _sparsemax(values) - 0.5 / len(weights)
        else:
            excess = _softmax(values, settings.reach) + math.log(len(weights))
        weights[:], share = 0, 0.0
        for place in range(count):
            weights[indices[place]] = values[place]
            if values[place] == values[best] and are_equal(measure, indices[place], leader):
                share += values[place]
        step.energies[row], step.leader[row] = least + excess / beta, leader
        step.share[row], step.is_exact[row] = share, is_exact
        if is_exact:
            _blend_exactly(
                measure.rows, settings.lengths, indices, values, leader, step.states[row]
            )


@helper
def _list_contenders(costs: Array, margin: float, indices: Array) -> int:
    least, count = math.inf, 0
    for index in range(len(costs)):
        least = costs[index] if costs[index] < least else least
    for index in range(len(costs)):
        if not costs[index] > least + margin:
            indices[count] = index
            count += 1
    return count


@helper
def _softmax(scores: Floats, reach: float) -> float:
    """Turn scores, whose top is 0, into weights p. Returns R(p) - p'scores."""
    total = 0.0
    for place in range(len(scores)):
        scores[place] = math.exp(scores[place]) if scores[place] > -reach else 0.0
        total += scores[place]
    for place in range(len(scores)):
        scores[place] /= total
    return -math.log(total)


@helper
def _sparsemax(scores: Floats) -> float:
    """The same for sparsemax, whose threshold rises until it drops no more (Michelot 1986)."""
    threshold, before = -1.0, len(scores) + 1
    while True:
        total, count = 0.0, 0
        for score in scores:
            if score > threshold:
                total, count = total + score, count + 1
        if count >= before:
            break
        threshold, before = (total - 1) / count, count
    excess = 0.0
    for place in range(len(scores)):
        weight = max(scores[place] - threshold, 0.0)
        excess += weight * (weight / 2 - scores[place]) if weight else 0.0
        scores[place] = weight
    return excess


@helper
def _blend_exactly(
    rows: Array, lengths: Floats, indices: Array, weights: Floats, leader: int, state: Floats
) -> None:
    """The sum is of differences from the leader, so its copies give just that pattern."""
    gain = 1.0
    if len(lengths):
        length = 0.0
        for place in range(len(indices)):
            length += weights[place] * lengths[indices[place]]
        gain = 0.0
        for place in range(len(indices)):
            weights[place] *= length / lengths[indices[place]]
            gain += weights[place]
    anchor = rows[leader]
    for place in range(len(indices)):
        pattern, weight = rows[indices[place]], weights[place]
        if weight:
            for cell in range(len(state)):
                state[cell] += weight * (np.float64(pattern[cell]) - np.float64(anchor[cell]))
    for cell in range(len(state)):
        state[cell] += gain * anchor[cell]
