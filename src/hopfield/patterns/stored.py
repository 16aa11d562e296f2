"""The patterns that a memory holds: their rows, with their shape, labels and columns."""

import math
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from hopfield.core.aliases import Array, Contents, Shape
from hopfield.core.errors import InputError, require_room
from hopfield.core.options import as_shape, first_offender, numbers
from hopfield.core.rows import Bits, pack
from hopfield.core.threads import cached
from hopfield.core.wording import counted, describe_shape
from hopfield.patterns.coding import SIGNS, Coding, Zero, is_binary
from hopfield.patterns.labels import Labels
from hopfield.patterns.shapes import is_batch, stack_of_patterns
from hopfield.patterns.tables import Header, header_from_contents, header_to_contents, named

_PACKED_AT_ONCE = 2**20


class Patterns(ABC):
    """What a memory stores: binary patterns, real ones, pairs or frames. It is immutable."""

    rows: Any
    """All that a model is given: `Bits`, or an array of real values."""
    shape: Shape
    labels: Labels
    header: Header | None = None
    """The names of their cells, if they came as a table that has them."""

    def __len__(self) -> int:
        return len(self.labels.values)

    @property
    def size(self) -> int:
        """The number of cells in a pattern."""
        return math.prod(self.shape)

    @property
    def cues(self) -> "Patterns":
        """What probes are copies of: the patterns, or the inputs of pairs."""
        return self

    @property
    def answers(self) -> "Patterns":
        """What probes should call up: the patterns, or the outputs of pairs."""
        return self

    @abstractmethod
    def values(self, rows: slice | Array = slice(None)) -> Array:
        """A copy of the patterns, in their own shape and coding."""

    def numbers(self, rows: slice | Array) -> Array:
        """Some cues, one a row, as -1/+1 or as real values. They are not to be changed."""
        return self.cues.numbers(rows)

    @property
    def number_range(self) -> tuple[float, float]:
        """The least and the greatest that `numbers` may be."""
        return -1, 1

    @abstractmethod
    def joined(self, more: Any, labels: Any = None) -> Self:
        """These patterns, and more as the user gives them."""

    @abstractmethod
    def subset(self, kept: Array) -> Self:
        """The patterns that a mask or indices pick."""

    def as_given(self) -> list[Any]:
        """The arguments, before the labels, from which a memory would store them."""
        return [self.values()]

    def to_contents(self) -> Contents:
        """What a memory file keeps of the cues."""
        return self.cues.to_contents()

    @property
    def coding(self) -> Coding | None:
        """The values for off and on; None if the patterns are not binary."""
        return self.cues.coding

    def __str__(self) -> str:
        return f"{counted(len(self), 'pattern')} of {describe_shape(self.shape)}"


