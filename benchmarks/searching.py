"""A memory that grows, and `search` and recall beside faiss."""

import itertools
import time

import faiss
import numpy as np

import hopfield as hf
from benchmarks import sets
from benchmarks.damage_kinds import moved, tiles
from benchmarks.harness import best_times, duration, mnist, random_patterns, ratio, table

RANDOM = np.random.default_rng(0)


def report():
    faiss.omp_set_num_threads(1)
    return "\n\n".join([adding(), relearning(), searching(), fast_scan()])


def vectors(count, size):
    return RANDOM.standard_normal((count, size), np.float32)


def noisy(rows, count):
    picked = rows[RANDOM.integers(len(rows), size=count)]
    return picked + vectors(*picked.shape) * np.float32(rows.std() / 2)


def mean_time(job, items):
    start = time.perf_counter()
    for item in items:
        job(item)
    return (time.perf_counter() - start) / len(items)


def adding():
    bits, pictures = random_patterns(110_000, 1024), mnist()[0]
    pictures = np.vstack([pictures, pictures[:, ::-1], pictures[:300, :, ::-1]])
    cases = {
        "100,000 vectors of 384": (hf.ModernHopfield, vectors(110_000, 384), 100_000),
        "100,000 rows of 1,024 bits": (hf.DenseMemory, bits, 100_000),
        "100,000 frames of 1,024 bits": (hf.SequenceMemory, bits, 100_000),
        "10,000 pictures, with a shifted probe": (hf.ModernHopfield, pictures, 10_000),
    }
    rows = [_adding_row(name, *case) for name, case in cases.items()]
    whole = mean_time(hf.ModernHopfield([], shape=384).add, vectors(100_000, 384))
    return (
        table(["Among", "`add`", "A recall", "Both", "Over the recall alone"], rows)
        + f"\n\nFrom empty to 100,000 vectors, an `add` takes {duration(whole)} on average."
    )


def _adding_row(name, cls, rows, count):
    memory, new = cls(rows[:count]), rows[count:]
    probe = moved(rows[7], RANDOM) if rows.ndim > 2 else hf.corrupt(rows[7], 0.15, rng=0)

    def recall(_=None):
        assert memory.recall(probe, threads=1).index == 7

    recall()
    times = [
        (mean_time(recall, part), mean_time(lambda row: recall(memory.add(row)), part))
        for part in np.split(new[:200], 10)
    ]
    (alone, both), add = np.mean(times, axis=0), mean_time(memory.add, new[200:])
    over = f"{both / alone:.2f}x"
    return name, duration(add), duration(alone), duration(both), over


def relearning():
    rows = [_relearning_row(*each) for each in {"default": None, "Hebb": "hebb"}.items()]
    header = ["1,000 x 4,096", "`add` and a recall", "Learning afresh and a recall", "Faster by"]
    return table(header, rows)


def _relearning_row(name, rule):
    rows = random_patterns(1100, 4096)
    net, new = hf.Hopfield(rows[:1000], rule=rule), itertools.cycle(rows[1000:])
    probe = hf.corrupt(rows[7], 0.1, rng=0)
    grown, afresh = best_times(
        lambda: (net.add(next(new)), net.recall(probe, rng=0, threads=1)),
        lambda: hf.Hopfield(rows[:1000], rule=rule).recall(probe, rng=0, threads=1),
        rounds=6,
    )
    return name, duration(grown), duration(afresh), ratio(afresh / grown)


def searching():
    rows = [
        *(_bits_row(*sizes) for sizes in [(100_000, 1024, 256), (30_000, 512, 256)]),
        _bits_row(100_000, 1024, 1),
        *(_reals_row(*sizes) for sizes in [(100_000, 384, 256), (20_000, 200, 256)]),
        _reals_row(100_000, 384, 1),
    ]
    header = ["The 10 nearest among", "Probes", "`search`", "The quickest peer", "Faster by"]
    return table(header, rows)


def _search_row(name, count, ours, peers):
    own, *theirs = np.divide(best_times(ours, *peers.values()), count)
    best = f"{list(peers)[np.argmin(theirs)]} {duration(min(theirs))}"
    return name, count, duration(own), best, ratio(min(theirs) / own)


def _bits_row(count, size, probes):
    rows, index = random_patterns(count, size), faiss.IndexBinaryFlat(size)
    memory, cues = hf.DenseMemory(rows), hf.corrupt(rows[-probes:], 0.15, rng=0)
    index.add(np.packbits(rows > 0, axis=1))
    packed = np.packbits(cues > 0, axis=1)
    assert np.allclose(memory.search(cues, 10).distance * size, index.search(packed, 10)[0])
    peers = {"`IndexBinaryFlat`": lambda: index.search(packed, 10)}
    name = f"{count:,} x {size} bits"
    return _search_row(name, probes, lambda: memory.search(cues, 10, threads=1), peers)


def _reals_row(count, size, probes):
    rows, index = vectors(count, size), faiss.IndexFlatL2(size)
    memory, cues, halves = hf.ModernHopfield(rows), noisy(rows, probes), np.vecdot(rows, rows) / 2
    index.add(rows)
    assert np.mean(memory.search(cues, 10).index == index.search(cues, 10)[1]) > 0.99
    peers = {
        "`IndexFlatL2`": lambda: index.search(cues, 10),
        "A NumPy product": lambda: np.argpartition(halves - cues @ rows.T, 10)[:, :10],
    }
    name = f"{count:,} x {size} reals"
    return _search_row(name, probes, lambda: memory.search(cues, 10, threads=1), peers)


def fast_scan():
    rows, digits, texts = vectors(100_000, 384), mnist()[0].reshape(-1, 784), sets.sentences()
    huge, fewer = rows.copy(), vectors(40_000, 512)
    huge[5] *= 1e6
    cases = {
        "100,000 x 384": (rows, noisy(rows, 256)),
        "40,000 x 512": (fewer, noisy(fewer, 256)),
        "100,000 x 384, with one huge row": (huge, noisy(rows, 256)),
        "100,000 x 384, strangers": (rows, vectors(256, 384)),
        "5,000 MNIST digits": (digits.astype(np.float32), noisy(digits, 256)),
        f"{len(texts):,} sentences": (texts, noisy(texts, 256)),
        "1,000 photographs": (each := tiles(1000).reshape(1000, -1), noisy(each, 256)),
    }
    header = ["Recall with `reject=False`", "In a batch", "Fast scan", "Faster by"]
    header += ["One probe", "Fast scan", "Faster by", "Fast scan is right"]
    return table(header, [[name, *_fast_scan_row(*case)] for name, case in cases.items()])


def _fast_scan_row(rows, probes):
    memory, size = hf.ModernHopfield(rows), rows.shape[1]
    index = faiss.index_factory(size, f"PQ{size // 4}x4fs,RFlat")
    index.train(rows[:20_000])
    index.add(rows)
    index.k_factor, cells = 16, []
    for batches in [probes], probes[:32, None]:
        ours, theirs = np.divide(
            best_times(
                lambda b=batches: [memory.recall(each, reject=False, threads=1) for each in b],
                lambda b=batches: [index.search(each, 1) for each in b],
            ),
            sum(map(len, batches)),
        )
        cells += [duration(ours), duration(theirs), ratio(theirs / ours)]
    same = memory.recall(probes, reject=False).index == index.search(probes, 1)[1][:, 0]
    return [*cells, f"{same.mean():.0%}"]
