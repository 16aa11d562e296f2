"""The pictures of one reading, which become patterns of one kind: binary, grey or colour."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Shape
from hopfield.core.errors import require_room
from hopfield.files.common.interface import Source
from hopfield.files.images.binarization import Drawing, as_drawing, binarized
from hopfield.files.images.codec import PictureStyle, in_depth, white
from hopfield.files.images.resizing import resized_ink, resized_levels

_SAME_PROPORTIONS = 0.05
"""A scan is seldom cropped to the pixel."""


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
    scaled: int = 0
    """How many were."""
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
                    drawing = drawing._replace(on=resized_ink(drawing.on, size))
                picture.drawings.append(drawing)
                self._size += drawing.on.size
            if not self.binary:
                picture.levels.append(resized_levels(levels, size) if size else levels)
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
        return [Source(picture.path, stack, style, None, drawn) for stack in stacks]

    def _fitting(self, found: Shape) -> Shape | None:
        if self.fit is None or found == self.fit:
            return None
        if abs(math.log(found[0] * self.fit[1] / (found[1] * self.fit[0]))) > _SAME_PROPORTIONS:
            return None
        self.scaled += 1
        return self.fit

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
