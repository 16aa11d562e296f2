"""What the iterative rules share: how their weights are built, and their training loop.

Each unit i holds each pattern x with an *embedding strength* a_i (Krauth and Mezard 1987):

    w_ij = sum over the patterns of (a_i + a_j) x_i x_j        w_ii = 0

Any gradient of a function of the *stabilities* x_i h_i has this form. So training moves P x N
strengths, and while the patterns are few it needs no N x N matrix until the end.
"""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from hopfield.core.aliases import Array, Signs
from hopfield.core.couplings import Couplings
from hopfield.core.errors import require_room
from hopfield.core.options import positive_number, real_number, whole_number
from hopfield.core.progress import log, progress
from hopfield.core.threads import cached
from hopfield.core.weights import computed_matrix
from hopfield.core.wording import counted
from hopfield.rules.base import Rule
from hopfield.rules.products import product, symmetric_product


class Embedding:
    """The linear maps from strengths to weights and to stabilities."""

    def __init__(self, patterns: Signs, dtype: DTypeLike = np.float32) -> None:
        self.patterns: Array = patterns.astype(dtype)

    def weights(self, strengths: Array) -> Array:
        """W."""
        return symmetric_product(self.patterns, strengths * self.patterns)

    def couplings(self, strengths: Array, leftover: float) -> Couplings:
        """What training came to. A unit whose field never reaches `leftover` gets no weights."""
        weights = self.weights(strengths).astype(np.float32, copy=False)
        idle = abs(weights).sum(axis=0) < leftover
        weights[idle] = weights[:, idle] = 0
        return Couplings(computed_matrix(weights.T, typical=1))

    def stabilities(self, strengths: Array) -> Array:
        """x_i h_i for each pattern and unit, in 4 P N^2 operations or in 6 P^2 N."""
        patterns = self.patterns
        if 3 * len(patterns) > 2 * patterns.shape[1]:
            fields = product(patterns, self.weights(strengths))
            fields *= patterns
            return fields
        signed = strengths * patterns
        stabilities = product(self._overlaps, signed)
        stabilities += product(product(patterns, signed.T), patterns)
        stabilities *= patterns
        stabilities -= 2 * strengths.sum(axis=0)
        return stabilities

    @cached
    def _overlaps(self) -> Array:
        return product(self.patterns, self.patterns.T)


class EmbeddingWithThresholds(Embedding):
    """The same for fields h = W (x - m) + b, where b_i is the sum of a_i x_i.

    Taking out each unit's mean m keeps W and b apart, without which sparse data trains slowly.
    """

    def __init__(self, patterns: Signs, dtype: DTypeLike = np.float32) -> None:
        super().__init__(patterns, dtype)
        self._means = patterns.mean(axis=0).astype(dtype)
        self._centred: Array = self.patterns - self._means

    def weights(self, strengths: Array) -> Array:
        return symmetric_product(self._centred, strengths * self.patterns)

    def couplings(self, strengths: Array, leftover: float) -> Couplings:
        weights = super().couplings(strengths, leftover).weights
        thresholds = weights.sums(self._means.astype(np.float64)) / weights.divisor
        thresholds -= self._biases(strengths)
        return Couplings(weights, np.where(abs(thresholds) < leftover, 0, thresholds))

    def stabilities(self, strengths: Array) -> Array:
        fields = product(self._centred, self.weights(strengths))
        fields += self._biases(strengths)
        fields *= self.patterns
        return fields

    def _biases(self, strengths: Array) -> Array:
        return np.asarray((strengths * self.patterns).sum(axis=0, dtype=np.float64))


class Step(NamedTuple):
    """Where training stands. `done` runs from 0 up, and is 1 or more once it has converged."""

    strengths: Array
    stabilities: Array
    done: float


@dataclass(frozen=True, repr=False)
class Iterative(Rule):
    """A rule that improves the strengths step by step, shows progress, and warns if it fails."""

    tolerance: float
    max_steps: int = 2000

    saves_weights = True

    def __post_init__(self) -> None:
        tolerance = real_number("tolerance", positive_number("tolerance", self.tolerance), most=0.5)
        object.__setattr__(self, "tolerance", tolerance)
        object.__setattr__(self, "max_steps", whole_number("max_steps", self.max_steps))

    @property
    def fits_data(self) -> bool:
        """Whether the patterns are samples of a distribution, which need not all be held."""
        return False

    @property
    def leftover(self) -> float:
        """How far from 0 a field may be when training stops, where the best weights give 0."""
        return 0.0

    def embedding(self, patterns: Signs) -> Embedding:
        """What training moves."""
        return Embedding(patterns)

    @abstractmethod
    def steps(self, embedding: Embedding) -> Iterator[Step]:
        """Train without end."""

    def learn(self, patterns: Signs) -> Couplings:
        count, size = patterns.shape
        fix = 'rule="projection" needs far less'
        require_room(8 * size * max(size, 4 * count), f'training rule="{self.name}"', fix)
        embedding = self.embedding(patterns)
        return embedding.couplings(self._train(embedding), self.leftover)

    def _train(self, embedding: Embedding) -> Array:
        shown = 0.0
        with progress("Training", 1000) as advance:
            for number, step in enumerate(self.steps(embedding), 1):
                if step.done >= 1 or number == self.max_steps:
                    break
                share = max(shown, step.done, number / self.max_steps)
                advance(1000 * (share - shown))
                shown = share
        self._warn_of_failure(step)
        return step.strengths

    def _warn_of_failure(self, last: Step) -> None:
        count = len(last.stabilities)
        held = f"{(last.stabilities > 0).all(axis=1).sum():,} of {counted(count, 'pattern')}"
        if last.done < 1:
            log.warning(
                "The %s rule did not converge in %s, and holds %s; give hf.rules.%s more steps.",
                *(self.name, counted(self.max_steps, "step"), held, type(self).__name__),
            )
        elif last.stabilities.min() <= 0 and not self.fits_data:
            log.warning(
                "The %s rule did not converge on weights that hold every pattern, and holds %s: "
                "they are too many, or two differ in only one cell. hf.DenseMemory holds more.",
                *(self.name, held),
            )
