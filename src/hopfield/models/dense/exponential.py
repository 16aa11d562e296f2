"""The exponential dense memory (Demircigil et al. 2017), as a `Storage` for every dynamics.

    m_p = sum over i of x_pi s_i        E = -log (sum over p of exp m_p)
    h_i = (E with unit i down - E with it up) / 2 = atanh(tanh(1) (A - B) / (A + B))

A sums exp(m_p - x_pi s_i) over the patterns that have unit i up, and B over the others.

Patterns more than `reach` below the top overlap add less to these sums than a float can show. So a
probe's cache lists only the *contenders*, and bounds the overlap of all the rest. A flip toward the
leader raises the top as fast as it can raise that bound, so the patterns are seldom read again.

A crowd of far patterns can outweigh the nearest one, so two that differ in a cell or two need not
both be fixed points. The default recall therefore `follows_leader`: a unit changes only if that
raises the top overlap as well as lowering the energy.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.core.rows import pack
from hopfield.kernels.bits import bits_set, known_distance
from hopfield.kernels.compiled import helper, kernel

TIE = 1e-9
"""A field this small is a tie."""

_SPARE = 16
"""Contenders are kept from this much further down, so that a stray flip needs no new reading."""

# A cache holds these three; a bit for each cell that is on, is known, and is disputed among the
# contenders; and each contender's index and m.
_COUNT, _TOP, _BOUND, _HEADER = range(4)


class Exponential(NamedTuple):
    """Packed patterns, and `decay[k]` = exp(-k)."""

    patterns: Array
    reach: int
    decay: Floats
    follows_leader: bool = False

    @classmethod
    def of(cls, bits: Array) -> Self:
        reach = math.ceil(math.log(len(bits) * 2.0**56)) + 2
        return cls(bits.view(np.int64), reach, np.exp(-np.arange(reach + _SPARE + 3.0)))

    def weighted_sum(self, cache: Array, unit: int, value: int) -> Any:
        _, _, disputed, contenders = _parts(self, cache)
        if not disputed[np.int64(unit) >> 6] >> (np.int64(unit) & 63) & 1:
            return float(_cell(self, contenders[0], unit))
        up = down = top_up = top_down = 0.0
        for place in range(cache[_COUNT]):
            cell = _cell(self, contenders[2 * place], unit)
            weight = self.decay[cache[_TOP] + 1 - contenders[2 * place + 1] + cell * value]
            up, top_up = up + weight * (cell > 0), max(top_up, weight * (cell > 0))
            down, top_down = down + weight * (cell < 0), max(top_down, weight * (cell < 0))
        lean = (up - down) / (up + down)
        if self.follows_leader and lean * (top_up - top_down) <= 0:
            return 0.0
        return lean if abs(lean) == 1 else math.atanh(math.tanh(1.0) * lean)

    def shift(self, cache: Array, unit: int, change: int) -> None:
        on, known, _, contenders = _parts(self, cache)
        word, bit = np.int64(unit) >> 6, 1 << (np.int64(unit) & 63)
        known[word] |= bit
        on[word] = on[word] | bit if change > 0 else on[word] & ~bit
        for place in range(cache[_COUNT]):
            contenders[2 * place + 1] += change * _cell(self, contenders[2 * place], unit)
        cache[_BOUND] += abs(change)
        _drop_stragglers(self, cache)
        if cache[_BOUND] > cache[_TOP] - self.reach:
            _read_patterns(self, cache)

    def self_weight(self, unit: int) -> Any:
        return 0

    def caches(self, source: None, values: Array) -> Array:
        count, words = self.patterns.shape
        caches = np.empty((len(values), _HEADER + 3 * words + 2 * count), np.int64)
        caches[:, _HEADER : _HEADER + words] = pack(values > 0).view(np.int64)
        caches[:, _HEADER + words : _HEADER + 2 * words] = pack(values != 0).view(np.int64)
        _fill_caches(self, caches)
        return caches

    def energies(self, caches: Array, values: Array) -> Array:
        energies = np.empty(len(caches))
        _energies(self, caches, energies)
        return energies


@kernel
def _fill_caches(storage: Exponential, caches: Array) -> None:
    for row in range(len(caches)):
        _read_patterns(storage, caches[row])


@kernel
def _energies(storage: Exponential, caches: Array, energies: Floats) -> None:
    for row in range(len(caches)):
        cache, total = caches[row], 0.0
        contenders = _parts(storage, cache)[3]
        for place in range(cache[_COUNT]):
            total += storage.decay[cache[_TOP] - contenders[2 * place + 1]]
        energies[row] = -cache[_TOP] - math.log(total)


@helper
def _read_patterns(storage: Exponential, cache: Array) -> None:
    on, known, disputed, contenders = _parts(storage, cache)
    cells = bits_set(known)
    count, top, bound = 0, -cells, -(2**40)
    for index in range(len(storage.patterns)):
        overlap = cells - 2 * known_distance(storage.patterns[index], on, known)
        top = max(top, overlap)
        if overlap < top - storage.reach - _SPARE:
            bound = max(bound, overlap)
        else:
            contenders[2 * count], contenders[2 * count + 1] = index, overlap
            count += 1
    cache[_COUNT], cache[_BOUND] = count, bound
    _drop_stragglers(storage, cache)
    for word in range(len(disputed)):
        first, differing = storage.patterns[contenders[0], word], 0
        for place in range(cache[_COUNT]):
            differing |= storage.patterns[contenders[2 * place], word] ^ first
        disputed[word] = differing


@helper
def _drop_stragglers(storage: Exponential, cache: Array) -> None:
    contenders = _parts(storage, cache)[3]
    top, kept = contenders[1], 0
    for place in range(cache[_COUNT]):
        top = max(top, contenders[2 * place + 1])
    for place in range(cache[_COUNT]):
        overlap = contenders[2 * place + 1]
        if overlap < top - storage.reach - _SPARE:
            cache[_BOUND] = max(cache[_BOUND], overlap)
        else:
            contenders[2 * kept], contenders[2 * kept + 1] = contenders[2 * place], overlap
            kept += 1
    cache[_COUNT], cache[_TOP] = kept, top


@helper
def _parts(storage: Exponential, cache: Array) -> tuple[Array, Array, Array, Array]:
    """The state's bits, its known bits, the disputed bits, and the contenders."""
    rest, words = cache[_HEADER:], storage.patterns.shape[1]
    return rest[:words], rest[words : 2 * words], rest[2 * words : 3 * words], rest[3 * words :]


@helper
def _cell(storage: Exponential, index: int, unit: int) -> int:
    bit: int = storage.patterns[index, np.int64(unit) >> 6] >> (np.int64(unit) & 63) & 1
    return 2 * bit - 1
