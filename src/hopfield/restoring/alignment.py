"""Putting a probe back as its pattern lies, at full size, and marking what does not fit."""

import cmath
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Mask
from hopfield.core.threads import interruptible_slices
from hopfield.patterns.stored import BinaryPatterns, Patterns
from hopfield.restoring.poses import Poses, points_of, refined, sampled, slopes_of
from hopfield.restoring.shortlist import Thumbnails

_DAMAGED = 0.1
"""A cell is damaged if it is off by this share of the range, and by far more than most cells."""
_TELLING, _FEWEST_TELLING = 0.25, 20
"""Near copies, such as one form filled in twice, are told apart by cells that differ this much."""
_SIDING = 0.8
"""The share of those cells in which the probe must side with one of them."""
_MOST_DAMAGED = 2 / 3
_PATCH = 64
_BAND_CELLS = 2**16


class Alignment(NamedTuple):
    """How a probe differed from its pattern, and was put back before the network ran.

    Attributes:
        shift: how far its centre had moved, in rows down and columns to the right.
        degrees: how far it was turned, anticlockwise.
        zoom: how much larger it was.
        contrast: how much more contrast it had.
        damaged: the share of its cells that did not fit, and were marked as unknown.

    Example:
        >>> letters, names = hf.letters()
        >>> hf.store(letters, names).recall(np.roll(letters[0], 3, axis=1)).alignment.shift
        (0.0, 3.0)
    """

    shift: tuple[float, float] = (0.0, 0.0)
    degrees: float = 0.0
    zoom: float = 1.0
    contrast: float = 1.0
    damaged: float = 0.0

    def __str__(self) -> str:
        down, right = (round(cells) for cells in self.shift)
        moves = [
            f"{abs(down)} {'down' if down > 0 else 'up'}" * bool(down),
            f"{abs(right)} {'right' if right > 0 else 'left'}" * bool(right),
        ]
        undone = [
            f"a shift of {' and '.join(filter(None, moves))}" * any(moves),
            f"a turn of {abs(self.degrees):.0f} degrees" * (abs(self.degrees) >= 1.5),
            f"a zoom of {self.zoom:.2f}" * (abs(self.zoom - 1) >= 0.02),
            f"a contrast of {self.contrast:.2g}" * (abs(self.contrast - 1) >= 0.1),
            f"damage to {self.damaged:.0%} of the cells" * (self.damaged >= 0.01),
        ]
        *others, last = list(filter(None, undone)) or ["slight damage"]
        return f"{', '.join(others)} and {last}" if others else last


class Recognized(NamedTuple):
    """The pattern that a probe shows, first among its near copies, and its pose when reduced.

    In shades from 0 to 1, the probe is `gain` x the pattern + `offset`.
    """

    copies: Array
    pose: Poses
    gain: float
    offset: float


class LinedUp(NamedTuple):
    """A probe's cells in the patterns' numbers, and the patterns that its run may end on."""

    cells: Array
    alignment: Alignment
    copies: Array


def undone(
    probe: Array, seen: Recognized, patterns: Patterns, thumbnails: Thumbnails
) -> LinedUp | None:
    """None if too little of the probe fits, or it cannot be told from a near copy."""
    is_binary = isinstance(patterns, BinaryPatterns)
    copies = {
        index: patterns.numbers(slice(index, index + 1)).reshape(thumbnails.shape)
        for index in seen.copies.tolist()
    }
    picture, pattern = (
        thumbnails.shaded(probe).reshape(1, *thumbnails.shape),
        copies[seen.copies[0]],
    )
    back = Poses(seen.pose.turn, seen.pose.shift * thumbnails.factor).inverse()
    if thumbnails.factor > 1 and back.shift.any():
        back = _polished(back, picture, pattern, thumbnails)
    gain, offset = (1.0, 0.0) if is_binary else (seen.gain, seen.offset)
    if thumbnails.factor > 1 and not is_binary:
        # Reducing blurs a fine texture, which then passes for another contrast.
        rows = _some_rows(np.arange(len(pattern)))
        own = sampled(picture, back, points_of(len(pattern), pattern.shape[1], rows))[0].T.ravel()
        theirs, known = thumbnails.shaded(pattern[rows]).ravel(), ~np.isnan(own)
        fits = abs(own - gain * theirs - offset) < _DAMAGED * gain
        gain, offset = light_of(own[known], theirs[known], fits[known])
    shades = np.empty(thumbnails.shape, np.result_type(pattern, np.float32))
    for band in _bands(shades):
        rows = np.arange(len(shades))[band]
        cells = sampled(picture, back, points_of(len(shades), shades.shape[1], rows))[0].T
        shades[band] = (np.rint(cells) if is_binary else (cells - offset) / gain).reshape(
            shades[band].shape
        )
    if len(copies) > 1 and not (copies := _told_apart(shades, copies, thumbnails)):
        return None
    damaged = _mark_damage(shades, next(iter(copies.values())), thumbnails, is_binary)
    if damaged > _MOST_DAMAGED:
        return None
    shades *= thumbnails.span
    shades += thumbnails.low
    turn, shift = complex(back.turn[0]), complex(back.shift[0])
    alignment = Alignment(
        shift=(round(shift.imag, 1) + 0.0, round(shift.real, 1) + 0.0),
        degrees=round(-math.degrees(cmath.phase(turn)), 1) + 0.0,
        zoom=round(abs(turn), 3),
        contrast=float(f"{gain:.3g}"),
        damaged=damaged,
    )
    return LinedUp(shades.ravel(), alignment, np.array(list(copies)))


