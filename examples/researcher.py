"""Measure the capacity and the basins of a rule of your own, beside the named rules."""

import numpy as np

import hopfield as hf


def clipped(patterns):
    """Only the sign of Hebb's sum. `patterns` is P x N, of -1/+1."""
    weights = np.sign(patterns.T @ patterns)
    np.fill_diagonal(weights, 0)
    return weights


# Every rule meets the same patterns and probes. Leave out jobs= to use all cores.
shared = {"sizes": 200, "rule": [clipped, "hebb", "storkey"], "trials": 20, "jobs": 1}

# Each folder gets the tables, the settings and a figure. A killed run goes on where it stopped.
loads = np.arange(1, 16) * 0.04
print(hf.experiments.capacity(loads=loads, noise=0.05, probes=5, folder="capacity", **shared))
print(hf.experiments.basins(loads=0.08, folder="basins", **shared))
print(f"Hebb's capacity in theory, for a large network: {hf.theory.capacity():.3f}")
