"""The cities of a travelling salesman: their distances, and the ends of the route through them."""

import math
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import InputError, LimitError
from hopfield.core.options import (
    finite_numbers,
    first_offender,
    one_of,
    square_matrix,
    whole_number,
)
from hopfield.optimize import matrices

MAX_CITIES = 1000


def require_few_cities(count: int, where: str = "") -> None:
    """Refuse more cities than the network is good for."""
    if count > MAX_CITIES:
        raise LimitError(
            f"{where}{count:,} cities are past the limit of {MAX_CITIES:,}, since the network has "
            "a unit for each city at each place; use a dedicated solver such as LKH or Concorde"
        )


def distances_between(points: Any) -> Floats:
    """The straight-line distances between the rows of `points`."""
    rows = finite_numbers("points", matrices.fitting("points", points))
    if rows.ndim != 2 or not rows.size or len(rows) < 4 <= rows.shape[1]:
        raise InputError(
            f"points must have a row of coordinates for each city, but its shape is {rows.shape}"
        )
    require_few_cities(len(rows))
    if len(rows) == rows.shape[1] > 2 and not rows.diagonal().any() and rows.min() >= 0:
        raise InputError("points looks like a matrix of distances; pass it as distances=")
    matrices.require_summable("points", rows)
    # A power of two changes no digit, and keeps the squares from overflowing or vanishing.
    exponent = math.frexp(matrices.largest(rows))[1]
    scaled = np.ldexp(rows.astype(float), -exponent)
    return np.ldexp(cdist(scaled, scaled), exponent)


def checked_distances(distances: Any) -> Array:
    """`distances` as a full matrix [from, to] with a zero diagonal. A triangle is mirrored."""
    if matrices.is_sparse(distances):
        raise InputError("distances= needs every pair of cities; pass distances.toarray()")
    matrix = square_matrix("distances", matrices.fitting("distances", distances))
    require_few_cities(len(matrix))
    matrix = matrices.without_diagonal(matrix)
    if (negative := matrix < 0).any():
        raise InputError(f"{first_offender('distances', matrix, negative)}; none may be negative")
    matrices.require_summable("distances", matrix)
    return np.asarray(matrix + matrix.T if matrices.is_triangular(matrix) else matrix)


def tour_length(distances: Array, tour: Array) -> float:
    """The length of the closed tour: an int for integers, and otherwise rounded only once."""
    legs = distances[tour, np.roll(tour, -1)].tolist()
    return math.fsum(legs) if distances.dtype.kind == "f" else sum(legs)


class Route:
    """The `distances` of the closed tour to search for, and the way back to the caller's cities.

    An open tour's ends become one city, which is left as the start is and reached as the end is. A
    free end is at no distance from anywhere. So no leg needs a penalty, and the length is the same.
    """

    def __init__(self, distances: Array, start: int | None, end: int | None, closed: bool) -> None:
        count = len(distances)
        start, end = _city("start", start, count), _city("end", end, count)
        self.closed = bool(one_of("closed", closed, (False, True)))
        if closed and end not in (None, start):
            raise InputError("a closed tour ends where it starts; give end= with closed=False")
        if not closed and start == end is not None and count > 1:
            raise InputError("an open tour cannot end where it starts; give another start= or end=")
        self._first = [] if start is None else [start]
        self._last = [] if end in (None, start) else [end]
        self._reversible = (closed or start == end) and bool((distances == distances.T).all())
        self.distances = distances
        if not closed:
            self._between = np.setdiff1d(np.arange(count), np.array(self._first + self._last, int))
            padded = np.pad(distances, (0, 1))
            leaving = np.r_[count if start is None else start, self._between]
            reaching = np.r_[count if end is None else end, self._between]
            self.distances = padded[np.ix_(leaving, reaching)]
            if len(self._between):
                self.distances[0, 0] = 0

    def cities(self, tour: Array) -> Array:
        """The cities along a tour of `distances`. If either way will do, the lower comes first."""
        origin = self._first[0] if self.closed and self._first else 0
        tour = np.roll(tour, -int((tour == origin).argmax())).astype(int)
        if self._reversible and len(tour) > 2 and tour[1] > tour[-1]:
            tour[1:] = tour[:0:-1]
        if self.closed:
            return tour
        return np.array([*self._first, *self._between[tour[1:] - 1], *self._last], int)


def _city(name: str, index: int | None, count: int) -> int | None:
    if index is None:
        return None
    if whole_number(name, index, least=0) >= count:
        raise InputError(f"{name}= is {index}, but the cities are numbered from 0 to {count - 1}")
    return int(index)
