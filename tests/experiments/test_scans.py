"""What the experiments measure, against plain recalls and against the theory."""

import functools

import numpy as np
import pytest
from matplotlib import pyplot
from scipy import stats

import hopfield as hf
from benchmarks.harness import random_patterns
from hopfield.experiments import draws
from hopfield.experiments.design import POINT_COLUMNS
from hopfield.experiments.measures import UNIT, Measures, Tally

capacity = functools.partial(hf.experiments.capacity, jobs=1)
basins = functools.partial(hf.experiments.basins, jobs=1)
phase_diagram = functools.partial(hf.experiments.phase_diagram, jobs=1)


def outer_products(patterns):
    return patterns.T @ patterns - len(patterns) * np.eye(patterns.shape[1])


def columns(result, model):
    rows = result.table["model"] == model
    return {
        name: result.table[name][rows].tolist()
        for name in result.table
        if name not in POINT_COLUMNS
    }


@pytest.mark.parametrize(("update", "activity"), [("sequential", 0.5), ("sync", 0.4)])
def test_an_ensemble_equals_networks_built_one_by_one(update, activity):
    options = {"counts": [1, 4, 9, 33, 70], "noise": [0, 0.2], "trials": 6, "probes": 3}
    result = capacity(
        53, rule=["hebb", outer_products], update=update, activity=activity, **options
    )
    assert columns(result, f"hebb {update}") == columns(result, f"outer_products {update}")


def test_capacity_agrees_with_a_plain_loop():
    hits = []
    for seed in range(400):
        patterns = random_patterns(18, 100, seed)
        probe = hf.corrupt(patterns[0], 0.1, rng=seed)
        state = hf.Hopfield(patterns, rule="hebb").recall(probe, rng=seed).states
        hits.append(np.mean(state * patterns[0]) >= 0.95)
    found = capacity(100, 0.18, noise=0.1, trials=4000).table["retrieved"][0]
    assert found == pytest.approx(np.mean(hits), abs=0.07)


def test_published_shares_at_2000_units():
    table = capacity(2000, [0.14, 0.16, 0.18], trials=60, threshold=0.9).table
    assert table["retrieved"] == pytest.approx([0.92, 0.40, 0.04], abs=0.15)


def test_one_step_error_follows_the_theory():
    table = capacity(1000, [0.185, 0.37], update="sync", max_sweeps=1, trials=40).table
    assert (1 - table["overlap"]) / 2 == pytest.approx([0.01, 0.05], rel=0.1)


def test_heat_follows_the_theory():
    table = phase_diagram(2000, 0.01, [0, 0.4, 0.6, 1.3], max_sweeps=30).table
    expected = [hf.theory.overlap(0.01, heat) for heat in table["temperature"]]
    assert table["overlap"] == pytest.approx(expected, abs=0.05)


def test_published_basins():
    result = basins(400, 0.1, rule=["hebb", "projection"], noise=np.arange(11, 18) / 40, trials=8)
    assert 1 - 2 * result.halfway["noise"] == pytest.approx([0.36, 0.23], abs=0.04)


@pytest.mark.parametrize("model", ["hopfield", "dense", "modern", "continuous", "bam", "hetero"])
def test_every_kind_of_memory(model):
    table = basins(80, model=model, counts=3, noise=[0.05, 0.7], trials=2, probes=3).table
    assert table["retrieved"].tolist() == [1, 0]


@pytest.mark.parametrize(
    "model",
    [
        hf.store,
        hf.DenseMemory,
        lambda patterns: hf.ContinuousHopfield(patterns, activation="logistic"),
        functools.partial(hf.HeteroMemory, correct="both"),
        lambda cues, answers: hf.BAM(cues, answers),
    ],
)
def test_a_users_own_maker_of_memories(model):
    assert capacity(60, counts=3, model=model, noise=0.1, trials=2).table["retrieved"] == [1]


def test_old_and_recent_patterns_are_probed_alike():
    table = capacity(60, counts=4, rule=lambda x: outer_products(x[-1:]), trials=200).table
    assert table["retrieved"][0] == pytest.approx(1 / 4, abs=0.1)


def test_a_memory_that_refuses_its_patterns_retrieves_none():
    assert capacity(30, [0.1, 1], rule=None, trials=2).table["retrieved"].tolist() == [1, 0]


def test_an_empty_state_is_no_retrieval_of_a_sparse_pattern():
    rules = {"covariance": "covariance", "silent": lambda x: -np.ones((500, 500))}
    options = {"counts": 5, "activity": 0.05, "trials": 3, "update": "sync", "max_sweeps": 2}
    assert capacity(500, rule=rules, **options).table["retrieved"].tolist() == [1, 0]


