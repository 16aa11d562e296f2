"""Random numbers inside kernels: SplitMix64 (Steele, Lea and Flood 2014).

A stream is one 64-bit counter, so each probe has its own and threads share nothing.
"""

import os
import threading

import numpy as np

from hopfield.core.aliases import Array, Seed
from hopfield.core.options import generator
from hopfield.core.threads import forks_wait_for
from hopfield.kernels.compiled import helper

_STEP = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_LOW_HALF = np.uint64(0xFFFFFFFF)

_drawing = threading.Lock()
forks_wait_for(_drawing)


def new_streams(rng: Seed, count: int) -> Array:
    """`count` independent streams. Kernels pass one around as a slice of length 1."""
    if rng is None:
        return np.frombuffer(bytearray(os.urandom(8 * count)), np.uint64)
    with _drawing:
        return generator(rng).bit_generator.random_raw(count)


@helper
def scramble(bits: np.uint64) -> np.uint64:
    """A one-to-one hash of 64 bits."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def random_bits(stream: Array) -> np.uint64:
    """The stream's next 64 bits."""
    stream[0] += _STEP
    return scramble(stream[0])


@helper
def random_share(stream: Array) -> float:
    """Uniform from 0 up to 1."""
    return float(np.int64(random_bits(stream) >> np.uint64(11))) * 2.0**-53


@helper
def random_below(stream: Array, bound: int) -> np.uint64:
    """Uniform over 0 to `bound` - 1, for a bound below 2^32."""
    return _scaled(random_bits(stream), bound)


@helper
def shuffle(stream: Array, order: Array) -> None:
    """Fill `order` with a fresh permutation of its indices (Fisher and Yates, inside out)."""
    # Drawn before any is used, the places fill vector lanes. A draw gives two of them.
    counter, pairs = stream[0], len(order) // 2
    for pair in range(pairs):
        counter += _STEP
        bits = scramble(counter)
        order[2 * pair] = _scaled(bits, 2 * pair + 1)
        order[2 * pair + 1] = _scaled(bits >> _HALF, 2 * pair + 2)
    stream[0] = counter
    if len(order) % 2:
        order[-1] = random_below(stream, len(order))
    for last in range(len(order)):
        place = order[last]
        order[last] = order[place]
        order[place] = last


@helper
def _scaled(bits: np.uint64, bound: int) -> np.uint64:
    return ((bits & _LOW_HALF) * (np.uint64(bound) & _LOW_HALF)) >> _HALF
