"""Each feature of the memories beside the work that it cannot avoid, at sizes tuned to nothing."""

import os
import tempfile
from pathlib import Path

import numpy as np

import hopfield as hf
from benchmarks.harness import best_time, duration, random_patterns, table
from hopfield.integrations.sklearn import HopfieldDenoiser

SIZES = {"Tiny": (35, 3, 1), "Usual": (777, 61, 501), "Ten times": (7777, 203, 301)}
"""Cells, patterns and probes."""


def report():
    with tempfile.TemporaryDirectory() as folder:
        columns = [dict(_features(*sizes, Path(folder, "m.npz"))) for sizes in SIZES.values()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    sizes = "; ".join(f"{name.lower()} is {n:,}, {p} and {b}" for name, (n, p, b) in SIZES.items())
    return f"""\
The time of one call on one thread, and that time over its floor. In cells, patterns and probes,
{sizes}. Probes have 10% of their cells changed.

The floors are:

- for a pairwise recall, one float32 product of the probes with the weights' factors for each sweep
  that it ran, and a copy of the probes; for a greedy one also an `argmax` for each flip;
- for a dense or modern recall, one float32 product with the patterns, and that copy;
- for storing, `add`, `forget` and `load`, a copy of the patterns, or under the default their Gram
  matrix, its eigenvectors and the basis;
- for `save`, writing the file's bytes with `fsync`; and for `corrupt`, a random number a cell.

{table(["Feature", *SIZES], rows)}"""


def _features(size, count, batch, path):
    patterns = random_patterns(count, size)
    probes = hf.corrupt(patterns[np.arange(batch) % count], 0.1, rng=0)
    yield from _pairwise(patterns, probes)
    yield from _keeping(patterns, probes)
    yield from _changing(patterns, path)
    draw = _time(lambda: np.random.default_rng(0).random(probes.shape))
    yield "`corrupt`", _beside(lambda: hf.corrupt(probes, 0.1, rng=0), draw)


def _pairwise(patterns, probes):
    hebb, default = hf.Hopfield(patterns, rule=hf.rules.Hebb("neurons")), hf.Hopfield(patterns)
    count, size = patterns.shape
    alike = np.where(np.random.default_rng(1).random(patterns.shape) < 0.6, patterns[0], patterns)
    crowd = random_patterns(min(size // 5, 5 * count), size)
    hidden = hf.corrupt(probes, hide=0.3, rng=0)
    cases = {
        "Hebb": (hebb, probes, {}),
        "Hebb, float64 probes": (hebb, probes.astype(float), {}),
        "Hebb, bool probes": (hebb, probes > 0, {}),
        "Hebb, strided probes": (hebb, np.asfortranarray(probes), {}),
        "Hebb, unknown cells": (hebb, hidden, {}),
        "Hebb, recorded": (hebb, probes, {"record": True}),
        "Hebb, temperature": (hebb, probes[:50], {"temperature": 0.3, "max_sweeps": 20}),
        "Hebb, crowded": (hf.Hopfield(crowd, rule="hebb"), probes[:50], {}),
        **{f"Hebb, {u}": (hebb, probes, {"update": u}) for u in ("sync", "sequential", "random")},
        "Hebb, greedy": (hebb, probes[:10], {"update": "greedy"}),
        "Default": (default, probes, {}),
        "Default, correlated": (hf.Hopfield(alike), _near(alike, probes), {}),
        "Default, unknown cells": (default, hidden, {}),
        "Default, recorded": (default, probes, {"record": True}),
    }
    for name, (net, given, options) in cases.items():
        sweeps = np.mean(net.recall(given, rng=0, **options).sweeps)
        floor = sweeps * _product(net.patterns, given, back=True) + _time(given.copy)
        if options.get("update") == "greedy":
            floor += size // 10 * _time(np.ones(given.shape, np.float32).argmax)
        yield name, _recall_beside(net, given, floor, **options)
    one_product = _product(patterns, probes, back=True)
    yield "`energy`", _beside(lambda: default.energy(probes), one_product)
    yield "`fields`", _beside(lambda: hebb.fields(probes), one_product)
    yield "`overlaps`", _beside(lambda: hebb.overlaps(probes), _product(patterns, probes))


def _keeping(patterns, probes):
    many = random_patterns(20 * len(patterns), patterns.shape[1])
    grey = np.random.default_rng(0).integers(256, size=many.shape, dtype=np.uint8)
    dense, modern = hf.DenseMemory(many), hf.ModernHopfield(grey)
    bits, greys, floor = _near(many, probes), _near(grey, probes), _product(many, probes)
    cases = {
        "Dense, 20 times the patterns": (dense, bits, {}),
        "Dense, unknown cells": (dense, hf.corrupt(bits, hide=0.3, rng=0), {}),
        "Dense, recorded": (dense, bits, {"record": True}),
        "Modern, 20 times the patterns": (modern, greys, {}),
        "Modern, float64": (hf.ModernHopfield(grey / 255), greys / 255, {}),
        "Modern, unknown cells": (modern, hf.corrupt(greys, hide=0.3, rng=0), {}),
        "Modern, recorded": (modern, greys, {"record": True}),
    }
    for name, (memory, given, options) in cases.items():
        yield name, _recall_beside(memory, given, floor + _time(given.copy), **options)
    denoiser = HopfieldDenoiser().fit(grey)
    yield "scikit-learn's `transform`", _beside(lambda: denoiser.transform(greys), floor)


def _changing(patterns, path):
    def basis():
        floats = patterns.astype(float)
        return floats.T @ np.linalg.eigh(floats @ floats.T)[1]

    def add_and_forget():
        net.add(-patterns[0])
        net.forget(-1)

    def write():
        with path.with_suffix(".raw").open("wb") as file:
            file.write(saved)
            file.flush()
            os.fsync(file.fileno())

    net, learning = hf.Hopfield(patterns), _time(basis)
    net.save(path)
    saved = path.read_bytes()
    yield "Store, Hebb", _beside(lambda: hf.Hopfield(patterns, rule="hebb"), _time(patterns.copy))
    yield "Store, default", _beside(lambda: hf.Hopfield(patterns), learning)
    yield "`add`, then `forget`", _beside(add_and_forget, 2 * learning)
    yield "`save`", _beside(lambda: net.save(path), _time(write))
    yield "`load`", _beside(lambda: hf.load(path), learning + _time(path.read_bytes))


def _near(patterns, probes):
    return hf.corrupt(patterns[np.arange(len(probes)) % len(patterns)], 0.1, rng=0)


def _product(patterns, probes, back=False):
    stored, states = patterns.astype(np.float32), np.ones(probes.shape, np.float32)
    return _time(lambda: states @ stored.T @ stored if back else states @ stored.T)


def _recall_beside(memory, probes, floor, **options):
    return _beside(lambda: memory.recall(probes, rng=0, threads=1, **options), floor)


def _beside(job, floor):
    time = _time(job)
    return (
        f"{duration(time)}, {time / floor:.1f}x"
        if time < 10 * floor
        else f"{duration(time)}, {time / floor:.0f}x"
    )


def _time(job):
    return best_time(job, repeats=15, budget=0.3)
