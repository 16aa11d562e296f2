"""The matrix products that training is made of."""

import numpy as np

from hopfield.core.aliases import Array
from hopfield.core.threads import interruptible_slices

_MULTIPLICATIONS_A_CALL = 2**32
_PADDING = 16


def product(left: Array, right: Array, padding: int = 0) -> Array:
    """L R, a few rows at a time so that Ctrl-C is seen, with `padding` unused cells a row."""
    width = right.shape[1]
    result = np.empty((len(left), width + padding), left.dtype)[:, :width]
    step = max(_MULTIPLICATIONS_A_CALL // right.size, 32)
    for rows in interruptible_slices(len(left), step):
        np.matmul(left[rows], right, out=result[rows])
    return result


def symmetric_product(left: Array, right: Array) -> Array:
    """L'R + R'L without its diagonal, symmetric to the last bit."""
    # Unpadded rows of a power of two collide in the processor's cache when read as columns.
    half = product(left.T, right, _PADDING)
    whole: Array = np.add(half, half.T, order="C")
    np.fill_diagonal(whole, 0)
    return whole
