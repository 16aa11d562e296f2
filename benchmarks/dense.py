"""The dense and modern memories, beside faiss and PyTorch attention."""

import tempfile
import time
from pathlib import Path

import faiss
import numpy as np
import torch
from threadpoolctl import threadpool_info

import hopfield as hf
from benchmarks.damage_kinds import tiles
from benchmarks.harness import (
    best_time,
    best_times,
    duration,
    in_fresh_process,
    mnist,
    random_patterns,
    ratio,
    table,
)

METHOD = """\
Times are for each probe, on one thread, and ours are for the whole public `recall` with all its
result fields, and with strangers rejected. faiss only finds the nearest pattern. Binary probes have
15% of their cells flipped, and faiss gets them already packed. Real probes have Gaussian noise of
half the data's deviation, but for the strangers, which are drawn as the patterns were. faiss brings
an old OpenBLAS, which is slow on processors that it does not know, so the same search is also timed
as one NumPy product in float32, and the ratio is to the quicker of the two. PyTorch iterates to the
same fixed point, which is checked. It works in float32 with subnormals flushed, by the quicker of
`softmax` and `scaled_dot_product_attention`."""


def report():
    faiss.omp_set_num_threads(1)
    torch.set_num_threads(1)
    digits = mnist()[0].reshape(-1, 784)
    dense = [
        _dense_row(random_patterns(10_000, 784), 512),
        _dense_row(random_patterns(100_000, 1024), 256),
        _dense_row(np.where(digits > 127, 1, -1).astype(np.int8), 1000, "MNIST, "),
        _dense_row(random_patterns(100, 64), 10_000),
        _dense_row(random_patterns(10_000, 784), 1),
    ]
    vectors = _vectors(10_000, 784)
    nearest = [
        _nearest_row(vectors, 512),
        _nearest_row(_vectors(100_000, 384), 1),
        _nearest_row(vectors, 1),
        _nearest_row(vectors, 512, "Strangers, ", probes=_vectors(512, 784, seed=2)),
        _nearest_row(digits.reshape(-1, 28, 28), 1000, "MNIST, "),
        _nearest_row(tiles(1000), 200, "Photographs, "),
        _nearest_row(_vectors(100, 32), 10_000),
    ]
    modern = [
        _modern_row(10_000, 784, 512),
        _modern_row(100_000, 384, 256),
        _modern_row(10_000, 784, 512, similarity="dot"),
        _modern_row(100, 32, 10_000),
        _modern_row(10_000, 784, 1),
    ]
    shared = ["Patterns x cells", "Probes"]
    dense_header = ["`DenseMemory`", "faiss `IndexBinaryFlat`", "Faster by"]
    dense_header += ["One PyTorch attention step", "Faster by", "Exact"]
    modern_header = ["`ModernHopfield`", "PyTorch attention, iterated", "Faster by"]
    nearest_header = ["`ModernHopfield`", "faiss `IndexFlatL2`", "NumPy product"]
    nearest_header += ["Faster by", "Same nearest"]
    tables = [
        table(shared + dense_header, dense),
        table(shared + nearest_header, nearest),
        table(shared + modern_header, modern),
    ]
    return "\n\n".join([*tables, METHOD, _blas_kernels(), _a_million()])


def _blas_kernels():
    libraries = [each for each in threadpool_info() if each["internal_api"] == "openblas"]
    used = [f"{each['architecture']} in {each['version']}" for each in libraries]
    return f"OpenBLAS ran these kernels: {', '.join(sorted(set(used)))}."


def _dense_row(patterns, count, name=""):
    wanted = np.resize(patterns, (count, patterns.shape[1]))
    probes, memory = hf.corrupt(wanted, 0.15, rng=0), hf.DenseMemory(patterns)
    index = faiss.IndexBinaryFlat(patterns.shape[1])
    index.add(np.packbits(patterns > 0, axis=1))
    packed = np.packbits(probes > 0, axis=1)
    keys, queries = torch.tensor(patterns).float(), torch.tensor(probes).float()
    repeats = 200 if count == 1 else 7
    ours = best_time(lambda: memory.recall(probes, rng=0, threads=1), repeats)
    search = best_time(lambda: index.search(packed, 1), repeats)
    attention = min(_torch_time(lambda s=step: s(queries, keys, None)) for step in _STEPS)
    exact = (memory.recall(probes, rng=0).states == wanted).all(axis=1).mean()
    return [
        f"{name}{len(patterns):,} x {patterns.shape[1]}",
        f"{count:,}",
        duration(ours / count),
        *(duration(search / count), ratio(search / ours)),
        *(duration(attention / count), ratio(attention / ours)),
        f"{exact:.1%}",
    ]


