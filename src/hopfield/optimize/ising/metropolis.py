"""The stochastic network at falling temperatures, in exact integer arithmetic.

Units are visited in index order. Flipping unit i raises the energy by 2 s_i h_i, and the flip is
taken if s_i h_i <= (T / 2) x for an exponential variate x (Metropolis et al. 1953). At T = 0 only
flips that lower the energy are taken.

A state is a mask, -1 where the unit is down and 0 where it is up. So no step multiplies:

    h = top - 2 pull        top: the field with every unit up;  pull = W (1 where down)

`sweep_lanes` moves `LANES` replicas at once, and sums each pull afresh. `sweep_one` moves a single
replica and keeps its pulls, so it pays for a row of W only on a flip.
"""

import functools
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats, Signs
from hopfield.kernels.compiled import helper, kernel
from hopfield.kernels.lanes import LANES, aligned_zeros, any_set, load, store, zeros_like
from hopfield.kernels.streams import new_streams, random_below
from hopfield.optimize.ising.network import Network, Rows, SparseRows, add_row

_VARIATES = 4096
_SKIPPED = 128
"""So many of the variates refuse any flip. Without them, flips that cost nothing are all taken,
and on a ring the domain walls march in step for ever. Detailed balance still holds."""
_WINDOW = np.linspace(0.65, 0.12, 32)
_PICKS = (np.arange(64) + 1 / np.e) / 64
"""Where the scales are sampled. The offset avoids ties that would be left to rounding."""


