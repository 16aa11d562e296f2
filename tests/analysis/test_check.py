"""`hf.check` on memories whose faults are known."""

import numpy as np
import pytest

import hopfield as hf
from benchmarks.harness import random_patterns
from hopfield.patterns.samples import letters


def test_a_lightly_loaded_memory_is_sound():
    report = hf.check(hf.Hopfield(random_patterns(4, 200), rule="hebb"))
    assert report.stable.all()
    assert (report.survives >= 0.25).all()
    assert (report.overloaded, report.advice) == (False, [])


def test_what_a_pattern_survives_agrees_with_plain_recalls():
    patterns = random_patterns(40, 100)
    net = hf.Hopfield(patterns, rule="projection")
    for index, level in enumerate(hf.check(net, probes=50).survives[:5]):
        for noise, is_survived in ((level, True), (level + 0.1, False)):
            probes = hf.corrupt(np.tile(patterns[index], (300, 1)), noise, rng=0)
            assert (np.mean(net.recall(probes, rng=0).index == index) > 0.8) == is_survived


def test_hebb_on_letters_is_overloaded_and_the_advice_works():
    patterns, names = letters(16)
    report = hf.check(hf.Hopfield(patterns, names, rule="hebb"))
    assert report.overloaded
    assert not report.stable.any()
    assert not report.survives.any()
    assert "correlated" in report.advice[0]
    assert "Use hf.Hopfield(patterns)" in report.advice[-1]
    assert not hf.check(hf.Hopfield(patterns, names)).overloaded


def test_too_many_random_patterns_are_blamed_on_the_load():
    advice = hf.check(hf.Hopfield(random_patterns(95, 100), rule="hebb"), sample=10).advice
    assert len(advice) == 2
    assert "0.138" in advice[0]
    assert "hf.DenseMemory" in advice[1]


def twins():
    patterns = random_patterns(5, 100)
    patterns[3] = patterns[1]
    patterns[3, :2] *= -1
    return patterns


def test_near_twins_are_confused():
    report = hf.check(hf.DenseMemory(twins(), list("abcde")), probes=100)
    early = {(one.pattern, one.taken_for) for one in report.confusions if one.noise < 0.3}
    assert early == {(1, 3), (3, 1)}
    assert "b is taken for d" in str(report)


def test_copies_and_namesakes_are_not_confused():
    report = hf.check(hf.DenseMemory(twins(), list("abcbe")), probes=100)
    assert not [one for one in report.confusions if {one.pattern, one.taken_for} == {1, 3}]
    assert (hf.check(hf.Hopfield(random_patterns(3, 100)[[0, 1, 2, 0]])).survives > 0.2).all()


@pytest.mark.parametrize(
    "build",
    [
        lambda x: hf.Hopfield((x > 0).astype(np.uint8) * 255),
        lambda x: hf.Hopfield(x > 0, rule=lambda p: p.T @ p - len(p) * np.eye(p.shape[1])),
        lambda x: hf.DenseMemory(x.reshape(-1, 10, 10), degree=3),
        lambda x: hf.ModernHopfield(x + np.random.default_rng(0).normal(0, 0.1, x.shape)),
        lambda x: hf.ContinuousHopfield(x, activation="logistic"),
        lambda x: hf.BAM(x, x[:, ::-1]),
        lambda x: hf.HeteroMemory(x, np.eye(2)[[0, 1, 0]]),
    ],
)
def test_every_kind_of_memory(build):
    report = hf.check(build(random_patterns(3, 100)))
    assert report.stable.all()
    assert (report.survives >= 0.15).all()


def test_a_large_memory_is_sampled_and_says_so():
    report = hf.check(hf.Hopfield(random_patterns(30, 200)), sample=4)
    assert (len(report.stable), np.isfinite(report.survives).sum()) == (30, 4)
    assert "sample of 4" in str(report)


def test_the_report_repeats_for_any_threads():
    net = hf.Hopfield(random_patterns(12, 100), rule="hebb")
    assert str(hf.check(net, threads=1)) == str(hf.check(net, threads=2))


def test_labels_cannot_steer_a_terminal():
    assert "\x1b" not in str(hf.check(hf.Hopfield(random_patterns(2, 30), ["\x1b[2J", "b"])))


@pytest.mark.parametrize("thing", [hf.Hopfield.from_weights(np.zeros((3, 3))), np.ones((2, 3))])
def test_what_has_no_patterns_is_refused(thing):
    with pytest.raises(hf.InputError, match=r"hf\."):
        hf.check(thing)
