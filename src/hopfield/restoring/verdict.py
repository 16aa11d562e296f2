"""How sure: from a score, and the stored patterns' own scores, to a p-value and a verdict.

Each stored pattern is a stranger to the others. So their scores against one another are a sample of
what strangers score, and say how rare a probe's score is.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Self, TypeVar, cast

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.core.runs import SIMILAR, STORED, UNFAMILIAR
from hopfield.kernels.compiled import helper

T = TypeVar("T")

LEVEL = 0.05
"""The significance level of "stored"."""

DOUBTS = (
    None,
    "it is no more like it than chance would make it",
    "its values are on another scale",
    "no shift, tear or light makes it that picture",
    "a new pattern could well be as like it",
    "the memory is empty",
    "the network settled on another",
)
"""Why a probe is unfamiliar."""
NO_DOUBT, CHANCE, OTHER_SCALE, PATCHES, NOT_SURE, EMPTY_MEMORY, ASTRAY = range(7)


class Strangers(NamedTuple):
    """Their scores, in rising order, and the total that sets the scale of their tail."""

    scores: Floats
    total: float

    @classmethod
    def of(cls, scores: Floats) -> Self:
        """The cap keeps one near copy from swamping the total, and the 1 keeps that above 0."""
        capped = scores.clip(max=np.quantile(scores, 1 - LEVEL)) if len(scores) else scores
        return cls(np.sort(scores), 1 + float(capped.sum()))


@helper
def p_value(score: float, strangers: Strangers) -> float:
    """The chance that a stranger scores as much.

    It is the tail of an exponential distribution whose mean is known only from the sample, or the
    score's rank in the sample if that is more.
    """
    count, above = len(strangers.scores), 0
    while above < count and strangers.scores[count - 1 - above] >= score:
        above += 1
    tail: float = (1 + score / strangers.total) ** -count
    return max(tail, (above + 1) / (count + 1) if above else 0.0)


def give_verdicts(match: Array, doubt: Array, p_values: Floats, reject: bool | float) -> None:
    """Amend each run's `match`. A number in `reject` is the highest p-value that is let through."""
    match[(match == STORED) & (p_values > LEVEL)] = SIMILAR
    if reject is not True:
        doubt[(doubt == NO_DOUBT) & (p_values > reject)] = NOT_SURE
    match[doubt != NO_DOUBT] = UNFAMILIAR


def sampled_count(count: int) -> int:
    """How many of the first patterns are scored against one another: all, or at least 80%.

    It changes seldom as a memory grows, and depends on nothing but the count. Above 64, where
    scoring afresh would slow each `add`, it is the count's first three bits.
    """
    spare_bits = max(count.bit_length() - 3, 0) if count > 64 else 0
    return count >> spare_bits << spare_bits


class Kept:
    """What restoring has worked out, which a memory hands on when patterns are added to it."""

    def __init__(self, before: "Kept | None" = None) -> None:
        self._entries: dict[str, tuple[object, Any]] = dict(before._entries) if before else {}

    def get(self, name: str, key: object, make: Callable[[Any], T]) -> T:
        """What was kept for this `key`; or else what `make` makes of any that was kept before."""
        old_key, value = self._entries.get(name, (None, None))
        if value is None or old_key != key:
            self._entries[name] = key, (value := make(value))
        return cast(T, value)