class Replicas:
    """A group of `network.width` replicas, which start at random but for the rows of `first`."""

    def __init__(
        self, network: Network, rng: np.random.Generator, first: Signs | None = None
    ) -> None:
        size = network.size if first is None else first.shape[1]
        dtype = network.tops.dtype
        self._rows, self._tops = network.rows, network.tops[:size]
        self._noise = Noise(_variates(), np.empty(_VARIATES + LANES, dtype), new_streams(rng, 1))
        self._down = aligned_zeros((size, network.width), dtype)
        bits = np.unpackbits(new_streams(rng, self._down.size // 64 + 1).view(np.uint8))
        self._down[:] = -bits[: self._down.size].view(np.int8).reshape(self._down.shape)
        if first is not None:
            self._down[:, : len(first)] = first.T >> 1
        self._pulls = None
        if network.width == 1:
            self._pulls = np.zeros(size, dtype)
            sum_pulls(self._rows, self._down.ravel(), self._pulls)

    @property
    def states(self) -> Signs:
        """One replica a row, as -1 and +1."""
        return (self._down.astype(np.int8) | 1).T

    def sweep(self, temperatures: Floats) -> bool:
        """Sweep once at each temperature, and say whether any unit flipped."""
        rows, tops, down, noise = self._rows, self._tops, self._down, self._noise
        if self._pulls is not None:
            return sweep_one(rows, tops, down.ravel(), self._pulls, noise, temperatures)
        assert isinstance(rows, SparseRows)
        return sweep_lanes(rows, tops, down, noise, temperatures)

    def descend(self) -> bool:
        """One sweep of the deterministic network."""
        return self.sweep(np.zeros(1))


def quenched(network: Network, rng: np.random.Generator, spins: Signs | None = None) -> Signs:
    """A group's local minima, a row each, below random states or all below `spins`."""
    first = None if spins is None else np.broadcast_to(spins, (network.width, network.size))
    replicas = Replicas(network, rng, first)
    while replicas.descend():
        pass
    return replicas.states


def temperatures(network: Network, minimum: Signs) -> Floats:
    """A falling schedule whose steps deserve equal time. `minimum` is any local minimum.

    A unit's scale is the root of its squared weights' sum, or less if its field at `minimum` is
    weaker, as where penalties cancel. It freezes between about 0.65 and 0.12 of that scale. The
    schedule merges all these windows, so a problem with several scales cools through each in turn.
    """
    weights, biases = network.weights, network.biases
    norms = np.sqrt((weights**2).sum(axis=1))
    fields = abs(weights @ minimum.astype(np.float64) + biases)
    scales = np.where(fields > 1e-12 * norms, np.minimum(norms, 1.5 * fields), 0)
    if not scales.any():
        scales = norms if norms.any() else np.ones(1)
    scales = np.sort(scales[scales > 0])
    # Half of the time is shared equally, and half by scale: strong units weigh most in the energy.
    shares = (scales * (len(scales) / scales.sum()) + 1).cumsum()
    sampled = scales[shares.searchsorted(_PICKS * shares[-1])]
    merged = np.sort(sampled[:, None] * _WINDOW, axis=None)[::-1]
    steps = min(max(len(biases), 16), 256)
    return merged[((np.arange(steps) + 0.5) * len(merged) / steps).astype(np.intp)]


class Noise(NamedTuple):
    """Exponential variates, scaled once for each temperature, and read from random places."""

    variates: Floats
    limits: Array
    stream: Array


@kernel
def sweep_lanes(
    rows: SparseRows, tops: Array, states: Array, noise: Noise, temperatures: Floats
) -> bool:
    """A sweep of `states[unit, lane]` at each temperature. Returns whether any unit flipped."""
    flipped = zeros_like(states)
    for sweep in range(len(temperatures)):
        _set_limits(noise, temperatures, sweep)
        for unit in range(len(tops)):
            pull = zeros_like(states)
            for entry in range(rows.starts[unit], rows.starts[unit + 1]):
                pull = pull + (load(states, rows.columns[entry] * LANES) & rows.weights[entry])
            down = load(states, unit * LANES)
            cost = down - ((pull + pull - tops[unit]) ^ down)
            flips = cost <= load(noise.limits, random_below(noise.stream, _VARIATES))
            store(states, unit * LANES, down ^ flips)
            flipped = flipped | flips
    return bool(any_set(flipped))


@kernel
def sweep_one(
    rows: Rows, tops: Array, state: Array, pulls: Array, noise: Noise, temperatures: Floats
) -> bool:
    """A sweep of one state at each temperature. Returns whether any unit flipped."""
    flipped = False
    for sweep in range(len(temperatures)):
        _set_limits(noise, temperatures, sweep)
        place = np.uint64(0)
        for unit in range(len(tops)):
            if unit % LANES == 0:
                place = random_below(noise.stream, _VARIATES)
            down = state[unit]
            cost = ((tops[unit] - 2 * pulls[unit]) ^ down) - down
            if cost <= noise.limits[place + np.uint64(unit % LANES)]:
                state[unit] = ~down
                add_row(rows, unit, pulls, down | 1)
                flipped = True
    return flipped


@kernel
def sum_pulls(rows: Rows, state: Array, pulls: Array) -> None:
    """Add to `pulls` the rows of the units that are down."""
    for unit in range(len(state)):
        if state[unit]:
            add_row(rows, unit, pulls, 1)


@helper
def _set_limits(noise: Noise, temperatures: Floats, sweep: int) -> None:
    """Fill `noise.limits` with the highest s_i h_i at which a unit flips."""
    largest = min(np.iinfo(noise.limits.dtype).max, 2**62)
    half = min(temperatures[sweep] / 2, 1e300)
    if sweep > 0 and temperatures[sweep] == temperatures[sweep - 1]:
        return
    if half == 0:
        for place in range(len(noise.limits)):
            noise.limits[place] = -1
        return
    for place in range(len(noise.limits)):
        variate = noise.variates[place]
        noise.limits[place] = min(half * variate, largest) if variate > 0 else -largest


@functools.cache
def _variates() -> Floats:
    """Evenly spaced quantiles in a fixed random order, with the first few repeated at the end."""
    count = _VARIATES - _SKIPPED
    variates = np.append(-np.log((np.arange(count) + 0.5) / count), np.zeros(_SKIPPED))
    return np.resize(np.random.default_rng(0).permutation(variates), _VARIATES + LANES)
