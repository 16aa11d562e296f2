"""Two models as a user would write them."""

from dataclasses import dataclass

import numpy as np

import hopfield as hf


class Hamming(hf.Model):
    def step(self, states, patterns):
        return patterns[(states @ patterns.T).argmax(axis=1)]


@dataclass
class Rectified(hf.Model):
    degree: int = 30

    def energy(self, states, patterns):
        overlaps = states @ patterns.T / states.shape[1]
        return -(np.maximum(overlaps, 0) ** self.degree).sum(axis=1)
