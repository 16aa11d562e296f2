"""The chance that one step of a random dynamics leads from one state to another.

Both dynamics follow from `flips`: for each state, a bit for each unit that would change if updated.
"""

import math

import numpy as np
from scipy.sparse import csr_array, vstack

from hopfield.core.aliases import Array
from hopfield.core.threads import in_chunks
from hopfield.kernels.compiled import kernel

_STARTS_A_CALL = 16


def of_one_update(flips: Array, size: int) -> csr_array:
    """[from, to] for one unit drawn at random."""
    states = np.repeat(np.arange(len(flips), dtype=np.int32), size)
    changes = flips[:, None] & (1 << np.arange(size, dtype=np.int32))
    steps = (states, states ^ changes.ravel())
    units = csr_array((np.ones(len(states)), steps), shape=(len(flips), len(flips)))
    return csr_array(units / size)


def of_one_sweep(flips: Array, size: int, threads: int | None) -> csr_array:
    """[from, to] for a sweep in a random order: the share of the N! orders that lead there."""
    units = np.arange(size)
    bits = np.arange(len(flips))[:, None] >> units & 1
    ternary = bits @ 3**units
    orders_left = np.array([math.factorial(size - visited) for visited in bits.sum(axis=1)])

    def run(part: slice) -> csr_array:
        orders = np.zeros((part.stop - part.start, len(flips)))
        ways, queue = np.zeros(3**size, np.int32), np.empty((3**size + 1, 2), np.uint16)
        _count_orders(flips, part.start, ternary, orders_left, ways, queue, orders)
        return csr_array(orders / math.factorial(size))

    parts = in_chunks(run, len(flips), _STARTS_A_CALL, threads, "Counting the orders of a sweep")
    return csr_array(vstack(parts))


@kernel
def _count_orders(
    flips: Array,
    first: int,
    ternary: Array,
    orders_left: Array,
    ways: Array,
    queue: Array,
    orders: Array,
) -> None:
    """Count the orders that lead from each start to each state, one update at a time.

    Part of the way through a sweep each unit is waiting, kept or flipped, and the order so far no
    longer matters. So orders merge into at most 3^N stages, which `ways` counts in base 3. Once no
    waiting unit would change, all the `orders_left` lead to the same state.
    """
    for row in range(len(orders)):
        start, head, tail = first + row, 0, 1
        ways[0], queue[0, 0], queue[0, 1] = 1, 0, 0
        while head < tail:
            visited, flipped = queue[head, 0], queue[head, 1]
            head += 1
            stage = ternary[visited] + ternary[flipped]
            count, ways[stage] = ways[stage], 0
            waiting, unstable = len(flips) - 1 - visited, flips[start ^ flipped]
            if not unstable & waiting:
                orders[row, start ^ flipped] += count * orders_left[visited]
                continue
            while waiting:
                bit = waiting & -waiting
                waiting ^= bit
                after = stage + ternary[bit] + ternary[unstable & bit]
                # Written in any case and kept only if new, which spares a branch.
                queue[tail, 0], queue[tail, 1] = visited | bit, flipped | (unstable & bit)
                tail += ways[after] == 0
                ways[after] += count
