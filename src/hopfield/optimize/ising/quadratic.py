"""Max-Cut, Ising and QUBO problems, each written as the energy of one Hopfield network.

    E = -1/2 v'Wv - b'v, for v in {-1, +1} or in {0, 1}

Each solver gives its W and b, and says how its value follows from E. W has no diagonal.
"""

from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from hopfield.core.aliases import Array, Seed
from hopfield.core.errors import InputError
from hopfield.core.options import finite_numbers, known_options, one_of
from hopfield.core.wording import describe_shape
from hopfield.optimize import matrices
from hopfield.optimize.ising.anneal import anneal
from hopfield.optimize.ising.objective import Objective
from hopfield.optimize.search import Budget
from hopfield.optimize.solutions import Solution


@known_options
def solve_maxcut(
    adjacency: Any,
    *,
    keep: int = 1,
    seconds: float | None = None,
    sweeps: int | None = None,
    reads: int | None = None,
    rng: Seed = None,
    threads: int | None = None,
    record: bool = False,
) -> Solution:
    """Split a graph's nodes in two, so that the edges between the sides weigh the most.

        maximise the sum of A_ij over the pairs with s_i != s_j

    It anneals a Hopfield network whose weights are -A.

    Args:
        adjacency: A, symmetric or triangular, dense or SciPy sparse. Each edge counts once.
        keep: how many of the best distinct states to return, in `states` and `values`.
        seconds: how long to search, in place of `sweeps` and `reads`.
        sweeps: the length of one cooling. A sweep updates every unit once.
        reads: the number of coolings, each from a fresh start.
        rng: a seed or a Generator. Only a search by `sweeps` and `reads` repeats exactly.
        threads: all cores by default.
        record: True keeps the values along the first read, in `trace`.

    Returns:
        A `Solution`, whose `state` is each node's side, -1 or +1, and whose `value` is the cut.

    Example:
        >>> triangle = [[0, 1, 2], [1, 0, 3], [2, 3, 0]]
        >>> hf.solve_maxcut(triangle, sweeps=20, reads=4, rng=0).value
        5
    """
    budget = Budget(seconds, sweeps, reads, threads)
    edges = matrices.pair_weights("adjacency", matrices.problem_matrix("adjacency", adjacency))
    size = edges.shape[0]
    objective = Objective([edges], np.zeros(size, int), -1)
    uncut = cache(lambda: objective.energy(np.ones(size, np.int8)))

    def cut(energy: Fraction) -> Fraction:
        return (uncut() - energy) / 2

    return anneal(objective, cut, budget, seed=rng, record=record, keep=keep, mirrored=True)


@known_options
def solve_ising(
    *,
    J: Any,
    h: Any = 0,
    maximize: bool = False,
    keep: int = 1,
    seconds: float | None = None,
    sweeps: int | None = None,
    reads: int | None = None,
    rng: Seed = None,
    threads: int | None = None,
    record: bool = False,
) -> Solution:
    """Find the spins s, each -1 or +1, of least energy.

        minimise -(sum over the pairs of J_ij s_i s_j) - h's

    It anneals a Hopfield network whose weights are J and whose biases are h.

    Args:
        J: symmetric or triangular, dense or SciPy sparse. Each pair counts once, and a positive
            coupling aligns its spins.
        h: one number for all spins, or one for each.
        maximize: True seeks the highest energy.
        keep: how many of the best distinct states to return, in `states` and `values`.
        seconds: how long to search, in place of `sweeps` and `reads`.
        sweeps: the length of one cooling. A sweep updates every unit once.
        reads: the number of coolings, each from a fresh start.
        rng: a seed or a Generator. Only a search by `sweeps` and `reads` repeats exactly.
        threads: all cores by default.
        record: True keeps the values along the first read, in `trace`.

    Returns:
        A `Solution`, whose `state` is the spins and whose `value` is their energy.

    Example:
        >>> found = hf.solve_ising(J=[[0, -2], [0, 0]], h=[1, 0], sweeps=20, reads=4, rng=0)
        >>> found.state.tolist(), found.value
        ([1, -1], -3)
    """
    budget = Budget(seconds, sweeps, reads, threads)
    couplings = matrices.pair_weights("J", matrices.problem_matrix("J", J))
    sense = _sense(maximize)
    objective = Objective([couplings], _per_spin(h, couplings.shape[0]), int(sense))
    return anneal(objective, sense.__mul__, budget, seed=rng, record=record, keep=keep)


@known_options
def solve_qubo(
    Q: Any,
    *,
    maximize: bool = False,
    keep: int = 1,
    seconds: float | None = None,
    sweeps: int | None = None,
    reads: int | None = None,
    rng: Seed = None,
    threads: int | None = None,
    record: bool = False,
) -> Solution:
    """Find a vector x of 0s and 1s that minimises x'Qx, or maximises it.

    With x = (1 + s) / 2, it anneals a Hopfield network whose weights are -(Q + Q') off the
    diagonal, and whose biases are that matrix's row sums, diagonal included. Where penalties
    for constraints freeze the annealing early, tabu search takes over.

    Args:
        Q: any square matrix, dense or SciPy sparse, taken exactly as given: Q[i, j] and Q[j, i]
            both count.
        maximize: True seeks the highest x'Qx.
        keep: how many of the best distinct states to return, in `states` and `values`.
        seconds: how long to search, in place of `sweeps` and `reads`.
        sweeps: the length of one cooling. A sweep updates every unit once.
        reads: the number of coolings, each from a fresh start.
        rng: a seed or a Generator. Only a search by `sweeps` and `reads` repeats exactly.
        threads: all cores by default.
        record: True keeps the values along the first read, in `trace`.

    Returns:
        A `Solution`, whose `state` is x and whose `value` is x'Qx.

    Example:
        >>> found = hf.solve_qubo([[-1, 4], [0, -2]], sweeps=20, reads=4, rng=0)
        >>> found.state.tolist(), found.value
        ([0, 1], -2)
    """
    budget = Budget(seconds, sweeps, reads, threads)
    costs = matrices.problem_matrix("Q", Q)
    pairs, sense = matrices.without_diagonal(costs), _sense(maximize)
    both_ways = [pairs, matrices.transposed(pairs)]
    objective = Objective(both_ways, costs.diagonal(), -int(sense), binary=True)
    return anneal(objective, sense.__mul__, budget, seed=rng, record=record, keep=keep)


def _sense(maximize: bool) -> Fraction:
    """The factor that makes the value an energy to lower."""
    return Fraction(-1 if one_of("maximize", maximize, (False, True)) else 1)


def _per_spin(h: Any, count: int) -> Array:
    """`h` with a number for each spin."""
    matrices.fitting("h", h)
    fields = finite_numbers("h", h.toarray() if matrices.is_sparse(h) else h)
    if fields.ndim and fields.shape not in ((count,), (1, count), (count, 1)):
        raise InputError(
            f"h has {describe_shape(fields.shape)} values, but J has {count} spins; "
            "give one number, or one for each spin"
        )
    row = np.broadcast_to(fields.ravel(), (count,))
    matrices.require_summable("h", row)
    return row
