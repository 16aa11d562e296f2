"""The network's interface: codings, shapes, changes, errors, and real data under defaults."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import hopfield as hf
from benchmarks.harness import letters, random_patterns
from tests.oracles import signs

TWO = signs("++++---- ++--++--")
CODINGS = [(-1, 1, "int8"), (-1, 1, "float32"), (0, 1, "int64"), (0, 255, "uint8"), (0, 1, "bool")]


def coded(values, coding):
    return np.where(values > 0, coding[1], coding[0]).astype(coding[2])


def share_recalled(patterns, probes, repeats):
    states = hf.Hopfield(patterns).recall(probes, rng=0).states
    return (states == patterns.repeat(repeats, 0)).reshape(len(probes), -1).all(axis=1).mean()


@pytest.mark.parametrize("data", ["digits", "random", "letters"])
def test_the_default_restores_real_and_crowded_data(data, mnist):
    patterns, least = {
        "digits": (mnist[0][:200] > 127, 0.98),
        "random": (random_patterns(200, 400), 0.95),
        "letters": (letters(), 0.98),
    }[data]
    assert share_recalled(patterns, hf.corrupt(patterns.repeat(4, 0), 0.15, rng=0), 4) >= least


def test_the_default_completes_half_a_digit(mnist):
    patterns = mnist[0][:200] > 127
    probes = np.ma.masked_array(patterns)
    probes[:, 14:] = np.ma.masked
    assert share_recalled(patterns, probes, 1) >= 0.98


def test_hebb_holds_no_letter_and_the_default_holds_all():
    assert not hf.Hopfield(letters(), rule="hebb").stable.any()
    assert hf.Hopfield(letters()).stable.all()


@pytest.mark.parametrize("stored", CODINGS)
@pytest.mark.parametrize("given", CODINGS)
def test_a_probe_in_any_coding_is_answered_in_the_patterns_own(stored, given):
    net = hf.Hopfield(coded(TWO, stored).reshape(2, 2, 4))
    for shape in [(2, 4), (8,), (1, 8), (1, 2, 4)]:
        states = net.recall(coded(signs("-+++----"), given).reshape(shape), zero="off").states
        assert_array_equal(states, coded(TWO[0], stored).reshape(shape), strict=True)
    assert_array_equal(net.patterns, coded(TWO, stored).reshape(2, 2, 4), strict=True)


def test_any_memory_layout_gives_the_same_recall():
    patterns = random_patterns(5, 70)
    net, probes = hf.Hopfield(np.asfortranarray(patterns)), hf.corrupt(patterns, 0.1, rng=0)
    frozen = probes.copy()
    frozen.flags.writeable = False
    for layout in (np.asfortranarray(probes), probes.repeat(2, 1)[:, ::2], frozen):
        assert_array_equal(net.recall(layout).states, patterns)


def test_one_probe_gives_scalars_and_an_empty_batch_gives_empty_arrays():
    net = hf.Hopfield(TWO, ["a", "b"])
    scalars = net.recall(TWO[1]).scalars()
    assert scalars.items() >= {"status": "fixed_point", "index": 1, "label": "b"}.items()
    empty = net.recall(np.empty((0, 8)))
    assert (empty.states.shape, empty.status.shape) == ((0, 8), (0,))


def test_overlaps_count_unknown_cells_as_zero():
    assert_array_equal(hf.Hopfield(TWO).overlaps(signs("++++????")), [0.5, 0])


def test_each_probe_may_have_its_own_external_input():
    inputs = np.array([[1, -1], [-1, 1], [1, 1]])
    net = hf.Hopfield.from_weights(np.zeros((2, 2)))
    assert_array_equal(net.recall(-np.ones((3, 2)), external_input=inputs).states, inputs)


@pytest.mark.parametrize("rule", ["hebb", "projection", None])
@given(st.integers(0, 2**32))
def test_add_and_forget_are_the_same_as_building_afresh(rule, seed):
    patterns, labels = random_patterns(5, 20, seed), list("abcbd")
    net = hf.Hopfield(patterns[:2], labels[:2], rule=rule)
    net.recall(patterns)
    net.add(patterns[2:] > 0, labels[2:])
    assert_allclose(net.weights, hf.Hopfield(patterns, rule=rule).weights)
    net.forget(label="b")
    net.forget(index=-1)
    afresh = hf.Hopfield(patterns[[0, 2]], rule=rule)
    assert net.labels == ["a", "c"]
    assert_array_equal(net.recall(patterns, rng=0).states, afresh.recall(patterns, rng=0).states)


def test_a_failed_change_changes_nothing():
    net = hf.Hopfield(TWO, ["a", "b"])
    with pytest.raises(hf.CapacityError, match=r'hf\.store.*rule="hebb"'):
        net.add(random_patterns(30, 8))
    with pytest.raises(hf.InputError, match="no pattern is labelled 'c'"):
        net.forget(label=["a", "c"])
    assert net.labels == ["a", "b"]
    assert_array_equal(net.weights, hf.Hopfield(TWO).weights)


def test_a_network_can_be_copied_and_sent_to_another_process():
    net = hf.Hopfield(TWO)
    net.recall(TWO)
    for twin in (copy.deepcopy(net), pickle.loads(pickle.dumps(net))):
        assert_array_equal(twin.recall(TWO).index, [0, 1])


def test_a_huge_network_recalls_but_refuses_its_matrix():
    patterns = random_patterns(3, 2**17)
    net = hf.Hopfield(patterns, rule="hebb")
    assert net.recall(hf.corrupt(patterns[1], 0.3, rng=0)).index == 1
    with pytest.raises(hf.LimitError, match=r"137\.4 GB"):
        _ = net.weights


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hf.Hopfield([]), "no patterns"),
        (lambda: hf.Hopfield([[1, -1], [1]]), "rows of one size"),
        (lambda: hf.Hopfield([[1, 0, -1]]), "mixed codings"),
        (lambda: hf.Hopfield([[1, 0, 7]]), r"patterns\[0, 2\] is 7"),
        (lambda: hf.Hopfield([[1, np.nan, -1]]), r"patterns\[0, 1\] is NaN"),
        (lambda: hf.Hopfield(np.eye(4)), r"shape=\(4, 4\)"),
        (lambda: hf.Hopfield(TWO, labels=["a"]), "1 label for 2 patterns"),
        (lambda: hf.Hopfield(TWO, rule="heb"), "choose from 'hebb'"),
        (lambda: hf.Hopfield(TWO, tie="down"), "choose from 'keep', 'up'"),
        (lambda: hf.Hopfield.from_weights([[0, np.nan], [0, 0]]), r"weights\[0, 1\] is NaN"),
        (lambda: hf.Hopfield.from_weights([[0, 1]]), "square"),
        (lambda: hf.Hopfield.from_weights(np.eye(2)).add([1, 1]), "no patterns"),
        (lambda: hf.Hopfield(TWO).recall([1] * 7), "probe has 7 cells, but .* have 8"),
        (lambda: hf.Hopfield(TWO).recall(np.maximum(TWO, 0)), "zero="),
        (lambda: hf.Hopfield(TWO > 0).recall([1, 0, -1, 1] * 2), "zero="),
        (lambda: hf.Hopfield(TWO).recall(TWO, update="all"), "choose from 'async'"),
        (lambda: hf.Hopfield(TWO).recall(TWO, order=[0, 8]), "each from 0 to 7"),
        (lambda: hf.Hopfield(TWO).recall(TWO, temperature=1), "max_sweeps="),
        (lambda: hf.Hopfield(TWO).recall(TWO, threads=0), "threads="),
        (lambda: hf.Hopfield(TWO).recall(TWO, rng=-1), "rng="),
        (
            lambda: hf.Hopfield(TWO, rule="hebb").recall(TWO, temperature=1, max_sweeps=1),
            'rule="hebb:scale=neurons"',
        ),
    ],
)
def test_bad_input_gets_one_line_that_names_the_fix(call, message):
    with pytest.raises(hf.HopfieldError, match=message) as caught:
        call()
    assert isinstance(caught.value, ValueError)
    assert "\n" not in str(caught.value)
