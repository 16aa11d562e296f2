"""A guessed name gets an error that gives the right one."""

import copy
import pickle
import re

import pytest

import hopfield as hf
from hopfield.memory.hints import IN_MEMORY, IN_PACKAGE
from tests.oracles import signs

TWO = signs("++++---- ++--++--")


@pytest.mark.parametrize(
    ("guess", "right"),
    [("HopfieldNetwork", "hf.Hopfield("), ("train", "hf.store("), ("atractors", "attractors?")],
)
def test_a_guess_in_the_package(guess, right):
    with pytest.raises(AttributeError, match=re.escape(right)):
        getattr(hf, guess)


@pytest.mark.parametrize("model", [hf.Hopfield, hf.DenseMemory, hf.ModernHopfield])
@pytest.mark.parametrize(
    ("guess", "right"),
    [("train", ".add("), ("fit", ".add("), ("predict", ".recall("), ("recal", "recall?")],
)
def test_a_guess_on_a_memory(model, guess, right):
    with pytest.raises(AttributeError, match=re.escape(right)):
        getattr(model(TWO), guess)


def test_all_advice_names_what_exists():
    net = hf.Hopfield(TWO)
    for advice in [*IN_PACKAGE.values(), *IN_MEMORY.values()]:
        assert all(hasattr(hf, name) for name in re.findall(r"hf\.(\w+)", advice))
        assert all(hasattr(net, name) for name in re.findall(r"(?:use |with |\))\.(\w+)", advice))


def test_a_property_keeps_its_own_reason():
    with pytest.raises(AttributeError, match="has no weight matrix"):
        _ = hf.DenseMemory(TWO).weights


def test_a_memory_is_still_copied_and_pickled():
    net = hf.Hopfield(TWO, ["a", "b"])
    for twin in (copy.deepcopy(net), pickle.loads(pickle.dumps(net))):
        assert twin.recall(TWO[1]).label == "b"
