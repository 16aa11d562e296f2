"""Memory files round-trip, stay whole, and say what is wrong with them."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array

import hopfield as hf
from benchmarks.harness import random_patterns
from tests.oracles import hebb, signs

SAVED = Path(__file__).parents[1] / "saved"
TWO = signs("++++---- ++--++--")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("archive") / "memory.npz"


@given(
    seed=st.integers(0, 2**32),
    size=st.integers(8, 70),
    rule=st.sampled_from([None, "hebb", hf.rules.Hebb(scale="neurons"), "projection", hebb]),
    units=st.sampled_from(["bipolar", "binary"]),
    labels=st.none() | st.lists(st.text() | st.integers() | st.none(), min_size=3, max_size=3),
)
def test_a_network_comes_back_whole(path, seed, size, rule, units, labels):
    patterns, bias = random_patterns(3, size, seed) > 0, np.random.default_rng(seed).random(size)
    net = hf.Hopfield(
        patterns, labels, rule=rule, units=units, tie="up", thresholds=bias, external_input=bias**2
    )
    net.save(path)
    loaded = hf.load(path)
    assert (loaded.labels, loaded.settings) == (
        net.labels,
        net.settings | {"rule": "custom"} if callable(rule) else net.settings,
    )
    for part in ("patterns", "weights", "thresholds", "external_input"):
        assert_array_equal(getattr(loaded, part), getattr(net, part), strict=True)


def test_a_network_from_a_function_refuses_to_change_after_loading(path):
    hf.Hopfield(TWO, rule=hebb).save(path)
    with pytest.raises(hf.InputError, match="build it afresh"):
        hf.load(path).add(TWO)


def test_sparse_weights_stay_sparse(path):
    weights = csr_array([[0, 0.1, 0], [-3, 0, 0], [0, 0, 0]])
    hf.Hopfield.from_weights(weights).save(path)
    assert_array_equal(hf.load(path).weights.toarray(), weights.toarray())


def test_files_of_format_1_open():
    net = hf.load(SAVED / "hopfield.npz")
    assert_array_equal(net.patterns, TWO.reshape(2, 2, 4) > 0, strict=True)
    assert (net.labels, net.settings["rule"]) == (["a", 2], "default")
    assert net.recall(signs("-+++----")).label == "a"
    net = hf.load(SAVED / "from-weights.npz")
    assert_array_equal(net.weights, [[0, 0.5], [-2, 0]])
    assert (list(net.thresholds), list(net.external_input)) == ([1, 2], [3, 4])
    assert net.settings == {
        "units": "binary",
        "tie": "up",
        "thresholds": [1, 2],
        "external_input": [3, 4],
        "align": False,
        "reject": False,
        "shape": (2,),
    }


def test_an_interrupted_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def half_written(file, **arrays):
        file.write(b"PK")
        raise KeyboardInterrupt

    hf.Hopfield(TWO).save(tmp_path / "memory.npz")
    monkeypatch.setattr(np, "savez", half_written)
    with pytest.raises(KeyboardInterrupt):
        hf.Hopfield(TWO[:1]).save(tmp_path / "memory.npz")
    assert [hf.load(file).count for file in tmp_path.iterdir()] == [2]


@given(st.data())
def test_damage_is_reported_or_harmless(path, data):
    whole = bytearray((SAVED / "hopfield.npz").read_bytes())
    where = data.draw(st.integers(0, len(whole) - 1))
    path.write_bytes(whole[:where])
    with pytest.raises(hf.InputError, match="damaged"):
        hf.load(path)
    whole[where] ^= data.draw(st.integers(1, 255))
    path.write_bytes(whole)
    try:
        assert_array_equal(hf.load(path).patterns, TWO.reshape(2, 2, 4) > 0)
    except hf.InputError as error:
        assert str(path) in str(error)


def test_foreign_newer_and_missing_files_say_which(tmp_path):
    np.savez(tmp_path / "foreign.npz", x=TWO)
    np.savez(tmp_path / "newer.npz", header=json.dumps({"format": "hopfield", "version": 99}))
    causes = {"foreign": "not a hopfield memory", "newer": "upgrade", "missing": "no such file"}
    for name, cause in causes.items():
        with pytest.raises(hf.HopfieldError, match=cause):
            hf.load(tmp_path / f"{name}.npz")
