"""Which memory `hf.store` picks, and what it says."""

import numpy as np
import pytest

import hopfield as hf
from benchmarks.harness import random_patterns
from hopfield.memory.kinds import KINDS
from hopfield.memory.scoring import stable_count, stable_sample
from hopfield.patterns.samples import letters


@pytest.mark.parametrize(
    ("patterns", "model", "reason"),
    [
        (letters()[0], "hopfield", "in a trial"),
        (random_patterns(70, 100), "dense", "and the pairwise network"),
        (random_patterns(200, 100), "dense", "too many"),
        (random_patterns(1001, 2000), "dense", "above 1,000 patterns"),
        (np.array([[0, 255, 0]], np.uint8), "hopfield", "in a trial"),
        (np.array([[0, 128, 255]], np.uint8), "modern", "not binary"),
        (np.array([[-1, 0, 1]]), "modern", "not binary"),
    ],
)
def test_it_picks_by_the_data_and_says_why(patterns, model, reason, caplog):
    caplog.set_level("INFO", "hopfield")
    memory = hf.store(patterns, iter(range(len(patterns))))
    assert memory.model == model
    assert reason in caplog.text
    assert np.array_equal(memory.patterns, patterns)
    assert memory.labels == list(range(len(patterns)))


@pytest.mark.parametrize(
    ("options", "model"),
    [
        ({"rule": "hebb"}, "hopfield"),
        ({"tie": "up", "rng": 0}, "hopfield"),
        ({"degree": 3, "rule": None}, "dense"),
        ({"separation": "sparsemax"}, "modern"),
        ({"model": "dense", "rng": 0}, "dense"),
    ],
)
def test_an_option_implies_its_model(options, model):
    assert hf.store(random_patterns(2, 30), **options).model == model


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rule": "hebb", "degree": 3}, "degree= is for the dense memory, but rule= was given"),
        ({"model": "modern", "rule": "hebb"}, "rule= is for the pairwise network"),
        ({"dgree": 3}, "dgree= is not an option here"),
        ({"model": "bam"}, "model= cannot be"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, message):
    with pytest.raises(hf.InputError, match=message):
        hf.store(random_patterns(2, 30), **options)


def test_a_square_array_needs_a_shape():
    picture = np.random.default_rng(0).random((5, 5))
    with pytest.raises(hf.InputError, match="one picture"):
        hf.store(picture)
    assert [hf.store(picture, shape=shape).count for shape in ((5, 5), 5)] == [1, 5]


@pytest.mark.parametrize("model", ["dense", "modern"])
def test_stability_is_counted_on_a_sample_of_a_large_memory(model):
    patterns = random_patterns(1500, 100)
    patterns[750:] = patterns[:750]
    assert stable_sample(hf.store(patterns, model=model)).count() == 1000
    assert "Stable: 1,000 of a sample of 1,000" in str(hf.check(hf.store(patterns, model=model)))
    assert stable_count(stable_sample(hf.store(patterns[:30], model=model))) == "30 of 30"


def test_an_overloaded_network_counts_none_stable():
    assert not stable_sample(hf.Hopfield(random_patterns(1100, 300), rule="hebb")).any()


def test_an_unknown_keyword_gets_the_usual_error():
    for build in (hf.store, hf.Hopfield):
        with pytest.raises(TypeError, match="dgree= is not an option here; choose from patterns="):
            build(random_patterns(2, 30), dgree=3)


@pytest.mark.parametrize("model", [kind.name for kind in KINDS.values() if kind.holds != "pairs"])
def test_every_model_of_single_patterns_can_be_named(model):
    assert hf.store(random_patterns(2, 30), model=model).model == model


def test_options_narrow_the_choice_together():
    assert hf.store(random_patterns(2, 30), rule="hebb", gain=5).model == "continuous"