def light_of(values: Array, shades: Array, weights: Array) -> tuple[float, float]:
    """The gain and the offset that take the pattern's shades to the probe's."""
    shades, weights = np.nan_to_num(shades), weights / (weights.sum() + 1e-9)
    centred = shades - weights @ shades
    gain = max(float((weights * centred) @ values / ((weights * centred) @ centred + 1e-12)), 1e-9)
    return gain, float(weights @ (values - gain * shades))


def _polished(back: Poses, picture: Array, pattern: Array, thumbnails: Thumbnails) -> Poses:
    """A pose from the reduced picture is off by a cell or so. Two busy patches put that right."""
    height, width = thumbnails.shape[:2]
    side = min(_PATCH, height // 2, width // 2)
    patch, places, found = points_of(side, side), [], []
    for tops in np.split(np.linspace(0, height - side, 8).astype(int), 2):
        corners = [
            (top, left) for top in tops for left in np.linspace(0, width - side, 6, dtype=int)
        ]
        crops = thumbnails.shaded(
            np.array([pattern[y : y + side, x : x + side] for y, x in corners])
        )
        slopes = slopes_of(crops)
        # A patch with edges one way only could slide along them.
        best = abs(slopes[..., 1:]).sum(axis=(1, 2)).min(axis=1).argmax()
        top, left = corners[best]
        place = complex(left + (side - width) / 2, top + (side - height) / 2)
        seen = sampled(picture, back, patch + place)[0].T.reshape(side, side, -1)
        unmoved = Poses(np.ones(1, complex), np.zeros(1, complex))
        error = refined(slopes_of(seen), slopes[best][None], unmoved).inverse().shift[0]
        places.append(place)
        found.append(back.turn[0] * (place + error) + back.shift[0])
    if abs(places[1] - places[0]) < 2 * side:
        return Poses(back.turn, np.mean(found) - back.turn * np.mean(places))
    turn = np.diff(found) / np.diff(places)
    return Poses(turn, found[0] - turn * places[0])


def _told_apart(
    shades: Array, copies: dict[int, Array], thumbnails: Thumbnails
) -> dict[int, Array]:
    """The nearest copy, then those that no detail tells from it; none, if the probe is neither."""
    apart = dict.fromkeys(copies, 0.0)
    for band in _bands(shades):
        for index, copy in copies.items():
            apart[index] += float(
                np.nansum(np.square(shades[band] - thumbnails.shaded(copy[band])))
            )
    best, *others = sorted(copies, key=apart.__getitem__)
    alike = {best: copies[best]}
    plain = min(_TELLING, 1.5 * float(thumbnails.shaded(_some_rows(copies[best])).std()))
    for other in others:
        telling = siding = 0
        for band in _bands(shades):
            own, theirs = (thumbnails.shaded(copies[index][band]) for index in (best, other))
            differ = (abs(own - theirs) > plain) & ~np.isnan(shades[band])
            cells = shades[band][differ]
            telling += len(cells)
            siding += int(np.count_nonzero(abs(cells - own[differ]) < abs(cells - theirs[differ])))
        if telling < _FEWEST_TELLING:
            alike[other] = copies[other]
        elif siding < _SIDING * telling:
            return {}
    return alike


def _mark_damage(shades: Array, pattern: Array, thumbnails: Thumbnails, is_binary: bool) -> float:
    """Make the cells that are far off unknown, and return their share.

    A binary cell is as far off as can be once it differs, so there only patches count.
    """
    misfits = abs(_some_rows(shades) - thumbnails.shaded(_some_rows(pattern)))
    misfits = misfits[~np.isnan(misfits)]
    usual = np.quantile(misfits, 0.4) if misfits.size and not is_binary else 0
    limit, damaged = max(_DAMAGED, 6 * usual), 0
    for band in [slice(None)] if is_binary else _bands(shades):
        is_damaged = abs(shades[band] - thumbnails.shaded(pattern[band])) > limit
        is_damaged = _patches(is_damaged) if is_binary else is_damaged
        shades[band][is_damaged] = np.nan
        damaged += int(np.count_nonzero(is_damaged))
    return damaged / shades.size


def _patches(differs: Mask) -> Mask:
    """The cells that differ along with a neighbour, if scattered noise seldom makes so many."""
    across, down = differs[:, 1:] & differs[:, :-1], differs[1:] & differs[:-1]
    by_chance = (across.size + down.size) * differs.mean() ** 2
    patches = np.zeros_like(differs)
    if across.sum() + down.sum() > by_chance + 4 * math.sqrt(by_chance):
        for joined, ends in (
            (across, (np.s_[:, 1:], np.s_[:, :-1])),
            (down, (np.s_[1:], np.s_[:-1])),
        ):
            for end in ends:
                patches[end] |= joined
    return patches


def _some_rows(picture: Array) -> Array:
    return picture[:: len(picture) // 32 + 1]


def _bands(picture: Array) -> Iterator[slice]:
    """A few rows at a time, so that a large picture needs no second copy."""
    return interruptible_slices(len(picture), _BAND_CELLS // picture[0].size + 1)
