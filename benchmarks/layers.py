"""`hopfield.nn` beside hopfield-layers. `python -m benchmarks.layers cuda` measures a GPU."""

import itertools
import sys
import time
from dataclasses import dataclass

import torch

from benchmarks.harness import best_times, duration, ratio, table
from hopfield import nn

try:
    import hflayers
except ModuleNotFoundError:
    hflayers = None

ABSENT = (
    "hopfield-layers is not installed, so its figures are left out. It is not on PyPI: "
    "install it from its repository, ml-jku/hopfield-layers."
)
PATTERNS, WIDTH, QUERIES = 1_000_000, 64, 10_000


@dataclass
class Work:
    name: str
    kind: str
    shape: tuple
    heads: int = 8
    steps: int = 1
    dropout: float = 0.0
    is_masked: bool = False

    def ours(self):
        sizes = self.shape[-1], *[10_000] * (self.kind == "Lookup"), self.heads
        return getattr(nn, self.kind)(*sizes, steps=self.steps, dropout=self.dropout)

    def peer(self):
        kind = {"Association": "Hopfield", "Pooling": "HopfieldPooling", "Lookup": "HopfieldLayer"}
        return getattr(hflayers, kind[self.kind])(
            self.shape[-1],
            num_heads=self.heads,
            update_steps_max=self.steps - 1,
            dropout=self.dropout,
            **{"quantity": 10_000} if self.kind == "Lookup" else {},
        )


WORKS = [
    Work("Pooling a bag of 10,000", "Pooling", (1, 10_000, 128)),
    Work("The same, of width 512", "Pooling", (1, 10_000, 512)),
    Work("Lookup, 32 x 8 queries in 10,000 patterns, 1 head", "Lookup", (32, 8, 128), heads=1),
    Work("Association, 32 x 256", "Association", (32, 256, 128)),
    Work("Association, 8 x 256, 4 steps", "Association", (8, 256, 128), steps=4),
    Work("Pooling a bag of 5", "Pooling", (1, 5, 128)),
    Work("Pooling 16 bags of 10, padded, dropout", "Pooling", (16, 10, 128), 8, 1, 0.25, True),
    Work("Association, 1 x 5, padded", "Association", (1, 5, 128), is_masked=True),
    Work("Association, 8 x 256, padded", "Association", (8, 256, 128), is_masked=True),
    Work("Association, 8 x 256, dropout", "Association", (8, 256, 128), dropout=0.1),
]


def report(device="cpu", dtype=torch.float32):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    on = {"device": device, "dtype": dtype}
    rows = [row(work, on) for work in WORKS]
    header = ["Forward and backward", "Ours", "Peak MB"]
    if hflayers:
        header[1:] = ["Peer", "Ours", "Faster", "Converted", "Peak MB: peer, ours, converted"]
    return "\n\n".join([table(header, rows), million(on), *[ABSENT] * (not hflayers)])


def row(work, on):
    rows = torch.randn(work.shape, **on, requires_grad=True)
    batch, size, _ = work.shape
    lengths = torch.linspace(size / 2, size, batch, device=rows.device)[:, None]
    mask = torch.arange(size, device=rows.device) >= lengths if work.is_masked else None

    def training(layer, mask_name):
        def job():
            output = layer(rows, **{mask_name: mask})
            torch.autograd.grad(output, inputs, torch.ones_like(output), allow_unused=True)

        inputs = [rows, *layer.to(**on).parameters()]
        return finished(job, rows.device)

    ours = training(work.ours(), "mask")
    if not hflayers:
        return [work.name, duration(*best_times(ours)), megabytes(ours, rows.device)]
    peer = work.peer()
    peer, twin = (
        training(m, "stored_pattern_padding_mask") for m in (peer, nn.from_hflayers(peer))
    )
    slow, fast, converted = best_times(peer, ours, twin, rounds=100, budget=3)
    peaks = ", ".join(megabytes(job, rows.device) for job in (peer, ours, twin))
    ratios = ratio(slow / fast), ratio(slow / converted)
    return [work.name, duration(slow), duration(fast), *ratios, peaks]


def million(on):
    """The peer keeps all its scores, so it gets the queries in turns that fit in memory."""
    stored, state = torch.randn(PATTERNS, WIDTH, **on), torch.randn(QUERIES, WIDTH, **on)
    count, turn = (QUERIES, 1000) if stored.is_cuda else (256, 128)
    ours = finished(lambda: nn.retrieve(state, stored, beta=1.0), stored.device)
    start = time.perf_counter()
    peak = megabytes(ours, stored.device)
    seconds = best_times(ours, budget=2)[0] if stored.is_cuda else time.perf_counter() - start
    text = (
        f"`retrieve` of {QUERIES:,} queries from {PATTERNS:,} patterns of {WIDTH} takes "
        f"{duration(seconds)}, and {peak} MB beyond its inputs."
    )
    if not hflayers:
        return text
    flags = {"disable_out_projection": True}
    for role in "stored_pattern", "state_pattern", "pattern_projection":
        flags |= {f"normalize_{role}{end}": False for end in ("", "_affine")}
        flags[f"{role}_as_static"] = True
    layer, bank = hflayers.Hopfield(scaling=1.0, **flags), stored[None]

    def in_turns():
        return [layer((bank, part[None], bank)) for part in state[:count].split(turn)]

    peer = finished(in_turns, stored.device)
    some = finished(lambda: nn.retrieve(state[:count], stored, beta=1.0), stored.device)
    slow, fast = best_times(peer, some, budget=2)
    return (
        f"{text} On {count:,} of them, {turn:,} at a time, the peer takes {duration(slow)} and "
        f"{megabytes(peer, stored.device)} MB: ours is {ratio(slow / fast)} as fast."
    )


def finished(job, device):
    """A job that waits for the GPU."""
    return job if device.type == "cpu" else lambda: (job(), torch.cuda.synchronize())


def megabytes(job, device):
    """The most that PyTorch holds during the job, beyond what it held before."""
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        job()
        peak = torch.cuda.max_memory_allocated() - before
    else:
        with torch.autograd.profiler.profile(profile_memory=True) as profile:
            job()
        events = [event for event in profile.kineto_results.events() if event.name() == "[memory]"]
        events.sort(key=lambda event: event.start_ns())
        peak = max(itertools.accumulate(event.nbytes() for event in events))
    return f"{peak / 1e6:.0f}" if peak >= 1e7 else f"{peak / 1e6:.2g}"


if __name__ == "__main__":
    for dtype in torch.float32, torch.bfloat16:
        print(f"{dtype}\n\n{report(sys.argv[1], dtype)}\n", flush=True)
