"""Patterns to try a memory on: the alphabet, random ones, and damaged copies."""

import math
from string import ascii_uppercase
from typing import Any

import numpy as np

from hopfield.core.aliases import Array, Mask, Seed, Shape
from hopfield.core.errors import LimitError, require_room
from hopfield.core.options import (
    as_shape,
    generator,
    known_options,
    numbers,
    real_number,
    whole_number,
)
from hopfield.patterns.coding import is_binary
from hopfield.patterns.shapes import stack_of_patterns

_OVERSAMPLING = 8
_LARGEST_CANVAS = 8192
_LARGEST_SIZE = 4096


@known_options
def letters(size: int = 32) -> tuple[Mask, list[str]]:
    """The capitals A to Z in Pillow's bundled font: correlated pictures to try a memory on.

    Args:
        size: the height and width of each, in cells, up to 4,096.

    Returns:
        The pictures, as 26 x size x size bools with ink True, and their labels.

    Example:
        >>> pictures, labels = hf.letters(16)
        >>> pictures.shape, labels[:3]
        ((26, 16, 16), ['A', 'B', 'C'])
    """
    from PIL import Image, ImageDraw, ImageFont

    size = whole_number("size", size)
    if size > _LARGEST_SIZE:
        raise LimitError(f"letters are drawn up to size={_LARGEST_SIZE}; give a smaller size=")
    oversampling = min(_OVERSAMPLING, _LARGEST_CANVAS // size)
    side = size * oversampling
    font = ImageFont.load_default(side * 0.92)
    pictures = []
    for letter in ascii_uppercase:
        canvas = Image.new("L", (side, side))
        baseline = side / 2, side * 0.81
        ImageDraw.Draw(canvas).text(baseline, letter, 255, font, "ms", stroke_width=side // 40)
        pictures.append(np.asarray(canvas.reduce(oversampling)) > 127)
    return np.array(pictures), list(ascii_uppercase)


@known_options
def random_patterns(
    count: int, shape: Shape | int, activity: float = 0.5, rng: Seed = None
) -> Array:
    """Patterns whose cells are drawn independently.

    Args:
        count: how many.
        shape: of one pattern, or its number of cells.
        activity: the probability that a cell is on.
        rng: a seed or a Generator.

    Returns:
        An int64 array of -1/+1, whose first axis counts the patterns.

    Example:
        >>> patterns = hf.random_patterns(50, (20, 20), activity=0.1, rng=0)
        >>> patterns.shape, float((patterns > 0).mean().round(2))
        ((50, 20, 20), 0.1)
    """
    sizes = whole_number("count", count), *as_shape(shape)
    activity = real_number("activity", activity, most=1)
    require_room(8 * math.prod(sizes), "these patterns", "ask for fewer or smaller ones")
    # On the seed's own stream, `corrupt` with the same seed would flip only cells that are on.
    apart = np.random.default_rng(generator(rng).integers(2**63, size=2))
    # A narrower integer would overflow in the user's own `patterns.T @ patterns`.
    return np.where(apart.random(sizes) < activity, np.int64(1), np.int64(-1))


_BLOCK_CELLS = 2**15


@known_options
def corrupt(patterns: Any, noise: float = 0.0, hide: float = 0.0, rng: Seed = None) -> Array:
    """Damage patterns, to make probes.

    Args:
        patterns: one pattern, or several along the first axis.
        noise: the share of each pattern's cells to change. Binary cells are flipped, and real ones
            are redrawn uniformly over the data's range.
        hide: the share of each pattern's cells to make unknown (NaN, so the result is float).
        rng: a seed or a Generator.

    Returns:
        A damaged copy, in the same shape and coding.

    Example:
        >>> probe = hf.corrupt([1, -1] * 5, noise=0.2, rng=0)
        >>> int((probe != [1, -1] * 5).sum())
        2
    """
    noise, hide = real_number("noise", noise, most=1), real_number("hide", hide, most=1)
    random, given = generator(rng), numbers("patterns", patterns)
    require_room(given.nbytes, "a copy of these patterns", "corrupt fewer at a time")
    stack = stack_of_patterns(given)
    rows = stack.reshape(len(stack), math.prod(stack.shape[1:])).copy()
    if noise:
        changed = _chosen(rows.shape, noise, random) & ~np.isnan(rows)
        rows = _noisy(rows, changed, random)
    if hide:
        rows = rows.astype(np.result_type(rows, np.float32), copy=False)
        rows[_chosen(rows.shape, hide, random)] = np.nan
    return rows.reshape(given.shape)


def _noisy(rows: Array, changed: Mask, random: np.random.Generator) -> Array:
    if rows.dtype == bool or not changed.any():
        return rows ^ changed if changed.any() else rows
    low, high = np.nanmin(rows).item(), np.nanmax(rows).item()
    # A -1/+1 probe may have 0 for its unknown cells, which stay so.
    if is_binary(rows) or (low == -1 and high <= 1 and is_binary(np.abs(rows))):
        is_signed = low == -1 or low == high == 1
        if is_signed:
            rows = rows.astype(np.result_type(rows, np.int8), copy=False)
        flipped = (0 if is_signed else max(high, 1)) - rows
        # Arithmetic has no branch to mispredict, as a choice by a random mask has.
        return np.asarray(rows + changed * (flipped - rows))
    count = np.count_nonzero(changed)
    if rows.dtype.kind == "f":
        rows[changed] = random.uniform(low, high, count)
    else:
        rows[changed] = random.integers(low, high, count, rows.dtype, endpoint=True)
    return rows


def _chosen(shape: tuple[int, ...], share: float, random: np.random.Generator) -> Mask:
    """That share of each row. Fractions of a cell carry over, so short rows get their due."""
    count, size = shape
    quotas = np.diff(np.rint(share * size * np.arange(count + 1))).astype(np.intp)
    chosen = np.zeros(shape, dtype=bool)
    step = -(-_BLOCK_CELLS // size)
    for start in range(0, count, step):
        quota = quotas[start : start + step, None]
        keys = random.random((len(quota), size))
        cut = np.take_along_axis(np.sort(keys), quota - 1, axis=1)
        chosen[start : start + step] = (keys <= cut) & (quota > 0)
    return chosen
