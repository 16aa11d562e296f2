"""The modern Hopfield network (Ramsauer et al. 2020): by the shortcut, or else by the updates."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import InputError
from hopfield.core.options import finite_numbers, one_of, positive_number
from hopfield.core.runs import MIXTURE, SPURIOUS, Chunk, Columns
from hopfield.core.threads import in_chunks
from hopfield.dynamics.plan import sweep_limit
from hopfield.models.base import BatchModel, Job, Runner
from hopfield.models.modern.attention import SEPARATIONS, Attention, Separation
from hopfield.models.modern.retrieval import Retrieval, own_betas, to_leaders
from hopfield.search.costs import EUCLIDEAN
from hopfield.search.reals import RealIndex
from hopfield.search.scaling import Scale, Standardized
from hopfield.search.space import SIMILARITIES, Estimate, Similarity

_CELLS_A_CHUNK = 2**21
_NEARLY_ALL = 0.99


class Learned(NamedTuple):
    """The patterns, and attention over them."""

    index: RealIndex  # type: ignore[assignment]
    attention: Attention


@dataclass(frozen=True, eq=False)
class Modern(BatchModel):
    """With no `beta`, each probe gets its own. The others are "euclidean" and "softmax" if None."""

    beta: float | None = None
    similarity: Similarity | None = None
    separation: Separation | None = None
    scale: Scale | None = "none"

    def __post_init__(self) -> None:
        if self.beta is not None:
            object.__setattr__(self, "beta", positive_number("beta", self.beta))
        if self.similarity is not None:
            one_of("similarity", self.similarity, SIMILARITIES)
        if callable(self.separation):
            object.__setattr__(self, "beta", self.beta or 1.0)
        elif self.separation is not None:
            one_of("separation", self.separation, SEPARATIONS)
        one_of("scale", "none" if self.scale is None else self.scale, ("columns", "none"))

    @property
    def is_named(self) -> bool:
        return (self.beta, self.similarity, self.separation) != (None, None, None)

    @property
    def has_energy(self) -> bool:
        return not callable(self.separation)

    @property
    def settings(self) -> dict[str, Any]:
        # Until the first patterns settle the scale, spelling these out would choose it too.
        usual = {"similarity": "euclidean", "separation": "softmax"} if self.scale else {}
        return {
            name: usual.get(name) if value is None else value
            for name, value in super().settings.items()
        }

    def learn(self, patterns: Array) -> Learned:
        return self.extended(None, patterns)

    def extended(self, learned: Learned | None, patterns: Array) -> Learned:
        before = None if learned is None else learned.index
        index = RealIndex(patterns, self.similarity or "euclidean", self.scale or "none", before)
        first = len(before.rows) if before and not index.scaling else 0
        if self.similarity == "cosine" and not (nonzero := index.rows[first:].any(axis=1)).all():
            raise InputError(
                f"pattern {first + nonzero.argmin()} is all 0, so it has no direction; "
                'leave it out, or use similarity="euclidean"'
            )
        return Learned(index, Attention(index.space, self.separation or "softmax"))

    def index(self, cues: Array, learned: Learned) -> RealIndex:
        return learned.index

    def energy(self, states: Array, learned: Learned, beta: Any = None) -> Floats:
        if not self.has_energy:
            raise InputError("a separation= of your own has no known energy; use overlaps")
        attention, space = learned.attention, learned.index.space
        betas = self._betas(beta, learned, len(states))

        def energy(part: slice) -> Floats:
            rows = learned.index.placed(states[part])
            own = own_betas(attention, space.nearest(rows)) if betas is None else betas[part]
            return space.rescaled(attention.step(rows, own).energies, -1)

        size = _chunk_size(attention, len(states), are_scored=True)
        return np.concatenate([[], *in_chunks(energy, len(states), size, None)])

    def runner(
        self,
        learned: Learned,
        job: Job,
        *,
        beta: Any = None,
        max_sweeps: int | None = None,
        record: bool = False,
    ) -> Runner:
        limit, betas = sweep_limit(max_sweeps), self._betas(beta, learned, job.probes)

        # The runner-up only sets a probe's own beta, and with it the energy. Those can wait.
        is_plain = (
            betas is None and limit > 1 and not record and learned.index.space.kind == EUCLIDEAN
        )

        def run(chunk: Chunk) -> Columns:
            own = None if betas is None else betas[chunk.part]
            only_ties = is_plain and not job.wants_rivals and chunk.held is None
            ends = _run(learned, chunk, own, limit, record, only_ties)
            if only_ties:
                del ends["energy"], ends["scaled_beta"]
                ends["probes"] = chunk.rows.copy()
            if not self.has_energy:
                ends.pop("energies", None)
            return ends

        return Runner(run, _chunk_size(learned.attention, job.probes, are_scored=betas is not None))

    def _betas(self, beta: Any, learned: Learned, count: int) -> Floats | None:
        """One for each probe, in the units of the scaled costs."""
        if beta is None and self.beta is None:
            return None
        betas = finite_numbers("beta", self.beta if beta is None else beta).astype(float)
        if betas.shape not in ((), (count,)) or (betas <= 0).any():
            raise InputError("beta= must be a number above 0, or one such for each probe")
        return np.clip(learned.attention.space.rescaled(np.full(count, betas), -1), 1e-300, 1e300)


def last_weights(attention: Attention, ends: Columns) -> list[tuple[Array, Floats]]:
    """For each run, the patterns that had any weight in its last update, and their weights.

    That update's query and beta give them again. A query is None if it was `nearest` itself.
    """
    patterns, nearest, queries = attention.space.rows, ends["nearest"], ends["queries"]
    shares = [(nearest[row : row + 1], np.ones(1)) for row in range(len(nearest))]
    rows = [
        row for row, query in enumerate(queries) if query is not None or ends["copies"][row] > 1
    ]

    def weigh(part: slice) -> None:
        states = [
            patterns[nearest[row]] if queries[row] is None else queries[row] for row in rows[part]
        ]
        step = attention.step(np.array(states, float), ends["scaled_beta"][rows[part]])
        for row, weights in zip(rows[part], step.weights, strict=True):
            shares[row] = (some := weights.nonzero()[0]), weights[some]

    size = min(attention.scored_at_once, _CELLS_A_CHUNK // patterns.shape[1] + 1)
    in_chunks(weigh, len(rows), size, None, "Weighing")
    return shares


def _chunk_size(attention: Attention, count: int, are_scored: bool) -> int:
    """Enough probes to feed BLAS, and few enough to share out and to interrupt."""
    rows, scored = attention.space.rows, attention.scored_at_once
    roomy = max(count // 4, 128, 2**24 // rows.size)
    prompt = max(512, min(2**16 // rows.shape[1], scored))
    size = min(roomy, prompt, _CELLS_A_CHUNK // rows.shape[1] + 1)
    return min(size, scored) if are_scored else size


def _run(
    learned: Learned, chunk: Chunk, betas: Floats | None, limit: int, record: bool, only_ties: bool
) -> Columns:
    index, attention = learned
    space, scaling, probes = index.space, index.scaling, index.placed(chunk.rows)
    held = chunk.held[:, scaling.varies] if scaling and chunk.held is not None else chunk.held
    estimate = None if betas is None else space.estimate(probes)
    found = space.nearest(probes, only_ties=only_ties, estimate=estimate)
    sure, ends = to_leaders(attention, probes, held, found, betas, 0 if record else limit)
    rows = (~sure).nonzero()[0]
    if record or len(rows):
        run = Retrieval(
            attention, probes[rows], None if held is None else held[rows], limit, record
        )
        if betas is None or estimate is None:
            run.run_at_own_betas(found.take(rows), ends["ambiguous"][rows])
        else:
            run.run(betas[rows], Estimate(0, estimate.costs[rows], estimate.errors[rows]))
        ends["states"] = ends["states"].astype(np.float64, copy=False)
        ends.put(rows, run.columns())
        if record:
            ends["trajectory"], energies = run.recorder.runs()
            ends["energies"] = [space.rescaled(each, -1) for each in energies]
    ends["energy"] = space.rescaled(ends["energy"], -1)
    if scaling:
        _unscale(ends, scaling, chunk)
    if len(rows):
        _match(index, ends, rows, run)
    return ends


def _match(index: RealIndex, ends: Columns, rows: Array, run: Retrieval) -> None:
    """A state that is no pattern is a mixture, unless it had no update or clamps hold it off."""
    del ends["distance"]
    if (is_off := (run.states != index.rows[run.leader]).any(axis=1)).any():
        compared = index.compare(ends["states"][rows[is_off]])
        is_blend = run.sweeps > 0
        if run.held is not None:
            is_blend &= (run.share < _NEARLY_ALL) | ~run.held.any(axis=1)
        compared["match"][is_blend[is_off] & (compared["match"] == SPURIOUS)] = MIXTURE
        ends.put(rows[is_off], compared)


def _unscale(ends: Columns, scaling: Standardized, chunk: Chunk) -> None:
    """Put the states back in the columns' own units."""
    nearest, probes, held = ends["nearest"], chunk.rows, chunk.held
    ends["states"] = scaling.restored(ends["states"], nearest, probes, held)
    ends["states"][ends["sweeps"] == 0] = probes[ends["sweeps"] == 0]
    for at, run in enumerate(runs := ends.get("trajectory", [])):
        own = None if held is None else held[at]
        runs[at] = scaling.restored(run, np.full(len(run), nearest[at]), probes[at], own)
        runs[at][0] = probes[at]
