"""How often a new pattern would equal a stored one in a probe's few known cells.

The stored patterns show it, by how many pairs of them are twins in just those cells.
"""

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask
from hopfield.core.threads import check_interrupt

_MASKS_AT_ONCE = 256


def cell_hashes(rows: Array) -> Array:
    """For each distinct row, a number for each cell, so that equal sums mean equal cells."""
    bits = (rows.astype(np.float64) + 0.0).view(np.uint64)
    odd = np.random.default_rng(0).integers(2**63, size=rows.shape[1], dtype=np.uint64) * 2 + 1
    hashes: Array = (bits ^ bits >> 32) * odd
    distinct: Array = hashes[np.unique(hashes.sum(axis=1), return_index=True)[1]]
    return distinct


def coincidences(hashes: Array, known: Mask, count: int) -> Floats:
    """For each row of `known`, the chance that a new pattern has a twin among `count` there."""
    twins, places = np.empty(len(known)), np.arange(len(hashes))
    for start in range(0, len(known), _MASKS_AT_ONCE):
        check_interrupt()
        masks = known[start : start + _MASKS_AT_ONCE]
        used = masks.any(axis=0)
        sums = np.sort(masks[:, used].astype(np.uint64) @ hashes[:, used].T)
        # Each sum is a twin of those before it in its run of equal ones.
        firsts = np.maximum.accumulate(places * (sums != np.roll(sums, 1, axis=1)), axis=1)
        twins[start : start + len(masks)] = (places - firsts).sum(axis=1)
    pairs = max(len(hashes) * (len(hashes) - 1) // 2, 1)
    return 1 - (1 - twins / pairs) ** count
