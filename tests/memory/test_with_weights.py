"""A network with other weights keeps its patterns, and never loses the change."""

import numpy as np
import pytest
from scipy.sparse import csr_array

import hopfield as hf

PATTERNS, LABELS = hf.random_patterns(4, (16, 16), rng=0), list("abcd")
PROBES = hf.corrupt(PATTERNS, noise=0.1, rng=0)
NETWORKS = {
    "default": lambda: hf.Hopfield(PATTERNS, LABELS),
    "biased": lambda: hf.Hopfield(PATTERNS, LABELS, rule="hebb", thresholds=0.5, external_input=1),
    "binary": lambda: hf.Hopfield(PATTERNS, LABELS, rule="covariance", tie="up"),
    "continuous": lambda: hf.ContinuousHopfield(PATTERNS, LABELS),
    "logistic": lambda: hf.ContinuousHopfield(PATTERNS, LABELS, activation="logistic", tau=2),
}


@pytest.fixture(params=NETWORKS)
def net(request):
    return NETWORKS[request.param]()


def lesioned(net):
    weights = net.weights.copy()
    weights[:8, 8:16] = weights[8:16, :8] = 0
    return net.with_weights(weights)


def test_its_own_weights_change_nothing(net):
    same = net.with_weights(net.weights)
    assert same.energy(PROBES) == pytest.approx(net.energy(PROBES))
    assert np.array_equal(same.thresholds, net.thresholds)
    assert np.array_equal(same.overlaps(PROBES), net.overlaps(PROBES))
    assert same.recall(PROBES, rng=0).label.tolist() == LABELS


def test_a_lesion_is_saved_and_never_undone(net, tmp_path):
    changed = lesioned(net)
    changed.save(tmp_path / "net.npz")
    for each in changed, hf.load(tmp_path / "net.npz"):
        for change, argument in (each.add, PROBES[0]), (each.forget, 0):
            with pytest.raises(hf.InputError, match="with_weights"):
                change(argument)
        assert (each.labels, each.settings) == (LABELS, changed.settings)
        assert not each.weights[:8, 8:16].any()
        assert each.energy(PROBES) == pytest.approx(changed.energy(PROBES))
    assert net.weights[:8, 8:16].any()


def test_it_neither_lines_up_nor_rejects(net):
    probes = np.concatenate([np.roll(PATTERNS, 2, axis=2), hf.random_patterns(8, (16, 16), rng=1)])
    out = lesioned(net).recall(probes, rng=0)
    assert not any(out.alignment)
    assert "unfamiliar" not in out.match


def test_check_measures_the_changed_network():
    net = NETWORKS["default"]()
    assert hf.check(lesioned(net), probes=5).stable.all()
    assert not hf.check(net.with_weights(-net.weights), probes=2).stable.any()


def test_sparse_weights_no_patterns_and_a_wrong_size():
    net = hf.Hopfield.from_weights(np.zeros((2, 2)), thresholds=[1, 2])
    changed = net.with_weights(csr_array([[0, 3], [3, 0]]))
    assert (changed.count, changed.fields([1, 1]).tolist()) == (0, [2, 1])
    with pytest.raises(hf.InputError, match="needs 2 x 2"):
        net.with_weights(np.eye(3))
