"""The memory that a page starts from: an example, an empty one, or a file, which is only read."""

import hashlib
import json
import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

import hopfield as hf
from hopfield.core.aliases import Array, Shape
from hopfield.core.errors import InputError, LimitError
from hopfield.core.options import one_of
from hopfield.core.threads import cached
from hopfield.core.wording import counted, describe_shape
from hopfield.memory.kinds import KINDS
from hopfield.memory.memory import Memory
from hopfield.playground import bounds
from hopfield.playground.examples import EXAMPLES
from hopfield.playground.grid import Grid, encode_signed
from hopfield.rules import RULES

_FIRST_NOISE = 0.2


@dataclass(frozen=True, eq=False)
class OpenedMemory:
    """A memory that the page can show.

    Attributes:
        patterns: None for a network from weights. An empty memory has an array of none, and its
            `memory` only lends its shape and settings.
        given_key: in place of the `key` that its contents would give.
    """

    name: str
    memory: Memory
    patterns: Array | None
    grid: Grid
    is_example: bool = False
    given_key: str | None = None

    @classmethod
    def read(cls, path: Path | None) -> Self:
        """The memory in a file, or the alphabet if there is none."""
        if path is None:
            return cls.example("letters")
        memory = hf.load(path)
        try:
            return cls.of(path.stem, memory)
        except InputError as error:
            raise type(error)(f"{path}: {error}; use `hopfield recall` for it") from None

    @classmethod
    def example(cls, name: str) -> Self:
        """One of the `EXAMPLES`."""
        return replace(cls.of(name, EXAMPLES[name].build()), is_example=True)

    @classmethod
    def empty(cls, name: str, shape: Shape) -> Self:
        """With no patterns yet. One too small for the default rule starts with Hebb's."""
        size = math.prod(shape)
        if size < bounds.MIN_CELLS:
            raise InputError(f"a memory needs {bounds.MIN_CELLS} cells at least")
        require_showable_size(shape, 0)
        rule = hf.rules.Hebb(scale="neurons") if size <= bounds.MAX_WRITTEN_UNITS else None
        blank = np.full((1, *shape), -1, np.int8)
        memory = hf.Hopfield(blank, rule=rule, shape=shape)
        return cls(name, memory, blank[:0], Grid.of(shape, None))

    @classmethod
    def of(cls, name: str, memory: Memory) -> Self:
        """Raise if the page cannot show this memory."""
        if memory.kind.holds == "pairs":
            raise InputError(
                f"the page has one board of units, and cannot show a {type(memory).__name__}"
            )
        require_showable_size(memory.shape, memory.count)
        patterns = memory.patterns
        return cls(name, memory, patterns, Grid.of(memory.shape, patterns))

    @property
    def count(self) -> int:
        """The number of its own patterns."""
        return 0 if self.patterns is None else len(self.patterns)

    @property
    def rule(self) -> str:
        """The name of the memory's own rule."""
        settings = self.memory.snapshot.model.settings if self.memory.count else {}
        return str(getattr(settings.get("rule"), "name", "default"))

    @cached
    def models(self) -> dict[str, list[str]]:
        """The models that can hold these patterns, each with its rules."""
        if self.patterns is None or self.grid.grey:
            return {self.memory.model: []}
        rules = list(dict.fromkeys(["default", *RULES, self.rule]))
        rows = [row for row in KINDS.values() if row.holds != "pairs"]
        with_rules = {
            row.name: ["default", *row.rules] if row.rules else rules
            for row in rows
            if "rule" in row.options
        }
        return with_rules | {row.name: [] for row in rows if row.name not in with_rules}

    def grid_under(self, model: Any) -> Grid:
        """The grid, with shades if this model can keep them."""
        kind = KINDS[str(one_of("model", model, self.models))]
        return replace(self.grid, grey=self.grid.grey or not kind.binary)

    @cached
    def probe(self) -> str:
        """The first pattern with noise, a blank if there is none yet, or else a random state."""
        if self.patterns is None:
            return encode_signed(np.random.default_rng(0).choice([-1, 1], self.grid.size))
        if not self.count:
            return encode_signed(np.full(self.grid.size, -1))
        return self.grid.with_noise(self.grid.encode(self.patterns[0]), _FIRST_NOISE, rng=0)

    @cached
    def key(self) -> str:
        """What the browser files the user's work under. Work that is saved depends on it."""
        return self.given_key or digest(self._contents)

    @cached
    def description(self) -> dict[str, Any]:
        """All that the page starts from."""
        return self._contents | {
            "key": self.key,
            "grid": asdict(self.grid),
            "models": self.models,
            "shaded_models": [model for model in self.models if self.grid_under(model).grey],
            "probe": self.probe,
            "takes_patterns": self.patterns is not None,
            "most_patterns": bounds.most_patterns(self.grid.size),
            "most_bytes": bounds.MAX_FILE_BYTES,
            "most_summed": bounds.MAX_SUMMED_UNITS,
            "most_written": bounds.MAX_WRITTEN_UNITS,
            "most_graphed": bounds.MAX_GRAPHED_UNITS,
        }

    @cached
    def _contents(self) -> dict[str, Any]:
        patterns = [] if self.patterns is None else list(self.patterns)
        labels = self.memory.labels or [None] * self.count
        return {
            "name": self.name,
            "shape": describe_shape(self.memory.shape),
            "model": self.memory.model,
            "rule": self.rule,
            "patterns": [
                {"cells": self.grid.encode(pattern), "name": None if label is None else str(label)}
                for pattern, label in zip(patterns, labels, strict=True)
            ],
        }


def digest(contents: dict[str, Any]) -> str:
    """A short name for these contents."""
    return hashlib.sha256(json.dumps(contents).encode()).hexdigest()[:16]


def require_showable_size(shape: Shape, count: int) -> None:
    """Raise if the page cannot hold `count` patterns of this shape."""
    size = math.prod(shape)
    if size > bounds.MAX_CELLS:
        raise LimitError(
            f"the page shows patterns of up to {bounds.MAX_CELLS:,} cells, and these have {size:,}"
        )
    if count > (most := bounds.most_patterns(size)):
        raise LimitError(
            f"the page shows up to {counted(most, 'pattern')} of this size, not {count:,}"
        )
