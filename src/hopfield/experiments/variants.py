"""What an experiment tests: a kind of memory, with its rule or degree, and a dynamics."""

import functools
import inspect
import itertools
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, is_dataclass, replace
from typing import Any

import numpy as np

from hopfield.core.aliases import Array
from hopfield.core.errors import InputError
from hopfield.core.options import one_of
from hopfield.core.threads import cached
from hopfield.memory.kinds import KINDS, OWN, Kind
from hopfield.memory.memory import Memory
from hopfield.models.base import BatchModel, Model, Theory
from hopfield.rules.registry import chosen_rule, is_library_rule

# "greedy" and "graded" need every field at each step, which factors give too slowly.
_ENSEMBLE_UPDATES = (None, "async", "random", "sequential", "sync")


@dataclass(frozen=True, eq=False)
class Variant:
    """`maker` is a memory's class, which takes `options`, or the user's own function."""

    label: str
    maker: Callable[..., object]
    options: dict[str, Any]
    update: str | None

    @property
    def kind(self) -> Kind | None:
        """Its row in the table of models; None for the user's own class or function."""
        return _kind_of(self.maker)

    @cached
    def model(self) -> BatchModel | None:
        """The library's model that its memories have."""
        return self.kind.cls.model_type(**self.options) if self.kind else None

    @property
    def theory(self) -> Theory | None:
        return self.model.theory if self.model else None

    @property
    def rule(self) -> Any:
        return self.options.get("rule")

    @property
    def is_textbook(self) -> bool:
        """Whether this is Hebb's network, under a dynamics that an `Ensemble` runs well."""
        return self.theory == "hebb" and self.update in _ENSEMBLE_UPDATES

    @property
    def is_ours(self) -> bool:
        """Whether its settings say all about it, with none of the user's code."""
        return bool(self.kind) and (self.rule is None or is_library_rule(self.rule))

    @cached
    def takes_pairs(self) -> bool:
        """A row says so. The user's own maker does if it cannot be called with one argument."""
        return self.kind.holds == "pairs" if self.kind else not takes_arguments(self.maker, 1)

    def for_temperature(self) -> "Variant":
        """Hebb's rule with 1/N, as published temperatures assume, unless it states a scale."""
        return replace(self, options={"rule": self.rule.for_temperature()}) if self.rule else self

    def build(self, *sides: Array) -> Memory:
        """The memory that holds these patterns, or these inputs and outputs."""
        shape = {"shape": sides[0].shape[1:]} if self.kind else {}
        # In a cycle, every probe has as far to go.
        cyclic = {"cyclic": True} if self.kind and self.kind.holds == "frames" else {}
        memory = self.maker(*sides, **self.options, **shape, **cyclic)
        if not isinstance(memory, Memory):
            raise InputError(
                f"model= must return a memory such as hf.Hopfield, not {type(memory).__name__}; "
                "a function that returns weights goes in rule="
            )
        return memory

    def describe(self) -> dict[str, Any]:
        name = self.kind.name if self.kind else "custom"
        described = {"label": self.label, "memory": name, "update": self.update}
        if self.is_ours:
            described |= {k: repr(v) if is_dataclass(v) else v for k, v in self.options.items()}
        return described


def variants_from(model: Any, rule: Any, degree: Any, update: Any) -> list[Variant]:
    """Every combination of the user's choices. A label names what varies among them."""
    memories, updates = _named("model", model), _named("update", update)
    choices = {"rule": _named("rule", rule), "degree": _named("degree", degree)}
    models = []
    for name, maker in ((name, _as_maker(given)) for name, given in memories):
        kind = _kind_of(maker)
        option = next((key for key in choices if kind and key in kind.options), "")
        for (setting, value), (dynamics, chosen) in itertools.product(
            choices.get(option, [("", None)]), updates
        ):
            shown = len(memories) > 1 or kind is not KINDS["hopfield"]
            words = [name * shown, setting, dynamics * (chosen is not None)]
            options = {option: _checked(option, value)} if option else {}
            models.append(Variant(" ".join(filter(None, words)), maker, options, chosen))
    for option, usual in (("rule", "hebb"), ("degree", "exp")):
        changed = [name for name, _ in choices[option]] != [_label_of(option, usual)]
        if changed and not any(option in each.options for each in models):
            raise InputError(f"{option}= does not apply to this model=; leave one out")
    return _with_distinct_labels(models)


def takes_arguments(function: Callable[..., object], count: int) -> bool:
    """Whether the user's function can be called with so many."""
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    return True


def _named(option: str, given: Any) -> list[tuple[str, Any]]:
    """One choice, a list of them, or a dict from labels to them."""
    if isinstance(given, Mapping):
        named = [(str(name), value) for name, value in given.items()]
    else:
        several = isinstance(given, Iterable) and not isinstance(given, str)
        named = [(_label_of(option, value), value) for value in (given if several else [given])]
    if not named:
        raise InputError(f"{option}= is empty; give at least one")
    return named


def _label_of(option: str, value: Any) -> str:
    if option == "degree":
        return f"degree {value}"
    if value is None or isinstance(value, str):
        return value or "default"
    if kind := _kind_of(value):
        return kind.name
    if isinstance(value, Model):
        return re.sub(r" at 0x\w+", "", repr(value)).removesuffix("()")
    name = getattr(value, "name", None) or getattr(value, "__name__", "custom")
    return str(name).strip("<>")


def _checked(option: str, value: Any) -> Any:
    if option == "rule":
        return chosen_rule(value)
    return value.item() if isinstance(value, np.generic) else value


def _as_maker(given: Any) -> Callable[..., object]:
    if isinstance(given, Memory):
        raise InputError(
            "an experiment builds a new memory for each trial, so model= takes a name, a class or "
            "a function; hf.check tests a memory that you have built"
        )
    if isinstance(given, Model) or (isinstance(given, type) and issubclass(given, Model)):
        return functools.partial(Memory, model=given)
    return given if callable(given) else KINDS[one_of("model", given, KINDS)].cls


def _kind_of(maker: object) -> Kind | None:
    """The row whose class this is. A subclass of it is the user's own code."""
    if not (isinstance(maker, type) and issubclass(maker, Memory)):
        return None
    return maker.kind if maker.kind is not OWN and maker.kind.cls is maker else None


def _with_distinct_labels(models: list[Variant]) -> list[Variant]:
    labels = [model.label for model in models]
    return [
        replace(model, label=f"{model.label} #{labels[: at + 1].count(model.label)}")
        if labels.count(model.label) > 1
        else model
        for at, model in enumerate(models)
    ]
