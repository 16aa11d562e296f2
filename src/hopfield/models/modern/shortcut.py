"""Each probe's own beta, and where the updates must end at a beta that high.

Say the nearest pattern is at a distance d1, and the nearest that differs from it at d2. The two are
at least d2 - d1 apart. So with

    beta >= (reach + 3) / ((d2 - d1)^2 / 2)

no other pattern has any weight, at the probe or at the nearest pattern itself. The first update
lands on that pattern and the second stays there, which is known without running either.
"""

import math

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask
from hopfield.core.runs import FIXED_POINT, Columns
from hopfield.core.weights import ROUNDING
from hopfield.kernels.compiled import helper, kernel
from hopfield.models.modern.attention import Attention
from hopfield.search.costs import (
    COSINE,
    DOT,
    MANHATTAN,
    Measure,
    Nearest,
    are_tied,
    largest_change,
    root_mean_square,
)
from hopfield.search.judging import landed

_OWN = np.empty(0)


def to_leaders(
    attention: Attention,
    probes: Floats,
    held: Mask | None,
    found: Nearest,
    betas: Floats | None,
    max_sweeps: int,
) -> tuple[Mask, Columns]:
    """Which probes are sure to end on their nearest pattern, and where each ends if it does.

    With no `betas`, each gets its own. Energies and betas are in the units of the scaled costs,
    and states keep the patterns' dtype if that is narrower than float64.
    """
    count, rows = len(probes), attention.space.rows
    states = np.empty(probes.shape, rows.dtype if rows.itemsize < 8 else np.float64)
    (sure, tied), (used, energy, apart) = np.empty((2, count), bool), np.empty((3, count))
    _end_on_leaders(
        attention.space.measure,
        (attention.reach, attention.stillness, attention.separation == "sparsemax", max_sweeps),
        probes,
        found,
        _OWN if betas is None else betas,
        (sure, tied, states, sweeps := np.empty(count, int), used, energy, apart),
    )
    if held is not None:
        sure &= ~(held & (states != probes)).any(axis=1)
    closest, rival = found.best_two()
    ends = landed(closest)
    ends.update(states=states, status=np.full(count, FIXED_POINT), sweeps=sweeps, energy=energy)
    ends.update(closest=closest, rival=rival, ambiguous=tied)
    ends.update(distance=apart, scaled_beta=used, copies=found.copies, queries=[None] * count)
    return sure, ends


def own_betas(attention: Attention, found: Nearest) -> Floats:
    """The beta for each state that gives its nearest pattern all the weight."""
    space, gaps = attention.space, np.empty(len(found.cost))
    tied = np.empty(len(gaps), bool)
    _gaps(space.kind, found, gaps, tied)
    if tied.any():
        # A tie has no gap. A gentle beta keeps rounding from picking a side.
        pair = found.index[tied].T
        points = space.rows[pair].astype(float) * space.scale
        if space.kind == COSINE:
            points /= space.lengths[pair][..., None]
        halves = abs(points[0] - points[1]) / 2
        apart = (halves if space.kind == MANHATTAN else np.square(halves)).sum(axis=1) / 2
        gaps[tied] = np.maximum(apart, ROUNDING * (space.kind == COSINE))
    _to_betas(attention.reach, gaps)
    return gaps


@kernel
def _end_on_leaders(
    measure: Measure,
    options: tuple[float, float, bool, int],
    probes: Floats,
    found: Nearest,
    betas: Floats,
    results: tuple[Mask, Mask, Array, Array, Floats, Floats, Floats],
) -> None:
    reach, stillness, is_sparse, max_sweeps = options
    sure, tied, states, sweeps, used, energies, distances = results
    count, kind = len(measure.rows), measure.kind
    for row in range(len(probes)):
        leader, copies = found.index[row, 0], found.copies[row]
        gap, tied[row] = _gap(kind, found.cost[row, 0], found.cost[row, 1])
        own = _beta(reach, gap)
        beta = used[row] = betas[row] if len(betas) else own
        pattern, probe, state = measure.rows[leader], probes[row], states[row]
        for cell in range(len(state)):
            state[cell] = pattern[cell]
        move = largest_change(probe, pattern) * measure.scale
        sweeps[row] = 1 + (move > stillness)
        is_fixed = kind != DOT and (kind != COSINE or move < math.inf)
        sure[row] = is_fixed and not tied[row] and beta >= own and sweeps[row] <= max_sweeps
        # The leader's cost is 0 there, and its copies share all the weight.
        excess = (1 / copies - 1 / count) / 2 if is_sparse else math.log(count / copies)
        energies[row], distances[row] = (
            excess / beta,
            root_mean_square(pattern, probe, measure.scale),
        )


@kernel
def _gaps(kind: int, found: Nearest, gaps: Floats, tied: Mask) -> None:
    for row in range(len(gaps)):
        gaps[row], tied[row] = _gap(kind, found.cost[row, 0], found.cost[row, 1])


@kernel
def _to_betas(reach: float, gaps: Floats) -> None:
    for row in range(len(gaps)):
        gaps[row] = _beta(reach, gaps[row])


@helper
def _gap(kind: int, cost: float, next_cost: float) -> tuple[float, bool]:
    """The least lead in cost on the way to the leader, and whether the two are tied."""
    is_tied = are_tied(kind, cost, next_cost)
    if kind in (DOT, MANHATTAN):
        return next_cost - cost, is_tied
    return (math.sqrt(next_cost) - math.sqrt(cost)) ** 2, is_tied


@helper
def _beta(reach: float, gap: float) -> float:
    return (reach + 3) / (1 if gap == math.inf else max(gap, 1e-300))
