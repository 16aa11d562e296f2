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

from hopfield.core.errors import HopfieldError
from hopfield.playground.film import still
from hopfield.playground.network import Network
from hopfield.playground.opening import Opening
from hopfield.playground.recipes import Recipe, build


@contextmanager
def warmed(opening: Opening, path: Path | None) -> Iterator[None]:
    """Warm the memory opened from `path` now, and the others while the block runs."""
    _warm(opening, Recipe.own(opening))
    command = [sys.executable, "-P", "-m", __name__, *([str(path)] if path else [])]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as others:
        try:
            yield
        finally:
            others.kill()


def _warm(opening: Opening, recipe: Recipe) -> None:
    network = Network.of(build(opening, recipe), opening.grid)
    probe = network.grid.decode(opening.probe)
    choices = [{"update": update} for update in network.updates] or [{}]
    heated = [{"temperature": hottest}] if (hottest := network.report["hottest"]) else []
    for options in (*choices, *heated):
        network.recall(probe, max_sweeps=1, record=True, **options)
    still(network, probe)


def _warm_others(path: Path | None = None) -> None:
    opening = Opening.read(path)
    for model, rules in opening.models.items():
        choices: list[str | None] = [*rules] or [None]
        for rule in choices:
            with suppress(HopfieldError):
                _warm(opening, Recipe.own(opening)._replace(model=model, rule=rule))


if __name__ == "__main__":
    _warm_others(*map(Path, sys.argv[1:]))
