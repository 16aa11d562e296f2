"""The cities of a travelling salesman: checks of points and distances, and a tour's length."""

import math
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import InputError, LimitError
from hopfield.core.options import finite_numbers, first_offender, square_matrix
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
