"""A forest's move against brute force, and chains and trees."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import hopfield as hf
from hopfield.optimize.ising import forests
from hopfield.optimize.ising.network import sparse_rows


@given(st.integers(0, 2**32), st.integers(1, 10), st.sampled_from([0.15, 0.3, 0.8]))
def test_a_move_is_the_best_of_all_that_its_members_can_make(seed, size, density):
    rng = np.random.default_rng(seed)
    W = np.triu(rng.integers(-9, 10, (size, size)) * (rng.random((size, size)) < density), 1)
    W, b, before = W + W.T, rng.integers(-5, 6, size), rng.choice(np.int8([-1, 1]), size)
    after, parents = before.copy(), np.empty(size, np.int32)
    forest = parents, np.empty(size, np.uint32), np.empty(size)
    fell = forests.move(sparse_rows(W * 1.0), b * 1.0, after, seed % size, forest)

    def energy(s):
        return -s @ W @ s / 2 - b @ s

    member = parents >= 0
    choices = [(-1, 1) if free else (spin,) for free, spin in zip(member, before, strict=True)]
    assert energy(after) == min(map(energy, np.array(list(itertools.product(*choices)))))
    assert (after == before)[~member].all()
    assert fell == (energy(after) < energy(before))


@pytest.mark.parametrize("size", [2, 20, 150, 999, 1000, 5000])
@pytest.mark.parametrize("shape", ["chain", "tree"])
@pytest.mark.parametrize("real", [False, True])
def test_chains_and_trees_are_solved_at_any_size_and_in_any_numbering(size, shape, real):
    rng = np.random.default_rng(0)
    names, children = rng.permutation(size), np.arange(1, size)
    parents = children - 1 if shape == "chain" else rng.integers(children)
    weights = rng.normal(size=size - 1) if real else rng.choice([-1, 1], size - 1)
    J = sparse.coo_array((weights, (names[children], names[parents])), shape=(size, size))
    found = hf.solve_ising(J=J + J.T, sweeps=2, reads=1, rng=0)
    assert found.value == pytest.approx(-abs(weights).sum(), rel=1e-12)


def test_a_chain_with_fields_matches_viterbi():
    J, h = np.random.default_rng(0).normal(size=(2, 500)) * [[1], [0.1]]
    spins = np.array([-1, 1])
    lowest = -h[0] * spins
    for coupling, field in zip(J[:-1], h[1:], strict=True):
        lowest = (lowest - coupling * np.outer(spins, spins)).min(axis=1) - field * spins
    found = hf.solve_ising(J=np.diag(J[:-1], 1), h=h, sweeps=2, reads=1, rng=0)
    assert found.value == pytest.approx(lowest.min(), rel=1e-12)
