"""The patterns that a memory holds: their rows, with their shape, labels and columns."""

import math
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from hopfield.core.aliases import Array, Contents, Shape
from hopfield.core.errors import InputError, require_room
from hopfield.core.options import as_shape, first_offender, numbers
from hopfield.core.rows import Bits, grown, pack, range_of
from hopfield.core.threads import cached
from hopfield.core.wording import counted, describe_shape
from hopfield.patterns.coding import SIGNS, UNSEEN, Coding, is_binary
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
        coding, size = Coding.of(stack, name) if len(stack) else UNSEEN, math.prod(stack.shape[1:])
        words, step = np.empty((len(stack), -(-size // 64)), "<u8"), _PACKED_AT_ONCE // size + 1
        for start in range(0, len(stack), step):
            words[start : start + step] = pack(stack[start : start + step].reshape(-1, size) > 0)
        labels, header = Labels.read(labels, len(stack)), header and header.fitting(size)
        return cls(Bits(grown(words[:0], words), size), stack.shape[1:], labels, header, coding)

    @classmethod
    def none(cls, shape: Shape, coding: Coding) -> Self:
        """No patterns, as in a network from weights."""
        return replace(cls.read([], shape=shape), coding=coding)

    def numbers(self, rows: slice | Array) -> Array:
        return self.rows.signs(rows)

    def values(self, rows: slice | Array = slice(None)) -> Array:
        return self.coding.decode(self.rows.signs(rows)).reshape(-1, *self.shape)

    def joined(self, more: Any, labels: Any = None, name: str = "patterns") -> Self:
        """These patterns and more, which may come in another coding."""
        more, labels, header = named(more, labels, name, self.header)
        array = numbers(name, more)
        is_batch(array, self.shape, "the new pattern")
        new, words = self.read(array, labels, self.shape, name), self.rows.words
        # Patterns of only 1s have not yet shown what their off is.
        undecided = (self.coding.off == -1 or not len(words)) and len(new) > 0
        undecided = undecided and all(np.bitwise_count(row).sum() == self.size for row in words)
        return replace(
            self.headed(None if len(self) else header),
            rows=Bits(grown(words, new.rows.words), self.size),
            coding=new.coding if undecided else self.coding,
            labels=self.labels.joined(new.labels),
        )

    def headed(self, header: Header | None) -> Self:
        """With the names of the table that they came in, if any."""
        return replace(self, header=header.fitting(self.size)) if header else self

    def subset(self, kept: Array) -> Self:
        rows, labels = self.rows[kept], Labels(self.labels.values[kept])
        return replace(self, rows=rows, labels=labels, coding=self.coding if len(rows) else UNSEEN)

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
        words = np.ascontiguousarray(contents["bits"]).view("<u8")
        shape = as_shape(contents["shape"])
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
    number_range: tuple[float, float] = (math.inf, -math.inf)

    @classmethod
    def read(cls, patterns: Any, labels: Any = None, shape: Any = None) -> Self:
        """Check and copy the user's patterns."""
        patterns, labels, header = named(patterns, labels)
        stack = stack_of_patterns(patterns, shape)
        size = math.prod(shape := stack.shape[1:])
        none = cls(np.empty((0, size)), shape, Labels.read(None, 0))
        return none._with(stack, labels, header)

    def joined(self, more: Any, labels: Any = None) -> Self:
        """These patterns and more, in a dtype that holds both."""
        more, labels, header = named(more, labels, own=self.header)
        array = numbers("patterns", more)
        batch = is_batch(array, self.shape, "the new pattern")
        stack = self.in_own_units(array if batch else array[None], "the new pattern")
        if stack.dtype != self.rows.dtype and len(self):
            # Whole numbers from a list or a text file need not turn pictures into int64.
            with np.errstate(invalid="ignore", over="ignore"):
                narrowed = stack.astype(self.rows.dtype)
            stack = narrowed if np.array_equal(narrowed, stack) else stack
        return self._with(stack, labels, header)

    def subset(self, kept: Array) -> Self:
        rows, labels = self.rows[kept], Labels(self.labels.values[kept])
        return replace(self, rows=rows, labels=labels, number_range=range_of(rows))

    def in_own_units(self, array: Array, name: str) -> Array:
        """Bools in these patterns' coding, if any. Pictures plainly in other units are refused."""
        low, high = self.number_range
        if array.dtype == bool and self.coding:
            return np.where(array, self.coding.on, self.coding.off)
        if self.rows.dtype in _LEVELS and array.dtype.kind in "bf":
            peak = np.fmax.reduce(array, axis=None, initial=0)
            is_other = 0 < peak <= 1 and len(self) and self.rows.max(axis=1).min() > _BRIGHT
        else:
            is_other = array.dtype in _LEVELS and 0 <= low < high <= 1
            is_other = is_other and array.max(initial=0) > _BRIGHT
        if is_other:
            raise InputError(
                f"{name} goes up to {float(np.nanmax(array)):g}, but this memory's patterns go "
                f"from {low:g} to {high:g}; scale it to their units, or read it with keep_levels="
            )
        return array

    def _with(self, stack: Array, labels: Any, header: Header | None) -> Self:
        size = self.rows.shape[1]
        itemsize = max(stack.itemsize, bool(len(self)) * self.rows.itemsize)
        require_room((self.rows.size + stack.size) * min(itemsize, 8), "these patterns", _TOO_MANY)
        stack = stack.astype(np.float64) if stack.itemsize > 8 else stack
        low, high = range_of(stack)
        if not (low > -math.inf and high < math.inf):
            where = first_offender("patterns", stack, ~np.isfinite(stack))
            raise InputError(f"{where}; a pattern's cells must all be known, finite numbers")
        return type(self)(
            grown(self.rows, stack.reshape(-1, size)),
            self.shape,
            self.labels.joined(Labels.read(labels, len(stack))),
            self.header if len(self) or not header else header.fitting(size),
            (min(low, self.number_range[0]), max(high, self.number_range[1])),
        )

    def numbers(self, rows: slice | Array) -> Array:
        return self.rows[rows]

    def values(self, rows: slice | Array = slice(None)) -> Array:
        return np.array(self.rows[rows]).reshape(-1, *self.shape)

    @cached
    def coding(self) -> Coding | None:
        """Their coding, if they are binary."""
        low, high = self.number_range
        return Coding.of(self.rows) if low < high and is_binary(self.rows) else None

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
