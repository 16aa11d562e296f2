"""A temperature for each sweep, orders that are no permutation, and the period of a cycle."""

import numpy as np
import pytest

import hopfield as hf

PATTERNS = hf.random_patterns(3, 60, rng=0)
NET = hf.Hopfield(PATTERNS, rule=hf.rules.Hebb("neurons"))
MEMORIES = [NET, hf.DenseMemory(PATTERNS)]


def ring(*lengths):
    """Rings that each pass one unit that is on round, and the state that they start from."""
    from scipy.linalg import block_diag

    weights = block_diag(*(np.roll(np.eye(length), 1, axis=0) for length in lengths))
    return hf.Hopfield.from_weights(weights), np.concatenate(
        [np.eye(n)[0] * 2 - 1 for n in lengths]
    )


def naive_period(step, state):
    seen = []
    while state.tolist() not in seen:
        seen.append(state.tolist())
        state = step(state)
    return len(seen) - seen.index(state.tolist())


@pytest.mark.parametrize("memory", MEMORIES)
def test_a_level_schedule_is_the_same_as_one_temperature(memory):
    listed = memory.recall(PATTERNS, temperature=[30] * 5, rng=0)
    level = memory.recall(PATTERNS, temperature=30, max_sweeps=5, rng=0)
    assert np.array_equal(listed.states, level.states)
    assert (set(listed.sweeps), set(listed.status), set(listed.period)) == ({5}, {"limit"}, {0})


def test_each_sweep_has_its_own_temperature():
    out = NET.recall(PATTERNS[0], temperature=[0, 0, 100, *[0] * 12], record=True, rng=0)
    overlaps = NET.overlaps(out.trajectory)[:, 0]
    assert overlaps[:3].tolist() == [1, 1, 1]
    assert abs(overlaps[3]) < 0.4
    assert (np.diff(out.energies[3:]) <= 0).all()
    assert (out.status, out.sweeps) == ("fixed_point", 15)
    assert np.array_equal(
        NET.recall(PATTERNS[0], temperature=[0, 0, 100, *[0] * 12], rng=0).states, out.states
    )


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"temperature": []}, "one for each sweep"),
        ({"temperature": [[1, 0]]}, "one for each sweep"),
        ({"temperature": [1, -1]}, "from 0 up"),
        ({"temperature": [1, np.nan]}, "from 0 up"),
        ({"temperature": [1, 0], "max_sweeps": 3}, "leave max_sweeps= out"),
        *(({"order": bad}, "from 0 to 59") for bad in ([], [60], [-1], [0.5], [[0]], [True])),
    ],
)
def test_a_bad_list_is_refused(options, named):
    with pytest.raises(hf.InputError, match=named):
        NET.recall(PATTERNS, **options)


@pytest.mark.parametrize("memory", MEMORIES)
def test_units_that_an_order_leaves_out_stay_and_the_status_says_so(memory):
    probe = PATTERNS[0].copy()
    probe[:2] *= -1
    stuck = memory.recall(probe, order=[0, 5])
    assert (stuck.status, stuck.sweeps, stuck.period) == ("limit", 2, 0)
    assert np.flatnonzero(stuck.states != PATTERNS[0]).tolist() == [1]
    assert stuck.verdict() == "a spurious state, 1 cell from pattern 0, not settled"
    assert memory.recall(probe, order=[1, 0]).status == "fixed_point"
    assert memory.recall(probe, order=[0], clamp=np.arange(60) == 1).status == "fixed_point"


def test_an_order_longer_than_the_network_is_recorded_whole():
    net, order = hf.Hopfield([1, -1, 1], rule="hebb"), [0, 0, 1, 2, 1, 0, 2]
    out = net.recall([1, 1, 1], order=order, record="updates")
    assert [update.unit for update in out.updates] == order * 2
    assert (out.status, out.match) == ("fixed_point", "stored")
    with pytest.raises(hf.InputError, match="each unit once"):
        hf.attractors(net, order=[0, 1])


@pytest.mark.parametrize("lengths", [(1,), (2,), (3,), (31,), (32,), (33,), (64,), (5, 7), (9, 11)])
def test_the_period_of_rings(lengths):
    net, start = ring(*lengths)
    assert net.recall(start, update="sync").period == np.lcm.reduce(lengths)


def test_periods_equal_those_of_a_naive_run():
    rng = np.random.default_rng(0)
    weights, probes = rng.normal(size=(18, 18)), rng.choice([-1, 1], (40, 18))
    out = hf.Hopfield.from_weights(weights).recall(probes, update="sync")
    assert out.period.tolist() == [naive_period(lambda s: np.sign(weights @ s), p) for p in probes]
    assert out.period.max() > 2


def test_the_periods_of_a_bam():
    found = set()
    for seed in range(12):
        sides = (hf.random_patterns(14, size, rng=[seed, size]) for size in (21, 23))
        bam, cues = hf.BAM(*sides, rule="projection"), hf.random_patterns(60, 21, rng=seed)
        out = bam.recall(cues, rng=0)

        def step(inputs, bam=bam):
            return np.sign(bam.backward_weights @ np.sign(bam.weights @ inputs))

        assert out.period.tolist() == [naive_period(step, cue) for cue in cues]
        found |= set(out.period)
    assert max(found) > 1


def test_the_period_of_a_correcting_layer():
    memory = hf.HeteroMemory([[1, 1, -1, -1]], [[1, -1]], rule="hebb")
    assert memory.recall([[1, 1, 1, 1], [1, 1, -1, -1]], update="sync").period.tolist() == [2, 1]


@pytest.mark.parametrize(("units", "off"), [("bipolar", -1), ("binary", 0)])
def test_littles_units_all_decide_from_the_old_state(units, off):
    weights, start = np.array([[0.3, 1, -0.5], [0.8, 0, 0.2], [-1, 0.4, 0]]), [1, off, 1]
    net = hf.Hopfield.from_weights(weights, thresholds=0.1, units=units)
    out = net.recall([start] * 20_000, update="sync", temperature=0.8, max_sweeps=1, rng=0)
    chances = 1 / (1 + np.exp(-(1 - off) * (weights @ start - 0.1) / 0.8))
    assert (out.states > 0).mean(axis=0) == pytest.approx(chances, abs=0.012)
    assert abs(np.corrcoef(out.states.T) - np.eye(3)).max() < 0.03


def test_littles_model_is_sync_when_cold_and_ends_in_no_cycle():
    net = hf.Hopfield.from_weights([[0, 1], [1, 0]])
    out = net.recall([1, -1], update="sync", temperature=[1e-3] * 3 + [0] * 2, record=True)
    assert (out.trajectory[:, 0].tolist(), out.status) == ([1, -1] * 3, "limit")
