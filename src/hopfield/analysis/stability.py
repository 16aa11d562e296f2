"""Whether the weights promise that every run ends at a fixed point."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, Union

import numpy as np
from numpy.typing import ArrayLike

from hopfield.core.errors import InputError
from hopfield.core.options import known_options, one_of
from hopfield.core.weights import Factors, Weights
from hopfield.core.wording import counted
from hopfield.dynamics.plan import UPDATES
from hopfield.memory.describing import name_of
from hopfield.memory.hopfield import Hopfield
from hopfield.memory.memory import Memory
from hopfield.memory.recall import EMPTY

MAX_EIGENVALUE_UNITS = 2048

if TYPE_CHECKING:
    from scipy.sparse import sparray, spmatrix

NetworkLike: TypeAlias = Union[Memory, ArrayLike, "sparray", "spmatrix"]
"""A memory, or a matrix of weights, dense or sparse."""


class Failure(NamedTuple):
    """A condition that does not hold.

    Attributes:
        condition: "symmetric", "nonnegative_diagonal" or "positive_semidefinite".
        where: the [to, from] of the weight that breaks it most; None if no one weight does.
        message: the same in words.
    """

    condition: str
    where: tuple[int, int] | None
    message: str


@dataclass(frozen=True, repr=False)
class Stability:
    """What the weights promise under one dynamics, whatever the thresholds, inputs and ties.

    It is true if every run is `guaranteed` to end at a fixed point, and prints as a sentence.

    Attributes:
        update: the dynamics that this is about.
        symmetric, zero_diagonal: the textbook's two conditions.
        failures: the conditions for a fixed point that do not hold.
        longest_period: 1 if `guaranteed`, 2 for a symmetric network under "sync", and else None.

    Example:
        >>> found = hf.stability([[0, 1], [1, 0]], "sync")
        >>> found.guaranteed, found.longest_period, found.failures[0].condition
        (False, 2, 'positive_semidefinite')
    """

    update: str
    symmetric: bool
    zero_diagonal: bool
    failures: list[Failure]
    longest_period: int | None

    @property
    def guaranteed(self) -> bool:
        """Whether every run is sure to end at a fixed point. If not, it still may."""
        return not self.failures

    def __bool__(self) -> bool:
        return self.guaranteed

    def __str__(self) -> str:
        if self.guaranteed:
            return f'under "{self.update}" every run ends at a fixed point'
        end = "a fixed point or a cycle of 2" if self.longest_period else "a cycle"
        reasons = "; ".join(failure.message for failure in self.failures)
        return f'under "{self.update}" a run may end in {end}: {reasons}'

    def __repr__(self) -> str:
        return f"<Stability: {self}>"


@known_options
def stability(net_or_weights: NetworkLike, update: str = "async") -> Stability:
    """Check the conditions under which a network is sure to settle, and say which fail where.

    A change of d in unit i's value changes the energy of a symmetric network by

        -d h_i - d^2 w_ii / 2

    A unit moves with its field h_i, so if no w_ii is negative the energy cannot rise (Hopfield
    1982; Cohen and Grossberg 1983). When all units move at once, symmetry promises only a period of
    at most 2, and a fixed point if W has no negative eigenvalue (Goles). Each condition is
    sufficient, not necessary.

    Args:
        net_or_weights: a `Hopfield` network, or a square `weights[to, from]`, dense or sparse.
        update: the dynamics, as in `recall`.

    Returns:
        A `Stability`, which is true if every run ends at a fixed point.

    Example:
        >>> print(hf.stability([[0, 1], [-1, 0]]))
        under "async" a run may end in a cycle: weights[0, 1] is 1 but weights[1, 0] is -1
    """
    together = UPDATES[one_of("update", update, UPDATES)].simultaneous
    weights = as_network(net_or_weights).network.couplings.weights
    # Factors are symmetric with a zero diagonal, and their matrix may be too large to build.
    factored = isinstance(weights, Factors)
    diagonal = np.zeros(weights.size) if factored else weights.outgoing().diagonal()
    diagonal = np.where(abs(diagonal) > weights.rounding, diagonal / weights.divisor, 0)
    asymmetry = [] if factored else _asymmetry(weights)
    failures = asymmetry + _negative_feedback(diagonal)
    if together and not failures:
        failures = _negative_eigenvalue(weights, bool(diagonal.any()))
    period = 1 if not failures else 2 if together and not asymmetry else None
    return Stability(update, not asymmetry, not diagonal.any(), failures, period)


def _asymmetry(weights: Weights) -> list[Failure]:
    raw = weights.outgoing()
    gaps = abs(raw - raw.T)
    # A gap that is within one unit's rounding can still be all that the other unit receives.
    slack = np.broadcast_to(weights.rounding, weights.size)
    rows, columns = gaps.nonzero()
    sizes = gaps[rows, columns] if len(rows) else np.zeros(0)
    broken = sizes > np.minimum(slack[rows], slack[columns])
    if not broken.any():
        return []
    worst = np.argmax(sizes * broken)
    i, j = int(rows[worst]), int(columns[worst])
    there, back = (float(raw[pair]) / weights.divisor for pair in ((j, i), (i, j)))
    digits = 6 if f"{there:g}" != f"{back:g}" else 17
    message = f"weights[{i}, {j}] is {there:.{digits}g} but weights[{j}, {i}] is {back:.{digits}g}"
    return [Failure("symmetric", (i, j), message + _and_others(broken.sum() // 2, "pair"))]


def _negative_feedback(diagonal: Any) -> list[Failure]:
    i = int(diagonal.argmin())
    if diagonal[i] >= 0:
        return []
    message = f"weights[{i}, {i}] is {diagonal[i]:g}, a negative self-feedback"
    others = _and_others((diagonal < 0).sum(), "unit")
    return [Failure("nonnegative_diagonal", (i, i), message + others)]


def _negative_eigenvalue(weights: Weights, has_diagonal: bool) -> list[Failure]:
    if weights.size > MAX_EIGENVALUE_UNITS:
        message = f"eigenvalues are checked only for up to {MAX_EIGENVALUE_UNITS:,} units"
    else:
        raw = weights.outgoing().astype(np.float64)
        dense = raw if isinstance(raw, np.ndarray) else raw.toarray()
        # The eigenvalues sum to the diagonal, so without one only W = 0 has none below 0.
        lowest = np.linalg.eigvalsh(dense)[0] if has_diagonal else -abs(dense).max()
        if lowest >= -max(np.max(weights.rounding), 1e-14 * weights.bound):
            return []
        message = "the weights have a negative eigenvalue"
    return [Failure("positive_semidefinite", None, message)]


def _and_others(count: int, noun: str) -> str:
    return f" (the worst of {counted(int(count), noun)})" if count > 1 else ""


def as_network(net_or_weights: NetworkLike) -> Hopfield:
    """The network itself, or the one that these weights make under `from_weights`' defaults."""
    if isinstance(net_or_weights, Hopfield):
        if net_or_weights.snapshot.is_empty:
            raise InputError(EMPTY)
        return net_or_weights
    if isinstance(net_or_weights, Memory):
        raise InputError(
            f"this analysis does not cover {name_of(net_or_weights)}; "
            "give an hf.Hopfield network or a square matrix of weights"
        )
    return Hopfield.from_weights(net_or_weights)
