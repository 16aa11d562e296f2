"""Replaying sequences beside plain NumPy, and how often a replay is exactly right."""

import numpy as np

import hopfield as hf
from benchmarks.harness import best_times, duration, letters, mnist, random_patterns, ratio, table

STEPS, PEER_CUES = 20, 20


def report():
    speed = [
        _speed(size, count, cues, rule)
        for size, count, cues in [(1024, 150, 1000), (4096, 600, 200), (256, 30, 1000)]
        for rule in (None, "hebb")
    ]
    speed += [_speed(1024, 150, 1, rule) for rule in (None, "hebb")]
    header = ["Units", "Frames", "Rule", "Cues", "`hf.SequenceMemory`"]
    header += ["NumPy loop", "Ratio", "NumPy batch", "Ratio"]
    return f"""\
A cycle of random frames is played for {STEPS} steps from cues with 10% of their cells flipped,
on one thread. Times are for each cue, with its frames read. The NumPy loop is `s = sign(W @ s)` in
float32, cue by cue, timed on the first {PEER_CUES}. The NumPy batch
takes all the cues through two matrix products a step, by way of their overlaps.

{table(header, speed)}

The share of 1,500 runs in which every frame of a lap is exactly right, from a frame with 15% of its
cells flipped.

{_accuracy()}
"""


def plain_loop(weights, cue):
    frames = [cue]
    for _ in range(STEPS):
        frames.append(np.sign(weights @ frames[-1]))
    return frames[1:]


def plain_batch(sources, targets, cues):
    frames = [cues]
    for _ in range(STEPS):
        frames.append(np.sign(frames[-1] @ sources.T @ targets))
    return frames[1:]


def _speed(size, count, batch, rule):
    frames = random_patterns(count, size)
    cues = hf.corrupt(frames[np.arange(batch) % count], noise=0.1, rng=0)
    film = hf.SequenceMemory(frames, rule=rule, cyclic=True)
    sources, floats = frames.astype(np.float32), cues.astype(np.float32)
    targets = np.roll(sources, -1, axis=0)
    weights, few = targets.T @ sources, floats[:PEER_CUES]
    times = best_times(
        lambda: film.recall(cues, STEPS, threads=1).frames,
        lambda: [plain_loop(weights, cue) for cue in few],
        lambda: plain_batch(sources, targets, floats),
        budget=2,
    )
    ours, loop, whole = np.divide(times, [batch, len(few), batch])
    return [
        *(f"{size:,}", count, rule or "default", f"{batch:,}", duration(ours)),
        *(duration(loop), ratio(loop / ours)),
        *(duration(whole), ratio(whole / ours)),
    ]


def _accuracy():
    films = {
        "150 MNIST digits": mnist()[0][:150] > 127,
        "26 letters": letters(),
        "50 random frames of 784 cells": random_patterns(50, 784),
    }
    rows = [
        [name, *(f"{exact_share(frames, rule):.1%}" for rule in (None, "hebb"))]
        for name, frames in films.items()
    ]
    return table(["Sequence", "Default", "`hebb`"], rows)


def exact_share(frames, rule=None, runs=1500):
    count = len(frames)
    starts = np.arange(runs) % count
    cues = hf.corrupt(frames[starts], noise=0.15, rng=0)
    out = hf.SequenceMemory(frames, rule=rule, cyclic=True).recall(cues)
    return (out.indices == (starts[:, None] + np.arange(1, count + 1)) % count).all(axis=1).mean()
