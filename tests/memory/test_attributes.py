"""A memory says why it lacks a property, and can be copied."""

import copy
import pickle

import pytest

import hopfield as hf
from tests.oracles import signs

TWO = signs("++++---- ++--++--")


def test_a_property_keeps_its_own_reason():
    with pytest.raises(AttributeError, match="has no weight matrix"):
        _ = hf.DenseMemory(TWO).weights


def test_a_memory_is_still_copied_and_pickled():
    net = hf.Hopfield(TWO, ["a", "b"])
    for twin in (copy.deepcopy(net), pickle.loads(pickle.dumps(net))):
        assert twin.recall(TWO[1]).label == "b"
