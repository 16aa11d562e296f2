"""Storing and recalling in `hf.Hopfield`, beside the fastest packaged peers."""

import hopfieldkit
import hopfieldnetwork
import numpy as np

import hopfield as hf
from benchmarks.harness import (
    best_times,
    duration,
    in_fresh_process,
    letters,
    mnist,
    random_patterns,
    ratio,
    table,
)

RULES = {"Hebb": "hebb", "default": None}
SIZES = [(100, 10, 20000), (1024, 100, 4000), (4096, 300, 300), (16384, 500, 64)]
MEGAPIXEL = """
import time, hopfield as hf
from benchmarks.harness import random_patterns
patterns = random_patterns(100, 2**20).reshape(100, 1024, 1024)
probe = hf.corrupt(patterns[:1], 0.3, rng=0)[0]
start = time.perf_counter()
net = hf.Hopfield(patterns, rule={rule!r})
for _ in range(3):
    print(time.perf_counter() - start)
    start = time.perf_counter()
    assert net.recall(probe, rng=0, threads=1).index == 0
"""


def report():
    return "\n\n".join([accuracy(), recalling(), storing(), megapixel()])


def accuracy():
    digits, rows = mnist()[0][:200] > 127, []
    cases = [
        ("200 MNIST digits", digits, "15% flipped"),
        ("Random, N = 400, load 0.5", random_patterns(200, 400), "15% flipped"),
        ("26 letters, 32 x 32", letters(), "15% flipped"),
        ("200 MNIST digits", digits, "lower half unknown"),
    ]
    for name, patterns, damage in cases:
        wanted = patterns.repeat(2000 // len(patterns) if "flipped" in damage else 1, axis=0)
        if "flipped" in damage:
            probes = hf.corrupt(wanted, 0.15, rng=0)
        else:
            probes = wanted.astype(float)
            probes[:, 14:] = np.nan
        ends = [hf.Hopfield(patterns, rule=rule).recall(probes, rng=0) for rule in RULES.values()]
        shares = [(end.states == wanted).reshape(len(wanted), -1).all(1).mean() for end in ends]
        rows.append([name, damage, *(f"{share:.1%}" for share in shares)])
    return (
        "Share of probes recalled exactly, from about 2,000 noisy ones or one for each hidden "
        "digit. The digits are the first 200 of a fixed shuffle, cut at grey level 127.\n\n"
        + table(["Patterns", "Damage", "Hebb", "Default"], rows)
    )


def recalling():
    rows = [row for sizes in SIZES for row in _recall_rows(*sizes)]
    header = ["N, P", "Rule", "hopfieldkit", "In a batch", "Faster by", "One a call", "Faster by"]
    return (
        "Time for a probe through `recall`, on one thread, for random patterns with 10% of cells "
        "flipped. hopfieldkit, the fastest packaged peer, runs Hebb's rule in random order, one "
        "probe a call.\n\n" + table([*header, "Two threads"], rows)
    )


def _recall_rows(size, count, batch):
    patterns = random_patterns(count, size)
    probes = hf.corrupt(patterns[np.arange(batch) % count], 0.1, rng=0)
    peer, few = hopfieldkit.HopfieldNetwork(size).fit(patterns), probes[: max(2, batch // 200)]
    for name, rule in RULES.items():
        theirs, single, one, two = _times(peer, hf.Hopfield(patterns, rule=rule), probes, few)
        yield [
            *(f"{size}, {count}", name, duration(theirs)),
            *(duration(one), ratio(theirs / one)),
            *(duration(single), ratio(theirs / single)),
            ratio(one / two),
        ]


def _times(peer, net, probes, few):
    times = best_times(
        lambda: [peer.recall(probe, order="random", seed=0) for probe in few],
        lambda: [net.recall(probe, rng=0, threads=1) for probe in few],
        lambda: net.recall(probes, rng=0, threads=1),
        lambda: net.recall(probes, rng=0, threads=2),
    )
    return np.divide(times, [len(few), len(few), len(probes), len(probes)])


def storing():
    rows = [_store_row(name, rule, random_patterns(100, 1024)) for name, rule in RULES.items()]
    header = ["Rule", "hopfieldnetwork", "Ours", "Faster by"]
    return (
        "Storing 100 patterns of 1024 cells. Our first recall builds the "
        "kernels' form of the weights, so both sides are timed with one recall too.\n\n"
        + table([*header, "With a recall", *header[2:]], rows)
    )


def _store_row(name, rule, patterns):
    def peer(recalling):
        net = hopfieldnetwork.HopfieldNetwork(patterns.shape[1])
        net.train_pattern(patterns.T)
        if recalling:
            net.set_initial_neurons_state(probe.copy())
            net.update_neurons(0, "async", run_max=True)

    probe = hf.corrupt(patterns[0], 0.1, rng=0)
    times = best_times(
        lambda: peer(recalling=False),
        lambda: hf.Hopfield(patterns, rule=rule),
        lambda: peer(recalling=True),
        lambda: hf.Hopfield(patterns, rule=rule).recall(probe),
    )
    pairs = [(duration(a), duration(b), ratio(a / b)) for a, b in (times[:2], times[2:])]
    return name, *pairs[0], *pairs[1]


def megapixel():
    rows = []
    for name, rule in RULES.items():
        in_fresh_process(MEGAPIXEL.format(rule=rule).replace("(100,", "(2,"))
        times, peak = in_fresh_process(MEGAPIXEL.format(rule=rule))
        rows.append([name, *(duration(float(t)) for t in times.split()), f"{peak / 1e9:.2f} GB"])
    return (
        "100 patterns of 1024 x 1024 cells, with 30% of a probe flipped, in a new process with "
        "cached kernels."
        "\n\n" + table(["Rule", "Store", "First recall", "Next recall", "Peak memory"], rows)
    )
