"""The weights of a pairwise network, held as a matrix (dense or sparse) or as factors.

Each kind holds *raw* numbers, and W = raw / divisor. Raw Hebbian weights are integers, so their
sums are exact and rounding cannot decide a tie.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np

from hopfield.core.aliases import Array, Contents, Floats, Signs
from hopfield.core.errors import require_room
from hopfield.core.options import known_options, square_matrix
from hopfield.core.rows import pack
from hopfield.core.threads import cached

ROUNDING = 1e-12
"""A float sum this small, next to the sizes of its terms, counts as zero."""

_COMPUTED_TO = {4: 1e-5, 8: 1e-10}
"""By a float's bytes: the share of a typical field to which a long computation is right."""

_KEPT_BYTES = 2**28
_BLOCK_CELLS = 2**20
_BAND = 128


class Weights(ABC):
    """What the rest of the library needs to know about W, whatever holds it."""

    size: int
    divisor: float
    integral: bool
    """Whether the raw weights are integers."""
    bound: float
    """No raw sum over a state is larger than this."""
    rounding: Floats | float
    """How far each unit's raw sum may be from its true value."""

    @abstractmethod
    def sums(self, values: Array) -> Array:
        """The raw W v for each row v of a float array, in that array's dtype."""

    @abstractmethod
    def outgoing(self) -> Any:
        """The raw matrix as [from, to], which may be shared and is not to be changed."""

    @property
    def exact_dtype(self) -> type[np.floating[Any]]:
        """The narrowest float in which `sums` of states loses nothing."""
        return np.float32 if self.integral and self.bound < 2**24 else np.float64

    def matrix(self) -> Any:
        """A new W[to, from], in float64."""
        matrix = self.outgoing().T.astype(np.float64)
        entries = matrix if isinstance(matrix, np.ndarray) else matrix.data
        entries /= self.divisor
        return matrix


@known_options
class Matrix(Weights):
    """Weights held as any square matrix.

    Args:
        weights: W[to, from], dense or SciPy sparse. It is copied.
        name: what an error calls it.
        divisor: what the entries are divided by. Whole numbers with a divisor stay exact.
        computed: the entries come from arithmetic on one another, so that even the smallest
            carries the rounding of the largest. Otherwise each is right to its own last digit.

    Example:
        >>> from hopfield.core.weights import Matrix
        >>> Matrix([[0, 0.5], [-1, 0]]).matrix().tolist()
        [[0.0, 0.5], [-1.0, 0.0]]
    """

    def __init__(
        self, weights: Any, name: str = "weights", *, divisor: float = 1, computed: bool = False
    ) -> None:
        given = square_matrix(name, weights)
        self.size = given.shape[0]
        self.sparse = not isinstance(given, np.ndarray)
        dtype = np.float32 if given.dtype.kind == "f" and given.dtype.itemsize <= 4 else np.float64
        self._raw = given.T.tocsr().astype(dtype) if self.sparse else given.T.astype(dtype, "C")
        entries = self._raw.data if self.sparse else self._raw
        reach = np.asarray(abs(self._raw).sum(axis=0, dtype=np.float64))
        self.integral = bool(reach.max() < 2**31 and (entries == np.rint(entries)).all())
        # A power of two changes no digit, and brings any scale within float32's range.
        exponent = 0 if self.integral else max(math.frexp(reach.max())[1], -1000)
        np.ldexp(entries, -exponent, out=entries)
        self.divisor = math.ldexp(divisor, -exponent)
        reach = np.ldexp(reach, -exponent)
        self.bound = float(reach.max())
        self.rounding = 0.0 if self.integral else max(ROUNDING, float(np.finfo(dtype).eps)) * reach
        if computed and not self.integral:
            self.rounding = np.maximum(self.rounding, _rounding_of_computed(self._raw))
        self._copies = {self._raw.dtype: self._raw}

    def sums(self, values: Array) -> Array:
        if values.dtype not in self._copies:
            self._copies[values.dtype] = self._raw.astype(values.dtype)
        return np.ascontiguousarray(values @ self._copies[values.dtype])

    def outgoing(self) -> Any:
        return self._raw

    def to_contents(self) -> Contents:
        """What a memory file keeps: W, in the precision that it came in."""
        matrix = self.matrix().astype(self._raw.dtype, copy=False)
        if not self.sparse:
            return {"dense": matrix}
        rows = matrix.tocsr()
        return {"data": rows.data, "indices": rows.indices, "indptr": rows.indptr}

    @classmethod
    def from_contents(cls, contents: Contents, computed: bool = False) -> "Matrix":
        """The inverse of `to_contents`."""
        if "dense" in contents:
            return cls(contents["dense"], computed=computed)
        from scipy.sparse import csr_array

        size = len(contents["indptr"]) - 1
        rows = csr_array((contents["data"], contents["indices"], contents["indptr"]), (size, size))
        rows.check_format()
        return cls(rows, computed=computed)


