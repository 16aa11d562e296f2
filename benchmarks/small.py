"""One probe a call in a tiny memory of each kind, as in a student's loop or a service."""

from itertools import count, islice, repeat

import numpy as np

import hopfield as hf
from benchmarks.harness import best_time, duration, random_patterns, table

CALLS = 20


def report():
    patterns, outputs = random_patterns(3, 25), random_patterns(3, 20, seed=1)
    memories = {
        "`Hopfield`": hf.Hopfield(patterns),
        '`Hopfield`, `rule="hebb"`': hf.Hopfield(patterns, rule="hebb"),
        "`DenseMemory`": hf.DenseMemory(patterns),
        "`ModernHopfield`": hf.ModernHopfield(patterns.astype(float)),
        "`SequenceMemory`": hf.SequenceMemory(patterns),
        "`BAM`": hf.BAM(patterns, outputs),
        '`BAM`, `rule="hebb"`': hf.BAM(patterns, outputs, rule="hebb"),
        "`HeteroMemory`": hf.HeteroMemory(patterns, outputs),
        "`ContinuousHopfield`": hf.ContinuousHopfield(patterns),
    }
    probe = hf.corrupt(patterns[0], 0.1, rng=0)
    # A seed that was used lately is remembered, and so costs less than a new one.
    seeds = repeat(None), repeat(0), count(1), repeat(np.random.default_rng(0))
    rows = [[name, *(_time(memories[name], probe, each) for each in seeds)] for name in memories]
    return (
        "The time of `recall` for one probe with 10% of its cells flipped, among 3 patterns of 25 "
        "cells.\n\n"
        + table(["Memory", "No `rng`", "The same seed", "A new seed", "A generator"], rows)
    )


def _time(memory, probe, seeds):
    def loop():
        return [memory.recall(probe, rng=rng) for rng in islice(seeds, CALLS)]

    return duration(best_time(loop, 200, budget=1) / CALLS)
