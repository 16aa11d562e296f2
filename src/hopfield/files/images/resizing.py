"""Scaling patterns to another size, and making binary ones of grey levels."""

import math

import numpy as np
from PIL import Image

from hopfield.core.aliases import Array, Shape
from hopfield.files.common.interface import with_unknown
from hopfield.files.images.binarization import closed, luminance, spread
from hopfield.patterns.coding import is_binary


def resized_levels(levels: Array, size: Shape) -> Array:
    """One picture, in which each new pixel is the mean of the area that it covers."""
    if levels.shape[:2] == size:
        return levels
    if levels.dtype == np.uint8 and levels.shape[2:] in ((), (3,)):
        return np.asarray(_resized(levels, size))
    if levels.ndim > 2:
        return np.stack([resized_levels(plane, size) for plane in np.moveaxis(levels, 2, 0)], 2)
    means = np.asarray(_resized(levels.astype(np.float32), size))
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


def _resized(levels: Array, size: Shape) -> Image.Image:
    return Image.fromarray(levels).resize((size[1], size[0]), Image.Resampling.BOX)
