"""BAM recall beside a plain NumPy BAM, and how often the memories of pairs are exactly right."""

import numpy as np

import hopfield as hf
from benchmarks.harness import best_time, duration, letters, mnist, random_patterns, ratio, table

PEER_CUES = 20


def report():
    speed = [
        _speed(1024, 100, 1000, "hebb"),
        _speed(1024, 100, 1000, None),
        _speed(1024, 100, 1, "hebb"),
        _speed(1024, 100, 1, None),
        _speed(64, 6, 1000, "hebb"),
        _speed(4096, 400, 200, "hebb"),
    ]
    return f"""\
Random pairs, with 10% of each cue flipped, on one thread. The plain BAM has the same weights as
float32 matrices, and takes one cue at a time until neither layer changes; it is timed on the first
{PEER_CUES} cues. Times are for each cue.

{table(["Layers", "Pairs", "Rule", "Cues", "`hf.BAM`", "Plain NumPy", "Ratio"], speed)}

The share of outputs that are exactly right, from 1,500 cues with 15% of their cells flipped.

{_accuracy()}
"""


def plain_bam(forward, backward, inputs):
    outputs = np.zeros(len(forward), np.float32)
    while True:
        fields = forward @ inputs
        new_outputs = np.where(fields == 0, outputs, np.sign(fields))
        if np.array_equal(new_outputs, outputs):
            return inputs, outputs
        outputs, fields = new_outputs, backward @ new_outputs
        new_inputs = np.where(fields == 0, inputs, np.sign(fields))
        if np.array_equal(new_inputs, inputs):
            return inputs, outputs
        inputs = new_inputs


def _speed(size, count, batch, rule):
    inputs = random_patterns(count, size)
    bam = hf.BAM(inputs, random_patterns(count, size, seed=1), rule=rule)
    cues = hf.corrupt(inputs[np.arange(batch) % count], noise=0.1, rng=0)
    forward = np.ascontiguousarray(bam.weights, np.float32)
    # Kosko's network has one matrix, and stays in the cache better for using it both ways.
    backward = forward.T if rule else np.ascontiguousarray(bam.backward_weights, np.float32)
    few = cues[:PEER_CUES].astype(np.float32)
    expected = [plain_bam(forward, backward, cue)[1] for cue in few]
    assert (bam.recall(few, rng=0).outputs == expected).mean() > 0.99
    repeats = 5 if batch > 1 else 200
    ours = best_time(lambda: bam.recall(cues, rng=0, threads=1), repeats) / batch
    plain = best_time(lambda: [plain_bam(forward, backward, x) for x in few], repeats) / len(few)
    timings = duration(ours), duration(plain), ratio(plain / ours)
    return f"{size} x {size}", count, f"`{rule}`" if rule else "default", f"{batch:,}", *timings


def _accuracy():
    grey, classes = mnist()
    digits, codes = grey > 127, np.unpackbits(np.arange(65, 91, dtype=np.uint8)[:, None], axis=1)
    class_pictures = digits[[np.flatnonzero(classes == digit)[-1] for digit in range(10)]]
    tasks = {
        "26 letters of 32 x 32, with 8-bit codes": (letters(32), codes),
        "26 letters of 16 x 16, with 8-bit codes": (letters(16), codes),
        "150 MNIST digits, with 10 class pictures": (digits[:150], class_pictures[classes[:150]]),
        "100 MNIST digits, with 100 others": (digits[:100], digits[100:200]),
    }
    memories = {
        "`HeteroMemory`": (hf.HeteroMemory, {}),
        "with `correct=None`": (hf.HeteroMemory, {"correct": None}),
        'with `rule="hebb"`': (hf.HeteroMemory, {"rule": "hebb"}),
        "`BAM`": (hf.BAM, {}),
        'with `rule="projection"`': (hf.BAM, {"rule": "projection"}),
    }
    rows = [
        [name, *(_share_exact(*memory, *pairs) for memory in memories.values())]
        for name, pairs in tasks.items()
    ]
    return table(["Pairs", *memories], rows)


def _share_exact(model, options, inputs, outputs):
    try:
        memory = model(inputs, outputs, **options)
    except hf.CapacityError:
        return "refused"
    picks = np.arange(1500) % len(inputs)
    out = memory.recall(hf.corrupt(inputs[picks], noise=0.15, rng=0), rng=0)
    share = (out.outputs == outputs[picks]).reshape(len(picks), -1).all(axis=1).mean()
    return f"{share:.1%}"
