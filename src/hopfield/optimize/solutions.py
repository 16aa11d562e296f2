"""What the solvers return."""

from dataclasses import dataclass, field

import numpy as np

from hopfield.core.aliases import Array, Floats


@dataclass(frozen=True, eq=False)
class Solution:
    """The best state found for a Max-Cut, Ising or QUBO problem.

    Attributes:
        state: -1 and +1, or 0 and 1 for a QUBO.
        value: the cut or the energy, from the caller's own input: an int if that holds integers.
        sweeps: in a read; for a run by time, their mean.
        reads: the number of coolings.
        trace: with `record=True`, rows of a count of sweeps and the value then, along the first
            read; else None.
        states: the `keep` best distinct states among those found and their neighbours, a row each,
            `state` first. A cut and its mirror image count as one.
        values: the value of each, as a list.

    Example:
        >>> hf.solve_qubo([[-1, 4], [0, -2]], sweeps=20, reads=4, rng=0)
        Solution(state=array([0, 1]), value=-2, sweeps=20, reads=4)
    """

    state: Array
    value: float
    sweeps: int
    reads: int
    trace: Floats | None = field(default=None, repr=False)
    states: Array = field(default_factory=lambda: np.empty((0, 0), int), repr=False)
    values: list[float] = field(default_factory=list, repr=False)


@dataclass(frozen=True, eq=False)
class Tour:
    """The shortest tour found.

    Attributes:
        tour: each city's index once, in the order of the visits.
        value: the length of `tour`.
        network_value: the length of the shortest tour that the network gave, before any polish.
        sweeps: the steps in one cooling of the network; for a run by time, their mean.
        reads: the number of coolings.
        closed: whether the tour returns to its first city, and that leg counts.

    Example:
        >>> hf.solve_tsp([[0, 0], [3, 0], [3, 4]], sweeps=50, reads=1, rng=0)
        Tour(tour=array([0, 1, 2]), value=12.0, network_value=12.0, sweeps=50, reads=1)
    """

    tour: Array
    value: float
    network_value: float
    sweeps: int
    reads: int
    closed: bool = field(default=True, repr=False)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a search.

    Attributes:
        best: the best `Solution` or `Tour` so far.

    Example:
        >>> try:
        ...     found = hf.solve_maxcut(1 - np.eye(4), sweeps=20, reads=4)
        ... except hf.Interrupted as stop:
        ...     found = stop.best
    """

    def __init__(self, best: Solution | Tour) -> None:
        super().__init__()
        self.best = best
