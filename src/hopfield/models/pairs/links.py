"""The weights from one layer to another, and the rules for them. X and Y hold one pair a row.

Hebb            W = Y'X, scaled            exact only for inputs that are near orthogonal
pseudo-inverse  W = Y' pinv(X')            exact for any inputs that are linearly independent

A link holds *raw* numbers, and W = raw / divisor. Raw Hebbian weights are integers, so their sums
are exact and rounding cannot decide a tie.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats, Signs
from hopfield.core.errors import require_room
from hopfield.core.progress import log
from hopfield.core.rows import Bits, signs_beyond
from hopfield.core.weights import ROUNDING, clear_rounding
from hopfield.kernels.bits import blend, overlap_sums
from hopfield.rules import Hebb, Projection, Rule
from hopfield.rules.projection import orthonormal_basis


class Sides(NamedTuple):
    """Row k of each is pair k."""

    inputs: Bits
    outputs: Bits


class Link:
    """The raw matrix [from, to], as the product of `factors`.

    There is one of N x M, or two of N x R and R x M. Their dtype is one in which sums over states
    are right to within `rounding`.
    """

    def __init__(self, *factors: Array, divisor: float = 1, rounding: float = 0) -> None:
        self.divisor, self.rounding = divisor, float(rounding)
        self._factors = factors
        self._copies = {factors[0].dtype: factors}

    def sums(self, values: Array) -> Array:
        """The raw W v for each row v: exact for signs, and else in the dtype of `values`."""
        if values.dtype == np.int8:
            values = values.astype(self._factors[0].dtype)
        if values.dtype not in self._copies:
            self._copies[values.dtype] = tuple(part.astype(values.dtype) for part in self._factors)
        return reduce(np.ndarray.dot, self._copies[values.dtype], values)

    def mapped(self, states: Signs) -> Signs:
        """The sign of each field that these states give the other layer; 0 for a tie."""
        return signs_beyond(self.sums(states), self.rounding)

    def matrix(self) -> Floats:
        """A new W[to, from], in float64."""
        sources, targets = self._factors[0].shape[0], self._factors[-1].shape[1]
        what = f"the {targets:,} x {sources:,} weight matrix"
        require_room(8 * sources * targets, what, "recall works without it")
        raw: Floats = reduce(np.matmul, (part.astype(np.float64) for part in self._factors))
        clear_rounding(raw, self.rounding / sources)
        return raw.T / self.divisor + 0.0


_ROUNDING = 1e-9


def warn_if_not_a_link(rule: Rule | None) -> None:
    """For a memory that is only a link, where the rest of a rule would have nothing to act on."""
    if rule.self_connections if isinstance(rule, Hebb) else not isinstance(rule, Projection | None):
        unused = "self_connections=" if isinstance(rule, Hebb) else f'rule="{rule and rule.name}"'
        log.warning(
            "%s has no effect, since no layer is a network; set correct= to use it.", unused
        )


def hebb_map(sources: Bits, targets: Bits, rule: Hebb) -> Link:
    """The link that `rule` makes: its scale, and its decay of the earlier pairs."""
    divisor = rule.divisor(len(sources), sources.size)
    if not rule.decay:
        return hebb_link(sources, targets, divisor)
    _require_room(sources, targets)
    strengths = rule.strengths(len(sources))
    latest = slice(-len(strengths), None)
    factors = [sources.signs()[latest].T * strengths, targets.signs()[latest].astype(np.float64)]
    if not _factors_are_smaller(len(strengths), sources, targets):
        factors = [factors[0] @ factors[1]]
    return Link(*factors, divisor=divisor, rounding=ROUNDING * sources.size * strengths.sum())


def hebb_link(sources: Bits, targets: Bits, divisor: int) -> Link:
    """The sum of outer products, over `divisor`."""
    count = len(sources)
    if _factors_are_smaller(count, sources, targets):
        return _PackedLink(sources, targets, divisor)
    _require_room(sources, targets)
    exact = np.float32 if count * sources.size < 2**24 else np.float64
    return Link(sources.signs().astype(exact).T @ targets.signs().astype(exact), divisor=divisor)


def pseudo_inverse_link(sources: Bits, targets: Bits) -> Link:
    """With an orthonormal basis Q of the sources' span, W' = Q pinv(X Q) Y."""
    _require_room(sources, targets)
    basis = orthonormal_basis(sources.signs())
    orthogonal, triangle = np.linalg.qr(sources.signs() @ basis)
    images = np.linalg.solve(triangle, orthogonal.T) @ targets.signs()
    if _factors_are_smaller(len(images), sources, targets):
        return Link(basis, images, rounding=_ROUNDING)
    return Link(basis @ images, rounding=_ROUNDING)


class _PackedLink(Link):
    """Y'(X x), with the overlaps X x by popcount and the rest in the narrowest exact integers."""

    def __init__(self, sources: Bits, targets: Bits, divisor: int) -> None:
        self._bits, self._targets = sources.words, targets.signs()
        super().__init__(sources.signs().T, self._targets, divisor=divisor)

    def sums(self, values: Signs) -> Array:
        overlaps = np.empty((len(values), len(self._bits)), np.int64)
        reach = overlap_sums(self._bits, values, overlaps)
        dtype = np.int16 if reach < 2**15 else np.int32 if reach < 2**31 else np.int64
        sums = np.empty((len(values), self._targets.shape[1]), dtype)
        blend(self._targets, overlaps.astype(dtype), np.zeros(sums.shape, np.int8), sums)
        return sums


def _factors_are_smaller(rank: int, sources: Bits, targets: Bits) -> bool:
    return rank * (sources.size + targets.size) < sources.size * targets.size


def _require_room(sources: Bits, targets: Bits) -> None:
    size = 8 * len(sources) * max(sources.size, targets.size)
    require_room(size, "the weights of these pairs", "store fewer or smaller ones")
