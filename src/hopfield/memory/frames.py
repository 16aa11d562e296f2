"""The frames that a sequence memory stores, and telling one sequence from several."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hopfield.core.aliases import Array, Contents, Shape
from hopfield.core.errors import InputError
from hopfield.core.options import as_shape, numbers
from hopfield.core.rows import grown
from hopfield.core.wording import counted, describe_shape
from hopfield.models.sequence import Sequences
from hopfield.patterns.coding import is_binary
from hopfield.patterns.shapes import is_batch, stack_of_patterns
from hopfield.patterns.stored import BinaryPatterns
from hopfield.patterns.tables import named

_WIDEST_PICTURE, _NARROWEST_SEQUENCE = 2, 4
"""The columns for each row, in 2-D arrays of one size that come in a list."""


@dataclass(frozen=True, eq=False)
class Frames(BinaryPatterns):
    """The frames of some sequences, one after another."""

    rows: Sequences

    @classmethod
    def given(cls, frames: Any, labels: Any, shape: Any, cyclic: bool) -> Self:
        """Check and pack the user's sequence, or list of them."""
        frames, labels, header = named(frames, labels, "frames")
        stack, lengths, labels = _end_to_end(frames, labels, shape)
        plain = BinaryPatterns.read(stack, labels, name="frames").headed(header)
        return cls._in_order(plain, _starts_of(lengths), cyclic)

    def longer(self, more: Any, labels: Any, extend: bool | None) -> Self:
        """These and more sequences. With `extend`, the first of those goes on from the last."""
        more, labels, header = named(more, labels, "frames", self.header)
        if not isinstance(more, list | tuple) and np.ndim(more) <= len(self.shape) + 1:
            is_batch(np.asarray(more), self.shape, "the new frame")
        stack, new, labels = _end_to_end(more, labels, self.shape)
        goes_on = len(self) > 0 and bool(extend or (extend is None and new == [1]))
        starts = grown(self.rows.starts, len(self) + _starts_of(new)[goes_on:])
        plain = self.joined(stack, labels, "frames")
        return self._in_order(plain.headed(None if len(self) else header), starts, self.rows.cyclic)

    def subset(self, kept: Array) -> Self:
        lengths = np.bincount(self.rows.owners(np.arange(len(self))[kept]))
        return self._in_order(super().subset(kept), _starts_of(lengths), self.rows.cyclic)

    def as_given(self) -> list[Any]:
        return [np.split(self.values(), self.rows.starts)[1:]]

    def to_contents(self) -> Contents:
        return super().to_contents() | {"lengths": self.rows.lengths, "cyclic": self.rows.cyclic}

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        plain = BinaryPatterns.from_contents(contents)
        if np.sum(lengths := contents["lengths"]) != len(plain) or np.any(np.less(lengths, 0)):
            raise InputError("its frames do not fit the lengths of its sequences")
        return cls._in_order(plain, _starts_of(lengths), bool(contents["cyclic"]))

    def __str__(self) -> str:
        sequences = counted(len(self.rows.starts), "sequence")
        return f"{counted(len(self), 'frame')} of {describe_shape(self.shape)} in {sequences}"

    @classmethod
    def _in_order(cls, plain: BinaryPatterns, starts: Array, cyclic: bool) -> Self:
        rows = Sequences(plain.rows.words, plain.size, starts, cyclic)
        return cls(rows, plain.shape, plain.labels, plain.header, plain.coding)


def _starts_of(lengths: Any) -> Array:
    counts = np.array(lengths, np.int64)
    return np.asarray((counts.cumsum() - counts)[counts > 0])


def _end_to_end(frames: Any, labels: Any, shape: Any) -> tuple[Array, list[int], Any]:
    """All the frames as one array, each sequence's length, and the labels frame by frame."""
    shape = None if shape is None else as_shape(shape)
    parts = frames if _are_several(frames, shape) else [frames]
    stacks = [_stack(part, shape) for part in parts]
    for stack in stacks:
        if stack.shape[1:] != stacks[0].shape[1:]:
            raise InputError(
                f"one sequence has frames of {describe_shape(stacks[0].shape[1:])}, and another of "
                f"{describe_shape(stack.shape[1:])}; give all the frames one shape"
            )
    lengths = [len(stack) for stack in stacks]
    whole = np.concatenate(stacks) if len(stacks) > 1 else stacks[0]
    return whole, lengths, _frame_labels(labels, lengths)


def _are_several(frames: Any, shape: Shape | None) -> bool:
    is_list = isinstance(frames, list | tuple)
    if not (is_list or (isinstance(frames, np.ndarray) and frames.ndim > 2)) or not len(frames):
        return False
    first = numbers("frames", frames[0]).shape
    if len(first) < 2:
        return False
    if shape is not None:
        return first != shape and first[1:] in (shape, (math.prod(shape),))
    if not is_list:
        return False
    if len(first) > 2 or any(np.shape(part)[:1] != first[:1] for part in frames):
        return True
    if _WIDEST_PICTURE * first[0] < first[1] < _NARROWEST_SEQUENCE * first[0]:
        raise InputError(
            f"arrays of {describe_shape(first)} could be pictures or sequences; "
            f"give shape={first} if each is a frame, or shape={first[1:]} if each row is"
        )
    return bool(first[1] > _WIDEST_PICTURE * first[0])


def _stack(frames: Any, shape: Shape | None) -> Array:
    stack = stack_of_patterns(frames, shape, "frames")
    if not is_binary(stack):
        raise InputError(
            "a sequence's frames must be -1/+1, 0/1, 0/255 or bool; make grey levels and colours "
            "binary with a threshold, or as they are read, with binarize="
        )
    return stack


def _frame_labels(labels: Any, lengths: list[int]) -> Any:
    """A sequence's label goes to each of its frames."""
    if isinstance(labels, str | int | float) and len(lengths) == 1:
        return [labels] * lengths[0]
    if not isinstance(labels, list | tuple | np.ndarray) or len(labels) != len(lengths):
        return labels
    each = zip(labels, lengths, strict=True)
    return [name for own, count in each for name in (own if np.ndim(own) else [own] * count)]
