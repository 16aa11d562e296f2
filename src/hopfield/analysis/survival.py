"""How much noise each stored pattern survives, and what it is taken for once it does not."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask
from hopfield.core.progress import progress
from hopfield.core.runs import NEAR
from hopfield.memory.memory import Memory
from hopfield.memory.scoring import Score, Trial

NOISE_LEVELS = np.array([0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45])
RELIABLE = 0.9
"""A pattern survives a level of noise if this share of its probes come back exactly."""

_NO_OTHER, _SILENCE = -1, -2
_CELLS_AT_ONCE = 2**23


class Confusion(NamedTuple):
    """At this `noise`, this `share` of the probes of `pattern` ended at or near `taken_for`."""

    pattern: int
    taken_for: int
    noise: float
    share: float


def survival(
    memory: Memory, rows: Array, probes: int, rng: np.random.Generator, threads: int | None
) -> tuple[Floats, list[Confusion], Mask]:
    """The highest level that each of these patterns survives, or -1 if it fails with no noise.

    Bisection finds it, so each pattern meets about four levels. Its confusions, and whether it
    falls silent, are as at the first level that it fails.
    """
    trial, labels = Trial.of(memory), np.array(memory.labels or [None] * memory.count, object)
    patterns_at_once = max(1, _CELLS_AT_ONCE // (memory.size * probes))
    passed, failed = np.full(len(rows), -1), np.full(len(rows), len(NOISE_LEVELS))
    mistakes = np.full((len(rows), probes), _NO_OTHER)
    with progress("Checking", len(rows) * 4) as advance:
        while len(left := np.flatnonzero(failed - passed > 1)):
            levels = (passed[left] + failed[left]) // 2
            for level in np.unique(levels):
                group = left[levels == level]
                for part in np.array_split(group, -(-len(group) // patterns_at_once)):
                    sources = np.repeat(rows[part], probes)
                    noisy = trial.probes(sources, NOISE_LEVELS[level], rng)
                    score = trial.score(memory, sources, noisy, rng=rng, threads=threads)
                    survived = score.restored.reshape(-1, probes).mean(axis=1) >= RELIABLE
                    ends = _taken_for(score, sources, labels).reshape(-1, probes)
                    passed[part[survived]], failed[part[~survived]] = level, level
                    mistakes[part[~survived]] = ends[~survived]
                    advance(len(part))
    confusions = [
        Confusion(int(row), other, float(NOISE_LEVELS[level]), times / probes)
        for row, level, ends in zip(rows, failed, mistakes, strict=True)
        for other, times in Counter(ends[ends >= 0].tolist()).items()
        if times / probes >= 1 - RELIABLE
    ]
    confusions.sort(key=lambda confusion: (confusion.noise, -confusion.share))
    silent = (mistakes == _SILENCE).mean(axis=1) >= 1 - RELIABLE
    return np.where(passed < 0, -1, NOISE_LEVELS[passed]), confusions, silent


def _taken_for(score: Score, sources: Array, labels: Array) -> Array:
    """The other pattern that each probe ended near, if any. One with the same label is no other."""
    nearest, correlation = score.result.nearest, score.result.correlation
    assert nearest is not None
    assert correlation is not None
    namesake = (labels[nearest] == labels[sources]) & np.not_equal(labels[sources], np.array(None))
    is_other = (correlation >= NEAR) & ~score.near & ~namesake
    return np.select([score.result.match == "silent", is_other], [_SILENCE, nearest], _NO_OTHER)
