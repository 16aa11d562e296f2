"""Rules for the weights from one layer to another. X and Y hold one pair a row.

Hebb            W = Y'X, scaled            exact only for inputs that are near orthogonal
pseudo-inverse  W = Y' pinv(X')            exact for any inputs that are linearly independent
"""

import numpy as np

from hopfield.core.limits import require_room
from hopfield.core.links import Link
from hopfield.core.patterns import BinaryPatterns
from hopfield.rules.hebb import Hebb
from hopfield.rules.projection import orthonormal_basis

_ROUNDING = 1e-9


def hebb_link(sources: BinaryPatterns, targets: BinaryPatterns, rule: Hebb) -> Link:
    """The sum of outer products, at the rule's scale."""
    count, widest = len(sources), max(sources.size, targets.size)
    exact = np.dtype(np.float32 if count * widest < 2**24 else np.float64)
    require_room(exact.itemsize * count * widest, "these pairs", "store fewer or smaller ones")
    factors = sources.signs().astype(exact).T, targets.signs().astype(exact)
    return Link(*factors, divisor=rule.divisor(count, sources.size))


def pseudo_inverse_link(sources: BinaryPatterns, targets: BinaryPatterns) -> Link:
    """With an orthonormal basis Q of the sources' span, W' = Q pinv(X Q) Y."""
    count, widest = len(sources), max(sources.size, targets.size)
    require_room(8 * count * widest, "these pairs", "store fewer or smaller ones")
    basis = orthonormal_basis(sources.signs())
    orthogonal, triangle = np.linalg.qr(sources.signs() @ basis)
    return Link(
        basis, np.linalg.solve(triangle, orthogonal.T) @ targets.signs(), rounding=_ROUNDING
    )
