"""Putting a probe back as its pattern lies, at full size, and marking what does not fit."""

import cmath
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Mask, Shape
from hopfield.core.threads import interruptible_slices
from hopfield.patterns.stored import Patterns
from hopfield.restoring.poses import (
    UNMOVED,
    Poses,
    bends_at,
    points_of,
    refined,
    sampled,
    slopes_of,
    solved,
)
from hopfield.restoring.recognition import Recognized
from hopfield.restoring.shortlist import Thumbnails

_DAMAGED = 0.1
"""A cell is damaged if it is off by this share of the range, and by far more than most cells."""
_TELLING, _FEWEST_TELLING = 0.25, 20
"""Near copies, such as one form filled in twice, are told apart by cells that differ this much."""
_SIDING = 0.8
"""The share of those cells in which the probe must side with one of them."""
_PATCH = 64
"""The side of a patch: as in a reduced picture, so that fitting it costs no more."""
_BAND_CELLS = 2**16


class Alignment(NamedTuple):
    """How a probe differed from its pattern, and was put back before the network ran.

    Attributes:
        shift: how far its centre had moved, in rows down and columns to the right.
        degrees: how far it was turned, anticlockwise.
        zoom: how much larger it was.
        contrast: how much more contrast it had.
        damaged: the share of its cells that did not fit, and were marked as unknown.
        mirrored: whether left and right had changed places, before it was turned.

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
    mirrored: bool = False

    def __str__(self) -> str:
        down, right = (round(cells) for cells in self.shift)
        # What is within the error of the fit goes unsaid.
        moves = [
            f"{abs(down)} {'down' if down > 0 else 'up'}" * bool(down),
            f"{abs(right)} {'right' if right > 0 else 'left'}" * bool(right),
        ]
        undone = [
            "a mirror image" * self.mirrored,
            f"a shift of {' and '.join(filter(None, moves))}" * any(moves),
            f"a turn of {abs(self.degrees):.0f} degrees" * (abs(self.degrees) >= 1.5),
            f"a zoom of {self.zoom:.2f}" * (abs(self.zoom - 1) >= 0.02),
            f"a contrast of {self.contrast:.2g}" * (abs(self.contrast - 1) >= 0.1),
            f"damage to {self.damaged:.0%} of the cells" * (self.damaged >= 0.01),
        ]
        *others, last = list(filter(None, undone)) or ["slight damage"]
        return f"{', '.join(others)} and {last}" if others else last


class LinedUp(NamedTuple):
    """A probe's cells in the patterns' numbers, and the patterns that its run may end on."""

    cells: Array
    alignment: Alignment
    copies: Array
    p_value: float = 1.0


def undone(
    probe: Array, seen: Recognized, patterns: Patterns, thumbnails: Thumbnails, view: Array | None
) -> LinedUp | None:
    """None if it cannot be told from a near copy. The probe is in shades, through any `view`."""
    is_binary, shape = thumbnails.is_binary, thumbnails.shape
    copies = {
        index: patterns.numbers(slice(index, index + 1)).reshape(shape)
        for index in seen.copies.tolist()
    }
    picture, pattern = probe[None], copies[seen.copies[0]]
    back = Poses(seen.pose.turn, seen.pose.shift * thumbnails.factor).inverse()
    if thumbnails.factor > 1 and back.shift.any():
        back = _polished(back, picture, pattern, thumbnails)

    def cells_of(rows: Array) -> tuple[Array, Array, Array]:
        """Their points, and the probe's and the pattern's shades there: [point, channel]."""
        points = points_of(shape[0], shape[1], rows)
        return (
            points,
            sampled(picture, back, points)[0].T,
            thumbnails.shaded(pattern[rows]).reshape(-1, shape[2]),
        )

    every, gain = np.arange(shape[0]), 1.0
    if not is_binary:
        points, own, theirs = cells_of(_some_rows(every))
        reduced = Poses(back.turn / thumbnails.factor, back.shift / thumbnails.factor)
        trust = sampled(seen.intact[None, ..., None].astype(np.float32), reduced, points)[0, 0]
        light, gain = _light(own, _lit_terms(theirs, points, shape), np.nan_to_num(trust))
    shades = np.empty(shape, np.result_type(pattern, np.float32))
    for band in _bands(shades):
        points, own, theirs = cells_of(every[band])
        cells = (
            np.rint(own)
            if is_binary
            else theirs + (own - _lit_terms(theirs, points, shape) @ light) / gain
        )
        shades[band] = cells.reshape(shades[band].shape)
    if len(copies) > 1 and not (copies := _told_apart(shades, copies, thumbnails)):
        return None
    damaged = _mark_damage(shades, next(iter(copies.values())), thumbnails, is_binary)
    shades *= thumbnails.span
    shades += thumbnails.low
    return LinedUp(shades.ravel(), _described(back, view, gain, damaged), np.array(list(copies)))


def _described(back: Poses, view: Array | None, gain: float, damaged: float) -> Alignment:
    """The turn, zoom and mirror that come nearest to what was undone at the picture's centre."""
    turn, shift, is_mirrored = complex(back.turn[0]), complex(back.shift[0]), False
    if view is not None:
        (a, b), (c, d) = slopes = view[:2, :2] - np.outer(view[:2, 2], view[2, :2])
        shift = complex(*(slopes @ [shift.real, shift.imag] + view[:2, 2]))
        is_mirrored = bool(a * d < b * c)
        turn = (
            complex(d - a, -c - b) * turn.conjugate()
            if is_mirrored
            else complex(a + d, c - b) * turn
        )
        turn /= 2
    return Alignment(
        shift=(round(shift.imag, 1) + 0.0, round(shift.real, 1) + 0.0),
        degrees=round(-math.degrees(cmath.phase(turn)), 1) + 0.0,
        zoom=round(abs(turn), 3),
        contrast=float(f"{gain:.3g}"),
        damaged=damaged,
        mirrored=is_mirrored,
    )


