"""What holds for every kind of memory alike."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hopfield as hf

LETTERS, NAMES = hf.letters(24)
BITS, NAMES, EACH = LETTERS[:6], NAMES[:6], np.arange(6)
CODED = {"bool": BITS, "0/1": BITS * 1.0, "0/255": BITS * np.uint8(255), "-1/+1": BITS * 2 - 1}
KINDS = {
    "hopfield": hf.Hopfield,
    "dense": hf.DenseMemory,
    "modern": hf.ModernHopfield,
    "continuous": hf.ContinuousHopfield,
    "bam": lambda patterns, **options: hf.BAM(patterns, LETTERS[6:12], **options),
    "hetero": lambda patterns, **options: hf.HeteroMemory(patterns, LETTERS[6:12], **options),
}

pytestmark = pytest.mark.parametrize("kind", KINDS)


@pytest.mark.parametrize("stored", CODED)
def test_a_probe_with_hidden_cells_may_come_in_any_coding(kind, stored):
    memory = KINDS[kind](CODED[stored])
    probes = [hf.corrupt(given, noise=0.05, hide=0.2, rng=0) for given in CODED.values()]
    probes.append(np.ma.masked_array(BITS, np.isnan(probes[0])))
    for probe in [*probes, BITS]:
        assert_array_equal(memory.recall(probe, rng=0).index, EACH)


def test_a_zero_that_looks_like_a_mistake_is_asked_about(kind):
    memory = KINDS[kind](CODED["-1/+1"])
    with pytest.raises(hf.InputError, match="zero="):
        memory.recall(CODED["0/1"])
    assert_array_equal(memory.recall(CODED["0/1"], zero="off").index, EACH)


def test_it_can_be_sent_to_another_process(kind):
    memory = KINDS[kind](BITS, labels=NAMES)
    memory.recall(BITS)
    assert list(pickle.loads(pickle.dumps(memory)).recall(BITS).label) == NAMES


def test_an_unknown_option_is_an_error_that_lists_the_known_ones(kind):
    with pytest.raises(hf.HopfieldError, match=r"lables= is not an option.*labels="):
        KINDS[kind](BITS, lables=NAMES)
    with pytest.raises(TypeError, match=r"seed= is not an option.*rng="):
        KINDS[kind](BITS).recall(BITS, seed=0)
