"""What a model is. It takes plain rows and gives plain rows.

It knows nothing of labels, columns, shapes, threads, files or evidence: those are the memory's.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

from hopfield.core.aliases import Array, Contents, Floats, Mask
from hopfield.core.errors import InputError
from hopfield.core.rows import Bits
from hopfield.core.runs import Chunk, Columns, gathered
from hopfield.kernels.streams import new_streams
from hopfield.rules.base import Rule
from hopfield.rules.projection import Projection
from hopfield.search.bits import BitIndex
from hopfield.search.judging import Index
from hopfield.search.reals import RealIndex

Theory: TypeAlias = Literal["hebb", "gardner", "bam", "dense"]


class Model:
    """The mathematics of a memory. Subclass it, and define `step`, `energy` or both.

    `hf.store(patterns, model=YourModel())` then gives a memory with all that the others have. If
    your class is a dataclass, its fields are its settings, and `save` keeps them.

    Rows are floats, and -1/+1 if the patterns are binary. An unknown cell starts at 0 among binary
    patterns, and at its mean among real ones. Several threads may call your methods at once.

    Example:
        >>> class Hamming(hf.Model):
        ...     def step(self, states, patterns):
        ...         return patterns[(states @ patterns.T).argmax(axis=1)]
        >>> letters, names = hf.letters(16)
        >>> memory = hf.store(letters, names, model=Hamming())
        >>> memory.recall(hf.corrupt(letters[7], noise=0.1, rng=0)).label
        'H'
    """

    def learn(self, patterns: Any) -> Any:
        """What `step` and `energy` get in place of the patterns, such as a matrix of weights.

        By default it is the patterns themselves, one a row.
        """
        return patterns

    def step(self, states: Any, patterns: Any, /) -> Array:
        """The next state for each row of `states`. It is repeated until the states stay.

        Without it, binary units flip one at a time whenever that lowers the `energy`.
        """
        raise NotImplementedError

    def energy(self, states: Any, patterns: Any, /) -> Floats:
        """One number for each row of `states`."""
        raise InputError("this model has no energy; use overlaps")

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class Job(NamedTuple):
    """A recall of so many `probes`.

    `streams` gives so many random streams. `wants_rivals` says that each probe's second nearest
    pattern will be asked for, so a run that finds the nearest should find that too.
    """

    probes: int
    streams: Callable[[int], Array]
    wants_rivals: bool = True

    def seeds(self) -> Array:
        """A random stream for each probe. A run that draws nothing never asks."""
        return self.streams(self.probes)


class Runner(NamedTuple):
    """`run` takes a chunk of up to `size` probes, and gives the columns of where they ended."""

    run: Callable[[Chunk], Columns]
    size: int


@dataclass(frozen=True, eq=False)
class BatchModel(Model, ABC):
    """A model as a memory calls it, with a run of whole chunks in place of `step`.

    Its fields are its settings. It learns from the patterns as they are stored, such as `Bits`,
    and its binary states are int8 signs. `learned` is what `learn` returned.

    Attributes:
        is_named: whether the user asked for just this model, as one from the literature.
        updates, default_update: the dynamics that its run takes as `update=`, and the usual one.
        records_updates: whether its run takes `record="updates"`.
    """

    updates: ClassVar[tuple[str, ...]] = ()
    records_updates: ClassVar[bool] = False

    @abstractmethod
    def runner(self, learned: Any, job: Job, /) -> Runner:
        """The run for this job. Its keywords are the options of a recall."""

    @property
    def is_named(self) -> bool:
        return True

    @property
    def is_given(self) -> bool:
        """Whether its weights were given, so that it runs with no patterns and learns none."""
        return False

    @property
    def default_update(self) -> str | None:
        return "async" if self.updates else None

    @property
    def has_energy(self) -> bool:
        """Whether `energy` gives one."""
        return type(self).energy is not Model.energy

    @property
    def has_weights(self) -> bool:
        """Whether `weights` gives any."""
        return type(self).weights is not BatchModel.weights

    @property
    def settings(self) -> dict[str, Any]:
        """Its fields, by name."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def name(self) -> str | None:
        """What messages call it, if its memory's class does not say."""
        return None

    @property
    def theory(self) -> Theory | None:
        """The published analysis that tells how many random patterns it holds."""
        return None

    def chosen(self, learned: Any) -> dict[str, Any]:
        """The value in use for each setting that the user left to it."""
        return {}

    def published_temperature(self, size: int) -> float:
        """The temperature that the literature calls 1, where its energy has another scale."""
        return 1.0

    def has_field(self, learned: Any, states: Array) -> Mask | bool:
        """Whether anything acts on each state. With no field, any state stays where it is."""
        return True

    def weights(self, learned: Any) -> Any:
        """The weights as it holds them, which may be far less than their `.matrix()`."""
        raise AttributeError("this memory has no weight matrix; it keeps only its patterns")

    def index(self, cues: Any, learned: Any) -> Index:
        """What probes are compared with: the patterns, or the inputs of pairs."""
        return BitIndex(cues) if isinstance(cues, Bits) else RealIndex(cues)

    def stable(self, learned: Any, places: Array) -> Mask | None:
        """Whether these patterns are fixed points; None if it takes a recall of each to tell."""
        return None

    def blank(self, patterns: Any) -> Any:
        """`learn`, for no patterns; None if a model without any has nothing to show."""
        return None

    def extended(self, learned: Any, patterns: Any) -> Any:
        """`learn`, for patterns that start with those that were `learned`."""
        return self.learn(patterns)

    def kept(self, learned: Any) -> Contents:
        """What a file must hold of `learned`, since it is slow or impossible to learn again."""
        return {}

    def relearn(self, patterns: Any, kept: Contents) -> Any:
        """`learn`, with the help of what was `kept`."""
        return self.learn(patterns)

    def run(self, learned: Any, rows: Array, **options: Any) -> Columns:
        """Where these rows end, with a fixed seed."""
        run, size = self.runner(learned, Job(len(rows), partial(new_streams, 0)), **options)
        return gathered(lambda part: run(Chunk(rows[part], None, part)), len(rows), size, None)


@dataclass(frozen=True, eq=False)
class RuleModel(BatchModel):
    """A model whose weights a `rule` makes. With none it is the projection."""

    rule: Rule | None = None

    @property
    def is_named(self) -> bool:
        return self.rule is not None

    def chosen(self, learned: Any) -> dict[str, Any]:
        return {} if self.rule else {"rule": Projection.name}