def test_own_patterns_in_any_coding_give_one_table():
    patterns = random_patterns(12, 64)
    given = (patterns > 0).reshape(12, 8, 8).astype(np.uint8) * 255
    first, second = (capacity(patterns=p, trials=3, noise=0.1) for p in (patterns, given))
    assert columns(first, "hebb") == columns(second, "hebb")
    assert first.table["count"].tolist() == list(range(1, 13))


def test_a_near_twin_is_no_retrieval():
    patterns = random_patterns(1, 400).repeat(2, axis=0)
    patterns[1, 0] *= -1
    table = basins(patterns=patterns, model="dense", noise=0.3, threshold=0, trials=10).table
    assert table["retrieved"][0] == pytest.approx(0.7, abs=0.15)


def test_real_vectors_and_own_pairs():
    vectors = np.random.default_rng(0).random((20, 50))
    assert basins(patterns=vectors, model="modern", noise=0.1, trials=2).table["retrieved"] == [1]
    pairs = {"patterns": random_patterns(4, 80), "outputs": np.eye(4)}
    assert basins(**pairs, model="hetero", rule=None, noise=0.1).table["retrieved"] == [1]


def test_a_point_does_not_depend_on_the_rest_of_the_grid():
    alone = capacity(100, 0.2, noise=0.3, probes=2).table
    among = capacity([50, 100], [0.1, 0.2], noise=[0, 0.1 + 0.2], probes=2).table
    assert [column[-1] for column in among.values()] == [column[0] for column in alone.values()]
    assert capacity(100, 0.2, noise=0.3, probes=2, rng=1).table["overlap"] != alone["overlap"]


@pytest.mark.parametrize("activity", [0.5, 0.1])
def test_random_cells_are_independent(activity):
    factors = draws.random_factors(draws.seeds_for((0,), np.arange(2)), 5000, 70, activity)
    cells = np.hstack(factors[:, :, :70])
    assert not factors[:, :, 70:].any()
    assert set(np.unique(cells)) == {-1, 1}
    assert np.mean(cells > 0, axis=0) == pytest.approx(activity, abs=0.03)
    assert abs(np.corrcoef(cells.T) - np.eye(140)).max() < 0.08


@pytest.mark.parametrize("flips", [0, 3, 10])
def test_noise_flips_exactly_so_many_cells_evenly(flips):
    seeds = draws.seeds_for((0,), np.arange(4000))
    changed = draws.flipped(np.ones((4000, 10), np.int8), flips, seeds) < 0
    assert (changed.sum(axis=1) == flips).all()
    assert changed.mean(axis=0) == pytest.approx(flips / 10, abs=0.03)


def statistics(shares, overlaps, probes):
    tally, outcomes = (
        Tally(Measures("overlap")),
        np.column_stack([shares, overlaps, overlaps]) * UNIT,
    )
    tally.add(np.arange(len(shares)), np.rint(outcomes).astype(int))
    return tally.statistics(probes)


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_intervals_equal_scipys(hits):
    overlaps = np.random.default_rng(0).random(20)
    found = statistics(np.arange(20) < hits, overlaps, probes=1)
    wilson = stats.binomtest(hits, 20).proportion_ci(method="wilson")
    student = stats.ttest_1samp(overlaps, 0).confidence_interval()
    assert (found["retrieved_low"], found["retrieved_high"]) == pytest.approx(wilson, abs=2e-6)
    assert (found["overlap_low"], found["overlap_high"]) == pytest.approx(student, abs=2e-6)


@pytest.mark.parametrize("likeness", [0.3, 3, 300])
def test_intervals_cover_when_a_memorys_probes_fail_together(likeness):
    rng = np.random.default_rng(0)
    shares = rng.binomial(20, rng.beta(3 * likeness, likeness, (400, 15))) / 20
    found = [statistics(row, row, probes=20) for row in shares]
    assert 0.9 < np.mean([one["retrieved_low"] < 0.75 < one["retrieved_high"] for one in found]) < 1