def _nearest_row(patterns, count, name="", probes=None):
    probes = _noisy(patterns, count) if probes is None else probes
    memory, size = hf.ModernHopfield(patterns), patterns[0].size
    index, flat = faiss.IndexFlatL2(size), probes.reshape(count, size)
    keys = patterns.reshape(-1, size).astype(np.float32)
    index.add(keys)
    halves = np.square(keys).sum(axis=1) / 2

    def by_product():
        scores = flat @ keys.T
        scores -= halves
        return scores.argmax(axis=1)

    ours, search, product = best_times(
        lambda: memory.recall(probes, threads=1), lambda: index.search(flat, 1), by_product
    )
    same = memory.recall(probes).nearest == index.search(flat, 1)[1][:, 0]
    return [
        f"{name}{len(patterns):,} x {size}",
        f"{count:,}",
        duration(ours / count),
        *(duration(search / count), duration(product / count)),
        ratio(min(search, product) / ours),
        f"{same.mean():.1%}",
    ]


def _vectors(count, size, seed=0):
    return np.random.default_rng(seed).standard_normal((count, size), np.float32)


def _noisy(patterns, count):
    shape = count, *patterns.shape[1:]
    noise = np.random.default_rng(1).standard_normal(shape, np.float32)
    return np.resize(patterns, shape) + noise * np.float32(patterns.std() / 2)


def _modern_row(patterns, size, count, similarity="euclidean"):
    vectors = _vectors(patterns, size)
    probes = _noisy(vectors, count)
    is_dot = similarity == "dot"
    memory = hf.ModernHopfield(vectors, beta=1 if is_dot else None, similarity=similarity)
    keys, queries = torch.tensor(vectors), torch.tensor(probes)
    # Under this bias, attention is the Euclidean update. Its beta is high enough for two steps.
    beta, bias = (1, None) if is_dot else (16, -8 * keys.square().sum(dim=1)[None])

    def iterate(step):
        states = queries
        while True:
            before, states = states, step(beta * states, keys, bias)
            if (states - before).abs().max() < 1e-4:
                return states

    ends = memory.recall(probes).states
    assert np.allclose(iterate(_fused_step), ends, atol=1e-3)
    ours = best_time(lambda: memory.recall(probes, threads=1))
    theirs = min(_torch_time(lambda s=step: iterate(s)) for step in _STEPS)
    return [
        f"{patterns:,} x {size}" + ', `similarity="dot", beta=1`' * is_dot,
        f"{count:,}",
        duration(ours / count),
        duration(theirs / count),
        ratio(theirs / ours),
    ]


def _plain_step(queries, keys, bias):
    scores = queries @ keys.T if bias is None else torch.addmm(bias, queries, keys.T)
    return torch.softmax(scores, dim=1) @ keys


def _fused_step(queries, keys, bias):
    queries, keys = queries[None, None], keys[None, None]
    attend = torch.nn.functional.scaled_dot_product_attention
    return attend(queries, keys, keys, attn_mask=bias, scale=1.0)[0, 0]


_STEPS = _plain_step, _fused_step


def _torch_time(job):
    torch.set_flush_denormal(True)
    with torch.inference_mode():
        seconds = best_time(job, budget=1.0)
    torch.set_flush_denormal(False)
    return seconds


def _a_million():
    cells = np.unpackbits(np.random.default_rng(0).integers(256, size=(10**6, 128), dtype="u1"), 1)
    start = time.perf_counter()
    memory = hf.store(cells.view(bool))
    storing = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "million.npz")
        memory.save(path)
        output, peak = in_fresh_process(
            "import time, hopfield as hf\n"
            f"memory = hf.load({str(path)!r})\n"
            "probes = hf.corrupt(memory.stored.values(slice(256)), 0.15, rng=0)\n"
            "memory.recall(probes[0])\n"
            "start = time.perf_counter()\n"
            "assert memory.recall(probes, threads=1).index.tolist() == list(range(256))\n"
            "print((time.perf_counter() - start) / 256)"
        )
    return (
        f"`hf.store` takes {duration(storing)} for a million patterns of 1,024 cells, and a recall "
        f"{duration(float(output))}. A process that loads them and recalls 256 probes peaks at "
        f"{peak / 1e6:.0f} MB, Python and Numba included."
    )
