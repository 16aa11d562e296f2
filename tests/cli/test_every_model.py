"""The commands follow from the table of models."""

import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hopfield as hf
from hopfield.dynamics.plan import UPDATES
from hopfield.memory.kinds import KINDS

LETTERS, NAMES = hf.letters(16)


def test_the_help_names_every_model_and_dynamics(cli):
    words = cli("experiment", "--help").stdout.replace(",", " ").replace(".", " ").split()
    assert {*KINDS, *UPDATES} <= set(words)


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_a_memory_grows_and_recalls(cli, tmp_path, kind):
    sides = [LETTERS[:4], LETTERS[4:8]][: 1 + (kind.holds == "pairs")]
    kind.build(*(side[:3] for side in sides)).save(tmp_path / "m.npz")
    np.save(tmp_path / "new.npy", sides[0][3:])
    np.save(tmp_path / "answer.npy", sides[-1][3:])
    cli("add", "m.npz", "new.npy", *["--outputs", "answer.npy"] * (kind.holds == "pairs"))
    run = json.loads(cli("recall", "m.npz", "new.npy", "--json", "--trace").stdout)
    assert run["index"] == 3
    assert bool(run["updates"]) == kind.cls.model_type.records_updates


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_weights_go_into_the_models_that_take_them(cli, tmp_path, kind):
    (tmp_path / "w.csv").write_text("0,2\n2,0\n")
    takes = hasattr(kind.cls, "from_weights")
    done = cli("store", "--from-weights", "w.csv", "--model", kind.name, "-o", "m.npz", ok=takes)
    if takes:
        memory = hf.load(tmp_path / "m.npz")
        assert memory.kind == kind
        assert_array_equal(memory.weights, [[0, 2], [2, 0]])
    else:
        assert done.stderr.startswith("error: --model ")