def _lit_terms(shades: Array, points: Array, shape: Shape) -> Array:
    """What light can make of a pattern's cells: any mix of their channels, unevenly and bent."""
    grey = shades.mean(axis=1)
    return np.column_stack(
        [grey, grey**0, shades[:, 1:], grey * grey, *(grey * bends_at(points, *shape[:2]))]
    )


def _light(own: Array, terms: Array, trust: Array) -> tuple[Array, float]:
    """What takes the terms to each channel of the probe's trusted cells, and its contrast."""
    trust, own = (trust + 1e-9) * (own == own).all(axis=1), np.nan_to_num(own)
    weighted = terms.T * trust.astype(float)
    light = solved(np.array([weighted @ terms] * own.shape[1]), (weighted @ own).T).T
    (variance, shared), _ = np.cov(terms[:, 0], own.mean(axis=1), ddof=0, aweights=trust + 1e-30)
    return light.astype(np.float32), max(float(shared / (variance + 1e-12)), 1e-9)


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
        error = refined(slopes_of(seen), slopes[best][None], UNMOVED).inverse().shift[0]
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
    # A faint picture has fainter details.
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
    # Damage to half the cells leaves this quantile alone. Six of it are three normal deviations.
    usual = np.quantile(misfits, 0.4) if misfits.size and not is_binary else 0
    limit, damaged = max(_DAMAGED, 6 * usual), 0
    for band in [slice(None)] if is_binary else _bands(shades):
        is_damaged = abs(shades[band] - thumbnails.shaded(pattern[band])) > limit
        is_damaged = _patches(is_damaged) if is_binary else is_damaged
        shades[band][is_damaged] = np.nan
        damaged += int(np.count_nonzero(is_damaged))
    return damaged / shades.size


def _patches(differs: Mask) -> Mask:
    """The cells that differ along with a neighbour, if scattered noise seldom makes so many.

    Such pairs have a Poisson count, which chance takes four deviations up once in thousands.
    """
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
