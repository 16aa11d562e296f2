"""`--mask`: a file that marks the probes' unknown cells."""

import math
from pathlib import Path

import numpy as np

from hopfield.core.aliases import Array, Mask, Shape
from hopfield.core.errors import InputError
from hopfield.core.progress import log
from hopfield.core.wording import describe_shape
from hopfield.files.formats import read_sources
from hopfield.files.images.codec import PictureStyle, white
from hopfield.files.images.resizing import ImageBatch, have_same_proportions, resized_levels
from hopfield.files.sources import Request, Source
from hopfield.patterns.shapes import is_colour
from hopfield.patterns.tables import Header

_MOST_GREY = 0.25
"""The share of a mask that its soft edges may take."""


def masked(
    probes: Array, path: Path, any_proportions: bool, columns: Header | None = None
) -> Array:
    """The probes, with NaN where a picture is white, a drawing has ink, or an array is above 0.

    A table is matched to the probes' `columns` by name, and marks nothing in those that it lacks.
    """
    request = Request(probes=True, columns=columns)
    source, *others = read_sources(path, request, ImageBatch(None, False))
    if others:
        raise InputError(f"{path}: holds several masks; give one, which serves every probe")
    is_picture = isinstance(source.style, PictureStyle)
    marks = _white_part(source) if is_picture else source.values > 0
    marks = _fitted(marks[0] if len(marks) == 1 else marks, probes.shape[1:], any_proportions, path)
    how = "white" if is_picture else "on"
    if marks.all():
        raise InputError(f"{path}: is {how} all over, so no cell is known; mark only the damage")
    log.info("took %.3g%% of the cells as unknown, where %s is %s", 100 * marks.mean(), path, how)
    return np.where(marks, np.float32("nan"), probes)


def _white_part(source: Source) -> Mask:
    levels = source.values.max(axis=3) if source.values.ndim == 4 else source.values
    # A mask of 0 and 1 is often saved as it is, and looks black.
    shades = levels / (1 if levels.max() <= 1 else white(levels))
    if np.mean(abs(shades - 0.5) < 0.25) > _MOST_GREY:
        raise InputError(
            f"{source.path}: is not black and white; paint the unknown cells white, "
            "and the others black"
        )
    return np.asarray(shades > 0.5)


def _fitted(marks: Mask, shape: Shape, any_proportions: bool, path: Path) -> Mask:
    """In a probe's shape. A cell is unknown if any part of it is marked."""
    if marks.shape == shape or (1 in (marks.ndim, len(shape)) and marks.size == math.prod(shape)):
        return marks.reshape(shape)
    grid = shape[:2] if is_colour(shape) else shape
    is_picture = marks.ndim == len(grid) == 2
    if is_picture and (any_proportions or have_same_proportions(marks.shape, grid)):
        scaled = resized_levels(marks.astype(np.float32), grid) > 0
        return scaled[..., None] if is_colour(shape) else scaled
    raise InputError(
        f"{path}: the mask is {describe_shape(marks.shape)}, but a probe is "
        f"{describe_shape(grid)}; give one mask of that size or those proportions"
    )