def test_figures_draw_the_theory_only_where_it_holds():
    def legend(result):
        ax = pyplot.figure().add_subplot()
        assert result.plot(ax, "overlap") is ax.figure
        pyplot.close(ax.figure)
        return " ".join(text.get_text() for text in ax.get_legend().get_texts())

    assert "Replica" in legend(capacity(50, trials=2))
    assert "Replica" not in legend(capacity(50, trials=2, activity=0.3))
    assert "Amari" in legend(basins(50, rule=["hebb", "projection"], trials=1))
    assert "Spin glass" in legend(phase_diagram(50, 0.1, 0.5, trials=1))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"seed": 0}, "rng"),
        ({"rng": -1}, "rng="),
        ({"loads": []}, "loads="),
        ({"loads": -1}, "loads="),
        ({"loads": 0.1, "counts": 3}, "either"),
        ({"sizes": 10.5}, "sizes="),
        ({"sizes": 10**6}, "limit"),
        ({"noise": 2}, "noise="),
        ({"trials": 0}, "trials="),
        ({"probes": "many"}, "probes="),
        ({"jobs": 0}, "jobs="),
        ({"activity": 1}, "activity="),
        ({"rule": "heb"}, "'hebb'"),
        ({"rule": []}, "rule="),
        ({"rule": lambda patterns: patterns}, "square"),
        ({"update": "fast"}, "'async'"),
        ({"degree": 3}, "degree="),
        ({"model": "dense", "rule": "storkey"}, "rule="),
        ({"model": "modern", "update": "sync"}, "no update"),
        ({"model": outer_products}, "rule="),
        ({"model": hf.Hopfield([1, -1, 1])}, "hf.check"),
        ({"patterns": random_patterns(3, 8), "counts": 4}, "at most 3"),
        ({"patterns": random_patterns(3, 8), "sizes": 9}, "8 cells"),
        ({"patterns": random_patterns(3, 8), "outputs": np.eye(3)}, "hetero"),
        ({"patterns": [[1, np.nan, -1]]}, "NaN"),
    ],
)
def test_bad_options_name_the_fix(options, named):
    with pytest.raises(hf.InputError, match=named):
        capacity(**options)


def test_a_pattern_that_no_field_holds_is_not_retrieved():
    assert capacity(50, [0.5, 1.2], rule="projection").table["retrieved"].tolist() == [1, 0]


def alike(count, size, rng):
    return rng.choice([-1, 1], size) * np.where(rng.random((count, size)) < 0.1, -1, 1)


def test_a_function_draws_each_trials_patterns(tmp_path):
    scan = functools.partial(capacity, 100, counts=8, rule=["hebb", "projection"], trials=4)
    seen = []
    found = scan(patterns=lambda *given: seen.append(alike(*given)) or seen[-1])
    assert found.table["retrieved"].tolist() == [0, 1]
    assert (len(seen), len(np.unique(seen, axis=0))) == (8, 4)
    np.testing.assert_equal(scan(patterns=alike, folder=tmp_path).table, found.table)
    with pytest.raises(hf.InputError, match="other weights or patterns"):
        scan(patterns=lambda *given: -alike(*given), folder=tmp_path)
    for wrong in lambda count, size: 0, lambda count, size, rng: alike(size, count, rng):
        with pytest.raises(hf.InputError, match=r"\(count, size, rng\)"):
            scan(patterns=wrong)


@pytest.mark.parametrize("degree", [2, 3, 5, "exp"])
def test_the_default_temperatures_show_where_each_degree_melts(degree):
    """With few patterns, m = tanh(m^(n - 1) / T), and a probe is retrieved while m is over 1/2."""
    m = np.linspace(0.5, 0.999, 500)
    edge = (m ** (0 if degree == "exp" else degree - 1) / np.arctanh(m)).max()
    found = phase_diagram(400, counts=2, model="dense", degree=degree, max_sweeps=30)
    assert found.halfway["temperature"][0] == pytest.approx(edge, rel=0.13)


def test_degree_2_has_hebbs_phase_diagram():
    found = phase_diagram(300, 0.04, model=["hopfield", "dense"], degree=2, max_sweeps=30)
    assert np.ptp(found.halfway["temperature"]) < 0.1


def test_capacity_is_drawn_against_size_with_a_line_for_each_degree():
    options = {"model": "dense", "degree": [2, 3], "threshold": 1, "max_sweeps": 1, "trials": 5}
    found = capacity([15, 20, 25], 2.0 ** np.arange(-4, 4), noise=0.01, **options)
    figure = found.plot()
    names = [text.get_text() for text in figure.legends[0].texts]
    assert names == ["dense degree 2", "dense degree 3", "Theory, for no error"]
    lines = [line for line in figure.axes[0].lines if len(line.get_xdata())]
    held = (found.halfway["load"] * found.halfway["size"]).reshape(2, 3)
    for degree, counts, data, theory in zip([2, 3], held, lines[::2], lines[1::2], strict=True):
        np.testing.assert_allclose(data.get_xydata().T, [[15, 20, 25], counts])
        assert theory.get_ydata() == pytest.approx(hf.theory.dense_capacity([15, 20, 25], degree))
        assert theory.get_color() == data.get_color()
    assert lines[0].get_color() != lines[2].get_color()
    outside = capacity([15, 20], 0.05, **options | {"activity": 0.4}).plot()
    outside.draw_without_rendering()
    assert "outside the scan" in outside.legends[0].texts[0].get_text()
    pyplot.close("all")
