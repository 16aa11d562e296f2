"""The projection rule. Its projector is Q Q' for an orthonormal basis Q, so only Q is kept."""

from dataclasses import dataclass

import numpy as np

from hopfield.core.aliases import Array, Floats, Signs
from hopfield.core.couplings import Couplings
from hopfield.core.errors import require_room
from hopfield.core.options import known_options
from hopfield.core.weights import Factors
from hopfield.rules.base import Rule

_ROUNDING = 1e-9
_WELL_CONDITIONED = 1e5
_BLOCK_CELLS = 2**21
_TOO_LARGE = "the projection", "use hf.DenseMemory"


@known_options
@dataclass(frozen=True)
class Projection(Rule):
    """The projection, or pseudo-inverse, rule (Kanter and Sompolinsky 1987).

        W = pinv(X) X, without its diagonal

    X has a row for each pattern, so pinv(X) X projects onto their span. A stored pattern x has
    x_i h_i = 1 - (pinv(X) X)_ii >= 0: it is a fixed point, however correlated the patterns are.
    Repeated and dependent ones are taken too.

    Example:
        >>> pictures, labels = hf.letters(16)
        >>> int(hf.Hopfield(pictures, rule=hf.rules.Projection()).stable.sum())
        26
    """

    name = "projection"

    def learn(self, patterns: Signs) -> Couplings:
        return projecting(orthonormal_basis(patterns))


def projecting(basis: Floats) -> Couplings:
    """The couplings that project onto an orthonormal basis."""
    weights = Factors(basis, rounding=_ROUNDING)
    return Couplings(weights, margins=1 - weights.diagonal)


def extended_basis(basis: Floats, patterns: Signs) -> Floats:
    """The basis, and what these patterns have outside it: Gram-Schmidt, twice for all digits."""
    size, new = len(basis), patterns.T.astype(float)
    require_room(8 * size * min(basis.shape[1] + len(patterns), size), *_TOO_LARGE)
    directions, lengths, _ = np.linalg.svd(new - basis @ (new.T @ basis).T, full_matrices=False)
    new = directions[:, lengths > _ROUNDING * size]
    return np.hstack([basis, np.linalg.qr(new - basis @ (new.T @ basis).T)[0]])


def orthonormal_basis(patterns: Signs) -> Floats:
    """N x R, where R is the patterns' rank.

    It comes from the smaller Gram matrix, whose integers are exact: many times quicker than an SVD.
    """
    count, size = patterns.shape
    require_room(8 * size * min(count, size), *_TOO_LARGE)
    if count > size:
        return np.ascontiguousarray(_eigenpairs(gram_matrix(patterns))[1])
    values, vectors = _eigenpairs(gram_matrix(patterns.T))
    basis = _times(patterns.T, vectors / np.sqrt(values), np.empty((size, len(values))))
    if values[-1] > _WELL_CONDITIONED * values[0]:
        # A Gram matrix squares the condition number, and a second pass wins the lost digits back.
        _times(basis, np.linalg.inv(np.linalg.cholesky(gram_matrix(basis))).T, basis)
    return basis


def _eigenpairs(gram: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(gram)
    nonzero = values > values[-1] * np.sqrt(len(gram)) * 8 * np.finfo(float).eps
    return values[nonzero], vectors[:, nonzero]


def gram_matrix(tall: Array) -> Floats:
    """T'T, a few rows at a time; exact if T holds signs."""
    gram = np.zeros((tall.shape[1],) * 2)
    for rows in _blocks(tall):
        block: Array = tall[rows].astype(np.float32 if tall.dtype == np.int8 else np.float64)
        gram += block.T @ block
    return gram


def _times(tall: Array, matrix: Floats, out: Floats) -> Floats:
    for rows in _blocks(tall):
        np.matmul(tall[rows].astype(np.float64), matrix, out=out[rows])
    return out


def _blocks(tall: Array) -> list[slice]:
    step = max(_BLOCK_CELLS // tall.shape[1], 1024)
    return [slice(start, start + step) for start in range(0, len(tall), step)]
