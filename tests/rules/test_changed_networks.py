"""Decay, self-connections, dilution, unlearning, inhibition and fitted thresholds."""

import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopfield as hf
from benchmarks.harness import random_patterns
from benchmarks.rules import numpy_covariance
from hopfield.rules import MPF, Covariance, Diluted, Hebb, Unlearning, as_rule

CHANGED = [
    Hebb(decay=0.1),
    Hebb("neurons", self_connections=True),
    Covariance(inhibition=0.25),
    MPF(thresholds=True),
    Unlearning(dreams=50),
    Diluted(Hebb(decay=np.float32(0.25)), keep=0.7, rng=np.random.default_rng(1)),
    Diluted("covariance", symmetric=False),
    Diluted(Diluted(Unlearning(rng=2), rng=3), rng=3),
]


def header_of(memory, path):
    memory.save(path)
    with np.load(path) as file:
        return json.loads(str(file["header"]))


@given(
    st.integers(1, 90),
    st.integers(1, 9),
    st.sampled_from([0, 0.1, 0.6, 1]),
    st.booleans(),
    st.sampled_from(["patterns", "neurons", "none"]),
)
def test_hebb_follows_its_formula(count, size, decay, connected, scale):
    patterns, sums = random_patterns(count, size), np.zeros((size, size))
    for x in patterns:
        sums = (1 - decay) * sums + np.outer(x, x)
    sums *= 1 - np.eye(size) * (not connected)
    net = hf.Hopfield(patterns, rule=Hebb(scale, connected, decay))
    expected = sums / {"patterns": count, "neurons": size, "none": 1}[scale]
    assert net.weights == pytest.approx(expected, abs=1e-12)
    assert net.fields(patterns) == pytest.approx(patterns @ expected, abs=1e-10)


def test_decay_keeps_the_latest_patterns_at_any_load():
    patterns = random_patterns(2000, 400)
    states = (
        hf.Hopfield(patterns, rule=Hebb(decay=8.44 / 400)).recall(patterns[-200:], rng=0).states
    )
    overlaps = (states * patterns[-200:]).mean(axis=1)
    assert overlaps[-10:].min() > 0.9 > overlaps[:100].max()


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("rule", ["hebb", "projection", "storkey", "covariance", "mpf"])
def test_dilution_cuts_its_share_and_changes_no_other_weight(rule, symmetric):
    patterns = random_patterns(5, 120)
    whole = hf.Hopfield(patterns, rule=rule)
    net = hf.Hopfield(patterns, rule=Diluted(rule, 0.3, symmetric, rng=0))
    kept = net.weights != 0
    assert kept.sum() / np.count_nonzero(whole.weights) == pytest.approx(0.3, abs=0.02)
    assert net.weights[kept] == pytest.approx(whole.weights[kept])
    assert np.array_equal(net.weights, net.weights.T) == symmetric
    assert (net.units, *net.thresholds) == (whole.units, *(0.3 * whole.thresholds))


def test_cuts_follow_their_seed_and_compound():
    def kept(rule):
        return hf.Hopfield(np.ones((1, 100)), rule=rule).weights != 0

    assert np.array_equal(kept(Diluted(rng=5)), kept(Diluted(rng=5)))
    assert np.array_equal(kept("diluted"), kept("diluted"))
    assert not np.array_equal(kept(Diluted()), kept(Diluted()))
    assert kept(Diluted(Diluted(rng=0), rng=0)).mean() == pytest.approx(0.25, abs=0.03)


def test_the_cuts_of_a_saved_seed_never_change():
    weights = hf.Hopfield(np.ones((1, 6)), rule=Diluted(symmetric=False, rng=7)).weights
    assert np.packbits(weights != 0).tolist() == [102, 145, 202, 228, 0]


def test_a_diluted_function_is_saved_as_its_weights(tmp_path):
    net = hf.Hopfield(random_patterns(3, 20), rule=Diluted(lambda x: x.T @ x))
    assert header_of(net, tmp_path / "net.npz")["settings"]["rule"] == "custom"
    assert np.array_equal(hf.load(tmp_path / "net.npz").weights, net.weights)


def test_each_dream_unlearns_a_fixed_point():
    patterns = random_patterns(8, 30)
    nets = [hf.Hopfield(patterns, rule=Unlearning(0.05, dreams, rng=0)) for dreams in range(6)]
    assert nets[0].weights == pytest.approx(hf.Hopfield(patterns, rule=Hebb("neurons")).weights)
    for before, after in itertools.pairwise(nets):
        product = (before.weights - after.weights) * 30 / 0.05 + np.eye(30)
        dream = product[0].round()
        assert product == pytest.approx(np.outer(dream, dream))
        assert before.recall(dream, max_sweeps=0).status == "fixed_point"


