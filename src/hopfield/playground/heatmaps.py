"""Weights, overlaps and the state graph as pictures. A large network builds no matrix for them."""

import itertools
import math
from typing import Any

import numpy as np

import hopfield as hf
from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import InputError, LimitError
from hopfield.core.threads import single_threaded_blas
from hopfield.core.weights import Weights
from hopfield.dynamics.plan import UPDATES
from hopfield.memory.memory import Memory
from hopfield.playground.bounds import MAX_COMPARED_PATTERNS, MAX_GRAPHED_UNITS, MAX_WRITTEN_UNITS
from hopfield.playground.grid import encode_signed
from hopfield.playground.view import MemoryView

_MAX_CELLS_READ = 2**21
_FULL_COLOUR_PERCENTILE = 99
_ROUNDING = 1e-12


def matrix_picture(weights: Weights) -> dict[str, Any]:
    """W[to, from], among every `stride`-th unit; for a small network, with its `values`."""
    # A stride that shared a factor with the pictures' width would miss most of their columns.
    strides = itertools.count(math.ceil(weights.size**2 / _MAX_CELLS_READ))
    stride = next(stride for stride in strides if math.gcd(stride, weights.size) == 1)
    units = np.arange(0, weights.size, stride)
    matrix = _outgoing(weights, units)[:, units].T
    values = matrix.tolist() if weights.size <= MAX_WRITTEN_UNITS else None
    return _picture(matrix) | {"side": len(units), "stride": stride, "values": values}


def unit_picture(weights: Weights, unit: int) -> dict[str, Any]:
    """The weights from one unit to all."""
    outgoing = _outgoing(weights, np.array([unit]))[0]
    return _picture(outgoing) | {"values": outgoing.tolist()}


def overlaps_picture(memory: Memory) -> dict[str, Any]:
    """The overlaps among a memory's first patterns."""
    if memory.patterns is None:
        raise InputError("a network from weights has no patterns to compare")
    first = slice(MAX_COMPARED_PATTERNS)
    overlaps = memory.overlaps(memory.patterns[first])[:, first]
    return {"levels": encode_signed(overlaps), "values": overlaps.round(3).tolist()}


def whole_matrix(weights: Weights) -> Floats:
    """W[to, from], of a small network."""
    return _outgoing(weights, np.arange(weights.size)).T


def _outgoing(weights: Weights, units: Array) -> Floats:
    alone = (units[:, None] == np.arange(weights.size)).astype(np.float64)
    with single_threaded_blas:
        outgoing = weights.sums(alone) / weights.divisor
    return np.where(abs(outgoing) < _ROUNDING * abs(outgoing).max(initial=1), 0.0, outgoing)


def _picture(weights: Floats) -> dict[str, Any]:
    """`reach` gets the full colour. It passes over the few largest, which would pale the rest."""
    sizes = np.abs(weights)
    reach = float(np.percentile(sizes, _FULL_COLOUR_PERCENTILE, method="higher") or sizes.max())
    return {"levels": encode_signed(weights / (reach or 1)), "reach": reach}


def graph_picture(view: MemoryView, update: str | None) -> dict[str, Any]:
    """Each state with its energy, and each move that a frame of a recall may make.

    Units that take turns are shown one update at a time, whatever their order. Those moves are the
    random dynamics'.
    """
    if view.grid.size > MAX_GRAPHED_UNITS:
        raise LimitError(f"the page draws the states of up to {MAX_GRAPHED_UNITS} units")
    network = view.pairwise
    at_once = update is not None and UPDATES[update].simultaneous
    graph = hf.state_graph(network, update if update and at_once else "random")
    return {
        "states": [encode_signed(state) for state in graph.states],
        # Rounding must not split a level of energy in two.
        "energies": graph.energies.round(9).tolist(),
        "moves": [
            [int(start), int(end)] for start, end in zip(*graph.transitions.nonzero(), strict=True)
        ],
        "at_once": at_once,
    }
