"""The table of rules. A row names its class, which is imported only when it is asked for.

So the names can be listed, as `hopfield --help` does, without waiting for Numba.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, TypeAlias, cast

from hopfield.core.aliases import Array, Contents
from hopfield.core.errors import InputError
from hopfield.core.options import known_options, one_of
from hopfield.rules.base import Custom, Given, Rule

RuleLike: TypeAlias = str | Rule | Callable[[Array], Any]


class RuleTable(Mapping[str, type[Rule]]):
    """Each rule's class by its name. Listing or testing the names imports no rule."""

    def __init__(self, **rows: str) -> None:
        self._rows = rows
        self.class_names = {place.partition(":")[2]: name for name, place in rows.items()}
        """Each rule's name, by the name of its class."""

    def __getitem__(self, name: str) -> type[Rule]:
        return cast(type[Rule], resolve_name(self._rows[name]))

    def __contains__(self, name: object) -> bool:
        return name in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<Rules: {', '.join(self)}>"


RULES = RuleTable(
    hebb="hopfield.rules.hebb:Hebb",
    projection="hopfield.rules.projection:Projection",
    storkey="hopfield.rules.storkey:Storkey",
    margin="hopfield.rules.margin:Margin",
    mpf="hopfield.rules.mpf:MPF",
    covariance="hopfield.rules.covariance:Covariance",
    diluted="hopfield.rules.diluted:Diluted",
    unlearning="hopfield.rules.unlearning:Unlearning",
)


@known_options
def as_rule(rule: RuleLike) -> Rule:
    """The rule that a `rule=` argument stands for.

    Args:
        rule: a name in `RULES`, a `Rule` or its class, or a function from patterns to weights.
            Settings may follow a name, as they do on the command line: "diluted:keep=0.2:rng=1".
            Those of a rule within a rule start with "rule.": "diluted:rule=hebb:rule.scale=none".

    Returns:
        A `Rule`; for a bare name or a class, with its default settings.

    Example:
        >>> hf.rules.as_rule("hebb")
        Hebb(scale=None)
    """
    if isinstance(rule, type) and issubclass(rule, Rule):
        return rule.named()
    if isinstance(rule, Rule):
        return rule
    if callable(rule):
        return Custom(rule)
    name, *texts = rule.split(":") if isinstance(rule, str) else [rule]
    inner = [text.removeprefix("rule.") for text in texts if text.startswith("rule.")]
    settings = dict(_setting(text) for text in texts if not text.startswith("rule."))
    if inner:
        settings["rule"] = ":".join([str(settings.get("rule", "hebb")), *inner])
    return RULES[one_of("rule", name, RULES)].named(**settings)


def _setting(text: str) -> tuple[str, Any]:
    """`keep=0.2` as a keyword and its value: a number, true or false, or else a word."""
    name, equals, value = (part.strip() for part in text.lower().partition("="))
    if not (name and equals):
        raise InputError(f"{text!r} is not a rule's setting; write it as in hebb:decay=0.01")
    name = name.replace("-", "_")
    for read in (json.loads, float):
        with suppress(ValueError):
            return name, read(value)
    return name, value


def chosen_rule(rule: RuleLike | None, scale: str | None = None) -> Rule | None:
    """As `as_rule`, with None for a memory's default. A `scale` is given to Hebb's rule."""
    if isinstance(rule, str) and rule in (Given.name, Custom.name):
        raise InputError(
            f'rule="{rule}" only says that no rule of the library made a network\'s weights; give '
            "your function as rule=, or the weights to with_weights"
        )
    chosen: Any = None if rule is None or rule == "default" else as_rule(rule)
    if scale is not None and not isinstance(chosen, RULES["hebb"]):
        raise InputError('scale= goes with rule="hebb"; add that, or leave it out')
    return cast("Rule | None", chosen if scale is None else replace(chosen, scale=scale))


def spelled_rule(rule: Rule | None) -> RuleLike:
    """The inverse of `chosen_rule`: a name with its settings, or else the user's own rule."""
    if rule is None:
        return "default"
    if not is_library_rule(rule):
        return rule.name if rule in (Given(), Custom()) else rule
    words, usual = [rule.name], rule.named().settings
    for name, value in rule.settings.items():
        if isinstance(value, Rule) and value != usual[name]:
            inner, *settings = str(spelled_rule(value)).split(":")
            words += [f"{name}={inner}", *(f"{name}.{setting}" for setting in settings)]
        elif value != usual.get(name):
            words.append(f"{name}={value if isinstance(value, str) else json.dumps(value)}")
    return ":".join(words)


def is_library_rule(rule: Rule) -> bool:
    """Whether a rule's settings say all about it, with none of the user's code at any depth."""
    inner = (value for value in rule.settings.values() if isinstance(value, Rule))
    listed = getattr(rule, "name", None) in RULES and RULES[rule.name] is type(rule)
    return listed and all(map(is_library_rule, inner))


def rule_to_contents(rule: Rule | None) -> Contents | str | None:
    """What a memory file keeps of a rule: "custom" for one that is not the library's."""
    if rule is None:
        return None
    if not is_library_rule(rule):
        return "given" if isinstance(rule, Given) else "custom"
    return {"name": rule.name} | {
        key: rule_to_contents(value) if isinstance(value, Rule) else value
        for key, value in rule.settings.items()
    }


def rule_from_contents(saved: Any) -> Rule | None:
    """The inverse of `rule_to_contents`."""
    if saved is None:
        return None
    if saved in ("custom", "given"):
        return Custom() if saved == "custom" else Given()
    settings = {
        key: rule_from_contents(value) if isinstance(value, dict) else value
        for key, value in saved.items()
    }
    return RULES[saved["name"]](**{key: settings[key] for key in saved.keys() - {"name"}})


def refuse_rule_as_labels(labels: Any) -> None:
    """A rule given by position lands in `labels`, where "hebb" could pass for four of them."""
    if (
        callable(labels)
        or isinstance(labels, Rule)
        or (isinstance(labels, str) and labels in RULES)
    ):
        raise InputError(f"{labels!r} was given as labels=; give a rule by name, with rule=")
