"""Filling a row's holes, and classifying it, by one step of attention over a table.

A hole becomes the sum of p x over the rows x that have its column, with p a softmax over just them.
A class's probability is the total p of its rows.

The table may have holes, and a unit for each column. Each column is divided by its standard
deviation or its range, and then all by one number, which makes their mean variance 1. Over the n
cells that a probe s and a row x both have,

    d^2 = (sum of (x - s)^2 + 2 k) / (n + k)        p = softmax(-beta d)

Two rows at random have a mean (x - s)^2 of 2. So k, a third of a cell, is a prior belief that rows
are unrelated: it keeps a row from seeming near because it shares few cells with the probe.

The scale and beta are chosen by how well the table predicts what is held out of it.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask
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


_HIDDEN = 0.1
_REPEATS = 8
"""A small table's rows are each held out this often, with other cells hidden."""
_FAINT = math.exp(100 - REACH)


class Filler:
    """A table, with the scale and beta that best restore cells hidden from its own rows."""

    def __init__(self, rows: Array, scale: Any, beta: Any, threads: int | None) -> None:
        self.table, self.beta, _ = choose(rows, scale, beta, partial(_errors, threads=threads))

    def fill(self, rows: Array, threads: int | None) -> Array:
        """A copy of `rows`, with a value in each hole."""
        table, filled = self.table, rows.copy()
        incomplete = np.flatnonzero(np.isnan(rows).any(axis=1))

        def run(part: slice) -> None:
            some = rows[incomplete[part]]
            placed = table.placed(some)
            blends = _blends(table, table.distances(placed), self.beta, np.isnan(placed))
            filled[incomplete[part]] = np.where(np.isnan(some), table.restored(blends), some)

        table.in_chunks(run, len(incomplete), threads)
        return filled


def _blends(table: ScaledTable, distances: Floats, beta: float, wanted: Mask) -> Floats:
    """Each column's mean under attention, for each probe. It is exact in the `wanted` cells."""
    weights = attention(distances, beta)
    totals = weights @ table.known
    blends: Floats = weights @ table.cells / totals
    # Where all the near rows lack a column, the weights of those that have it were cut off.
    faint = wanted & (totals < _FAINT)
    for column in np.flatnonzero(faint.any(axis=0)):
        probes, donors = faint[:, column], table.known[:, column] > 0
        weights = attention(distances[np.ix_(probes, donors)], beta)
        blends[probes, column] = weights @ table.cells[donors, column] / weights.sum(axis=1)
    return blends


def _errors(table: ScaledTable, betas: Floats, threads: int | None) -> Floats:
    """The mean square error in hidden cells, in standard deviations, from the other rows."""
    indices = held_out_rows(len(table), _REPEATS)
    truth = table.own(indices)
    hidden = _hidden_cells(~np.isnan(truth))

    def run(part: slice) -> list[float]:
        wanted = hidden[part]
        distances = table.distances(np.where(wanted, np.nan, truth[part]), indices[part])
        misses = (_blends(table, distances, beta, wanted) - truth[part] for beta in betas)
        return [(np.square(miss) / table.variances)[wanted].sum() for miss in misses]

    return np.asarray(np.sum(table.in_chunks(run, len(indices), threads), axis=0) / hidden.sum())


def _hidden_cells(known: Mask) -> Mask:
    """A tenth of each row's known cells, and at least one."""
    draws = np.where(known, np.random.default_rng(0).random(known.shape), np.inf)
    ranks = draws.argsort(axis=1).argsort(axis=1)
    return np.asarray(ranks < _HIDDEN * known.sum(axis=1, keepdims=True))


class Voter:
    """A table, with the scale and beta that best predict each row's class from the other rows.

    `classes` has a number for each row. They start at 0, and skip none.
    """

    def __init__(
        self, rows: Array, classes: Array, scale: Any, beta: Any, threads: int | None
    ) -> None:
        order = np.argsort(classes, kind="stable")
        self._classes = classes[order]
        self._starts = np.unique(self._classes, return_index=True)[1]
        self.table, self.beta, _ = choose(
            rows[order], scale, beta, lambda table, betas: self._errors(table, betas, threads)
        )

    def probabilities(self, rows: Array, threads: int | None) -> Floats:
        """Of each class, for each row."""
        table = self.table

        def run(part: slice) -> Floats:
            return self._votes(table.distances(table.placed(rows[part])), self.beta)

        return np.concatenate(table.in_chunks(run, len(rows), threads))

    def _votes(self, distances: Floats, beta: float) -> Floats:
        votes = np.add.reduceat(attention(distances, beta), self._starts, axis=1)
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def _errors(self, table: ScaledTable, betas: Floats, threads: int | None) -> Floats:
        """The Brier score: the mean square error of the probabilities."""
        indices = held_out_rows(len(table))

        def run(part: slice) -> list[float]:
            held = indices[part]
            distances = table.distances(table.own(held), held)
            truth = self._classes[held, None] == np.arange(len(self._starts))
            return [np.square(self._votes(distances, beta) - truth).sum() for beta in betas]

        sums = table.in_chunks(run, len(indices), threads)
        return np.asarray(np.sum(sums, axis=0) / len(indices))
