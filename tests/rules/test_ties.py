"""Rounding decides no tie, and no tiny set of patterns troubles any rule or memory."""

import itertools
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest

import hopfield as hf
from hopfield.memory.contents import contents_of
from hopfield.memory.kinds import KINDS
from hopfield.rules import MPF, RULES, Covariance, Diluted, Hebb, Projection

VARIED = [
    Hebb(decay=0.5),
    Hebb(decay=0.5, self_connections=True),
    Covariance(inhibition=0.25),
    MPF(thresholds=True),
    Diluted("projection", keep=0.8, rng=0),
    Diluted("mpf", keep=0.8, rng=0),
]


@dataclass(frozen=True)
class OwnProjection(Projection):
    """A user's rule that gives factors, which a memory file keeps as a matrix."""


def projector(patterns):
    weights = np.linalg.pinv(patterns) @ patterns
    np.fill_diagonal(weights, 0)
    return weights


def states_of(size):
    return np.array(list(itertools.product([-1, 1], repeat=size)))


def tiny_sets(sizes, most):
    """Every set of up to `most` patterns, repeats included."""
    for size, count in itertools.product(sizes, range(1, most + 1)):
        yield from map(np.array, itertools.combinations_with_replacement(states_of(size), count))


def one_step(net):
    states = states_of(net.size)
    return net.recall(states, update="sync", max_sweeps=1).states


def exact_storkey(patterns):
    size = patterns.shape[1]
    weights = np.full((size, size), Fraction(0))
    for x in patterns.astype(object):
        local = (weights @ x)[:, None] - weights * x
        weights = weights + (np.outer(x, x) - x[:, None] * local.T - local * x) / size
        np.fill_diagonal(weights, Fraction(0))
    return weights


def exact_covariance(patterns):
    cells = (patterns > 0).astype(int).astype(object)
    activity = Fraction(int(cells.sum()), cells.size)
    weights = (cells - activity).T @ (cells - activity)
    np.fill_diagonal(weights, 0)
    return weights / (cells.shape[1] * activity * (1 - activity) or 1), Fraction(1, 2) - activity


def exact_decay(patterns):
    ages = np.arange(len(patterns))[::-1].astype(object)
    weights = (patterns.T.astype(object) * Fraction(1, 2) ** ages) @ patterns.astype(object)
    np.fill_diagonal(weights, 0)
    return weights


def exact_fields(rule, patterns, states):
    if rule == "covariance":
        weights, threshold = exact_covariance(patterns)
        return (states > 0).astype(int).astype(object) @ weights - threshold
    return states.astype(object) @ (exact_storkey if rule == "storkey" else exact_decay)(patterns)


def reloaded(memory):
    return type(memory)._opened(contents_of(memory.kind, memory.snapshot))


@pytest.mark.parametrize("units", ["bipolar", "binary"])
@pytest.mark.parametrize("rule", ["storkey", "projection", "margin", "mpf", MPF(thresholds=True)])
def test_a_unit_that_has_learned_nothing_keeps_its_state(rule, units, tmp_path):
    patterns = [[1, 1, 1], [1, 1, -1]]
    net = hf.Hopfield(patterns, rule=rule, units=units)
    net.save(tmp_path / "net.npz")
    for each in (net, hf.load(tmp_path / "net.npz")):
        for update in ("async", "sync", "greedy", "graded"):
            assert each.recall(patterns, update=update, rng=0).index.tolist() == [0, 1]


def test_storkeys_zero_is_zero():
    assert not hf.Hopfield([[1, 1, 1], [1, 1, -1]], rule="storkey").weights[2].any()


