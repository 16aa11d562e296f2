"""Telling ink from paper: in a picture of two colours, and in any picture on request."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from hopfield.core.aliases import Array, Mask
from hopfield.files.images.codec import as_levels, in_depth, white

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_STUDIED_PIXELS = 2**14
_PALEST_AREA = 176
"""A wide area that is lighter than this, in a picture with no strokes, is paper."""
_WIDEST_STROKE = 0.28
"""As a share of the picture's shorter side. What is wider is paper, unless as dark as ink."""


class Drawing(NamedTuple):
    """Where a picture has ink, and the colours of ink and paper if it has just those two."""

    on: Mask
    ink: Array | None = None
    paper: Array | None = None


def binarized(levels: Array) -> Drawing:
    """The ink of any picture: what is nearer to the strokes' tone than to the paper around it.

    The paper's tone at each place is the picture with its strokes filled in (a morphological
    closing), so a stain, a shadow or a patch is paper, and what is written on it is still ink.
    """
    shades = _shades(levels)
    # An odd step does not keep time with the blocks of a JPEG or of an enlarged picture.
    step = int((shades.size / _STUDIED_PIXELS) ** 0.5) | 1
    studied = np.ascontiguousarray(shades[::step, ::step])
    limit = _limits(studied)
    if step > 1:  # The edge of a stain lies somewhere between two studied pixels.
        limit = ~spread(~limit, (3, 3)).repeat(step, 0).repeat(step, 1)
    return Drawing(shades <= limit[: shades.shape[0], : shades.shape[1]])


def _limits(shades: Array) -> Array:
    """The lightest shade that is still ink, at each place."""
    is_dark = shades <= _otsu(shades)
    if is_dark.all() or not is_dark.any():
        return np.full_like(shades, 127)
    width = max(3, round(_WIDEST_STROKE * min(shades.shape)))
    paper = closed(shades, (width, width))
    depth = paper - shades
    is_stroke = depth > _otsu(depth)
    usual, high = _quantiles(depth[~is_stroke], 0.5, 0.75)
    grain = 1.5 * (high - usual)  # the standard deviation, if it is normal
    faintest = usual + max((shades[~is_dark].mean() - shades[is_dark].mean()) / 6, 4 * grain)
    if is_stroke.any() and depth[is_stroke].mean() > faintest:
        (ink,) = _quantiles(shades[is_stroke], 0.5)
        (light,) = _quantiles(shades[~is_stroke & (shades >= ink)], 0.75)
    else:
        (ink,), (light,) = _quantiles(shades[is_dark], 0.25), _quantiles(shades[~is_dark], 0.5)
        if ink > _PALEST_AREA and is_dark.mean() > 0.4:  # An empty page, perhaps with a patch.
            return np.full_like(shades, 127)
    # Where the paper seems nearly as dark as ink, it is a wide area of ink.
    least = max((light - ink) / 4, 3 * grain)
    # Its blurred edge is no stain, and is judged against the paper beyond.
    paper = np.where(spread(paper < ink + least, (5, 5)), spread(paper, (5, 5)), paper)
    limits = ink + np.minimum(np.maximum((np.arange(256) - ink) / 2, least), (light - ink) / 2)
    return np.asarray(limits.astype(np.uint8)[paper])


def luminance(levels: Array) -> Array:
    """Colour as grey, with the weights of ITU-R BT.601."""
    grey: Array = levels @ _LUMA
    return np.rint(grey).astype(levels.dtype) if levels.dtype.kind in "ui" else grey


def as_drawing(levels: Array) -> Drawing | None:
    """The ink of a picture of one or two colours; else None."""
    # A photograph shows a third colour within a row, which saves looking at the rest.
    is_large = levels.size > _STUDIED_PIXELS and len(levels) > 1
    if is_large and as_drawing(levels[None, len(levels) // 2]) is None:
        return None
    first = levels[0, 0]
    same = _has_colour(levels, first)
    other = levels[divmod(int(same.argmin()), levels.shape[1])]
    count = np.count_nonzero(same)
    if count == same.size:
        return Drawing(same if _lightness(first) < white(levels) / 2 else ~same)
    if count + np.count_nonzero(rest := _has_colour(levels, other)) < same.size:
        return None
    if _lightness(first) < _lightness(other):
        return Drawing(same, first, other)
    return Drawing(rest, other, first)


def _has_colour(levels: Array, colour: Array) -> Mask:
    same = levels == colour
    return np.asarray(same if levels.ndim == 2 else same[..., 0] & same[..., 1] & same[..., 2])


def _lightness(colour: Array) -> float:
    return float(colour @ _LUMA if colour.ndim else colour)


def _shades(levels: Array) -> Array:
    """Any picture as 8-bit grey."""
    eight = as_levels(levels) if levels.dtype.kind == "f" else in_depth(levels, np.dtype(np.uint8))
    return eight if eight.ndim == 2 else np.asarray(Image.fromarray(eight).convert("L"))


def _otsu(shades: Array) -> int:
    """The last shade of the darker class, by Otsu's method (1979); for one tone, mid-grey."""
    counts = np.bincount(shades.ravel(), minlength=256)
    below = np.cumsum(counts, dtype=np.float64)
    sums = np.cumsum(counts * np.arange(256.0))
    apart = (sums[-1] * below - sums * below[-1]) ** 2 / np.maximum(below * (below[-1] - below), 1)
    best = np.flatnonzero(apart == apart.max())
    return int(best[0] + best[-1]) // 2


def _quantiles(shades: Array, *shares: float) -> list[int]:
    running = np.bincount(shades, minlength=256).cumsum()
    return [int(running.searchsorted(share * running[-1])) for share in shares]


def spread(values: Array, window: Sequence[int]) -> Array:
    """The greatest value in the window around each cell."""
    from scipy import ndimage

    return np.asarray(ndimage.maximum_filter(values, window, mode="nearest"))


def closed(values: Array, window: Sequence[int]) -> Array:
    """With every dip that is narrower than the window filled in. The edges go on outward."""
    from scipy import ndimage

    padded = np.pad(values, [(side, side) for side in window], "edge")
    return np.asarray(ndimage.grey_closing(padded, tuple(window)))[
        tuple(slice(side, -side) for side in window)
    ]
