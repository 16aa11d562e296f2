"""Where a recall ends: by a shortcut, or else by the updates, run until nothing moves.

Say the nearest pattern is at a distance d1, and the nearest that differs from it at d2. The two are
at least d2 - d1 apart. So with the probe's *own* beta, or any higher,

    beta >= (reach + 3) / ((d2 - d1)^2 / 2)

no other pattern has any weight, at the probe or at the nearest pattern itself. The first update
lands on that pattern and the second stays there, which is known without running either.
"""

from dataclasses import dataclass

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask
from hopfield.core.runs import FIXED_POINT, LIMIT, Columns, Recorder
from hopfield.core.weights import ROUNDING
from hopfield.models.modern.attention import Attention
from hopfield.search.costs import COSINE, DOT, EUCLIDEAN, MANHATTAN, Nearest
from hopfield.search.judging import landed
from hopfield.search.space import Estimate

_JITTER = 1e-3


@dataclass(eq=False)
class Retrieval:
    """Some probes. After a run, the other attributes say where each ended."""

    attention: Attention
    probes: Floats
    held: Mask | None
    max_sweeps: int
    record: bool

    def __post_init__(self) -> None:
        count = len(self.probes)
        self.states = self.probes.copy()
        self.queries: list[Array | None] = [None] * count
        """The state that the last update started from."""
        self.leader, self.sweeps = np.zeros((2, count), np.int64)
        self.energies, self.betas, self.share = np.ones((3, count))
        self.status = np.full(count, FIXED_POINT)
        self.recorder = Recorder()
        self.recorder.add(self.sweeps[:0], self.probes[:0], self.energies[:0])

    def run(self, betas: Floats, estimate: Estimate) -> None:
        """Recall at these betas. The `estimate` is for the probes."""
        self.betas = betas
        self._iterate(np.arange(len(betas)), estimate)

    def run_at_own_betas(self, found: Nearest, tied: Mask) -> None:
        """Recall each probe at the beta that singles out its nearest pattern."""
        space = self.attention.space
        if space.is_distance and self.max_sweeps and tied.any():
            # Where the known cells leave a choice, the first pattern fills in the others.
            unknown = np.isnan(self.states)
            rows = tied & unknown.any(axis=1) & ~unknown.all(axis=1)
            self._start_from_leaders(rows, ~unknown[rows], found)
        self._iterate_at_own_betas(np.arange(len(tied)), found)
        if space.kind == EUCLIDEAN and len(rows := self._strays(found, tied)):
            self.recorder.restart(rows)
            self._start_from_leaders(rows, False if self.held is None else self.held[rows], found)
            self._iterate_at_own_betas(rows, found)

    def columns(self) -> Columns:
        """Where the probes ended. `nearest` is the pattern that had the most weight."""
        return Columns(
            states=self.states if self.max_sweeps else self.probes,
            status=self.status,
            sweeps=self.sweeps,
            energy=self.energies,
            nearest=self.leader,
            scaled_beta=self.betas,
            queries=self.queries,
        )

    def _start_from_leaders(self, rows: Array, kept: Mask | bool, found: Nearest) -> None:
        """Give these probes their nearest patterns' cells, but for the `kept` ones."""
        space = self.attention.space
        self.states[rows] = np.where(kept, self.probes[rows], space.rows[found.index[rows, 0]])
        found.put(rows, space.nearest(self.states[rows]))

    def _strays(self, found: Nearest, tied: Mask) -> Array:
        """The tied probes that a blend has led to a pattern further off than those that tied."""
        rows = np.flatnonzero(tied & (self.status == FIXED_POINT))
        reached, least = (
            self.attention.space.distances(self.probes[rows], patterns[rows])
            for patterns in (self.leader, found.index[:, 0])
        )
        return np.asarray(rows[reached > least * (1 + ROUNDING)])

    def _iterate_at_own_betas(self, rows: Array, found: Nearest) -> None:
        self.betas[rows] = own_betas(self.attention, found.take(rows))
        stride = self.attention.scored_at_once
        for start in range(0, len(rows), stride):
            self._iterate(rows[start : start + stride], None)

    def _iterate(self, rows: Array, estimate: Estimate | None) -> None:
        attention, states = self.attention, self.states[rows]
        queries, earlier_moves, sweeps = states, np.full(len(rows), np.inf), 0
        while len(rows):
            step, estimate = attention.step(states, self.betas[rows], estimate), None
            after = step.states
            if self.held is not None:
                np.copyto(after, states, where=self.held[rows])
            moves = attention.moves(states, after)
            # Rounding can keep a blend from coming wholly to rest.
            jitters = (earlier_moves <= moves) & (moves < _JITTER)
            still = moves <= attention.stillness
            still |= jitters & (step.energies >= self.energies[rows])
            self.energies[rows], self.leader[rows] = step.energies, step.leader
            self.share[rows] = step.share
            self._note(rows, states, sweeps)
            if sweeps == self.max_sweeps:
                self.status[rows[~still]] = LIMIT
                self._finish(rows, queries, states, sweeps)
                return
            sweeps += 1
            self._note(rows[still], after[still], sweeps)
            self._finish(rows[still], states[still], after[still], sweeps)
            rows, earlier_moves = rows[~still], moves[~still]
            queries, states = states[~still], after[~still]

    def _finish(self, rows: Array, queries: Floats, states: Floats, sweeps: int) -> None:
        self.states[rows], self.sweeps[rows] = states, sweeps
        for row, query in zip(rows.tolist(), queries, strict=True):
            self.queries[row] = query

    def _note(self, rows: Array, states: Floats, sweeps: int) -> None:
        if self.record:
            self.recorder.add(rows, states if sweeps else self.probes[rows], self.energies[rows])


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
    space, copies, count = attention.space, found.copies, len(attention.space.rows)
    ends, own = found.leading(space.kind), own_betas(attention, found)
    states, betas = space.rows[ends["closest"]], own if betas is None else betas
    states = states if states.itemsize < 8 else states.astype(np.float64, copy=False)
    moves = attention.moves(probes, states)
    sweeps = 1 + (moves > attention.stillness)
    sure = ~ends["ambiguous"] & (betas >= own) & (sweeps <= max_sweeps)
    if not space.is_distance:
        sure &= (space.kind == COSINE) & (moves < np.inf)
    if held is not None:
        sure &= ~(held & (states != probes)).any(axis=1)
    # The leader's cost is 0 there, and its copies share all the weight.
    is_sparse = attention.separation == "sparsemax"
    excess = (1 / copies - 1 / count) / 2 if is_sparse else np.log(count / copies)
    ends.update(landed(ends["closest"]), states=states, sweeps=sweeps, energy=excess / betas)
    ends.update(status=np.full(len(probes), FIXED_POINT), queries=[None] * len(probes))
    ends.update(scaled_beta=betas.copy(), copies=copies)
    ends["distance"] = space.distances(probes, ends["closest"])
    return sure, ends


def own_betas(attention: Attention, found: Nearest) -> Floats:
    """The beta for each state that gives its nearest pattern all the weight."""
    space, (cost, next_cost) = attention.space, found.cost.T
    is_linear = space.kind in (DOT, MANHATTAN)
    gaps = next_cost - cost if is_linear else np.square(np.sqrt(next_cost) - np.sqrt(cost))
    if (tied := found.are_tied(space.kind)).any():
        # A tie has no gap. A gentle beta keeps rounding from picking a side.
        pair = found.index[tied].T
        points = space.rows[pair].astype(float) * space.scale
        if space.kind == COSINE:
            points /= space.lengths[pair][..., None]
        halves = abs(points[0] - points[1]) / 2
        apart = (halves if space.kind == MANHATTAN else np.square(halves)).sum(axis=1) / 2
        gaps[tied] = np.maximum(apart, ROUNDING * (space.kind == COSINE))
    return (attention.reach + 3) / np.where(gaps == np.inf, 1, np.maximum(gaps, 1e-300))