@dataclass(frozen=True, eq=False)
class BinaryPatterns(Patterns):
    """Binary patterns, packed, with the coding that they came in."""

    rows: Bits
    shape: Shape
    labels: Labels
    header: Header | None = None
    coding: Coding = SIGNS

    @classmethod
    def read(
        cls, patterns: Any, labels: Any = None, shape: Any = None, name: str = "patterns"
    ) -> Self:
        """Check and pack the user's patterns."""
        patterns, labels, header = named(patterns, labels, name)
        stack = stack_of_patterns(patterns, shape, name)
        coding, size = Coding.of(stack, name), stack[0].size
        words, step = np.empty((len(stack), -(-size // 64)), "<u8"), _PACKED_AT_ONCE // size + 1
        for start in range(0, len(stack), step):
            words[start : start + step] = pack(stack[start : start + step].reshape(-1, size) > 0)
        labels, header = Labels.read(labels, len(stack)), header and header.fitting(size)
        return cls(Bits(words, size), stack.shape[1:], labels, header, coding)

    @classmethod
    def none(cls, shape: Shape, coding: Coding) -> Self:
        """No patterns, as in a network from weights."""
        size = math.prod(shape)
        rows = Bits(pack(np.empty((0, size), bool)), size)
        return cls(rows, shape, Labels.read(None, 0), None, coding)

    def numbers(self, rows: slice | Array) -> Array:
        return self.rows.signs(rows)

    def values(self, rows: slice | Array = slice(None)) -> Array:
        return self.coding.decode(self.rows.signs(rows)).reshape(-1, *self.shape)

    def joined(self, more: Any, labels: Any = None, name: str = "patterns") -> Self:
        """These patterns and more, which may come in another coding."""
        more, labels, _ = named(more, labels, name, self.header)
        array = numbers(name, more)
        is_batch(array, self.shape, "the new pattern")
        new, words = self.read(array, labels, self.shape, name), self.rows.words
        # Patterns of only 1s have not yet shown what their off is.
        undecided = self.coding.off == -1 and (words == pack(np.ones((1, self.size), bool))).all()
        return replace(
            self,
            rows=Bits(np.concatenate([words, new.rows.words]), self.size),
            coding=new.coding if undecided else self.coding,
            labels=self.labels.joined(new.labels),
        )

    def subset(self, kept: Array) -> Self:
        return replace(self, rows=self.rows[kept], labels=Labels(self.labels.values[kept]))

    def to_contents(self) -> Contents:
        return {
            "bits": self.rows.words.view(np.uint8),
            "shape": self.shape,
            "coding": asdict(self.coding),
            "labels": self.labels.as_list(),
            **header_to_contents(self.header),
        }

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        """The inverse of `to_contents`."""
        words, shape = (
            np.ascontiguousarray(contents["bits"]).view("<u8"),
            as_shape(contents["shape"]),
        )
        size, coding = math.prod(shape), Coding(**contents["coding"])
        if words.shape != (len(words), -(-size // 64)):
            raise InputError("its patterns do not fit their shape")
        if Coding.of(np.array([coding.off, coding.on], coding.dtype)) != coding:
            raise InputError("its coding is not a binary one")
        labels = Labels.read(contents["labels"], len(words))
        return cls(Bits(words, size), shape, labels, header_from_contents(contents, size), coding)


_TOO_MANY = "store fewer or smaller ones, or give them in a narrower dtype"
_LEVELS = (np.uint8, np.uint16)
_BRIGHT = 16
"""A level that no picture on a scale of 0 to 1 comes near."""


@dataclass(frozen=True, eq=False)
class RealPatterns(Patterns):
    """One pattern a row, with their shape and labels."""

    rows: Array
    shape: Shape
    labels: Labels
    header: Header | None = None

    @classmethod
    def read(cls, patterns: Any, labels: Any = None, shape: Any = None) -> Self:
        """Check and copy the user's patterns."""
        patterns, labels, header = named(patterns, labels)
        stack = stack_of_patterns(patterns, shape)
        require_room(stack.size * min(stack.itemsize, 8), "these patterns", _TOO_MANY)
        if not (np.isfinite(stack.min()) and np.isfinite(stack.max())):
            where = first_offender("patterns", stack, ~np.isfinite(stack))
            raise InputError(f"{where}; a pattern's cells must all be known, finite numbers")
        dtype = stack.dtype.newbyteorder("=") if stack.itemsize <= 8 else np.dtype(np.float64)
        rows = stack.astype(dtype, order="C").reshape(len(stack), -1)
        header = header and header.fitting(rows.shape[1])
        return cls(rows, stack.shape[1:], Labels.read(labels, len(stack)), header)

    def numbers(self, rows: slice | Array) -> Array:
        return self.rows[rows]

    def values(self, rows: slice | Array = slice(None)) -> Array:
        return np.array(self.rows[rows]).reshape(-1, *self.shape)

    @cached
    def coding(self) -> Coding | None:
        """Their coding, if they are binary."""
        low, high = self.number_range
        return Coding.of(self.rows) if low < high and is_binary(self.rows) else None

    def in_own_units(self, array: Array, zero: Zero, name: str) -> Array:
        """Binary cells in these patterns' coding. Cells plainly in other units are refused."""
        if self.coding and is_binary(array):
            signs = self.coding.read_probes(array, zero, name)
            cells = np.where(signs > 0, self.coding.on, self.coding.off)
            return cells if signs.all() else np.where(signs == 0, np.nan, cells)
        if self._is_on_another_scale(array):
            low, high = self.number_range
            raise InputError(
                f"{name} goes up to {float(np.nanmax(array)):g}, but this memory's patterns go "
                f"from {low:g} to {high:g}; scale it to their units, or read it with keep_levels="
            )
        return array

    def joined(self, more: Any, labels: Any = None) -> Self:
        """These patterns and more, in a dtype that holds both."""
        more, labels, _ = named(more, labels, own=self.header)
        array = numbers("patterns", more)
        is_batch(array, self.shape, "the new pattern")
        new = self.read(self.in_own_units(array, "off", "the new pattern"), labels, self.shape)
        # Whole numbers from a list or a text file need not turn a memory of pictures into int64.
        with np.errstate(invalid="ignore", over="ignore"):
            narrowed = new.rows.astype(self.rows.dtype)
        rows = narrowed if np.array_equal(narrowed, new.rows) else new.rows
        itemsize = np.result_type(self.rows, rows).itemsize
        require_room((self.rows.size + rows.size) * itemsize, "these patterns", _TOO_MANY)
        return replace(
            self, rows=np.concatenate([self.rows, rows]), labels=self.labels.joined(new.labels)
        )

    def subset(self, kept: Array) -> Self:
        return replace(self, rows=self.rows[kept], labels=Labels(self.labels.values[kept]))

    def _is_on_another_scale(self, array: Array) -> bool:
        """Whether one side is pictures in whole levels, and the other lies from 0 to 1."""
        if self.rows.dtype in _LEVELS and array.dtype.kind in "bf":
            peak = np.fmax.reduce(array, axis=None, initial=0)
            return bool(0 < peak <= 1 and self.rows.max(axis=1).min() > _BRIGHT)
        low, high = self.number_range
        return array.dtype in _LEVELS and 0 <= low < high <= 1 and array.max(initial=0) > _BRIGHT

    @cached
    def number_range(self) -> tuple[float, float]:
        return float(self.rows.min()), float(self.rows.max())

    def to_contents(self) -> Contents:
        return {
            "values": self.rows.reshape(-1, *self.shape),
            "labels": self.labels.as_list(),
            **header_to_contents(self.header),
        }

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        """The inverse of `to_contents`."""
        read = cls.read(contents["values"], contents["labels"])
        return replace(read, header=header_from_contents(contents, read.size))
