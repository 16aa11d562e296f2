"""Which memory and rule to choose, from measured capacity, basins and training time."""

import logging
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import hopfield as hf
from benchmarks.harness import best_time, duration, mnist, random_patterns, table
from benchmarks.rules import sparse_patterns

SIZE = 400
PROBES = 100
COUNTS = [2, 5, 10, 20, 30, 40, 50, 60, 80, 100, 120, 160, 200, 240, 280, 320, 360, 400]
COUNTS += [480, 560, 720, 1000, 2000, 5000]
LOADS = [0.1, 0.2, 0.3, 0.4, 0.6]
HIGHEST_LOAD = {"hebb": 0.2, "storkey": 0.4, "projection": 0.6, "mpf": 0.6}

_trained = {}


class Choice(NamedTuple):
    name: str
    purpose: str
    memory: Callable
    options: dict
    update: str | None = None
    draw: Callable = random_patterns

    @property
    def takes_pairs(self):
        return self.memory in (hf.BAM, hf.HeteroMemory)


def choices():
    def rule(name, purpose, update=None, **more):
        label = f'`rule="{name}"`' + (f', `update="{update}"`' if update else "")
        return Choice(label, purpose, hf.Hopfield, {"rule": name}, update, **more)

    return [
        Choice("`Hopfield`, default", "Pictures and other correlated data", hf.Hopfield, {}),
        rule("hebb", "The textbook network"),
        rule("storkey", "A local rule that learns in one pass"),
        rule("projection", "The literature's pseudo-inverse network"),
        rule("margin", "The firmest fixed points, past N patterns"),
        rule("margin", "Repair at a high load", "graded"),
        rule("mpf", "Past N patterns, trained sooner"),
        rule("mpf", "Repair at a high load", "graded"),
        rule("covariance", "Sparse patterns (here 5% on)", draw=sparse_patterns),
        Choice("`DenseMemory`", "More binary patterns than cells", hf.DenseMemory, {}),
        Choice("`ModernHopfield`", "Grey levels and real vectors", hf.ModernHopfield, {}),
        Choice("`BAM`", "Pairs, recalled from either side", hf.BAM, {}),
        Choice('`BAM`, `rule="hebb"`', "Kosko's network", hf.BAM, {"rule": "hebb"}),
        Choice("`HeteroMemory`", "Inputs mapped to outputs", hf.HeteroMemory, {}),
    ]


class Trial:
    """One memory, with the patterns that it should give back."""

    def __init__(self, choice, patterns):
        self.choice, self.shape = choice, patterns.shape[1:]
        outputs = [random_patterns(len(patterns), SIZE, seed=1)] if choice.takes_pairs else []
        self.sides = [patterns, *outputs]
        key = choice.memory, str(choice.options), patterns.tobytes()
        if key not in _trained:
            _trained[key] = self.train()
        self.memory = _trained[key]

    def train(self):
        return self.choice.memory(*self.sides, shape=self.shape, **self.choice.options)

    def keeps_anything(self):
        """With no weights left, every state is a fixed point, and that is not holding."""
        stray = hf.corrupt(self.sides[0][0], noise=0.5, rng=0)
        return not self.choice.takes_pairs and np.array_equal(
            self.memory.recall(stray, rng=0).states, stray
        )

    def share_exact(self, noise):
        picked = np.arange(PROBES) * len(self.sides[0]) // PROBES
        probes = hf.corrupt(self.sides[0][picked], noise=noise, rng=0)
        update = {"update": self.choice.update} if self.choice.update else {}
        result = self.memory.recall(probes, rng=0, threads=1, **update)
        answers = result.outputs if self.choice.takes_pairs else result.states
        return (np.rint(answers) == self.sides[-1][picked]).all(axis=1).mean()


def capacities(choice, patterns, noises):
    """For each noise, the last of `COUNTS` before fewer than 90% of probes come back exactly."""
    held, going = dict.fromkeys(noises, 0), list(noises)
    for count in COUNTS:
        try:
            trial = Trial(choice, patterns[:count])
        except hf.CapacityError:
            break
        if trial.keeps_anything():
            break
        going = [noise for noise in going if trial.share_exact(noise) >= 0.9]
        held |= dict.fromkeys(going, count)
        if not going:
            break
    return [f"{count:,}" + "+" * (count == COUNTS[-1]) for count in held.values()]


def basin(trial):
    """The largest share of flipped cells, in whole percent, from which half come back exactly."""
    if trial.share_exact(0) < 0.5:
        return "none"
    low, high = 0, 50
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if trial.share_exact(middle / 100) >= 0.5 else (low, middle)
    return f"{low}%"


def row(choice, digits):
    patterns = choice.draw(COUNTS[-1], SIZE)
    light, heavy = (Trial(choice, patterns[:count]) for count in (40, 160))
    return (
        choice.name,
        choice.purpose,
        *capacities(choice, patterns, (0, 0.1)),
        *capacities(choice, digits, (0.1,)),
        basin(light),
        basin(heavy),
        duration(best_time(heavy.train, budget=0.3)),
    )


def basin_row(rule, highest):
    cells = dict.fromkeys(LOADS, "")
    for load in LOADS[: LOADS.index(highest) + 1]:
        # Every pattern is probed, since Storkey's rule holds the late ones best.
        count = round(load * SIZE)
        scan = hf.experiments.basins(
            SIZE, load, rule=rule, trials=800 // count, probes=count, jobs=1
        )
        start = 1 - 2 * scan.halfway["noise"][0]
        cells[load] = "fails" if np.isnan(start) else f"{start:.2f}"
    return f"`{rule}`", *cells.values()


def report():
    # The search for a capacity overloads each memory on purpose.
    logging.getLogger("hopfield").setLevel(logging.ERROR)
    digits = (mnist()[0] > 127).reshape(-1, 28 * 28)
    header = ["Memory", "Choose it for", "Holds", "Repairs", "Repairs digits"]
    header += ["Basin at 40", "Basin at 160", "Trains 160 in"]
    basins = [basin_row(*entry) for entry in HIGHEST_LOAD.items()]
    return f"""{table(header, [row(choice, digits) for choice in choices()])}

Patterns are random, of {SIZE} cells, or MNIST digits of 784; a memory of pairs gives each a random
output of {SIZE} cells. *Holds* is the most patterns at which 90% of clean probes come back exactly,
from {PROBES} probes at each of {len(COUNTS)} counts, and *Repairs* is the same with 10% of cells
flipped. A *basin* is the share of flipped cells from which half of the probes come back exactly,
with 40 or 160 patterns stored. Training is on one thread.

{table(["Rule", *(f"Load {load}" for load in LOADS)], basins)}

This is the starting overlap from which half of the probes end at an overlap of 0.95 or more, under
`"async"` with {SIZE} units; lower is better.
"""
