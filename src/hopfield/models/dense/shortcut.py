"""Where the exponential memory's descent must end, found in one reading of the patterns.

Let the *leader* be the pattern nearest the probe, held in c copies, and let each other pattern be
d_p cells further off. Leaving one unit out moves two overlaps apart by at most 2, so if

    e^2 (sum over the others of exp(-2 d_p)) < c

then the leader outweighs them all, and every unit's field points its way. A step toward the leader
makes no d_p smaller, so this stays true. In any order, one sweep ends on the leader.
"""

import math

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask, Signs
from hopfield.core.rows import Bits
from hopfield.core.runs import FIXED_POINT, Chunk, Columns
from hopfield.dynamics.plan import Plan
from hopfield.kernels.bits import bits_set, distance, known_distance
from hopfield.kernels.compiled import helper, kernel
from hopfield.kernels.lanes import LANES
from hopfield.models.dense.exponential import Exponential
from hopfield.search.bits import FAR, INDEX, INDEX_BITS, BitIndex, least_keys, members, scan
from hopfield.search.judging import landed

_SAFE_LEAD = 0.99 / math.e**2
_STEPS_A_CHUNK = 2**29
_STEPS_A_RIVAL = 16


def applies(plan: Plan) -> bool:
    """Whether each sweep visits every unit, with no noise and nothing to record."""
    visits_all = plan.update != "random" and plan.visits_each_once
    return visits_all and not plan.temperature and not plan.record


def chunk_sizes(stored: Bits) -> tuple[int, int]:
    """The least and most probes a chunk: whole groups of lanes, and a small part of a second.

    Unsure probes cost far more, so even a small batch is shared out.
    """
    steps = len(stored) * (stored.words.shape[1] + _STEPS_A_RIVAL)
    most = min(_STEPS_A_CHUNK // steps, 2**18 // stored.size)
    most = max(most // LANES * LANES, min(LANES, 2**24 // stored.size), 1)
    return max(2**24 // stored.words.size // LANES, 1) * LANES, most


def to_leaders(
    storage: Exponential, index: BitIndex, plan: Plan, chunk: Chunk
) -> tuple[Mask, Columns]:
    """Which probes are sure to end on their leader, and where each ends if it does."""
    probes, count, patterns = chunk.rows, len(chunk.rows), len(index.patterns)
    states, sure, tied = np.empty(probes.shape, np.int8), *np.empty((2, count), bool)
    (closest, rival, sweeps), (energy, apart) = np.empty((3, count), int), np.empty((2, count))
    _find_leaders(
        storage,
        np.ascontiguousarray(probes),
        (plan.kind.fills_first, plan.max_sweeps),
        (*index.work_space(count), np.empty(2, np.int64)),
        np.zeros(patterns if count > patterns else 0),
        (sure, states, closest, rival, tied, sweeps, energy, apart),
    )
    if chunk.held is not None:
        sure &= ~(chunk.held & (probes * states < 0)).any(axis=1)
    ends = landed(closest)
    ends.update(states=states, status=np.full(count, FIXED_POINT), sweeps=sweeps, energy=energy)
    ends.update(
        period=np.zeros(count, int), closest=closest, rival=rival, ambiguous=tied, distance=apart
    )
    return sure, ends


@kernel
def _find_leaders(
    storage: Exponential,
    probes: Signs,
    options: tuple[bool, int],
    work: tuple[Array, Array, Array, Array],
    at_rest: Floats,
    results: tuple[Mask, Signs, Array, Array, Mask, Array, Floats, Floats],
) -> None:
    """`at_rest` notes the sum that gives a leader's energy, in a batch that must repeat some."""
    (fills_first, max_sweeps), (packed, lanes, minima, keys) = options, work
    sure, states, leaders, rivals, tied, sweeps, energies, distances = results
    patterns, size = storage.patterns.view(np.uint64), probes.shape[1]
    for row in range(len(probes)):
        lane = row % LANES
        if lane == 0:
            scan(patterns, probes[row : row + LANES], packed, lanes, minima)
        on, known, blocks = packed[0, lane], packed[1, lane], minima[:, lane]
        least_keys(patterns, on, known, blocks, True, keys)
        leader, least, next_least = keys[0] & INDEX, keys[0] >> INDEX_BITS, keys[1] >> INDEX_BITS
        # The lead is safe if it would be with every rival as near as the runner-up.
        lead = min(2 * (next_least - least), storage.reach)
        is_safe = len(patterns) * storage.decay[lead] < _SAFE_LEAD
        total = at_rest[leader] if len(at_rest) else 0.0
        if not (is_safe and total):
            is_safe, total = _weigh_rivals(storage, leader, least, on, known, blocks)
            if len(at_rest):
                at_rest[leader] = total
        cells = bits_set(known)
        partial, noisy = cells < size, least > 0
        # Each stage takes a sweep to see that it is over, and one before that if it has work to do.
        sweeps[row] = 1 + (2 * partial + noisy if fills_first else partial | noisy)
        sure[row], tied[row] = is_safe and sweeps[row] <= max_sweeps, next_least == least
        leaders[row], rivals[row] = leader, keys[1] & INDEX if keys[1] < FAR else leader
        energies[row], distances[row] = -math.log(total) - size, least / cells
        _unpack(patterns[leader], states[row])


@helper
def _weigh_rivals(
    storage: Exponential, leader: int, least: int, on: Array, known: Array, minima: Array
) -> tuple[bool, float]:
    """Whether the lead is safe, and the sum of exp(m - N) at the leader."""
    patterns, reach, decay = storage.patterns.view(np.uint64), storage.reach, storage.decay
    copies, rivals, at_the_end = 0, 0.0, 0.0
    for block in range(len(minima)):
        if 2 * ((minima[block] >> INDEX_BITS) - least) > reach:
            continue
        for index in members(patterns, block):
            behind = 2 * (known_distance(patterns[index], on, known) - least)
            if behind <= reach:
                finally_behind = 2 * distance(patterns[index], patterns[leader])
                copies += finally_behind == 0
                rivals += (decay[behind] if behind else math.inf) if finally_behind else 0
                at_the_end += decay[finally_behind] if finally_behind <= reach else 0
    return rivals < _SAFE_LEAD * copies, at_the_end


@helper
def _unpack(words: Array, signs: Signs) -> None:
    for word in range(len(words)):
        cells, bits = signs[64 * word : 64 * word + 64], np.int64(words[word])
        for bit in range(len(cells)):
            cells[bit] = 1 if bits >> bit & 1 else -1
