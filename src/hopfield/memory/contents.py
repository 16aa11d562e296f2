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
    elif "rule" in settings:
        settings["rule"] = rule_to_contents(settings["rule"])
    contents |= {"settings": settings, "learned": model.kept(memory.learned)}
    contents["patterns"] = stored.cues.to_contents()
    if stored.answers is not stored.cues:
        contents["outputs"] = stored.answers.to_contents()
    return contents


def model_from(model_type: type[BatchModel], contents: Contents, own: Any) -> BatchModel:
    """The model in a file's contents. A file holds no code, so the user gives their `own`."""
    settings = contents["settings"]
    if "class" in contents:
        return Own((own if isinstance(own, type) else type(own))(**settings))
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
    if not is_dataclass(model):
        if vars(model):
            raise InputError(f"{name} has attributes that a file would lose; make it a dataclass")
        return {}
    settings = {each.name: getattr(model, each.name) for each in fields(model) if each.init}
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
