"""Bringing pictures to one size and one kind: binary, grey or colour."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from hopfield.core.aliases import Array, Shape
from hopfield.core.errors import require_room
from hopfield.core.progress import log
from hopfield.core.wording import counted, describe_shape
from hopfield.files.images.binarization import (
    Drawing,
    as_drawing,
    binarized,
    closed,
    luminance,
    spread,
)
from hopfield.files.images.codec import PictureStyle, in_depth, white
from hopfield.files.sources import Source, with_unknown
from hopfield.patterns.coding import is_binary


def have_same_proportions(one: Shape, other: Shape) -> bool:
    """To within 5%, as a scan is seldom cropped to the pixel."""
    return abs(math.log(one[0] * other[1] / (one[1] * other[0]))) <= 0.05


def resized_levels(levels: Array, size: Shape) -> Array:
    """One picture, in which each new pixel is the mean of the area that it covers."""
    if levels.shape[:2] == size:
        return levels
    if levels.dtype == np.uint8 and levels.shape[2:] in ((), (3,)):
        return _resized(levels, size)
    if levels.ndim > 2:
        return np.stack([resized_levels(plane, size) for plane in np.moveaxis(levels, 2, 0)], 2)
    means = _resized(levels.astype(np.float32), size)
    return (means if levels.dtype.kind == "f" else np.rint(means)).astype(levels.dtype)


def resized_ink(on: Array, size: Shape) -> Array:
    """One binary picture at `size`, with its thin lines, whatever else is in it.

    A cell is on if ink covers half of it, or if a stroke narrower than a cell runs through it. In a
    picture that is nearly all ink, the strokes are those of paper.
    """
    if on.shape[:2] == size:
        return on
    if on.ndim > 2:
        return np.stack([resized_ink(plane, size) for plane in np.moveaxis(on, 2, 0)], 2)
    if np.count_nonzero(on) > 0.75 * on.size:
        return ~resized_ink(~on, size)
    filled = resized_levels(on * np.uint8(255), size) > 127
    cell = [max(1, old // new) for old, new in zip(on.shape, size, strict=True)]
    thin = on & closed(~on, cell)
    if not thin.any():
        return filled
    cover = resized_levels(thin.astype(np.float32), size)
    # A line crosses half a cell at least, and stands out from the specks of a grainy picture.
    specks = max(3 * _share_alone(on), float(np.quantile(cover, 0.25)))
    least = 0.5 / max(cell) + specks + 5 * math.sqrt(specks / math.prod(cell))
    return np.asarray(filled | (cover > np.maximum(least, spread(cover, (3, 3)) / 2)))


def _share_alone(on: Array) -> float:
    """The share of pixels that are on, with no neighbour that is."""
    beside = on[:, :-2] | on[:, 2:]
    row = beside | on[:, 1:-1]
    return np.count_nonzero(on[1:-1, 1:-1] & ~(beside[1:-1] | row[:-2] | row[2:])) / on.size


def resized(values: Array, size: Shape) -> Array:
    """Patterns of numbers; binary ones stay binary, in their coding."""
    if not is_binary(values):
        return np.stack([resized_levels(pattern, size) for pattern in values])
    on = np.stack([resized_ink(pattern > 0, size) for pattern in values])
    if (unknown := np.isnan(values)).any():
        return with_unknown(
            on, np.stack([resized_levels(1.0 * one, size) for one in unknown]) > 0.5
        )
    return np.asarray(np.where(on, values.max(), values.min()), values.dtype)


def threshold_at_midrange(values: Array) -> Array:
    """Numbers made binary: on in the upper half of their range, which for bytes is above 127."""
    if values.dtype == bool or is_binary(values):
        return values
    if values.ndim == 4 and values.shape[-1] == 3:
        values = luminance(values)
    middle = (float(np.nanmin(values)) + float(np.nanmax(values))) / 2
    if values.dtype == np.uint8 and values.max() > 127 >= values.min():
        middle = 127
    return with_unknown(values > middle, np.isnan(values))


def _resized(levels: Array, size: Shape) -> Array:
    return np.asarray(Image.fromarray(levels).resize((size[1], size[0]), Image.Resampling.BOX))


class Picture(NamedTuple):
    """A file's frames, as levels and as ink, until it is known which are wanted."""

    path: Path
    format: str
    levels: list[Array]
    drawings: list[Drawing]


