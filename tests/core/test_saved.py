"""The files that each format was released with still open. Those of format 1 are at the top."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hopfield as hf
from hopfield.memory.kinds import KINDS
from hopfield.saving.archive import FORMAT_VERSION
from tests.oracles import signs

SAVED = Path(__file__).parents[1] / "saved"
SECOND = SAVED / "format-2"
TWO = signs("++++---- ++--++--")


def header_of(path):
    with np.load(path) as file:
        return json.loads(str(file["header"]))


@pytest.mark.parametrize("model", KINDS)
def test_every_model_has_a_file_in_the_present_format(model):
    header = header_of(SAVED / f"format-{FORMAT_VERSION}" / f"{model}.npz")
    assert (header["model"], header["version"]) == (model, FORMAT_VERSION)


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.npz")), ids=lambda path: path.stem)
def test_format_1_has_no_columns_and_no_scale(path):
    memory = hf.load(path)
    assert (header_of(path)["version"], memory.columns) == (1, None)
    assert memory.settings.get("scale", "none") == "none"


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("name", [*KINDS, "binary-columns", "nested-rule", "textbook"])
def test_patterns_and_labels_are_kept(name, version):
    memory = hf.load(SAVED / f"format-{version}" / f"{name}.npz")
    assert_array_equal(memory.patterns, TWO)
    assert memory.labels == ["a", 2]


def test_format_2_keeps_columns_and_their_scale():
    memory = hf.load(SECOND / "columns.npz")
    assert (memory.columns, memory.scale) == (["height", "weight"], "columns")
    # As the numbers stand, the cat is nearer.
    assert memory.recall({"weight": 28, "height": 30}).label == "dog"
    assert hf.load(SECOND / "binary-columns.npz").columns == list("stuvwxyz")


def test_format_2_keeps_a_nested_rule_a_named_degree_and_weights():
    rule = hf.rules.Diluted(hf.rules.Hebb(), keep=0.75, rng=3)
    net = hf.load(SECOND / "nested-rule.npz")
    assert net.rule == rule
    assert_array_equal(net.weights, hf.Hopfield(TWO, rule=rule).weights)
    assert hf.load(SECOND / "textbook.npz").settings == {
        "degree": "exp",
        "align": False,
        "reject": False,
    }
    assert hf.load(SECOND / "dense.npz").settings == {"degree": None, "align": True, "reject": True}
    assert_array_equal(hf.load(SECOND / "from-weights.npz").weights, [[0, 0.5], [-2, 0]])


@pytest.mark.parametrize("path", sorted(SECOND.glob("*.npz")), ids=lambda path: path.stem)
def test_format_2_opens_as_its_twin_in_format_3(path):
    old, new = hf.load(path), hf.load(SAVED / "format-3" / path.name)
    assert (repr(old), old.settings) == (repr(new), new.settings)


def test_a_file_without_the_settings_restores_only_under_defaults():
    expected = {"hopfield": True, "dense": False, "modern": False, "from-weights": False}
    assert {
        name: hf.load(SAVED / f"{name}.npz").settings["reject"] for name in expected
    } == expected


@pytest.mark.parametrize(
    "damage",
    [{"shape": [-2, -4]}, {"shape": [2.5]}, {"coding": {"off": 0, "on": 7, "dtype": "int8"}}],
)
def test_a_bad_shape_or_coding_is_damage(damage, tmp_path):
    with np.load(SECOND / "dense.npz") as file:
        arrays, header = dict(file), json.loads(str(file["header"]))
    header["patterns"] |= damage
    np.savez(tmp_path / "bad.npz", **arrays | {"header": np.array(json.dumps(header))})
    with pytest.raises(hf.InputError, match="damaged"):
        hf.load(tmp_path / "bad.npz")
