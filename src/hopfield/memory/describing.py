"""A memory in words: what to call it, the settings that it runs with, and what it lacks."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from hopfield.core.errors import InputError
from hopfield.memory.recall import EMPTY
from hopfield.rules.base import Rule

if TYPE_CHECKING:
    from hopfield.memory.memory import Memory

_LISTED_UP_TO = 12


def name_of(memory: "Memory") -> str:
    """Its class's name, or that of the user's own model."""
    return memory.snapshot.model.name or type(memory).__name__


def settings_in_use(memory: "Memory", spell: Callable[[Any], str] = repr) -> dict[str, str]:
    """Each setting in brief. One that was left to the memory has the value that it chose."""
    now = memory.snapshot
    shown = {name: _brief(each, spell) for name, each in memory.settings.items() if name != "shape"}
    chosen = now.model.chosen(now.made)
    return shown | {name: f"{spell(value)} (default)" for name, value in chosen.items()}


def require_patterns(memory: "Memory", instead: str) -> None:
    """Refuse an empty memory, and a network from weights, whose user is told what to do."""
    if memory.snapshot.is_empty:
        raise InputError(EMPTY)
    if not len(memory):
        raise InputError(f"a network from weights has no patterns; {instead}")


def _brief(setting: Any, spell: Callable[[Any], str]) -> str:
    if isinstance(setting, list) and len(setting) > _LISTED_UP_TO:
        return f"{len(setting):,} numbers from {min(setting):g} to {max(setting):g}"
    if isinstance(setting, Rule):
        return spell(getattr(setting, "name", "custom"))
    return spell(getattr(setting, "__name__", setting))
