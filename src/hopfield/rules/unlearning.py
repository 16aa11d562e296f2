"""Hebbian unlearning. The weights change after every dream, so one kernel does both."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hopfield.core.aliases import Array, Floats, Seed, Signs
from hopfield.core.couplings import Couplings
from hopfield.core.errors import require_room
from hopfield.core.options import (
    generator,
    known_options,
    positive_number,
    real_number,
    whole_number,
)
from hopfield.core.progress import progress
from hopfield.core.threads import check_interrupt
from hopfield.core.weights import ROUNDING, computed_matrix
from hopfield.kernels.compiled import kernel, summing_helper
from hopfield.kernels.streams import new_streams, random_below, shuffle
from hopfield.rules.base import Seeded
from hopfield.rules.products import product
from hopfield.rules.projection import gram_matrix

_LOOKS = 100
_WEIGHTS_A_CALL = 2**26


@known_options
@dataclass(frozen=True)
class Unlearning(Seeded):
    """Hebb's rule, less the states that it falls into (Hopfield, Feinstein and Palmer 1983).

    The weights start as Hebb's, with 1/N. In each *dream* the network settles from a random state
    to a fixed point s, most often a spurious one, which is then weakened:

        w_ij <- w_ij - rate s_i s_j / N        w_ii = 0

    Stopped in time, that makes every random pattern stable up to a load of about 0.6. After about
    P / rate dreams, for P patterns, it has erased them all.

    Args:
        rate: how much of a pattern's strength a dream takes away.
        dreams: how many. By default it looks 100 times in the course of P / rate dreams, and keeps
            the weights that held the most patterns, and among those the most firmly.
        rng: a seed or a Generator for the dreams. The rule keeps a seed, here and in a memory file.

    Example:
        >>> patterns = hf.random_patterns(30, 100, rng=0)
        >>> int(hf.Hopfield(patterns, rule=hf.rules.Unlearning(rng=0)).stable.sum())
        30
    """

    rate: float = 0.01
    dreams: int | None = None
    rng: Seed = None

    name = "unlearning"
    saves_weights = True

    def __post_init__(self) -> None:
        super().__post_init__()
        rate = real_number("rate", positive_number("rate", self.rate), most=1)
        object.__setattr__(self, "rate", rate)
        if self.dreams is not None:
            object.__setattr__(self, "dreams", whole_number("dreams", self.dreams, 0))

    def learn(self, patterns: Signs) -> Couplings:
        count, size = patterns.shape
        require_room(8 * size * max(size, count), "unlearning", 'rule="projection" needs far less')
        dreams = math.ceil(count / self.rate) if self.dreams is None else self.dreams
        best, best_score = gram_matrix(patterns), (-1, 0.0)
        np.fill_diagonal(best, 0)
        for sums in self._dreaming(best.copy(), dreams, ROUNDING * count * size):
            if self.dreams is not None:
                best = sums
            elif (score := _firmness(sums, patterns, ROUNDING * count * size)) > best_score:
                best, best_score = sums.copy(), score
        return Couplings(computed_matrix(best.T, typical=1, divisor=size))

    def _dreaming(self, sums: Floats, dreams: int, slack: float) -> Iterator[Floats]:
        """N W as it stands at the start, and after each hundredth of the dreams."""
        stream = new_streams(generator(self.rng), 1)
        state, fields, order = np.empty(len(sums)), np.empty(len(sums)), np.arange(len(sums))
        step = _WEIGHTS_A_CALL // sums.size + 1
        yield sums
        with progress("Training", dreams) as advance:
            for look in range(_LOOKS):
                stretch = dreams * (look + 1) // _LOOKS - dreams * look // _LOOKS
                for done in range(0, stretch, step):
                    check_interrupt()
                    now = min(step, stretch - done)
                    _dream(sums, now, self.rate, slack, stream, state, fields, order)
                    advance(now)
                yield sums


def _firmness(sums: Floats, patterns: Signs, slack: float) -> tuple[int, float]:
    """The number of patterns that are held, and then the least x_i h_i / |w_i|."""
    aligned = patterns * product(patterns.astype(np.float64), sums)
    aligned[abs(aligned) <= slack] = 0
    least = aligned.min(axis=0) / np.maximum(np.linalg.norm(sums, axis=0), slack)
    return int((aligned > 0).all(axis=1).sum()), round(float(least.min()), 9)


@kernel
def _dream(
    sums: Array,
    dreams: int,
    rate: float,
    slack: float,
    stream: Array,
    state: Array,
    fields: Array,
    order: Array,
) -> None:
    """Settle from a random state, one unit at a time, and unlearn the end; so many times."""
    size = len(sums)
    for _ in range(dreams):
        for unit in range(size):
            state[unit], fields[unit] = 2.0 * random_below(stream, 2) - 1, 0.0
        for unit in range(size):
            _add(fields, sums[unit], state[unit])
        changed = True
        while changed:
            changed = False
            shuffle(stream, order)
            for unit in order:
                if fields[unit] * state[unit] < -slack:
                    state[unit], changed = -state[unit], True
                    _add(fields, sums[unit], 2 * state[unit])
        for unit in range(size):
            _add(sums[unit], state, -rate * state[unit])
            sums[unit, unit] = 0


@summing_helper
def _add(total: Array, row: Array, multiple: float) -> None:
    for index in range(len(total)):
        total[index] += multiple * row[index]
