"""Telling ink from paper: in a picture of two colours, in a scan, and in any picture on request."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from hopfield.core.arrays import Array, Mask
from hopfield.files.pictures import as_levels, in_depth, white

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_LEAST_CONTRAST = 64
_FEWEST_SHADES = 9
"""Fewer, in a lossless file, are levels that someone chose, and not a scanner's grain."""
_SMALL = 64
"""In a smaller picture on clean paper, such as an MNIST digit, the shades at the edges are data."""
_STUDIED_PIXELS = 2**14


class Drawing(NamedTuple):
    """Where a picture has ink, and the colours of ink and paper if it has just those two."""

    on: Mask
    ink: Array | None = None
    paper: Array | None = None


def as_drawing(levels: Array, lossy: bool) -> Drawing | None:
    """The ink of a picture of two colours, or of a scan or JPEG of one; else None."""
    return _two_colours(levels) or _scan(levels, lossy)


def binarized(levels: Array) -> Drawing:
    """The darker part of any picture."""
    shades = _shades(levels)
    return Drawing(shades <= _threshold(np.bincount(_spread(shades).ravel(), minlength=256)))


def luminance(levels: Array) -> Array:
    """Colour as grey, with the weights of ITU-R BT.601."""
    grey: Array = levels @ _LUMA
    return np.rint(grey).astype(levels.dtype) if levels.dtype.kind in "ui" else grey


def _two_colours(levels: Array) -> Drawing | None:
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
    if levels.ndim == 2:
        return np.equal(levels, colour)
    red, green, blue = (levels[..., channel] == colour[channel] for channel in range(3))
    return np.logical_and(red & green, blue)


def _lightness(colour: Array) -> float:
    return float(colour @ _LUMA if colour.ndim else colour)


def _scan(levels: Array, lossy: bool) -> Drawing | None:
    """Two tones far apart, with other shades only where the two meet."""
    shades = _shades(levels)
    studied = _spread(shades)
    counts = np.bincount(studied.ravel(), minlength=256)
    threshold = _threshold(counts)
    dark, light = counts[: threshold + 1], counts[threshold + 1 :]
    if not (lossy or np.count_nonzero(counts) >= _FEWEST_SHADES):
        return None
    if not (dark.any() and light.any()):
        return None
    ink, paper = _median(dark), threshold + 1 + _median(light)
    margin = (paper - ink) // 4
    if paper - ink < _LEAST_CONTRAST:
        return None
    if levels.ndim == 3 and not _has_one_ink(_spread(levels), studied, ink, paper):
        return None
    on = shades <= (ink + paper) // 2
    near = sum(counts[max(0, tone - margin) : tone + margin + 1].sum() for tone in (ink, paper))
    others, fewer = studied.size - near, min(dark.sum(), light.sum())
    if others <= fewer // 50:
        return Drawing(on)
    clean_paper = counts[paper] > 0.8 * light.sum()
    if fewer != dark.sum() or others > fewer or (clean_paper and min(shades.shape) < _SMALL):
        return None
    between = (np.abs(studied - np.int16(ink)) > margin) & (
        np.abs(studied - np.int16(paper)) > margin
    )
    away = np.count_nonzero(between & ~_near_an_edge(on))
    return Drawing(on) if away <= fewer // 20 else None


def _has_one_ink(colours: Array, shades: Array, ink: int, paper: int) -> bool:
    """Whether the colours lie along one line, as mixtures of one ink and one paper do."""
    colours = as_levels(colours) if colours.dtype.kind == "f" else in_depth(colours, shades.dtype)
    tints = (colours[..., ::2] - shades[..., None].astype(np.float32)).reshape(-1, 2)
    inked = (shades <= (ink + paper) // 2).ravel()
    for part in (tints[inked], tints[~inked]):
        if len(part) and part.std(axis=0).max() > (paper - ink) / 8:
            return False
    return True


def _near_an_edge(on: Mask) -> Mask:
    """For the studied pixels, whether both ink and paper lie within a few pixels."""
    reach, step = max(2, min(on.shape) // 200), _step(on)
    padded = np.pad(on, reach, mode="edge")
    height, width = on.shape
    centre = on[::step, ::step]
    near = np.zeros(centre.shape, bool)
    for down in (0, reach, 2 * reach):
        for right in (0, reach, 2 * reach):
            near |= padded[down : down + height : step, right : right + width : step] != centre
    return near


def _shades(levels: Array) -> Array:
    """Any picture as 8-bit grey."""
    eight = as_levels(levels) if levels.dtype.kind == "f" else in_depth(levels, np.dtype(np.uint8))
    return eight if eight.ndim == 2 else np.asarray(Image.fromarray(eight).convert("L"))


def _spread(levels: Array) -> Array:
    """Enough pixels, from all over the picture, to tell its tones by."""
    return levels[:: _step(levels), :: _step(levels)]


def _step(levels: Array) -> int:
    # An odd step does not keep time with the blocks of a JPEG or of an enlarged picture.
    return int((levels.shape[0] * levels.shape[1] / _STUDIED_PIXELS) ** 0.5) | 1


def _threshold(counts: Array) -> int:
    """The last shade of the darker class, by Otsu's method (1979); mid-grey if there is one tone."""
    below = np.cumsum(counts, dtype=np.float64)
    sums = np.cumsum(counts * np.arange(256.0))
    spread = (sums[-1] * below - sums * below[-1]) ** 2 / np.maximum(below * (below[-1] - below), 1)
    best = np.flatnonzero(spread == spread.max())
    return int(best[0] + best[-1]) // 2


def _median(counts: Array) -> int:
    running = np.cumsum(counts)
    return int(running.searchsorted(running[-1] / 2))
