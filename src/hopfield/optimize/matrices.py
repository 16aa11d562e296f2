"""The user's matrices, dense or sparse: their checks, and what both forms can do."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from scipy import sparse

from hopfield.core.aliases import Array
from hopfield.core.errors import MAX_BYTES, InputError, require_room
from hopfield.core.options import square_matrix

Matrix = Any
"""An array or a SciPy CSR array."""

_DENSE_FROM = 0.08
"""The share of non-zero entries from which adding a whole row beats following its indices."""
_BYTES_PER_UNIT = 128


def require_units(count: int, fix: str = "split the problem") -> None:
    """Refuse a problem whose vectors alone would not fit."""
    require_room(count * _BYTES_PER_UNIT, f"a problem of {count:,} variables", fix)


def fitting(name: str, values: Any, fix: str = "check its shape") -> Any:
    """`values`, unread, if they are in an array already or would fit in one.

    A broadcast view has far more cells than bytes, and so may a list that repeats one row.
    """
    low, high = byte_bounds(values) if isinstance(values, np.ndarray) else (0, 0)
    if (cells := _count_cells(values)) > high - low:
        require_room(8 * cells, name, fix)
    return values


def problem_matrix(name: str, values: Any) -> Matrix:
    """`values` checked, with their own dtype, in the form that suits their density."""
    if is_sparse(values):
        require_units(max(values.shape))
    else:
        fitting(name, values, "give it as a SciPy sparse matrix, or as a whole NumPy array")
    matrix = square_matrix(name, values)
    if matrix.dtype == np.float16:
        matrix = matrix.astype(np.float32)
    require_summable(name, matrix)
    count, size = count_entries(matrix), matrix.shape[0]
    if not is_sparse(matrix):
        return matrix if count >= _DENSE_FROM * size**2 else sparse.csr_array(matrix)
    if is_dense(count, size):
        return matrix.toarray()
    if not (matrix.has_canonical_format and matrix.dtype.isnative):
        matrix = matrix.astype(matrix.dtype.newbyteorder("="))
        matrix.sum_duplicates()
    return matrix


def require_summable(name: str, matrix: Matrix) -> None:
    """Refuse numbers whose sum could overflow a float."""
    if largest(matrix) * entries(matrix).size > 1e307:
        raise InputError(f"the numbers in {name} are too large to add up; scale them down")


def pair_weights(name: str, matrix: Matrix) -> Matrix:
    """The symmetric matrix, zero on the diagonal, that a symmetric or triangular one stands for."""
    matrix = without_diagonal(matrix)
    mirror = transposed(matrix)
    if is_triangular(matrix):
        return matrix + mirror
    if not count_entries(matrix != mirror):
        return matrix
    gaps = abs(matrix.astype(float) - mirror.astype(float))
    if matrix.dtype.kind == "f" and gaps.max() <= 64 * np.finfo(matrix.dtype).eps * largest(matrix):
        return matrix / 2 + mirror / 2
    row, column = divmod(int(gaps.argmax()), matrix.shape[0])
    raise InputError(
        f"{name} must be symmetric or triangular, but {name}[{row}, {column}] is "
        f"{matrix[row, column]} and {name}[{column}, {row}] is {matrix[column, row]}; "
        f"to add up the two directions, pass {name} + {name}.T"
    )


def without_diagonal(matrix: Matrix) -> Matrix:
    """`matrix` with zeros on its diagonal, copied only if it has to change."""
    if not matrix.diagonal().any():
        return matrix
    if is_sparse(matrix):
        return with_entries(matrix, matrix.data * (matrix.indices != matrix.tocoo(copy=False).row))
    matrix = matrix.copy()
    np.fill_diagonal(matrix, 0)
    return matrix


def transposed(matrix: Matrix) -> Matrix:
    """The transpose, in the same form."""
    return matrix.T.tocsr() if is_sparse(matrix) else matrix.T


def is_sparse(matrix: Matrix) -> bool:
    """Whether `matrix` is one of SciPy's."""
    return not isinstance(matrix, np.ndarray) and sparse.issparse(matrix)


def is_triangular(matrix: Matrix) -> bool:
    """Whether one side of the diagonal holds only zeros."""
    if not is_sparse(matrix):
        return not (np.tril(matrix, -1).any() and np.triu(matrix, 1).any())
    rows, columns = matrix.nonzero()
    return not ((rows < columns).any() and (rows > columns).any())


def entries(matrix: Matrix) -> Array:
    """The numbers that `matrix` holds."""
    return matrix if isinstance(matrix, np.ndarray) else np.asarray(matrix.data)


def with_entries(matrix: Matrix, values: Array) -> Matrix:
    """A matrix of the same form and pattern, which holds `values`."""
    if is_sparse(matrix):
        return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)
    return values


def count_entries(matrix: Matrix) -> int:
    """How many entries are not zero."""
    return int(np.count_nonzero(entries(matrix)))


def largest(matrix: Matrix) -> float:
    """The largest magnitude."""
    values = entries(matrix)
    return max(float(values.max(initial=0)), -float(values.min(initial=0)))


def is_dense(count: int, size: int) -> bool:
    """Whether a square matrix with `count` entries is best made an array."""
    return count >= _DENSE_FROM * size**2 and 8 * size**2 <= MAX_BYTES


def _count_cells(values: Any) -> int:
    if isinstance(values, list | tuple) and values:
        return len(values) * _count_cells(values[0])
    return math.prod(getattr(values, "shape", ()))
