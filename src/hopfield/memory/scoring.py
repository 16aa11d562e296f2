"""Corrupt, recall, score: the trial behind `hf.store`, `hf.check` and the experiments."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hopfield.core.aliases import Array, Mask, Seed
from hopfield.core.threads import cached
from hopfield.memory.memory import Memory
from hopfield.memory.result import Result
from hopfield.patterns.samples import corrupt

SAMPLE = 1000
"""No trial or count looks at more patterns than this."""


@dataclass(frozen=True, eq=False)
class Score:
    """The `result` of a batch of probes, which should have called up these `rows` of `answers`."""

    result: Result
    answers: Array
    rows: Array

    @cached
    def near(self) -> Mask:
        """Whether each ended nearest to its own answer, or to a copy of it."""
        if self.result.nearest is None:
            # A network from weights has no other pattern to mistake it for.
            return np.ones(len(self.rows), bool)
        same = self.answers[self.result.nearest] == self.answers[self.rows]
        return np.asarray(same.reshape(len(same), -1).all(axis=1))

    @property
    def restored(self) -> Mask:
        """Whether each probe called up its answer exactly."""
        return np.asarray(self.near & (self.result.index >= 0))


@dataclass(frozen=True, eq=False)
class Trial:
    """Noisy copies of cue k should call up answer k. Only in pairs do the two differ."""

    cues: Array
    answers: Array

    @classmethod
    def of(cls, memory: Memory) -> Self:
        """The trial of a memory's own patterns."""
        stored = memory.stored
        cues = stored.cues.values()
        return cls(cues, cues if stored.answers is stored.cues else stored.answers.values())

    def probes(self, rows: Array, noise: float, rng: Seed) -> Array:
        """A copy of each of these cues, with that share of its cells changed."""
        return corrupt(np.concatenate([self.cues[rows], self._extremes]), noise, rng=rng)[:-2]

    def score(self, memory: Memory, rows: Array, probes: Array, **options: Any) -> Score:
        """Recall the probes that were made of these cues, with the `options` of `recall`.

        It is the network that is measured, so nothing is lined up or rejected.
        """
        return Score(
            memory.recall(probes, align=False, reject=False, **options), self.answers, rows
        )

    @cached
    def _extremes(self) -> Array:
        """With these two rows beside them, a few cues have the coding and the range of all."""
        ends = self.cues.min(), self.cues.max()
        return np.array([np.full_like(self.cues[0], value) for value in ends])


def stable_sample(memory: Memory) -> Mask:
    """`memory.stable`; above 1,000 patterns, masked outside a fixed random sample of 1,000."""
    # Only a memory that compares each probe with every pattern has much to save.
    if memory.count <= SAMPLE or memory.snapshot.model.has_weights:
        return np.asarray(memory.stable)
    rows = np.sort(np.random.default_rng(0).choice(memory.count, SAMPLE, replace=False))
    stable = np.ma.masked_array(np.zeros(memory.count, bool), mask=True)
    stable[rows] = memory.are_stable(rows)
    return stable


def stable_count(stable: Mask) -> str:
    """`24 of 26`, or `998 of a sample of 1,000`."""
    sample = "a sample of " * bool(np.ma.is_masked(stable))
    return f"{stable.sum():,} of {sample}{np.ma.count(stable):,}"
