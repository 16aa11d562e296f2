"""What a learning rule is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import Field, dataclass, field, fields, is_dataclass
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from hopfield.core.aliases import Array, Seed, Signs
from hopfield.core.couplings import Couplings, Units
from hopfield.core.errors import InputError
from hopfield.core.options import generator, known_options
from hopfield.core.weights import Matrix

T = TypeVar("T")


class Rule(ABC):
    """Patterns in, couplings out. A subclass is a frozen dataclass of its settings.

    It sets `name` and defines `learn`, and then works as any memory's `rule=`.

    Example:
        >>> from hopfield.core.couplings import Couplings
        >>> from hopfield.core.weights import Matrix
        >>> class Clipped(hf.rules.Rule):
        ...     name = "clipped"
        ...     def learn(self, patterns):
        ...         sums = patterns.T.astype(float) @ patterns
        ...         return Couplings(Matrix(np.sign(sums) - np.eye(len(sums))))
        >>> hf.Hopfield([[1, 1, -1], [1, 1, 1]], rule=Clipped()).weights[0].tolist()
        [0.0, 1.0, 0.0]
    """

    name: ClassVar[str]
    units: ClassVar[Units] = "bipolar"
    """The kind of unit that the rule's literature uses."""
    saves_weights: ClassVar[bool] = False
    """True if a memory file keeps the `Matrix`, since it is slow or impossible to rebuild."""

    @classmethod
    def named(cls, **settings: Any) -> Self:
        """The rule that its name stands for, with these settings changed."""
        return cls(**settings)

    @property
    def settings(self) -> dict[str, Any]:
        """Its settings by name, less each `variation` that is not in use."""
        declared: tuple[Field[Any], ...] = fields(self) if is_dataclass(self) else ()
        return {
            each.name: getattr(self, each.name)
            for each in declared
            if "variation" not in each.metadata or getattr(self, each.name) != each.default
        }

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self.settings.items())
        return f"{type(self).__name__}({settings})"

    @abstractmethod
    def learn(self, patterns: Signs) -> Couplings:
        """The couplings that store these patterns.

        Args:
            patterns: an int8 array, with a row of -1/+1 for each pattern.

        Returns:
            A `Couplings`: the weights and thresholds.
        """

    def for_units(self, couplings: Couplings, units: Units) -> Couplings:
        """What was learned, for the kind of unit that the user chose."""
        return couplings.for_units(units)

    def check_temperature(self) -> None:  # noqa: B027
        """Raise if a temperature would not mean what the user expects with these weights."""

    def for_temperature(self) -> "Rule":
        """This rule at the scale that published temperatures assume, unless it states another."""
        return self


class Seeded(Rule):
    """A rule that draws at random. It keeps a seed, so that learning again draws the same.

    Its name stands for the seed 0, which makes a command or an experiment repeatable.
    """

    rng: Seed

    @classmethod
    def named(cls, **settings: Any) -> Self:
        return cls(**{"rng": 0} | settings)

    def __post_init__(self) -> None:
        object.__setattr__(self, "rng", seed_of(self.rng))


class WeightsOnly(Rule):
    """A rule that is a formula for W alone: its thresholds are 0 for both kinds of unit."""

    def for_units(self, couplings: Couplings, units: Units) -> Couplings:
        return Couplings(couplings.weights, units=units)


@known_options
@dataclass(frozen=True)
class Custom(WeightsOnly):
    """A user's own formula for the weights. Giving a function as `rule=` makes one.

    Args:
        function: from the patterns (P x N floats, -1/+1) to an N x N matrix W[to, from]. It is None
            in a loaded memory, whose file keeps only the weights.

    Example:
        >>> rule = hf.rules.Custom(lambda x: x.T @ x)  # Hebb's sum, with its diagonal
        >>> hf.Hopfield([[1, -1]], rule=rule).weights.tolist()
        [[1.0, -1.0], [-1.0, 1.0]]
    """

    function: Callable[[Array], Any] | None = None

    name = "custom"
    saves_weights = True

    def learn(self, patterns: Signs) -> Couplings:
        if self.function is None:
            raise InputError(
                "this network's rule was a function, which a memory file cannot hold; "
                "build it afresh with hf.Hopfield(patterns, rule=function)"
            )
        given = self.function(patterns.astype(np.float64))
        weights = Matrix(given, "the rule's weights", computed=True)
        if weights.size != (size := patterns.shape[1]):
            raise InputError(
                f"the rule's weights are {weights.size} x {weights.size}; "
                f"for these patterns it must return {size} x {size}"
            )
        return Couplings(weights)


def variation(default: T) -> T:
    """A setting that departs from the literature's rule, and is shown and saved only if it is used.

    So a release that lacks the setting opens the files that do not use it, and refuses the rest.
    """
    return field(default=default, metadata={"variation": True})


def seed_of(rng: Seed) -> int:
    """A seed itself, or else one drawn from what `rng=` stands for."""
    random = generator(rng)
    return int(rng if isinstance(rng, int | np.integer) else random.integers(2**63))


@dataclass(frozen=True)
class Given(Rule):
    """Stands for the rule in a network whose weights were given, which must not learn afresh."""

    name = "given"
    saves_weights = True

    def learn(self, patterns: Signs) -> Couplings:
        raise InputError(
            "this network's weights were given, and learning would undo that; add or forget in a "
            "network built from patterns, then call with_weights on that"
        )
