"""Dense associative memory (Krotov and Hopfield 2016; Demircigil et al. 2017).

Its energy is a steep function of the state's overlap with each pattern, and a unit takes the state
with the lower energy. The patterns are the whole memory.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias, cast

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask, Signs
from hopfield.core.errors import InputError
from hopfield.core.options import numbers, whole_number
from hopfield.core.rows import Bits
from hopfield.core.runs import Chunk, Columns
from hopfield.core.threads import cached
from hopfield.dynamics.descent import Descent, chunk_size
from hopfield.dynamics.landscape import Landscape
from hopfield.dynamics.plan import UPDATES, Plan
from hopfield.models.base import BatchModel, Job, Runner, Theory
from hopfield.models.dense import shortcut
from hopfield.models.dense.exponential import TIE, Exponential
from hopfield.models.dense.polynomial import Polynomial
from hopfield.search.bits import BitIndex
from hopfield.search.judging import judge

Degree: TypeAlias = Literal["exp"] | int

_CACHED_WORDS = 2**20
_RECTIFY = "for the negative ones, try max(m, 0) in place of m"
_LARGEST = 1e290
"""Of F, so that no sum over the patterns overflows."""


@dataclass(frozen=True, eq=False)
class Dense(BatchModel):
    """With no `degree` it is "exp", and a unit changes only toward the nearest pattern.

    An `interaction` takes the place of a degree: it is the energy's F at each overlap from -N to N.
    """

    degree: Degree | None = None
    interaction: Floats | None = None

    updates = tuple(name for name, scheme in UPDATES.items() if not scheme.graded)
    records_updates = True

    def __post_init__(self) -> None:
        if isinstance(self.degree, str) and self.degree != "exp":
            raise InputError(
                f'degree= must be "exp" or a whole number from 2 up, not {self.degree!r}'
            )
        if not isinstance(self.degree, str | None):
            object.__setattr__(self, "degree", whole_number("degree", self.degree, least=2))
        if self.degree and self.interaction is not None:
            raise InputError("degree= and interaction= each give the energy; leave one out")

    @property
    def is_named(self) -> bool:
        return self.degree is not None or self.interaction is not None

    @property
    def settings(self) -> dict[str, Any]:
        is_own = self.interaction is not None
        return {"interaction": self.interaction} if is_own else {"degree": self.degree}

    @property
    def theory(self) -> Theory | None:
        return "dense" if isinstance(self.degree, int) else None

    def chosen(self, learned: Any) -> dict[str, Any]:
        return {} if self.is_named else {"degree": "exp"}

    def published_temperature(self, size: int) -> float:
        """The papers' energy is N / n times this one, which makes degree 2 Hebb's with 1/N."""
        return self.degree / size if isinstance(self.degree, int) else 1.0

    def learn(self, patterns: Bits) -> "_DenseLandscape":
        words, zeros = patterns.words, np.zeros((1, patterns.size))
        if self.interaction is not None:
            storage = Polynomial.of_table(words, tabulated(self.interaction, patterns.size))
        elif isinstance(self.degree, int):
            storage = Polynomial.of(words, patterns.size, self.degree)
        else:
            return _DenseLandscape(Exponential.of(words), words, zeros, zeros + TIE)
        return _DenseLandscape(storage, words, zeros, zeros)

    def energy(self, states: Signs, landscape: "_DenseLandscape") -> Floats:
        return landscape.energies(states)

    def runner(self, landscape: "_DenseLandscape", job: Job, **options: Any) -> Runner:
        patterns, storage = landscape.patterns, landscape.storage
        plan = Plan.checked(patterns.size, **options)
        if plan.kind.graded:
            raise InputError(f'update="{plan.update}" is for pairwise networks; leave it out')
        if isinstance(storage, Polynomial):
            landscape = landscape.laid_out
        elif isinstance(storage, Exponential) and plan.is_default and not self.is_named:
            landscape = replace(landscape, storage=storage._replace(follows_leader=True))
        seeds = job.seeds()
        size = min(chunk_size(job.probes, patterns.size), landscape.rows_at_once)

        def descend(chunk: Chunk) -> Columns:
            descent = Descent(landscape, plan, chunk.rows, seeds[chunk.part])
            descent.run(chunk.held)
            return descent.columns()

        if not (isinstance(storage, Exponential) and shortcut.applies(plan)):
            return Runner(descend, size)

        def run(chunk: Chunk) -> Columns:
            sure, ends = shortcut.to_leaders(storage, index := BitIndex(patterns), plan, chunk)
            unsure = (~sure).nonzero()[0]
            for start in range(0, len(unsure), size):
                rows = unsure[start : start + size]
                some = descend(chunk.subset(rows))
                some.update({name: ends[name][rows] for name in ("closest", "rival", "ambiguous")})
                ends.put(rows, judge(index, chunk.rows[rows], some))
            return ends

        least, most = shortcut.chunk_sizes(patterns)
        return Runner(run, min(max(size, least), most))

    def stable(self, landscape: "_DenseLandscape", places: Array) -> Mask:
        signs = landscape.patterns.signs(places)
        ends = self.run(landscape, signs, update="sync" if self.is_named else None, max_sweeps=1)
        return np.asarray((ends["states"] == signs).all(axis=1))


def tabulated(interaction: Any, size: int) -> Floats:
    """F at each overlap from -N to N, from the function or from those values.

    F gets one overlap at a time, so it need not take arrays, and as a float, so no power wraps.
    """
    span = f"each overlap from {-size} to {size}"
    if not (callable(interaction) or np.ndim(interaction)):
        raise InputError(f"interaction= must be a function of the overlap, not {interaction!r}")
    try:
        with np.errstate(all="ignore"):
            overlaps = np.arange(-size, size + 1.0)
            given = list(map(interaction, overlaps)) if callable(interaction) else interaction
    except OverflowError:
        given = np.inf
    except ValueError as error:
        raise InputError(f"interaction= must be defined at {span} ({error}); {_RECTIFY}") from error
    if np.isnan(values := numbers("interaction=", given).astype(np.float64)).any():
        raise InputError(f"interaction= must be defined at {span}, but gave NaN; {_RECTIFY}")
    if not (abs(values) < _LARGEST).all():
        raise InputError(
            f"interaction= must be a number below {_LARGEST:.0e} at {span}; "
            f"scale a steep one down, as in lambda m: np.exp(m - {size})"
        )
    if values.shape != (2 * size + 1,) or not np.ptp(values):
        raise InputError(
            f"interaction= must give one number for {span}, and not the same for all; "
            "give a function such as lambda m: m**3"
        )
    return values


@dataclass(frozen=True, eq=False)
class _DenseLandscape(Landscape):
    """A cache is as long as there are patterns, so only a few are held at once."""

    @property
    def patterns(self) -> Bits:
        return Bits(self.source, self.bias.shape[1])

    @cached
    def laid_out(self) -> Self:
        return replace(self, storage=cast(Polynomial, self.storage).laid_out())

    @property
    def rows_at_once(self) -> int:
        return int(_CACHED_WORDS // self.source.size + 1)

    def energies(self, states: Signs, caches: Array | None = None) -> Floats:
        if caches is not None or len(states) <= self.rows_at_once:
            return super().energies(states, caches)
        starts = range(0, len(states), self.rows_at_once)
        return np.concatenate([self.energies(states[at : at + self.rows_at_once]) for at in starts])
