"""The dimod sampler: dimod's own checks, and what programs expect of an annealer."""

import unittest

import dimod
import numpy as np
import pytest

import hopfield as hf
from hopfield.integrations.dimod import HopfieldSampler

sample = HopfieldSampler().sample


@dimod.testing.load_sampler_bqm_tests(HopfieldSampler)
class TestDimodsOwnChecks(unittest.TestCase):
    def test_api(self):
        dimod.testing.assert_sampler_api(HopfieldSampler())


def model(vartype, labels=("a", 3, ("x", 1), frozenset([2]), 0, "b")):
    rng = np.random.default_rng(0)
    bqm = dimod.generators.gnp_random_bqm(
        list(labels), 0.7, vartype, random_state=0, bias_generator=lambda n: rng.normal(size=n)
    )
    bqm.offset = 2.5
    return bqm


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_finds_the_ground_state_with_the_models_energies(vartype):
    bqm = model(vartype)
    samples = sample(bqm, num_reads=40, seed=1)
    dimod.testing.assert_sampleset_energies(samples, bqm)
    assert (len(samples), samples.vartype) == (40, bqm.vartype)
    assert samples.first.energy == pytest.approx(dimod.ExactSolver().sample(bqm).first.energy)


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
@pytest.mark.parametrize("beta", [0, 0.7])
def test_a_fixed_beta_gives_boltzmanns_distribution(vartype, beta):
    bqm = model(vartype, "abc")
    options = {"beta_range": (beta, beta), "beta_schedule_type": "linear"}
    energies = sample(bqm, num_reads=6000, num_sweeps=30, seed=0, **options).record.energy
    levels = dimod.ExactSolver().sample(bqm).record.energy
    shares = np.isclose(energies[:, None], levels).mean(axis=0)
    assert shares == pytest.approx(np.exp(-beta * levels) / np.exp(-beta * levels).sum(), abs=0.025)


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_each_read_starts_from_its_own_state(vartype):
    bqm = model(vartype)
    starts = dimod.RandomSampler().sample(bqm, num_reads=70, seed=0)
    samples = sample(bqm, initial_states=starts, num_sweeps=0)
    assert list(samples.samples(sorted_by=None)) == list(starts.samples(sorted_by=None))


def test_a_cold_start_stays_in_its_valley():
    bqm = dimod.BQM({"a": 0.1}, {"ab": -1}, 0, "SPIN")
    samples = sample(bqm, initial_states={"b": 1, "a": 1}, beta_range=(50, 60))
    assert samples.first.sample == {"a": 1, "b": 1}


def test_a_seed_repeats_on_any_threads():
    bqm = dimod.generators.ran_r(1, 40, seed=0)
    one, three = (sample(bqm, num_reads=99, num_sweeps=5, seed=7, threads=n) for n in (1, 3))
    assert (one.record.sample == three.record.sample).all()


def test_schedules_and_interruption():
    bqm = model("SPIN")
    custom = sample(bqm, beta_schedule_type="custom", beta_schedule=[0, 1, 9])
    assert custom.info["beta_range"] == [0, 9]
    assert len(sample(bqm, num_reads=999, interrupt_function=lambda: True, threads=1)) == 32


def test_an_unknown_keyword_is_ignored_with_dimods_warning():
    sampler, bqm = HopfieldSampler(), model("SPIN")
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning, match="num_sweps"):
        samples = sample(bqm, num_sweps=3, seed=0)
    assert (samples.record == sample(bqm, seed=0).record).all()
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning, match="label"):
        assert sampler.sample_qubo({(0, 0): -1}, label="job").first.energy == -1
    assert "threads" in sampler.parameters
    assert "unknown" not in sampler.parameters


@pytest.mark.parametrize(
    "options",
    [
        {"beta_range": (0, 1)},
        {"beta_range": (1, 2, 3)},
        {"beta_schedule_type": "custom"},
        {"beta_schedule": [1, 2], "num_sweeps": 3},
        {"num_sweeps": 10, "num_sweeps_per_beta": 3},
        {"randomize_order": True},
    ],
)
def test_bad_options(options):
    with pytest.raises(hf.InputError, match=next(iter(options))):
        sample(model("SPIN"), **options)


def test_every_read_keeps_dimods_own_inequalities():
    rng = np.random.default_rng(0)
    costs, sizes = rng.integers(10, 51, (4, 20)), rng.integers(5, 26, (4, 20))
    bqm, room = dimod.BQM(dict(np.ndenumerate(costs)), {}, 0, "BINARY"), sizes.sum(axis=1) // 4
    for job in range(20):
        bqm.add_linear_equality_constraint([((machine, job), 1) for machine in range(4)], 1000, -1)
    for machine, most in enumerate(room.tolist()):
        terms = [((machine, job), size) for job, size in enumerate(sizes[machine].tolist())]
        bqm.add_linear_inequality_constraint(terms, 1000, str(machine), ub=most)
    one, three = (sample(bqm, num_reads=40, seed=0, threads=n) for n in (1, 3))
    assert (one.record == three.record).all()
    assert len(sample(bqm, num_reads=999, interrupt_function=lambda: True, threads=1)) == 32
    for read in one.samples():
        chosen = np.reshape([read[pair] for pair in np.ndindex(4, 20)], (4, 20))
        assert (chosen.sum(axis=0) == 1).all()
        assert ((chosen * sizes).sum(axis=1) <= room).all()
