"""Worked examples from textbooks, and the smallest cases of faults that other packages had."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hopfield as hf
from tests.oracles import signs

PLAIN_SUM = hf.rules.Hebb(scale="none")
UPDATES = ["async", "random", "sequential", "sync", "greedy", "graded"]


def test_three_units():
    net = hf.Hopfield(signs("+-+ -+-"), rule="hebb")
    assert_array_equal(net.weights, [[0, -1, 1], [-1, 0, -1], [1, -1, 0]])
    scaled = hf.Hopfield(signs("+-+ -+-"), rule=hf.rules.Hebb(scale="neurons"))
    assert [(a.energy, a.basin_size) for a in hf.attractors(scaled)] == [(-2, 4), (-2, 4)]


def test_all_on_and_all_off():
    assert_array_equal(hf.Hopfield(signs("+++ ---"), rule="hebb").weights, 1 - np.eye(3))


def test_plain_sum():
    net = hf.Hopfield(signs("+-+-+- -+-+-+ ++++++ ------"), rule=PLAIN_SUM)
    assert_array_equal(net.weights, 4 * (np.add.outer(*[range(6)] * 2) % 2 == 0) - 4 * np.eye(6))
    assert_array_equal(net.recall(signs("+++-+-"), update="sync").states, signs("+-+-+-"))


@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize("rule", ["hebb", None])
def test_a_zero_is_filled_in(rule, update):
    out = hf.Hopfield(signs("+-+--"), rule=rule).recall([1, 0, 1, -1, -1], update=update)
    assert_array_equal(out.states, [1, -1, 1, -1, -1])


@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize(("tie", "expected"), [("up", [1, 1, 1]), ("keep", [0, 1, 0])])
def test_ties(tie, expected, update):
    net = hf.Hopfield.from_weights(np.zeros((3, 3)), units="binary", tie=tie)
    assert_array_equal(net.recall([0, 1, 0], update=update).states, expected)


def test_fausett():
    net = hf.Hopfield([1, 1, 1, 0], rule=PLAIN_SUM, units="binary")
    probe = [0, 0, 1, 0]
    out = net.recall(probe, external_input=probe, order=[0, 3, 2, 1], record="updates")
    assert_array_equal(out.states, [1, 1, 1, 0])
    assert [step[1:4] for step in out.updates[:4]] == [(0, 1, 1), (3, -2, 0), (2, 2, 1), (1, 2, 1)]


@pytest.mark.parametrize("rule", ["hebb", None])
def test_the_probe_is_left_alone(rule):
    probe = signs("-+++----").astype(np.int8)
    assert hf.Hopfield(signs("++++---- ++--++--"), rule=rule).recall(probe).index == 0
    assert_array_equal(probe, signs("-+++----"))


@pytest.mark.parametrize("rule", ["hebb", "projection", None])
def test_fields_of_exactly_zero(rule):
    out = hf.Hopfield(signs("+++"), rule=rule).recall([signs("++-")] * 20, rng=0)
    assert (out.states == 1).all()


def test_a_cycle_is_seen_at_once():
    out = hf.Hopfield(signs("++--"), rule="hebb").recall(signs("++++"), update="sync")
    assert (out.status, out.sweeps) == ("cycle", 2)


def test_an_ambiguous_probe():
    net = hf.Hopfield(signs("++++---- ++--++-- ++++----"))
    assert_array_equal(net.recall(signs("++?????? +++?????")).ambiguous, [True, False])


def test_many_copies_do_not_overflow():
    pattern = signs("+--+-+++").astype(np.int8)
    net = hf.Hopfield([pattern] * 200, rule=PLAIN_SUM)
    assert net.weights[0, 3] == 200
    assert net.recall(signs("---+-+++")).index == 0
