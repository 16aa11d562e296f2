"""Capacity against degree, with the rectified energy of Krotov and Hopfield (2016)."""

from functools import partial

import numpy as np
from matplotlib import pyplot

import hopfield as hf


def rectified(degree):
    return partial(hf.DenseMemory, interaction=lambda m: max(m, 0) ** degree)


# The capacity is the count of patterns at which half of them stay without any error.
size, degrees, counts = 40, [2, 3, 4, 5], np.geomspace(2, 20_000, 25).astype(int)
models = {f"degree {degree}": rectified(degree) for degree in degrees}
options = {"threshold": 1, "max_sweeps": 1, "trials": 10, "probes": 10, "jobs": 1}
print(found := hf.experiments.capacity(size, counts=counts, model=models, **options))

pyplot.semilogy(degrees, size * found.halfway["load"], "o-", label="rectified energy")
theory = [hf.theory.dense_capacity(size, degree) for degree in degrees]
pyplot.semilogy(degrees, theory, "k--", label="theory for the plain power")
pyplot.gca().set(xlabel="Degree", ylabel=f"Patterns held in {size} units", xticks=degrees)
pyplot.legend()
pyplot.savefig("dense_capacity.png")
