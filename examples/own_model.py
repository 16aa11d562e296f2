"""Write a new model and a new rule, and measure both beside Hebb's network."""

import numpy as np

import hopfield as hf


class Vote(hf.Model):
    """A model: the three patterns nearest to the state vote on each cell, by their overlaps."""

    def step(self, states, patterns):
        overlaps = states @ patterns.T
        third = np.sort(overlaps, axis=1)[:, [-3]]
        return np.sign(np.where(overlaps >= third, overlaps, 0) @ patterns)


def pruned(patterns):
    """A rule: Hebb's sum, with only its strongest weights."""
    weights = patterns.T @ patterns
    np.fill_diagonal(weights, 0)
    return np.where(abs(weights) >= np.quantile(abs(weights), 0.9), weights, 0)


scan = {"counts": [4, 8, 16, 32, 128, 512, 2048], "noise": 0.2, "probes": 5, "jobs": 1}
found = hf.experiments.capacity(100, model=["hopfield", Vote()], rule=["hebb", pruned], **scan)
print(found)
found.plot().savefig("own_model.png")
