"""A user's own function as the rule."""

import threading

import numpy as np
import pytest

import hopfield as hf
from benchmarks.harness import random_patterns

PATTERNS = random_patterns(4, 60)


def clipped(patterns):
    return np.sign(patterns.T @ patterns) * (1 - np.eye(patterns.shape[1]))


@pytest.mark.parametrize("update", ["async", "graded"])
def test_the_function_sees_signs_and_its_weights_recall(update):
    pictures = (PATTERNS > 0).reshape(4, 6, 10)
    net = hf.Hopfield(pictures[:3], rule=clipped)
    net.add(pictures[3])
    assert np.array_equal(net.weights, clipped(PATTERNS))
    probes = hf.corrupt(pictures, noise=0.1, rng=0)
    assert np.array_equal(net.recall(probes, update=update, rng=0).states, pictures)


def test_after_loading_it_recalls_but_cannot_learn(tmp_path):
    hf.Hopfield(PATTERNS, rule=clipped).save(tmp_path / "net.npz")
    net = hf.load(tmp_path / "net.npz")
    for change in (lambda: net.add(-PATTERNS[0]), lambda: net.forget(index=0)):
        with pytest.raises(hf.InputError, match="build it afresh"):
            change()
    assert np.array_equal(net.weights, clipped(PATTERNS))
    assert net.recall(PATTERNS, rng=0).index.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("weights", [None, np.eye(3), np.full((60, 60), np.nan), "weights"])
def test_what_is_no_weight_matrix_is_refused(weights):
    with pytest.raises(hf.InputError, match="the rule's weights"):
        hf.Hopfield(PATTERNS, rule=lambda patterns: weights)


def test_a_method_of_an_object_that_cannot_be_copied_will_do():
    class Trainer:
        def __init__(self):
            self.lock = threading.Lock()

        def train(self, patterns):
            return clipped(patterns)

    assert "rule='custom'" in repr(hf.Hopfield(PATTERNS, rule=Trainer().train))
