"""Patterns of real values, kept without loss in the dtype that they came in."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from hopfield.core.archive import Contents
from hopfield.core.arrays import Array, Shape
from hopfield.core.errors import InputError
from hopfield.core.options import first_offender, numbers
from hopfield.core.patterns import Labels
from hopfield.core.shapes import is_batch, stack_of_patterns


@dataclass(frozen=True, eq=False)
class RealPatterns:
    """One pattern a row, with their shape and labels."""

    rows: Array
    shape: Shape
    labels: Labels

    @classmethod
    def read(cls, patterns: Any, labels: Any = None, shape: Any = None) -> Self:
        """Check and copy the user's patterns."""
        stack = stack_of_patterns(patterns, shape)
        if not (np.isfinite(stack.min()) and np.isfinite(stack.max())):
            where = first_offender("patterns", stack, ~np.isfinite(stack))
            raise InputError(f"{where}; a pattern's cells must all be known, finite numbers")
        dtype = stack.dtype.newbyteorder("=") if stack.itemsize <= 8 else np.dtype(np.float64)
        rows = stack.astype(dtype, order="C").reshape(len(stack), -1)
        return cls(rows, stack.shape[1:], Labels.read(labels, len(stack)))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def size(self) -> int:
        """The number of cells in a pattern."""
        return math.prod(self.shape)

    def values(self, rows: slice | Array = slice(None)) -> Array:
        """A copy of the patterns, in their own shape."""
        return np.array(self.rows[rows]).reshape(-1, *self.shape)

    def joined(self, more: Any, labels: Any = None) -> Self:
        """These patterns and more, in a dtype that holds both."""
        array = numbers("patterns", more)
        is_batch(array, self.shape, "the new pattern")
        new = self.read(array, labels, self.shape)
        # Whole numbers from a list or a text file need not turn a memory of pictures into int64.
        with np.errstate(invalid="ignore", over="ignore"):
            narrowed = new.rows.astype(self.rows.dtype)
        rows = narrowed if np.array_equal(narrowed, new.rows) else new.rows
        return replace(
            self, rows=np.concatenate([self.rows, rows]), labels=self.labels.joined(new.labels)
        )

    def subset(self, kept: Array) -> Self:
        """The patterns that a mask or indices pick."""
        return replace(self, rows=self.rows[kept], labels=Labels(self.labels.values[kept]))

    def to_contents(self) -> Contents:
        """What a memory file keeps of them."""
        return {"values": self.rows.reshape(-1, *self.shape), "labels": self.labels.as_list()}

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        """The inverse of `to_contents`."""
        return cls.read(contents["values"], contents["labels"])
