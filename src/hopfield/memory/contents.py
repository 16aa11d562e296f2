"""What a memory file keeps of a memory, and how earlier formats are brought up to it."""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from hopfield.core.aliases import Contents
from hopfield.core.couplings import OFF_VALUE
from hopfield.core.errors import InputError
from hopfield.core.options import as_shape
from hopfield.memory.kinds import Kind
from hopfield.memory.recall import Snapshot
from hopfield.models.base import BatchModel, Model
from hopfield.models.own import Own
from hopfield.patterns.coding import Coding
from hopfield.patterns.stored import BinaryPatterns
from hopfield.restoring.evidence import strides_of
from hopfield.restoring.keypoints import keypoints_of
from hopfield.restoring.restore import Restoring
from hopfield.rules.base import Given
from hopfield.rules.registry import rule_from_contents, rule_to_contents

_PLAIN = str | int | float | None


def contents_of(kind: Kind, memory: Snapshot) -> Contents:
    """What docs/memory-file.md describes."""
    model, stored = memory.model, memory.stored
    contents: Contents = {"model": kind.name, **memory.restoring._asdict()}
    settings = model.settings
    if isinstance(own := settings.get("model"), Model):
        contents["class"], settings = type(own).__name__, _settings_of(own)
        contents["tuples"] = [name for name, each in settings.items() if isinstance(each, tuple)]
    elif "rule" in settings:
        settings["rule"] = rule_to_contents(settings["rule"])
    if name := next((name for name, value in settings.items() if callable(value)), None):
        raise InputError(
            f"this memory's {name}= is a function, and a file holds no code; save one built "
            "without it, and build this one again from its patterns and labels"
        )
    contents["settings"] = settings
    contents["learned"] = {} if memory.is_empty else model.kept(memory.made)
    contents["patterns"] = stored.cues.to_contents()
    if memory.restoring.align == "keypoints" and strides_of(stored.shape).down:
        contents["keypoints"] = keypoints_of(stored.cues, memory.kept)._asdict()
    if stored.answers is not stored.cues:
        contents["outputs"] = stored.answers.to_contents()
    return contents


def own_model(cls: type[Model], settings: Contents, tuples: list[str]) -> Own:
    """A file holds no code, so the user gives the class."""
    names = _fields(cls)
    if other := settings.keys() ^ names:
        raise InputError(
            f"the file has {cls.__name__} with the fields {list(settings)}, and your class differs "
            f"in {min(other)}; give it the fields that it had"
        )
    model = object.__new__(cls)
    for name, value in settings.items():
        object.__setattr__(model, name, tuple(value) if name in tuples else value)
    return Own(model)


def model_from(model_type: type[BatchModel], settings: Contents) -> BatchModel:
    """One of the library's models."""
    if "rule" in settings:
        settings = settings | {"rule": rule_from_contents(settings["rule"])}
    return model_type(**settings)


def upgraded(old: Contents, model_type: type[BatchModel]) -> Contents:
    """A file of format 1 or 2, whose keys all lay side by side, as one of format 3."""
    settings = {each.name: old[each.name] for each in fields(model_type) if each.name in old}
    usual = {"degree": "exp", "similarity": "euclidean", "separation": "softmax"}
    naming = settings.keys() & {"rule", "gain", "beta", *usual}
    is_named = old.get("textbook", any(settings[name] != usual.get(name) for name in naming))
    if not is_named:
        settings |= dict.fromkeys(naming)
    if "patterns" not in old:
        coding = Coding(OFF_VALUE[old.get("units", "bipolar")], 1, "int64")
        none = BinaryPatterns.none(as_shape(old["shape"]), coding).to_contents()
        old = {"patterns": none, "learned_thresholds": 0.0, "units": "bipolar"} | old
        settings["rule"], is_named = Given.name, True
    return old | Restoring.usual(is_named)._asdict() | {"settings": settings, "learned": old}


def _settings_of(model: Model) -> Contents:
    name = type(model).__name__
    names = _fields(model)
    if lost := vars(model).keys() - names:
        raise InputError(f"a file would lose {name}'s {min(lost)}; make it a dataclass's field")
    settings = {key: getattr(model, key) for key in names}
    for key, value in settings.items():
        if isinstance(value, np.generic):
            settings[key] = value.item()
        elif not _is_plain(value):
            raise InputError(
                f"{name}'s {key}= cannot be saved; a setting must be a number, text, a list of "
                "those or an array of numbers"
            )
    return settings


def _is_plain(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(each, _PLAIN) for each in value)
    return isinstance(value, _PLAIN) or (
        isinstance(value, np.ndarray) and value.dtype.kind in "biuf"
    )


def _fields(model: Any) -> list[str]:
    return [each.name for each in fields(model)] if is_dataclass(model) else []