@pytest.mark.parametrize("rule", ["storkey", "covariance", "hebb:decay=0.5"])
def test_ties_are_those_of_exact_fractions(rule):
    random = np.random.default_rng(0)
    larger = (random.choice([-1, 1], random.integers([2, 3], [9, 7])) for _ in range(40))
    for patterns in itertools.chain(tiny_sets([3], 3), larger):
        states = states_of(patterns.shape[1])
        fields = exact_fields(rule, patterns, states)
        wanted = np.where(fields == 0, states, np.where(fields > 0, 1, -1))
        assert np.array_equal(one_step(hf.Hopfield(patterns, rule=rule)), wanted), patterns


@pytest.mark.parametrize("rule", [OwnProjection(), Diluted("projection", keep=1), projector])
def test_a_projector_has_the_same_ties_however_it_is_held(rule):
    for patterns in tiny_sets([3], 2):
        wanted = one_step(hf.Hopfield(patterns, rule="projection"))
        net = hf.Hopfield(patterns, rule=rule)
        assert np.array_equal(one_step(net), wanted), patterns
        assert np.array_equal(one_step(reloaded(net)), wanted), patterns


@pytest.mark.parametrize("rule", ["mpf", MPF(thresholds=True)])
def test_mpf_does_not_depend_on_the_order_of_its_sums(rule):
    random = np.random.default_rng(0)
    for _ in range(60):
        patterns = random.choice([-1, 1], random.integers([2, 3], [7, 7]))
        forward, backward = (hf.Hopfield(x, rule=rule) for x in (patterns, patterns[::-1]))
        assert np.array_equal(one_step(forward), one_step(backward)), patterns


def test_mpf_stops_where_its_flow_is_flat():
    weights = hf.Hopfield([[1, -1, 1], [1, 1, 1]], rule="mpf").weights
    assert 1 < weights[0, 2] < 200
    assert not weights[1].any()


def test_given_weights_keep_their_own_precision_at_any_spread():
    net = hf.Hopfield.from_weights([[0, 0.5, 0], [0.5, 0, 0], [1e-20, 0, 0]])
    for each in (net, reloaded(net)):
        assert each.recall([1, 1, -1], rng=0).states.tolist() == [1, 1, 1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rule", [*RULES, *VARIED], ids=str)
def test_every_rule_takes_every_tiny_set(rule):
    for patterns in tiny_sets([1, 2, 3], 3):
        net = hf.Hopfield(patterns, rule=rule)
        assert np.isfinite(net.weights).all(), patterns
        assert np.array_equal(one_step(net), one_step(reloaded(net))), patterns
        out = net.recall(patterns, update="graded", rng=0)
        assert (out.status == "fixed_point").all(), patterns


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", KINDS.values(), ids=KINDS)
def test_every_memory_takes_every_tiny_set_or_says_why_not(model):
    for rule in [None, *RULES] if "rule" in model.options else [None]:
        options = {"rule": rule} if rule else {}
        for patterns in tiny_sets([1, 2, 3], 2):
            sides = (patterns, -patterns[::-1]) if model.holds == "pairs" else (patterns,)
            try:
                memory = model.build(*sides, shape=patterns.shape[1], **options)
            except hf.HopfieldError:
                continue
            out = reloaded(memory).recall(patterns, rng=0)
            assert len(out.match) == len(memory.stable) == len(patterns), (rule, patterns)


def test_a_weight_that_is_truly_zero_is_shown_as_zero():
    thirds = np.tile(np.eye(3, dtype=int), 50) * 2 - 1
    alike = np.equal.outer(np.arange(150) % 3, np.arange(150) % 3)
    assert np.array_equal(hf.BAM(thirds, thirds).weights != 0, alike)
    assert np.array_equal(hf.Hopfield(thirds).weights != 0, alike & ~np.eye(150, dtype=bool))

    sparse = hf.random_patterns(5, 150, activity=0.2, rng=0)
    fifths = np.where(sparse > 0, 4, -1)
    weights = hf.Hopfield(sparse, rule=Covariance(0.2)).weights
    assert np.array_equal(weights != 0, (fifths.T @ fifths != 0) & ~np.eye(150, dtype=bool))
