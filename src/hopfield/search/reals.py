"""Real-valued patterns, compared with rows in their own units over the cells that are not NaN."""

import copy

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import require_room_for_overlaps
from hopfield.core.rows import correlations, directions
from hopfield.core.runs import SPURIOUS, STORED, Columns
from hopfield.core.threads import cached, interruptible_slices
from hopfield.search.costs import EUCLIDEAN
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
        space: those under the similarity. It takes rows that have been `placed`.
    """

    space: Space

    def __init__(
        self,
        patterns: Array,
        similarity: Similarity = "euclidean",
        scale: Scale = "none",
        before: "RealIndex | None" = None,
    ) -> None:
        self.patterns, self.similarity = patterns, similarity
        self.scaling, self.rows = None, patterns
        if scale == "columns":
            self.scaling = Standardized(patterns, similarity in ("dot", "cosine"))
            self.rows, before = self.scaling.rows, None
        self.space = Space(self.rows, similarity, before.space if before else None)

    def first(self, count: int) -> "RealIndex":
        """The same for the first so many patterns, scaled as they are among all."""
        fewer = copy.copy(self)
        fewer.patterns, fewer.rows = self.patterns[:count], self.rows[:count]
        fewer.space = self.space.first(count)
        return fewer

    def placed(self, rows: Array) -> Floats:
        """Rows in float64, and scaled as the patterns are."""
        if self.scaling:
            return self.scaling.placed(rows)
        return rows.astype(np.float64, "C", copy=not rows.flags.writeable)

    def closest(self, probes: Array) -> Columns:
        """The `closest` pattern to each probe, its `rival`, and whether they are `ambiguous`."""
        return self.space.nearest(self.placed(probes)).leading(self.space.kind)

    def neighbours(self, probes: Array, count: int) -> Array:
        """The `count` nearest to each probe, best first and without copies; then -1."""
        return self.space.nearest(self.placed(probes), count).index

    def ranked(self, probes: Array, count: int) -> Columns:
        """The `index` and `distance` of the `count` best under the similarity."""
        states, space = self.placed(probes), self.space
        index, costs, *_ = space.nearest(states, count, distinct=False)
        if space.is_distance:
            known = np.count_nonzero(states == states, axis=1, keepdims=True)
            costs = costs / np.where(known, known, np.nan)
        if space.kind == EUCLIDEAN:
            return Columns(index=index, distance=np.sqrt(2 * costs) / space.scale)
        return Columns(index=index, distance=space.rescaled(costs, -1))

    def distances(self, probes: Array, indices: Array) -> Floats:
        """The root mean square from each probe to its own one of these patterns."""
        return self.space.distances(self.placed(probes), indices)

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
        leader, (cost, next_cost) = found.index[:, 0].copy(), found.cost.T
        room = np.where(np.isinf(next_cost), 1, next_cost)
        is_near = (cost <= _NEAR**2 * room) & ~np.isnan(placed).any(axis=1)
        ends, patterns = directions(placed), directions(self.rows[leader])
        overlap = np.vecdot(ends, patterns)
        return Columns(
            match=np.where(is_near, STORED, SPURIOUS),
            nearest=leader,
            wrong=np.zeros(len(states), int),
            overlap=overlap,
            correlation=correlations(ends, patterns, overlap),
        )

    @cached
    def _euclidean(self) -> Space:
        return self.space if self.similarity == "euclidean" else Space(self.rows, "euclidean")
