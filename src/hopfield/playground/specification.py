"""From the user's edits to a memory.

With the opened memory's own model and rule, every one of its settings is kept. Another model or
rule starts from its defaults.
"""

import copy
from dataclasses import replace
from typing import Any, NamedTuple, Self, cast

import numpy as np

from hopfield.core.aliases import Array, Label
from hopfield.core.errors import CapacityError, InputError, LimitError
from hopfield.core.options import one_of
from hopfield.core.wording import counted
from hopfield.memory.kinds import KINDS
from hopfield.memory.memory import Memory
from hopfield.memory.sequence import SequenceMemory
from hopfield.patterns.coding import is_binary
from hopfield.patterns.labels import Labels
from hopfield.patterns.tables import Named
from hopfield.playground import bounds
from hopfield.playground.opened import OpenedMemory
from hopfield.playground.view import MemoryView
from hopfield.rules import Hebb
from hopfield.rules.registry import chosen_rule

# With 1/N, Hebb's temperatures and energies are those of the literature.
_RULE_ARGUMENTS = {"default": None, "hebb": Hebb(scale="neurons")}
_SCALES = ("neurons", "patterns", "none", None)
# Beside a photograph, `hopfield store` keeps drawings as levels too.
_PAPER, _INK = 255, 0


class Specification(NamedTuple):
    """Each pattern is the index of one in the opened memory, or a picture that the user drew."""

    patterns: tuple[int | str, ...]
    model: str
    rule: str | None
    scale: Any = None
    """Of Hebb's rule, if the user chose one."""

    @classmethod
    def own(cls, opened: OpenedMemory) -> Self:
        """The specification of the opened memory itself."""
        model = opened.memory.model
        rule = opened.rule if opened.models[model] else None
        return cls(tuple(range(opened.count)), model, rule)

    @classmethod
    def read(cls, question: dict[str, Any], opened: OpenedMemory) -> Self:
        """The checked specification in a request."""
        model = str(one_of("model", question.get("model"), opened.models))
        rules, patterns = opened.models[model], question.get("patterns")
        most = 0 if opened.patterns is None else bounds.most_patterns(opened.grid.size)
        if not isinstance(patterns, list) or len(patterns) > most:
            raise InputError(f"patterns must be a list of at most {most}; remove some")
        for pattern in patterns:
            is_index = type(pattern) is int and 0 <= pattern < opened.count
            if not (is_index or isinstance(pattern, str)):
                raise InputError("a pattern must be a picture or an index; reload the page")
        rule = one_of("rule", question.get("rule"), rules) if rules else None
        scale = one_of("scale", question.get("scale"), _SCALES) if rule == Hebb.name else None
        return cls(tuple(patterns), model, rule, scale)


def view_of(opened: OpenedMemory, spec: Specification) -> MemoryView:
    """The memory that `spec` stands for. Its labels do not matter until it is `labelled`."""
    memory, grid = _built(opened, spec), opened.grid_under(spec.model)
    patterns = cast(Array, memory.patterns)
    if grid != opened.grid and patterns.dtype == np.uint8 and not is_binary(patterns):
        grid = replace(grid, low=_PAPER, high=_INK)
    return MemoryView(memory, grid)


def _built(opened: OpenedMemory, spec: Specification) -> Memory:
    own, original = Specification.own(opened), opened.memory
    if spec == own and opened.count == original.count:
        return original
    patterns: Array | list[Array] = _patterns(opened, spec)
    arguments: dict[str, Any] = {"shape": original.shape}
    if spec.rule is not None:
        _require_learnable(spec, opened.grid.size)
        arguments["rule"] = _RULE_ARGUMENTS.get(spec.rule, spec.rule)
    if (spec.model, spec.rule) == (own.model, own.rule):
        arguments |= original.settings
    if spec.scale:
        arguments["rule"] = chosen_rule(arguments["rule"], spec.scale)
    if KINDS[spec.model].holds == "frames" and isinstance(original, SequenceMemory):
        patterns = _sequences(np.asarray(patterns), original, spec)
        arguments["cyclic"] = original.cyclic
    header = original.stored.header
    table = Named(patterns, None, header) if header else patterns
    try:
        return KINDS[spec.model].build(table, **arguments)
    except CapacityError:
        raise CapacityError(
            "these are too many patterns for the default rule; remove some, or try another model"
        ) from None


def labelled(memory: Memory, opened: OpenedMemory, spec: Specification, names: Any) -> Memory:
    """A copy with the user's names. Where a name is None, a pattern keeps the file's own label."""
    if not isinstance(names, list) or len(names) != len(spec.patterns):
        raise InputError("names must be a list with one for each pattern; reload the page")
    if not names:
        return memory
    originals: dict[int | str, Label] = dict(enumerate(opened.memory.labels or ()))
    labels = [
        originals.get(pattern) if name is None else name or None
        for pattern, name in zip(spec.patterns, names, strict=True)
    ]
    named, stored = copy.copy(memory), cast(Any, memory.stored)
    stored = replace(stored, labels=Labels.read(labels, len(labels)))
    named.snapshot = replace(memory.snapshot, stored=stored)
    return named


def _patterns(opened: OpenedMemory, spec: Specification) -> Array:
    if opened.patterns is None or not spec.patterns:
        raise InputError("nothing is stored; draw a pattern, and store it")
    stored, grid = opened.patterns, opened.grid_under(spec.model)
    patterns = np.empty((len(spec.patterns), *stored.shape[1:]))
    for place, pattern in enumerate(spec.patterns):
        if isinstance(pattern, int):
            patterns[place] = stored[pattern]
        else:
            drawn = grid.decode(pattern).reshape(stored.shape[1:])
            if np.isnan(drawn).any():
                raise InputError("only a probe may have hidden cells; fill them in first")
            patterns[place] = drawn
    if opened.grid.grey or np.isin(patterns, (grid.low, grid.high)).all():
        return (patterns if stored.dtype.kind == "f" else patterns.round()).astype(stored.dtype)
    if patterns.ndim != 3:
        return patterns
    return np.asarray(np.interp(patterns, (grid.low, grid.high), (_PAPER, _INK)).round(), np.uint8)


def _sequences(frames: Array, original: SequenceMemory, spec: Specification) -> list[Array]:
    """Each frame stays in its sequence, and a drawn one joins that of the frame before it."""
    owners = [
        original.stored.rows.owners(one) if isinstance(one, int) else 0 for one in spec.patterns
    ]
    return np.split(frames, np.flatnonzero(np.diff(np.maximum.accumulate(owners))) + 1)


def _require_learnable(spec: Specification, size: int) -> None:
    if spec.rule == "given":
        raise InputError("the file's weights were set by hand; undo, or pick a rule to learn by")
    if spec.rule == "custom":
        raise InputError(
            "the file's rule was a function, which cannot be run again; undo, or pick another rule"
        )
    cells, patterns = bounds.MAX_TRAINED_CELLS, bounds.MAX_TRAINED_PATTERNS
    if spec.rule not in bounds.QUICK_RULES and (size > cells or len(spec.patterns) > patterns):
        raise LimitError(
            f"the page trains this rule on up to {patterns} patterns of {cells:,} cells; "
            "pick another rule, or use `hopfield store`"
        )
    if spec.rule == "unlearning" and len(spec.patterns) > (most := bounds.most_unlearned(size)):
        raise LimitError(
            f"the page trains this rule on up to {counted(most, 'pattern')} of this size; "
            "pick another rule, or use `hopfield store`"
        )
