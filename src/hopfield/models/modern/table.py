"""Attention over the rows of a table, which may have holes, and a unit for each column.

Each column is divided by its standard deviation or its range, and then all by one number, which
makes their mean variance 1. Over the n cells that a probe s and a row x both have,

    d^2 = (sum of (x - s)^2 + 2 k) / (n + k)        p = softmax(-beta d)

Two rows at random have a mean (x - s)^2 of 2. So k, a third of a cell, is a prior belief that rows
are unrelated: it keeps a row from seeming near because it shares few cells with the probe.

The scale and beta are chosen by how well the table predicts what is held out of it.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.core.options import one_of, positive_number
from hopfield.core.threads import in_chunks
from hopfield.search.scaling import spreads_of

T = TypeVar("T")
Spread: TypeAlias = Literal["std", "range"]

SCALES: tuple[Spread, ...] = ("std", "range")
REACH = 600.0
"""No weight is below exp(-REACH) times the greatest, because subnormal numbers are slow."""

_PRIOR = 1 / 3
_FARTHEST = 1e9
"""A probe's cell counts as no further out than this, so that its square cannot overflow."""
_DISTANCES_A_CHUNK = 2**20
_LEAST_A_CHUNK = 16


class ScaledTable:
    """Rows with NaN for a hole. Only the columns that vary count in a distance.

    Attributes:
        low, high: each column's extremes; 0 for a column with no known cell.
        varies: which columns have more than one value, rounding apart.
        cells: those columns, centred and scaled, with 0 in the holes.
        known: 1 for each of `cells` that is no hole, and else 0.
        variances: of the columns of `cells`.
    """

    def __init__(self, rows: Array, scale: Spread) -> None:
        self.scale = scale
        self.low, self.high, self.varies, self._centres, ranges, deviations = spreads_of(rows)
        spreads = deviations
        if scale == "range" and len(deviations):
            spreads = np.full(len(deviations), np.sqrt(np.square(deviations).mean()))
        self._units = ranges * spreads
        self.variances = np.square(deviations / spreads)
        self.cells, self.known = _split(self.placed(rows))
        self._squares = np.square(self.cells)
        self._lengths = self._squares.sum(axis=1)
        self._has_holes = not self.known.all()

    def __len__(self) -> int:
        return len(self.cells)

    def placed(self, rows: Array) -> Floats:
        """The user's rows in the columns and units of `cells`, with NaN for a hole."""
        with np.errstate(over="ignore"):
            placed = (rows[:, self.varies] - self._centres) / self._units
        return np.asarray(placed.clip(-_FARTHEST, _FARTHEST), order="C")

    def restored(self, placed: Floats) -> Floats:
        """Blends of `cells` in the user's columns and units."""
        rows = np.tile(self.low, (len(placed), 1))
        rows[:, self.varies] = placed * self._units + self._centres
        return rows.clip(self.low, self.high)

    def own(self, indices: Array) -> Floats:
        """These of its rows, as `placed` gives them."""
        return np.where(self.known[indices], self.cells[indices], np.nan)

    def distances(self, placed: Floats, without: Array | None = None) -> Floats:
        """d[probe, row]. `without` names a row for each probe to leave out."""
        cells, known = _split(placed)
        squares = np.square(cells)
        if self._has_holes:
            sums, shared = squares @ self.known.T, known @ self.known.T
        else:
            sums, shared = squares.sum(axis=1, keepdims=True), known.sum(axis=1, keepdims=True)
        sums += 2 * _PRIOR
        shared += _PRIOR
        distances: Floats = (-2 * cells) @ self.cells.T
        distances += sums
        distances += self._lengths if known.all() else known @ self._squares.T
        distances /= shared
        if without is not None:
            distances[np.arange(len(placed)), without] = np.inf
        return np.sqrt(distances, out=distances)

    def in_chunks(self, task: Callable[[slice], T], count: int, threads: int | None) -> list[T]:
        """`task` on `count` probes, so few at a time that their distances take little memory."""
        size = max(_DISTANCES_A_CHUNK // len(self), _LEAST_A_CHUNK, self.cells.shape[1] // 4)
        return in_chunks(task, count, size, threads, "Attending")


def attention(distances: Floats, beta: float) -> Floats:
    """Weights in proportion to p, with 1 for each probe's nearest row."""
    scores: Floats = distances.min(axis=1, keepdims=True) - distances
    scores *= beta
    np.maximum(scores, -REACH, out=scores)
    return np.exp(scores, out=scores)


def _split(placed: Floats) -> tuple[Floats, Floats]:
    known = ~np.isnan(placed)
    return np.where(known, placed, 0.0), known.astype(float)


Errors: TypeAlias = Callable[[ScaledTable, Floats], Floats]
"""A table's mean error at each of some betas, always on the same held-out cells or rows."""

_COARSE: Floats = np.exp2(range(0, 16, 2))
_FINE: Floats = np.exp2([-1, -0.5, 0, 0.5, 1])
_DIGITS = 9
"""Errors that agree this far are tied, so that rounding, and with it a unit, decides nothing."""
_DISTANCES = 2**22
_FEWEST_PROBES, _MOST_PROBES = 256, 2048


class Choice(NamedTuple):
    """A table at one scale, its best beta, and the error there."""

    table: ScaledTable
    beta: float
    error: float


def choose(rows: Array, scale: Any, beta: Any, errors: Errors) -> Choice:
    """The best scale, if `scale` is "auto", and the best beta, if `beta` is None."""
    scales = SCALES if one_of("scale", scale, ("auto", *SCALES)) == "auto" else (scale,)
    given = None if beta is None else np.array([positive_number("beta", beta)])

    def best_of(table: ScaledTable, betas: Floats) -> Choice:
        # With no column that varies, there is nothing to choose between.
        found = errors(table, betas).round(_DIGITS) if table.varies.any() else np.zeros(1)
        return Choice(table, float(betas[found.argmin()]), float(found.min()))

    def tuned(table: ScaledTable) -> Choice:
        return best_of(table, best_of(table, _COARSE).beta * _FINE if given is None else given)

    return min((tuned(ScaledTable(rows, each)) for each in scales), key=lambda choice: choice.error)


def held_out_rows(count: int, repeats: int = 1) -> Array:
    """A fixed sample of a table's rows, with none in it more than `repeats` times."""
    wanted = np.clip(_DISTANCES // count, _FEWEST_PROBES, _MOST_PROBES)
    return np.resize(np.random.default_rng(0).permutation(count), min(wanted, count * repeats))
