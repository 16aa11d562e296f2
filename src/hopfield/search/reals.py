"""Real-valued patterns, compared with rows in their own units over the cells that are not NaN."""

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import require_room_for_overlaps
from hopfield.core.rows import correlations, directions
from hopfield.core.runs import SPURIOUS, STORED, Columns
from hopfield.core.threads import cached, interruptible_slices
from hopfield.search.costs import are_tied
from hopfield.search.scaling import Scale, Standardized
from hopfield.search.space import Similarity, Space

_NEAR = 0.01
"""A state counts as a pattern if it is this near it, next to its distance from any other."""
_CELLS_AT_ONCE = 2**21


class RealIndex:
    """What a `BitIndex` is to binary patterns.

    Attributes:
        scaling: puts each column in its own standard deviations, if that is wanted.
        rows: the patterns, scaled so.
    """

    def __init__(
        self, patterns: Array, similarity: Similarity = "euclidean", scale: Scale = "none"
    ) -> None:
        self.patterns, self.similarity = patterns, similarity
        self.scaling = Standardized(patterns) if scale == "columns" else None
        self.rows = self.scaling.rows if self.scaling else patterns

    @cached
    def space(self) -> Space:
        """`rows` under the similarity. It takes rows that have been `placed`."""
        return Space(self.rows, self.similarity)

    def placed(self, rows: Array) -> Floats:
        """Rows in float64, and scaled as the patterns are."""
        if self.scaling:
            return self.scaling.placed(rows)
        return rows.astype(np.float64, "C", copy=not rows.flags.writeable)

    def closest(self, probes: Array) -> Columns:
        """The `closest` pattern to each probe, its `rival`, and whether they are `ambiguous`."""
        found = self.space.nearest(self.placed(probes))
        tied = are_tied.py_func(self.space.kind, found.cost, found.next_cost)  # type: ignore[attr-defined]
        return Columns(closest=found.leader, rival=found.runner_up, ambiguous=tied)

    def ranked(self, probes: Array, count: int) -> Columns:
        """The `index` and `distance` of the `count` nearest."""
        states, space = self.placed(probes), self._euclidean
        _, costs, errors = space.estimate(states)
        bounds = np.partition(costs, count - 1, axis=1)[:, count - 1] + 2 * errors
        rows, indices = np.nonzero(~(costs > bounds[:, None]))
        apart = np.full(costs.shape, np.inf)
        apart[rows, indices] = space.distances(states, rows.copy(), indices.copy())
        index = apart.argsort(axis=1, kind="stable")[:, :count]
        return Columns(index=index, distance=np.take_along_axis(apart, index, axis=1))

    def distances(self, probes: Array, indices: Array) -> Floats:
        """The root mean square from each probe to its own one of these patterns."""
        return self.space.distances(self.placed(probes), np.arange(len(probes)), indices)

    def overlaps(self, states: Array) -> Floats:
        """The cosine between each state and each pattern."""
        require_room_for_overlaps(len(states), len(self.rows))
        ends = directions(self.placed(states) if self.scaling else states)
        overlaps = np.empty((len(states), len(self.rows)))
        for part in interruptible_slices(len(self.rows), _CELLS_AT_ONCE // ends.shape[1] + 1):
            overlaps[:, part] = ends @ directions(self.rows[part]).T
        return overlaps

    def compare(self, states: Array) -> Columns:
        """Each state's `match`, its `nearest` pattern, and how like that it is."""
        placed = self.placed(states)
        found = self._euclidean.nearest(placed)
        room = np.where(np.isinf(found.next_cost), 1, found.next_cost)
        is_near = (found.cost <= _NEAR**2 * room) & ~np.isnan(placed).any(axis=1)
        ends, patterns = directions(placed), directions(self.rows[found.leader])
        overlap = np.vecdot(ends, patterns)
        return Columns(
            match=np.where(is_near, STORED, SPURIOUS),
            nearest=found.leader,
            wrong=np.zeros(len(states), int),
            overlap=overlap,
            correlation=correlations(ends, patterns, overlap),
        )

    @cached
    def _euclidean(self) -> Space:
        return self.space if self.similarity == "euclidean" else Space(self.rows, "euclidean")
