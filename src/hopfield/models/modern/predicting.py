"""Filling a row's holes, and classifying it, by one step of attention over a table.

A hole becomes the sum of p x over the rows x that have its column, with p a softmax over just them.
A class's probability is the total p of its rows.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask
from hopfield.models.modern.table import REACH, ScaledTable, attention, choose, held_out_rows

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