def computed_matrix(weights: Array, typical: float, divisor: float = 1) -> Matrix:
    """Weights that a rule worked out, with 0 for each that is only rounding. It changes `weights`.

    `typical` is the size that a field would have if nothing cancelled, since everything may have.
    """
    rounding = max(_rounding_of_computed(weights), _COMPUTED_TO[weights.itemsize] * typical)
    clear_rounding(weights, rounding / math.sqrt(len(weights)))
    return Matrix(weights, divisor=divisor, computed=True)


def clear_rounding(weights: Array, least: float) -> None:
    """Set to 0 each weight that is nearer to it than `least`."""
    if least:
        weights[(weights < least) & (weights > -least)] = 0


def as_matrix(weights: Weights, kept: Array | bool = True) -> Matrix:
    """The same weights and ties in a `Matrix`, with 0 wherever `kept`[to, from] is False."""
    raw = weights.outgoing().T
    if not isinstance(raw, np.ndarray):
        return Matrix(raw.multiply(kept), divisor=weights.divisor, computed=True)
    if weights.integral:
        return Matrix(np.where(kept, raw, np.float64(0)), divisor=weights.divisor)
    return Matrix(np.where(kept, raw, 0), divisor=weights.divisor, computed=True)


def _rounding_of_computed(raw: Any) -> float:
    """The length of a unit's weights is its typical field, and the longest sets the rounding."""
    is_dense = isinstance(raw, np.ndarray)
    squares = np.einsum("ij,ij->j", raw, raw) if is_dense else raw.multiply(raw).sum(axis=0)
    return _COMPUTED_TO[raw.dtype.itemsize] * math.sqrt(squares.max())


@known_options
class Factors(Weights):
    """Weights held as factors, so that no N x N matrix is needed.

        W = F F' / divisor, without its diagonal

    Args:
        factors: F, of N x R: int8 signs, or float64.
        divisor: what the products are divided by.
        rounding: for floats, how exactly F F' is known.

    Example:
        >>> from hopfield.core.weights import Factors
        >>> Factors(np.array([[1], [-1]], np.int8), divisor=2).matrix().tolist()
        [[0.0, -0.5], [-0.5, 0.0]]
    """

    rounding: float

    def __init__(self, factors: Array, divisor: float = 1, rounding: float = 0.0) -> None:
        self.factors, self.divisor, self.rounding = factors, divisor, rounding
        self.size, self.rank = factors.shape
        self.integral = factors.dtype == np.int8
        self.bound = factors.size if self.integral else self.size * self.diagonal.max()
        self._copies = {factors.dtype: factors}

    @cached
    def diagonal(self) -> Floats:
        """The diagonal of F F', which the weights leave out."""
        if self.integral:
            return np.full(self.size, float(self.rank))
        return np.asarray(np.einsum("ir,ir->i", self.factors, self.factors))

    @cached
    def patterns(self) -> tuple[Signs, Array]:
        """For F of signs: F' with contiguous rows, and the same as bits."""
        signs = np.ascontiguousarray(self.factors.T)
        return signs, pack(signs > 0)

    def overlaps(self, values: Array) -> Array:
        """F'v for each row v."""
        return reduce(np.add, (values[:, rows] @ part for rows, part in self._blocks(values.dtype)))

    def sums(self, values: Array) -> Array:
        if (factors := self._copies.get(values.dtype)) is not None:
            sums: Array = values.dot(factors).dot(factors.T)
        else:
            overlaps, sums = self.overlaps(values), np.empty(values.shape, values.dtype)
            for rows, block in self._blocks(values.dtype):
                np.matmul(overlaps, block.T, out=sums[:, rows])
        sums -= values * self.diagonal.astype(values.dtype)
        return sums

    def outgoing(self) -> Array:
        require_room(
            8 * self.size**2,
            f"the {self.size:,} x {self.size:,} weight matrix",
            "recall, fields and energy work without it",
        )
        factors = np.ascontiguousarray(self.factors, self.exact_dtype)
        raw = np.empty((self.size, self.size), factors.dtype)
        # NumPy's own F F' mirrors its triangle cell by cell, which costs more than the product.
        for start in range(0, self.size, _BAND):
            band, before = slice(start, start + _BAND), slice(start)
            np.matmul(factors[band], factors[before].T, out=raw[band, before])
            raw[band, band] = factors[band] @ factors[band].T
            clear_rounding(raw[band, : band.stop], self.rounding / self.size)
            raw[before, band] = raw[band, before].T
        np.fill_diagonal(raw, 0)
        return raw

    def matrix(self) -> Floats:
        # It is symmetric and new, so it needs no turning and no copy.
        matrix = self.outgoing().astype(np.float64, copy=False)
        matrix /= self.divisor
        return matrix

    def _blocks(self, dtype: np.dtype[Any]) -> Iterator[tuple[slice, Array]]:
        """F in `dtype`: whole and kept if it is small, else converted a few rows at a time."""
        if dtype not in self._copies and self.factors.size * dtype.itemsize <= _KEPT_BYTES:
            self._copies[dtype] = self.factors.astype(dtype)
        if dtype in self._copies:
            yield slice(None), self._copies[dtype]
            return
        step = -(-_BLOCK_CELLS // self.rank)
        for start in range(0, self.size, step):
            yield slice(start, start + step), self.factors[start : start + step].astype(dtype)
