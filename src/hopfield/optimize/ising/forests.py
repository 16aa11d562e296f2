"""The best joint move of all the units in a forest, with the others held still.

Annealing moves a domain wall along a chain only by diffusion, so chains and trees keep their walls.
Where couplings form no cycle, dynamic programming finds the best state in one pass (Hamze and de
Freitas 2004). From the leaves up, a unit of field h adds sign(W) clip(h, -|W|, |W|) to its parent's
field. From the roots down, each unit then follows its field and its parent.
"""

from collections.abc import Callable

import numpy as np

from hopfield.core.aliases import Array, Floats, Signs
from hopfield.kernels.compiled import helper, kernel
from hopfield.optimize.ising.network import Network, SparseRows, sparse_rows
from hopfield.optimize.matrices import count_entries

_MOST_DEGREE = 4
_FORESTS = 8
_UNSEEN, _OUTSIDE = -2, -1


def is_treelike(network: Network) -> bool:
    """Whether the couplings are so few that a forest holds most of the units."""
    return count_entries(network.weights) <= _MOST_DEGREE * network.size


def improved(
    network: Network, spins: Signs, rng: np.random.Generator, late: Callable[[], bool]
) -> Signs:
    """`spins`, changed in place by the best move of each of a few random forests."""
    rows, size = sparse_rows(network.weights), len(spins)
    forest = np.empty(size, np.int32), np.empty(size, np.uint32), np.empty(size)
    for first in rng.integers(network.size, size=_FORESTS).tolist():
        if not move(rows, network.biases, spins, first, forest) or late():
            break
    return spins


@kernel
def move(
    rows: SparseRows, biases: Floats, spins: Signs, first: int, forest: tuple[Array, ...]
) -> bool:
    """Grow a forest from the unit `first`, and set it to its best. Says if the energy fell."""
    parents, queue, fields = forest
    _grow(rows, first, parents, queue)
    for unit in queue[::-1]:
        fields[unit] = biases[unit]
        for entry in range(rows.starts[unit], rows.starts[unit + 1]):
            other, weight = rows.columns[entry], rows.weights[entry]
            if parents[other] == _OUTSIDE:
                fields[unit] += weight * spins[other]
            elif weight and parents[other] == unit:
                fields[unit] += np.sign(weight) * min(max(fields[other], -abs(weight)), abs(weight))
    fell = False
    for unit in queue:
        for entry in range(rows.starts[unit], rows.starts[unit + 1]):
            if rows.columns[entry] == parents[unit]:
                fields[unit] += rows.weights[entry] * spins[parents[unit]]
        if parents[unit] != _OUTSIDE and spins[unit] * fields[unit] < 0:
            spins[unit], fell = -spins[unit], True
    return fell


@helper
def _grow(rows: SparseRows, first: int, parents: Array, queue: Array) -> None:
    """Queue the units breadth first. Each joins, unless two of its neighbours have.

    A member's parent is the one that had, or else itself.
    """
    size, head, tail = len(parents), 0, 0
    parents[:] = _UNSEEN
    for offset in range(size):
        root = (first + offset) % size
        if parents[root] == _UNSEEN:
            parents[root], queue[tail] = _OUTSIDE, root
            tail += 1
        while head < tail:
            unit = parent = queue[head]
            head, links = head + 1, 0
            for entry in range(rows.starts[unit], rows.starts[unit + 1]):
                if rows.weights[entry] and parents[rows.columns[entry]] >= 0:
                    parent, links = rows.columns[entry], links + 1
            if links < 2:
                parents[unit] = parent
                for entry in range(rows.starts[unit], rows.starts[unit + 1]):
                    other = rows.columns[entry]
                    if rows.weights[entry] and parents[other] == _UNSEEN:
                        parents[other], queue[tail] = _OUTSIDE, other
                        tail += 1