def test_unlearning_holds_load_one_half_if_it_stops_in_time():
    patterns = random_patterns(50, 100)
    assert hf.Hopfield(patterns, rule="unlearning").stable.all()
    assert not hf.Hopfield(patterns, rule=Unlearning(dreams=10_000, rng=0)).stable.any()


def test_inhibition_follows_its_formula():
    cells = (np.random.default_rng(0).random((8, 40)) < 0.2).astype(int)
    net, activity = hf.Hopfield(cells, rule=Covariance(inhibition=0.3)), cells.mean()
    expected = numpy_covariance(cells) - 0.3 / (40 * activity) * (1 - np.eye(40))
    assert net.weights == pytest.approx(expected)
    assert net.thresholds == pytest.approx(np.full(40, 0.2 - activity))


def test_inhibition_keeps_patterns_of_varying_activity_from_running_away():
    cells = np.random.default_rng(0).random((400, 1000)) < 0.05
    free, held = (
        hf.Hopfield(cells, rule=Covariance(inhibition=g)).recall(cells, rng=0).states
        for g in (0, 0.25)
    )
    assert (held != cells).mean() < 0.005 < 0.01 < (free != cells).mean()
    assert held.mean(axis=1).max() < 0.15 < free.mean(axis=1).max()


@pytest.fixture(scope="module")
def ising():
    """The couplings and fields of 20 units that seldom fire, and exact samples from them."""
    random = np.random.default_rng(0)
    couplings = np.triu(random.normal(0, 0.12, (20, 20)), 1)
    couplings += couplings.T
    fields = couplings.sum(axis=0) * 0.8 + random.normal(-1.15, 0.15, 20)
    halves = np.array(list(itertools.product([-1, 1], repeat=10)))
    first, second = (
        halves @ fields[part] + (halves @ couplings[part, part] * halves).sum(axis=1) / 2
        for part in (slice(10), slice(10, 20))
    )
    chances = np.exp(first[:, None] + second + halves @ couplings[:10, 10:] @ halves.T).ravel()
    drawn = np.divmod(random.choice(2**20, 40_000, p=chances / chances.sum()), 1024)
    return couplings, fields, np.hstack([halves[each] for each in drawn])


def test_mpf_gives_back_an_ising_model(ising, caplog):
    couplings, fields, samples = ising
    net = hf.Hopfield(samples, rule=MPF(thresholds=True))
    assert np.sqrt(np.mean((net.weights - couplings) ** 2)) < 0.025
    assert np.sqrt(np.mean((net.thresholds + fields) ** 2)) < 0.1
    assert not caplog.text
    flows = np.exp(-samples * net.fields(samples)) * samples / len(samples)
    slopes = samples.T @ flows + flows.T @ samples
    assert max(abs(flows.sum(axis=0)).max(), abs(np.triu(slopes, 1)).max()) < 1e-3


@pytest.mark.parametrize("units", ["bipolar", "binary"])
def test_the_fitted_network_fires_at_the_datas_rates(ising, units):
    spikes = ising[2][:10_000] > 0
    net = hf.Hopfield(spikes, rule=MPF(thresholds=True), units=units)
    drawn = net.recall(np.ones((4000, 20), bool), temperature=1, max_sweeps=30, rng=0).states
    assert spikes.mean() < 0.15
    assert drawn.mean(axis=0) == pytest.approx(spikes.mean(axis=0), abs=0.025)


@pytest.mark.parametrize("units", ["bipolar", "binary"])
@pytest.mark.parametrize("rule", CHANGED, ids=lambda rule: rule.name)
def test_saving_and_adding_equal_building_afresh(rule, units, tmp_path):
    patterns = random_patterns(7, 40)
    hf.Hopfield(patterns[:4], rule=rule, units=units).save(tmp_path / "net.npz")
    net = hf.load(tmp_path / "net.npz")
    for count in (4, 7):
        afresh = hf.Hopfield(patterns[:count], rule=rule, units=units)
        assert (net.rule, json.dumps(net.settings)) == (rule, json.dumps(afresh.settings))
        assert np.array_equal(net.weights, afresh.weights)
        assert np.array_equal(net.thresholds, afresh.thresholds)
        net.add(patterns[4:])


@pytest.mark.parametrize(
    ("rule", "keys"),
    [
        ("hebb", "name scale"),
        ("mpf", "name tolerance max_steps"),
        ("covariance", "name activity"),
        ("hebb:decay=0.1", "name scale decay"),
    ],
)
def test_a_file_names_a_variation_only_if_it_is_used(rule, keys, tmp_path):
    net = hf.Hopfield(random_patterns(2, 9), rule=rule)
    assert list(header_of(net, tmp_path / "net.npz")["settings"]["rule"]) == keys.split()


