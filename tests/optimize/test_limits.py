"""An array that costs nothing to make, but could never be read, is refused unread."""

import dimod
import numpy as np
import pytest
from scipy import sparse

import hopfield as hf
from hopfield.integrations.dimod import HopfieldSampler

SAMPLE = HopfieldSampler().sample
BQM = dimod.BQM({"a": 1}, {"ab": -1}, 0, "SPIN")
CALLS = {
    "Q": hf.solve_qubo,
    "adjacency": hf.solve_maxcut,
    "J": lambda huge: hf.solve_ising(J=huge),
    "h": lambda huge: hf.solve_ising(J=np.eye(2), h=huge),
    "points": hf.solve_tsp,
    "distances": lambda huge: hf.solve_tsp(distances=huge),
    "beta_schedule": lambda huge: SAMPLE(BQM, beta_schedule=huge),
    "beta_range": lambda huge: SAMPLE(BQM, beta_range=huge),
    "initial_states": lambda huge: SAMPLE(BQM, initial_states=huge),
}
HUGE = {
    "floats": lambda: np.broadcast_to(1.0, (10**6, 10**6)),
    "bools": lambda: np.broadcast_to(True, (10**6, 10**6)),
    "objects": lambda: np.broadcast_to(np.array(1, object), (10**6, 10**6)),
    "long": lambda: np.broadcast_to(1.0, (10**12, 2)),
    "one row many times": lambda: [[1] * 10**5] * 10**6,
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("form", HUGE)
def test_a_huge_view_is_refused(name, form):
    with pytest.raises(hf.LimitError, match=f"^{name} would take"):
        CALLS[name](HUGE[form]())


def test_a_huge_sparse_h_is_refused():
    with pytest.raises(hf.LimitError, match=r"^h would take"):
        CALLS["h"](sparse.coo_array((1, 10**12)))


@pytest.mark.parametrize(
    "options", [{"num_reads": 10**12}, {"num_sweeps": 10**12, "beta_range": (1, 2)}]
)
def test_huge_counts_for_the_sampler_are_refused(options):
    with pytest.raises(hf.LimitError, match=next(iter(options))):
        SAMPLE(BQM, **options)


def test_a_small_view_is_solved():
    assert hf.solve_qubo(np.broadcast_to(-1, (5, 5)), sweeps=5, reads=1).value == -25


def test_an_array_that_the_caller_holds_is_solved_past_the_limit(monkeypatch):
    monkeypatch.setattr("hopfield.core.errors.MAX_BYTES", 10**5)
    Q = np.full((200, 200), -1, np.int8)
    assert hf.solve_qubo(Q.T, sweeps=5, reads=1).value == -(200**2)
    with pytest.raises(hf.LimitError, match="whole NumPy array"):
        hf.solve_qubo(np.broadcast_to(Q[0], Q.shape))