@dataclass
class ImageBatch:
    """Pictures are binary if none has over two colours, unless `binary` says which they are."""

    resize: Shape | None
    binary: bool | None
    dtype: np.dtype[Any] | None = None
    fit: Shape | None = None
    """Pictures of about these proportions are scaled to this size."""
    any_proportions: bool = False
    """If so, the others are scaled to fit inside it."""
    scaled: int = 0
    """How many pictures were scaled to fit."""
    forced: int = 0
    """How many pictures were made binary, though they had more than two colours."""
    _size: int = 0
    _has_ink: bool = False
    _has_tints: bool = False
    _has_colour: bool = False
    _depths: set[np.dtype[Any]] = field(default_factory=set)

    def add(self, path: Path, format: str, frames: list[Array]) -> Picture:
        """Take in a file, and keep no more of it than the size that is asked for."""
        picture = Picture(path, format, [], [])
        for levels in frames:
            size = self.resize or self._fitting(levels.shape[:2])
            if self.binary is not False and (drawing := self._drawing(levels)):
                if size:
                    drawing = drawing._replace(on=self._framed(drawing.on, resized_ink, size))
                picture.drawings.append(drawing)
                self._size += drawing.on.size
            if not self.binary:
                picture.levels.append(
                    self._framed(levels, resized_levels, size) if size else levels
                )
                self._size += picture.levels[-1].nbytes
                self._has_colour |= levels.ndim == 3
                self._depths.add(levels.dtype)
        require_room(self._size, "these pictures", "make them smaller with resize=")
        return picture

    def sources(self, picture: Picture) -> list[Source]:
        """Once all are in: a file's patterns, in one piece if its frames are of one size."""
        # Plain swatches of colour are no drawings, but a blank page among drawings is one.
        drawn = self.binary or (self.binary is None and (self._has_ink or not self._has_tints))
        if drawn:
            stacks = [drawing.on[None] for drawing in picture.drawings]
            style = PictureStyle(picture.format, *picture.drawings[0][1:])
        else:
            stacks = [self._like_the_others(levels)[None] for levels in picture.levels]
            style = PictureStyle(picture.format)
        if len(stacks) > 1 and len({stack.shape for stack in stacks}) == 1:
            stacks = [np.concatenate(stacks)]
        # An 8-bit level is a multiple of 257 in 16 bits, and loses nothing.
        is_cut = self.dtype == np.uint8 and any(
            levels.dtype == np.uint16 and (levels % 257).any() for levels in picture.levels
        )
        loss = "has 16 bits a level, but this memory has 8; save the picture with 8" * is_cut
        return [Source(picture.path, stack, style, None, drawn, loss=loss) for stack in stacks]

    def report(self, binarize: bool) -> None:
        """Say what was done to the pictures without being asked for."""
        if self.forced and not binarize:
            pictures = counted(self.forced, "picture")
            log.info("took the darker part of %s as ink, as the memory is binary", pictures)
        if self.scaled and self.fit:
            pictures = counted(self.scaled, "picture")
            log.info("scaled %s to the memory's %s", pictures, describe_shape(self.fit))

    def _fitting(self, found: Shape) -> Shape | None:
        """The size at which a picture fills the memory's, or else fits inside it."""
        if self.fit is None or found == self.fit:
            return None
        if not ((fills := have_same_proportions(found, self.fit)) or self.any_proportions):
            return None
        self.scaled += 1
        zoom = min(self.fit[0] / found[0], self.fit[1] / found[1])
        return self.fit if fills else tuple(max(1, round(side * zoom)) for side in found)

    def _framed(self, picture: Array, scale: Callable[[Array, Shape], Array], size: Shape) -> Array:
        """At `size`; and if that leaves margins, centred on the median colour of its border."""
        if self.resize or not self.fit or size == self.fit:
            return scale(picture, size)
        border = np.concatenate([picture[0], picture[-1], picture[1:-1, 0], picture[1:-1, -1]])
        median = np.sort(border, axis=0)[(len(border) - 1) // 2]
        framed = np.full((*self.fit, *picture.shape[2:]), median)
        top, left = np.subtract(self.fit, size) // 2
        framed[top : top + size[0], left : left + size[1]] = scale(picture, size)
        return framed

    def _drawing(self, levels: Array) -> Drawing | None:
        drawing = as_drawing(levels)
        if drawing is None and self.binary:
            self.forced += 1
            return binarized(levels)
        if drawing is None:
            self.binary = False
        elif drawing.ink is not None:
            self._has_ink = True
        else:
            self._has_tints |= levels.ndim == 3 or levels[0, 0] not in (0, white(levels))
        return drawing

    def _like_the_others(self, levels: Array) -> Array:
        if self.dtype is None:
            self.dtype = np.result_type(*self._depths)
        levels = in_depth(levels, self.dtype)
        return np.stack([levels] * 3, 2) if self._has_colour and levels.ndim == 2 else levels
