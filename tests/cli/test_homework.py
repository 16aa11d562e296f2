"""What a student with lecture notes types, and is told."""

import json

import numpy as np
import pytest

import hopfield as hf
from hopfield.cli.sources import typed_probes

THREE = [[1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]]


@pytest.fixture(autouse=True)
def _three(tmp_path):
    np.savetxt(tmp_path / "three.csv", THREE, "%d", ",")


def test_a_small_exercise_is_pointed_to_the_textbooks_network(cli):
    assert "--rule hebb" in cli("store", "three.csv", "-o", "m.npz").stderr
    assert "--rule hebb" in cli("info", "m.npz", "--weights", "w.csv", ok=False).stderr
    assert "degree: exp (default)\n" in cli("info", "m.npz").stdout
    for choice in ("--degree", 3), ("--model", "modern"):
        assert "textbook" not in cli("store", "three.csv", "-o", "d.npz", "--force", *choice).stderr


def test_a_probe_can_be_typed(cli, tmp_path):
    hf.Hopfield(THREE[:2], ["a", "b"], rule="hebb").save(tmp_path / "m.npz")
    told = cli("recall", "m.npz", "--probe", "1 -1 1 ?", "--probe", "-1 -1 1 1", "-o", "out.csv")
    first, second = told.stdout.splitlines()
    assert first.startswith("probe 1: b (") and first.endswith("-> 1 -1 1 -1")
    assert second.startswith("probe 2: the inverse")
    assert hf.read_patterns(tmp_path / "out.csv").values.tolist() == [THREE[1], [-1, -1, 1, 1]]
    assert "--probe" in cli("recall", "m.npz", ok=False).stderr


@pytest.mark.parametrize(
    "text", ["1 -1 ? 1", " [1, \N{MINUS SIGN}1, nan, +1.0]", "+-?+", "+ - ? +", "10?1", "1;-1;0;1"]
)
def test_every_spelling_of_a_probe_is_the_same(text):
    read = typed_probes([text], hf.DenseMemory(THREE), False, None)
    np.testing.assert_equal(np.ma.filled(read.values > 0, False), [[1, 0, 0, 1]])
    assert np.isnan(read.values).tolist() == [[False, False, True, False]]


@pytest.mark.parametrize(
    ("text", "fix"),
    [("1 -1 1", "has 3 cells"), ("", "has 0 cells"), ("1 x 1 1", "numbers"), ("1 2 1 1", "coding")],
)
def test_a_mistyped_probe_is_refused(text, fix):
    with pytest.raises(hf.InputError, match=fix):
        typed_probes([text], hf.DenseMemory(THREE), False, None)


def test_real_numbers_are_typed_as_they_are():
    memory = hf.ModernHopfield([[0.5, 2, 10], [3, 1, 0]])
    np.testing.assert_equal(
        typed_probes(["0 ? 1e1"], memory, False, None).values, [[0, np.nan, 10]]
    )


@pytest.mark.parametrize("model", ["continuous", "modern"])
def test_signs_can_be_typed_for_graded_units_that_hold_binary_patterns(cli, tmp_path, model):
    hf.store(np.tile(THREE[:2], 2), ["a", "b"], model).save(tmp_path / "m.npz")
    assert cli("recall", "m.npz", "--probe", "+-?-+-+-").stdout.startswith("probe: b (")


@pytest.mark.parametrize("model", ["bam", "hetero"])
def test_pairs_take_hebbs_scale_as_the_command_does(cli, tmp_path, model):
    options = "--outputs", "three.csv", "--model", model, "--rule", "hebb", "--scale", "neurons"
    cli("store", "three.csv", "-o", "m.npz", *options)
    saved = hf.load(tmp_path / "m.npz")
    built = type(saved)(THREE, THREE, rule="hebb", scale="neurons")
    assert saved.rule == built.rule == hf.rules.Hebb(scale="neurons")
    np.testing.assert_array_equal(saved.weights, built.weights)


def test_a_minus_is_off_in_the_coding_of_graded_units():
    for memory in (
        hf.ModernHopfield(np.clip(THREE, 0, 1)),
        hf.ContinuousHopfield(THREE, activation="logistic"),
    ):
        np.testing.assert_equal(
            typed_probes(["+-?+"], memory, False, None).values, [[1, 0, np.nan, 1]]
        )


def test_the_rule_in_use_is_named(cli, tmp_path):
    np.savetxt(tmp_path / "two.csv", np.tile(THREE[:2], 3), "%d", ",")
    assert "Rule: projection (default)" in cli("store", "two.csv", "-o", "m.npz").stderr
    assert "rule: projection (default)\n" in cli("info", "m.npz").stdout
    assert "rule='projection' (default)" in repr(hf.load(tmp_path / "m.npz"))
    assert "--scale none" in cli("store", "two.csv", "-o", "h.npz", "--rule", "hebb").stderr


def test_hebbs_scale_is_given_alike_everywhere(cli, tmp_path):
    cli("store", "three.csv", "-o", "m.npz", "--rule", "hebb", "--scale", "none")
    for net in (
        hf.load(tmp_path / "m.npz"),
        hf.store(THREE, rule="hebb", scale="none"),
        hf.Hopfield(THREE, rule="hebb", scale="none"),
        hf.ContinuousHopfield(THREE, rule="hebb", scale="none"),
        hf.Hopfield(THREE, rule="hebb:scale=none"),
    ):
        assert net.weights[0].tolist() == [0, -1, -1, -1]
        assert net.settings["rule"] == "hebb:scale=none"
    assert hf.store(THREE, scale="none").model == "modern"
    for rule in (None, "storkey"):
        with pytest.raises(hf.InputError, match='goes with rule="hebb"'):
            hf.Hopfield(THREE, rule=rule, scale="none")


def test_a_trace_marks_the_graded_steps(cli, tmp_path):
    hf.Hopfield(np.tile(THREE[:2], 3)).save(tmp_path / "m.npz")
    command = "recall", "m.npz", "--probe=-+--++--++--", "--trace"
    rows = cli(*command).stdout.splitlines()[1:-1]
    assert [row.endswith("outside the descent") for row in rows[:2]] == [False, True]
    assert json.loads(cli(*command, "--json").stdout)["stages"][:2] == ["probe", "graded"]
    assert "outside" not in cli(*command, "--update", "async").stdout


def test_info_is_brief_and_gives_the_values_in_use(cli, tmp_path):
    patterns = hf.random_patterns(3, 100, rng=0)
    hf.Hopfield(patterns, thresholds=np.arange(100) / 1000).save(tmp_path / "m.npz")
    assert "thresholds: 100 numbers from 0 to 0.099\n" in cli("info", "m.npz").stdout
    (net := hf.ContinuousHopfield(patterns)).save(tmp_path / "c.npz")
    assert f"gain: {net.gain} (default)\n" in cli("info", "c.npz").stdout


def test_info_calls_an_empty_memory_empty(cli, tmp_path):
    hf.Hopfield([], shape=4).save(tmp_path / "m.npz")
    assert cli("info", "m.npz").stdout.startswith("0 patterns of 4; the memory is empty\n")
    for option, name in ("--weights", "w.csv"), ("--patterns", "p.csv"), ("--plot", "p.png"):
        assert "is empty" in cli("info", "m.npz", option, name, ok=False).stderr
