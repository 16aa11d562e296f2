"""The dimod adapter beside the sampler that it stands in for."""

import dimod
from dwave.samplers import SimulatedAnnealingSampler

from benchmarks.harness import best_times, duration, ratio, table
from hopfield.integrations.dimod import HopfieldSampler

CASES = [(11, 1.0, 1), (11, 1.0, 100), (203, 0.1, 1), (203, 0.1, 50), (2003, 0.01, 50)]
"""Variables, the share of pairs that are coupled, and reads."""


def report():
    header = ["Variables", "Reads", "`HopfieldSampler`", "dwave-samplers", "Faster by"]
    return (
        "Through dimod: `sample` on random BINARY models with real weights, on one thread, with "
        "1,000 sweeps and each sampler's own schedule.\n\n"
        + table([*header, "Best energy: ours, theirs"], [_row(*case) for case in CASES])
    )


def _row(size, density, reads):
    model = dimod.generators.gnp_random_bqm(size, density, "BINARY", random_state=0)
    model.add_linear_from((variable, -density * size / 4) for variable in model.variables)
    samplers = [
        lambda: HopfieldSampler().sample(model, num_reads=reads, seed=0, threads=1),
        lambda: SimulatedAnnealingSampler().sample(model, num_reads=reads, seed=0),
    ]
    ours, theirs = best_times(*samplers, budget=2)
    energies = ", ".join(f"{sample().first.energy:,.2f}" for sample in samplers)
    return f"{size:,}", reads, duration(ours), duration(theirs), ratio(theirs / ours), energies