@pytest.mark.parametrize("rule", [Hebb(decay=1), Diluted(keep=0.02, rng=0), Hebb(None, True)])
def test_experiments_heed_each_setting(rule):
    loads = [0.3] if getattr(rule, "self_connections", False) else [0.08]
    run = hf.experiments.capacity(100, loads, rule=["hebb", rule], trials=10, probes=8)
    plain, changed = run.table["overlap"]
    assert abs(plain - changed) > 0.15


def test_a_phase_diagram_scales_hebbs_rule_and_keeps_its_settings():
    rule = Diluted(Hebb(decay=0.1), rng=0)
    run = hf.experiments.phase_diagram(30, [0.1], [0, 0.5], rule=rule, trials=2, max_sweeps=2)
    assert run.design.models[0].rule == Diluted(Hebb("neurons", decay=0.1), rng=0)


def test_settings_may_follow_a_name():
    assert as_rule("hebb:scale=none:self-connections=True") == Hebb("none", True)
    assert as_rule("diluted:rule=storkey:keep=.2") == Diluted("storkey", 0.2, rng=0)
    assert as_rule("unlearning:dreams=9:rng=4") == Unlearning(dreams=9, rng=4)


def test_the_command_line_takes_names_and_settings(cli, tmp_path):
    np.save(tmp_path / "x.npy", random_patterns(3, 40))
    cli("store", "x.npy", "-o", "m.npz", "--rule", "diluted:rule=unlearning:keep=0.9")
    assert hf.load(tmp_path / "m.npz").rule == Diluted("unlearning", 0.9, rng=0)
    assert (
        json.loads(cli("info", "m.npz", "--json").stdout)["rule"]
        == "diluted:rule=unlearning:keep=0.9"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hebb:decay=2", "decay= must be"),
        ("hebb:self_connections=maybe", "self_connections= cannot be"),
        ("hebb:0.1", "write it as in"),
        ("hebb:keep=1", "choose from scale="),
        ("diluted:keep=0", "keep= must be"),
        ("diluted:rule=hebbian", "rule= cannot be"),
        ("diluted:rng=-1", "rng= must be"),
        ("unlearning:rate=0", "rate= must be"),
        ("unlearning:dreams=1.5", "dreams= must be"),
        ("covariance:inhibition=-1", "inhibition= must be"),
        ("mpf:thresholds=0.5", "thresholds= cannot be"),
    ],
)
def test_a_bad_setting_is_named(text, message):
    with pytest.raises(hf.InputError, match=message):
        as_rule(text)


@pytest.mark.parametrize(
    "rule", ["diluted", "unlearning", "hebb:self_connections=true", "covariance:inhibition=1"]
)
def test_a_matrix_past_the_limit_is_refused(rule):
    with pytest.raises(hf.LimitError):
        hf.Hopfield(random_patterns(2, 100_000), rule=rule)


@pytest.mark.parametrize("count", [3, 40])
def test_a_hetero_memorys_map_decays(count, tmp_path):
    inputs, outputs = random_patterns(count, 30), random_patterns(count, 12, seed=1)
    hf.HeteroMemory(inputs, outputs, rule=Hebb("none", decay=0.2)).save(tmp_path / "pairs.npz")
    expected = outputs.T * 0.8 ** np.arange(count)[::-1] @ inputs
    assert hf.load(tmp_path / "pairs.npz").weights == pytest.approx(expected)


@pytest.mark.parametrize("rule", ["hebb:self_connections=true", "diluted", "unlearning"])
def test_a_hetero_memory_uses_a_rule_in_its_layers_or_says_that_it_has_none(rule, caplog):
    inputs, outputs = random_patterns(3, 30), random_patterns(3, 12, seed=1)
    layer = hf.HeteroMemory(inputs, outputs, rule=rule).input_layer
    assert np.array_equal(layer.weights, hf.Hopfield(inputs, rule=rule).weights)
    assert not caplog.text
    hf.HeteroMemory(inputs, outputs, rule=rule, correct=None)
    assert "has no effect" in caplog.text


@pytest.mark.parametrize("rule", ["hebb:decay=0.1", "hebb:self_connections=true", "diluted"])
def test_a_bam_refuses_what_it_cannot_do(rule):
    with pytest.raises(hf.InputError, match="a BAM"):
        hf.BAM(random_patterns(3, 30), random_patterns(3, 12), rule=rule)
