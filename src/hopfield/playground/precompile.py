"""Readying the kernels, so that no click waits for the compiler.

The opened memory's are loaded before the page is served. Those of the other models and rules can
take a minute to compile on a new machine, so a second process puts them in the cache meanwhile:
a thread would hold the GIL against the first recalls.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from hopfield.core.errors import HopfieldError
from hopfield.playground.frames import still_frame
from hopfield.playground.heatmaps import graph_picture
from hopfield.playground.opened import OpenedMemory
from hopfield.playground.specification import Specification, view_of


@contextmanager
def precompiled(opened: OpenedMemory, path: Path | None) -> Iterator[None]:
    """Compile for the memory opened from `path` now, and the others while the block runs."""
    _compile(opened, Specification.own(opened))
    command = [sys.executable, "-P", "-m", __name__, *([str(path)] if path else [])]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as others:
        try:
            yield
        finally:
            others.kill()


def _compile(opened: OpenedMemory, spec: Specification) -> None:
    view = view_of(opened, spec)
    probe = view.grid.decode(opened.probe)
    choices = [{"update": update} for update in view.model.updates] or [{}]
    heated = [{"temperature": hottest}] if (hottest := view.report["hottest"]) else []
    for options in (*choices, *heated):
        view.recall(probe, max_sweeps=1, record=True, **options)
    # A probe out of place, so that lining up runs too.
    view.recall(np.roll(probe, 2), align=True, reject=True)
    still_frame(view, probe)


def _compile_others(path: Path | None = None) -> None:
    opened, small = OpenedMemory.read(path), OpenedMemory.example("three-units")
    _compile(small, Specification.own(small))
    for update in "random", "sync":
        graph_picture(view_of(small, Specification.own(small)), update)
    for model, rules in opened.models.items():
        choices: list[str | None] = [*rules] or [None]
        for rule in choices:
            with suppress(HopfieldError):
                _compile(opened, Specification.own(opened)._replace(model=model, rule=rule))


if __name__ == "__main__":
    _compile_others(*map(Path, sys.argv[1:]))
