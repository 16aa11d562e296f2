"""The time that the playground's requests take, beside the library calls that they wrap."""

import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np

import hopfield as hf
from benchmarks.harness import best_time, duration, table
from hopfield.patterns.samples import letters
from hopfield.playground.bounds import MAX_CELLS, most_patterns


def report():
    alphabet = letters()[0]
    large = letters(round(MAX_CELLS**0.5))[0]
    shifted = np.array([np.roll(large[i % 26], i // 26) for i in range(most_patterns(MAX_CELLS))])
    return (
        table(
            ["Memory", "Request", "Round trip", "Library call alone"],
            [*_rows(alphabet), *_rows(shifted)],
        )
        + "\n\nA round trip is one request to a running `hopfield play` over loopback, until its "
        "JSON is parsed; the second memory is the largest that the page opens. A recall's answer "
        "holds up to 120 frames, each with its energy and every overlap, where the library call "
        "returns only the final state. The server is timed from its start, while it warms its "
        "other models in a second process.\n"
    )


def _rows(patterns):
    net = hf.Hopfield(patterns)
    probe = hf.corrupt(patterns[:1], noise=0.2, rng=0)[0]
    name = f"{net.count} of {net.shape[0]} x {net.shape[1]}"
    with _playing(net) as post:
        opening = post("opening", {})
        work = {field: opening[field] for field in ("key", "model", "rule", "probe")}
        work |= {"patterns": list(range(net.count)), "align": True}
        for title, options, more in [
            ("Recall, graded", {}, {}),
            ("Recall, asynchronous", {"update": "async"}, {}),
            ("Recall, with a temperature", {"temperature": 0.5}, {"max_sweeps": 60}),
        ]:
            trip = best_time(lambda options=options: post("recall", work | options))
            call = best_time(
                lambda options=options | more: net.recall(probe, align=True, reject=True, **options)
            )
            yield name, title, duration(trip), duration(call)

        def remove_one():
            # A new order each time, so that the server's cache of networks cannot answer.
            post("network", work | {"patterns": orders.permutation(net.count)[1:].tolist()})

        orders = np.random.default_rng(0)
        call = best_time(lambda: hf.Hopfield(patterns[1:]).stable)
        yield (
            name,
            "Learn again, and check stability",
            duration(best_time(remove_one)),
            duration(call),
        )


@contextmanager
def _playing(net):
    with tempfile.TemporaryDirectory() as folder:
        net.save(path := Path(folder, "memory.npz"))
        command = [sys.executable, "-m", "hopfield", "play", path, "--port", "0", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address, token = re.search(
                    r"(http\S+)\?token=(\S+)", server.stdout.readline()
                ).groups()
                with httpx.Client(base_url=f"{address}api/", timeout=60, trust_env=False) as client:
                    client.params = {"token": token}
                    yield (
                        lambda route, body: client.post(route, json=body).raise_for_status().json()
                    )
            finally:
                server.terminate()
