"""The hetero-associative memory: a one-way map y = sign(W x) from inputs to outputs.

Either layer may itself be a Hopfield network. A probe is a row of inputs, and a state is those
inputs and then their outputs.
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias, cast

import numpy as np

from hopfield.core.aliases import Array, Contents, Floats, Mask, Signs
from hopfield.core.errors import CapacityError, InputError
from hopfield.core.options import one_of
from hopfield.core.progress import log
from hopfield.core.rows import Bits
from hopfield.core.runs import FIXED_POINT, SPURIOUS, STORED, Chunk, Columns
from hopfield.core.threads import cached, single_threaded_blas
from hopfield.core.wording import counted
from hopfield.dynamics.descent import chunk_size, draw_undecided
from hopfield.dynamics.plan import Plan
from hopfield.models.base import Job, RuleModel, Runner
from hopfield.models.pairs.links import Link, Sides, hebb_map, pseudo_inverse_link
from hopfield.models.pairwise import Network, Pairwise
from hopfield.rules.hebb import Hebb
from hopfield.search.bits import BitIndex
from hopfield.search.matches import compare

Correct: TypeAlias = Literal["input", "output", "both"] | None

_REPAIRED = 0.9
"""The least overlap with a stored input at which the input layer counts as having found it."""
_LAYERS = "input_layer", "output_layer"


class Layers(NamedTuple):
    """The pairs, their map, and the network that corrects each side, or None."""

    sides: Sides
    link: Link
    networks: tuple[Network | None, ...]


@dataclass(frozen=True, eq=False)
class Hetero(RuleModel):
    """`rule` is the correcting layers'. The map is Hebb's under his rule, and else exact."""

    correct: Correct = "input"

    updates = Pairwise.updates
    has_energy = False

    def __post_init__(self) -> None:
        one_of("correct", self.correct, ("input", "output", "both", None))

    @property
    def default_update(self) -> str | None:
        return self.layer.default_update if self.correct else None

    @cached
    def layer(self) -> Pairwise:
        """The model of a correcting layer."""
        return Pairwise(self.rule, self.rule.units if self.rule else "bipolar")

    def learn(self, patterns: Sides) -> Layers:
        _refuse_contradictions(patterns)
        networks = tuple(map(self._network, patterns, ("input", "output")))
        return Layers(patterns, self._link(patterns), networks)

    def kept(self, layers: Layers) -> Contents:
        return {
            name: network and self.layer.kept(network)
            for name, network in zip(_LAYERS, layers.networks, strict=True)
        }

    def relearn(self, patterns: Sides, kept: Contents) -> Layers:
        networks = (
            None if kept[name] is None else self.layer.relearn(side, kept[name])
            for name, side in zip(_LAYERS, patterns, strict=True)
        )
        return Layers(patterns, self._link(patterns), tuple(networks))

    def weights(self, layers: Layers) -> Link:
        return layers.link

    def energy(self, states: Signs, layers: Layers) -> Floats:
        raise InputError("a one-way map has no energy; ask its input_layer or output_layer")

    def runner(self, layers: Layers, job: Job, **options: Any) -> Runner:
        Plan.checked(1, **options)
        first, second = layers.networks
        drawn = job.streams(2 * job.probes if first else job.probes)
        seeds = drawn[len(drawn) - job.probes :]
        repair = first and self.layer.runner(
            first, job._replace(streams=lambda _: drawn), **options
        )
        clean_up = second and self.layer.runner(
            second, job._replace(streams=lambda _: seeds), **options
        )

        def run(chunk: Chunk) -> Columns:
            inputs = repair.run(chunk) if repair else _untouched(chunk.rows)
            mapped = layers.link.mapped(inputs["states"])
            if not clean_up:
                draw_undecided(mapped, seeds[chunk.part])
            outputs = (
                clean_up.run(Chunk(mapped, None, chunk.part)) if clean_up else _untouched(mapped)
            )
            ends = _matched(layers, inputs["states"], outputs["states"])
            ends["states"] = np.concatenate([inputs["states"], outputs["states"]], axis=1)
            ends["sweeps"] = inputs["sweeps"] + outputs["sweeps"]
            for name in ("status", "period"):
                ends[name] = np.where(inputs["status"] == FIXED_POINT, outputs[name], inputs[name])
            if options.get("record"):
                ends["trajectory"] = _trajectory(layers.link, inputs, outputs)
            return ends

        inputs, outputs = layers.sides
        return Runner(run, chunk_size(job.probes, max(inputs.size, outputs.size, len(inputs))))

    def stable(self, layers: Layers, places: Array) -> Mask:
        """Whether each input maps to its own output, and each correcting layer holds its side."""
        with single_threaded_blas:
            mapped = layers.link.mapped(layers.sides.inputs.signs(places))
        stable: Mask = (mapped == layers.sides.outputs.signs(places)).all(axis=1)
        for network in filter(None, layers.networks):
            stable &= self.layer.stable(network, places)
        return stable

    def _network(self, patterns: Bits, side: str) -> Network | None:
        if self.correct not in (side, "both"):
            return None
        try:
            return cast(Network, self.layer.learn(patterns))
        except CapacityError as error:
            full = (
                f"{counted(len(patterns), side)} of {counted(patterns.size, 'cell')} are too many "
                f"for the {side} layer to repair"
            )
            if side == "input":
                raise CapacityError(
                    f"{full}; correct=None maps a cue as it is, and hf.store with the outputs as "
                    "labels holds far more"
                ) from error
        # Short codes fill their layer as a matter of course, and the map alone still gives them.
        log.warning("%s, so outputs stay as they are mapped.", full)
        return None

    def _link(self, sides: Sides) -> Link:
        with single_threaded_blas:
            if isinstance(self.rule, Hebb):
                return hebb_map(*sides, self.rule)
            link = pseudo_inverse_link(*sides)
            right = (link.mapped(sides.inputs.signs()) == sides.outputs.signs()).all(axis=1)
        if self.rule is None and not right.all():
            raise CapacityError(
                f"the input of pair {right.argmin()} would not map to its output, since it is a "
                "linear combination of other inputs; hf.store with the outputs as labels holds any"
            )
        return link


def _matched(layers: Layers, inputs: Signs, outputs: Signs) -> Columns:
    """The output is judged. Of the pairs that share it, the one with the nearest input is meant."""
    sides, (first, second) = layers.sides, layers.networks
    ends, groups = compare(sides.outputs, outputs), sides.outputs.first_copies
    overlaps = BitIndex(sides.inputs).overlaps(inputs)
    own = np.where(groups == groups[ends["nearest"], None], overlaps, -np.inf)
    # A short code is often a stored one by chance, so the input must bear it out.
    by_chance = own.max(axis=1) < np.maximum(
        overlaps.max(axis=1), _REPAIRED if first and not second else -1
    )
    ends["match"][by_chance & (ends["match"] == STORED)] = SPURIOUS
    ends["nearest"] = own.argmax(axis=1)
    return ends


def _trajectory(link: Link, first: Columns, second: Columns) -> list[Signs]:
    """The outputs follow the inputs while those are repaired, and then the inputs wait."""
    runs = []
    layers = (each.get("trajectory", each["states"][:, None]) for each in (first, second))
    for repair, clean_up in zip(*layers, strict=True):
        inputs = np.vstack([repair, np.repeat(repair[-1:], len(clean_up) - 1, axis=0)])
        runs.append(np.hstack([inputs, np.vstack([link.mapped(repair[:-1]), clean_up])]))
    return runs


def _untouched(states: Signs) -> Columns:
    """The run of a layer that corrects nothing."""
    none = np.zeros(len(states), int)
    return Columns(states=states, status=none + FIXED_POINT, sweeps=none, period=none)


def _refuse_contradictions(sides: Sides) -> None:
    first, groups = sides.inputs.first_copies, sides.outputs.first_copies
    if len(clashes := np.flatnonzero(groups != groups[first])):
        raise InputError(
            f"pairs {first[clashes[0]]} and {clashes[0]} have the same input but different "
            "outputs; keep one of them"
        )
