"""`hf.Hopfield`, and what it shares with the continuous network."""

import copy
from typing import Any, Self, cast

import numpy as np

from hopfield.core.aliases import Array, Floats, Seed, Shape
from hopfield.core.couplings import OFF_VALUE, Couplings, Units
from hopfield.core.errors import InputError
from hopfield.core.options import known_options
from hopfield.core.weights import Matrix
from hopfield.dynamics.landscape import Tie
from hopfield.dynamics.plan import Record
from hopfield.memory.kinds import KINDS
from hopfield.memory.memory import Memory
from hopfield.memory.result import Result
from hopfield.models.pairwise import Network, OneLayer, Pairwise
from hopfield.patterns.coding import Coding, Zero
from hopfield.patterns.shapes import arranged, per_probe, read_only, refuse_square
from hopfield.patterns.stored import BinaryPatterns
from hopfield.restoring.restore import Align, Reject
from hopfield.rules.base import Given, Rule
from hopfield.rules.registry import RuleLike, chosen_rule, refuse_rule_as_labels


class OneLayerMemory(Memory):
    """A layer of units with pairwise weights, which were learned from patterns or given."""

    @known_options
    def with_weights(self, weights: Any) -> Self:
        """A new network with other weights, as after a lesion or with noisy synapses.

        It keeps the patterns, labels, thresholds and gain, so `match`, `overlaps` and `hf.check`
        still work. It recalls as a named rule does, with `align` and `reject` off unless a recall
        asks for them. It refuses `add` and `forget`, which would learn the weights afresh.

        Args:
            weights: a matrix [to, from] of this network's size, dense or SciPy sparse.

        Returns:
            The new network. This one is unchanged.

        Example:
            >>> net = hf.Hopfield([[1, 1, 1, -1, -1, -1]], ["a"], rule="hebb")
            >>> weights = net.weights.copy()
            >>> weights[:, 0] = 0  # no unit hears unit 0
            >>> net.with_weights(weights).recall([-1, 1, 1, -1, -1, -1]).label
            'a'
        """
        now, net = self.snapshot, object.__new__(type(self))
        matrix, size = Matrix(weights, computed=len(now.stored) > 0), now.stored.size
        if matrix.size != size:
            raise InputError(
                f"the weights are {matrix.size:,} x {matrix.size:,}, but this network needs "
                f"{size:,} x {size:,}; start from its .weights.copy()"
            )
        model, learned = cast(OneLayer, now.model).rewired(now.learned, matrix)
        net._start(model, now.stored, None, None, copy.deepcopy(now.rng), learned)
        return net

    @property
    def thresholds(self) -> Floats:
        """Each unit's threshold: the user's, plus any that the rule sets."""
        return read_only(np.full(self.size, self.snapshot.learned.couplings.thresholds, float))

    @property
    def external_input(self) -> Floats:
        """Each unit's input from outside."""
        return read_only(np.array(self.snapshot.learned.external_input))

    @property
    def rule(self) -> Rule | None:
        """The rule that was named; None for the default, and for a network from weights."""
        return None if self._is_bare else cast(OneLayer, self.snapshot.model).rule

    @property
    def settings(self) -> dict[str, Any]:
        unused = [("thresholds", 0), ("external_input", 0)] + [("rule", "given")] * self._is_bare
        return dict(item for item in super().settings.items() if item not in unused)

    @classmethod
    def _of_weights(
        cls,
        model: OneLayer,
        couplings: Couplings,
        shape: Shape,
        align: Align,
        reject: Reject,
        rng: Seed,
    ) -> Self:
        net = object.__new__(cls)
        none = BinaryPatterns.none(shape, Coding(OFF_VALUE[couplings.units], 1, "int64"))
        net._start(model, none, align, reject, rng, model.wired(none.rows, couplings))
        return net

    def _inputs(self, external_input: Any, count: int) -> Array | None:
        if external_input is None:
            return None
        return per_probe("external_input", external_input, self.shape, count)


def read_for(rule: Rule | None, patterns: Any, labels: Any, shape: Any) -> BinaryPatterns:
    """The patterns for a new network. Under a named rule, a square array is a pattern a row."""
    refuse_rule_as_labels(labels)
    if rule is None and shape is None:
        refuse_square(patterns)
    return BinaryPatterns.read(patterns, labels, shape)


def per_unit(name: str, values: Any, shape: Shape) -> Floats:
    """A number, or one for each unit, as a flat row."""
    return np.array(per_probe(name, values, shape)[0], float)


class Hopfield(OneLayerMemory):
    """A network that stores binary patterns and restores them from noisy or partial probes.

    Each unit in turn takes the sign of its field h. With symmetric weights and a zero diagonal,
    that never raises the energy E (Hopfield 1982):

        h = W s + external_input - thresholds
        E = -1/2 s'Ws - (external_input - thresholds)'s

    Args:
        patterns: the first axis counts them; -1/+1, 0/1, 0/255 or bool.
        labels: a string or number for each.
        rule: a name, an object from `hf.rules`, or a function from patterns to weights. With none,
            the network uses projection and graded recall, which work on real, correlated data.
        scale: with rule="hebb", what its sum is divided by: the number of "patterns" (the
            default) or of "neurons", or "none".
        shape: of one pattern, where the array leaves it in doubt.
        thresholds, external_input: a number, or one for each unit.
        units: "bipolar" (-1/+1) or "binary" (0/1); by default the rule's own kind.
        tie: at a field of 0 a unit does "keep" its state, or goes "up".
        align: line a picture up before the network runs: undo a small shift, turn or zoom, a flip,
            a border or other light, and mark what is torn or drawn over as unknown. "keypoints"
            also finds crops and any turn or viewpoint, and needs the extra `photos`.
        reject: say how sure a recall is, as "stored", "similar" or "unfamiliar". With a number,
            every probe with a higher `p_value` is unfamiliar. Both are on by default, unless a
            model from the literature is named.
        rng: a seed or Generator for the recalls that bring none.

    Example:
        >>> net = hf.Hopfield([[1, -1, 1], [-1, 1, -1]], rule="hebb")
        >>> net.weights[0]
        array([ 0., -1.,  1.])
        >>> net.recall([1, 1, 1], update="sync").states
        array([ 1, -1,  1])
    """

    kind, model_type = KINDS["hopfield"], Pairwise

    @known_options
    def __init__(
        self,
        patterns: Any,
        labels: Any = None,
        *,
        rule: RuleLike | None = None,
        scale: str | None = None,
        shape: Shape | int | None = None,
        thresholds: Any = 0,
        external_input: Any = 0,
        units: Units | None = None,
        tie: Tie = "keep",
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
    ) -> None:
        chosen = chosen_rule(rule, scale)
        stored = read_for(chosen, patterns, labels, shape)
        units = (chosen.units if chosen else "bipolar") if units is None else units
        biases = _biases(thresholds, external_input, stored.shape)
        self._start(Pairwise(chosen, units, tie, *biases), stored, align, reject, rng)

    @classmethod
    @known_options
    def from_weights(
        cls,
        weights: Any,
        thresholds: Any = 0,
        external_input: Any = 0,
        units: Units = "bipolar",
        tie: Tie = "keep",
        *,
        shape: Shape | None = None,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
    ) -> Self:
        """A network with no patterns, from its weights.

        Args:
            weights: any square matrix [to, from], dense or SciPy sparse.
            thresholds, external_input, units, tie, align, reject, rng: as in `hf.Hopfield`.
            shape: arranges the units, as for a picture.

        Example:
            >>> hf.Hopfield.from_weights([[0, 1], [1, 0]]).recall([1, -1], update="sync").status
            'cycle'
        """
        matrix = Matrix(weights)
        sizes = arranged(matrix.size, shape)
        model = Pairwise(Given(), units, tie, *_biases(thresholds, external_input, sizes))
        return cls._of_weights(model, Couplings(matrix, units=units), sizes, align, reject, rng)

    @known_options
    def recall(
        self,
        probes: Any,
        *,
        update: str | None = None,
        order: Any = None,
        temperature: Any = None,
        max_sweeps: int | None = None,
        clamp: Any = False,
        zero: Zero = None,
        external_input: Any = None,
        record: Record = False,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
        threads: int | None = None,
    ) -> Result:
        """Let one probe, or a batch, settle. NaN and masked cells are unknown.

        Args:
            probes: in the patterns' shape or flat, in any binary coding.
            update: "async", "random", "sequential", "sync", "greedy" or "graded". The default is
                "graded" if the network was built with no rule, and else "async".
            order: the units' order in each sweep; selects "sequential". It may repeat units, or
                leave some out; a run that stops while those want to change has the status "limit".
            temperature: makes the units stochastic, under "async" or, for Little's model, "sync".
                A number needs `max_sweeps`; a list has a temperature for each sweep, and sets it.
            max_sweeps: bounds the run; 1,000 by default.
            clamp: True holds the known cells, and a mask holds those that it marks.
            zero: whether a 0 in a probe is "unknown" or "off".
            external_input: in place of the network's own; may have a row for each probe.
            record: True keeps the state and energy after each sweep, and "updates" each update too.
            align, reject: in place of the memory's own settings. A recall that is given `update`,
                `order` or `temperature` runs the network alone, unless it asks for these.
            rng: a seed or a Generator.
            threads: all cores by default. The result is the same for any number.

        Returns:
            A `Result`, with each final state and which pattern it is.

        Example:
            >>> letters, names = hf.letters()
            >>> hf.Hopfield(letters, names).recall(hf.corrupt(letters[0], 0.2, rng=0)).label
            'A'
        """
        now = self._now()
        read = now._read(probes, zero, clamp, threads)
        run = {"update": update, "order": order, "temperature": temperature}
        run |= {"max_sweeps": max_sweeps, "record": record}
        run["external_input"] = now._inputs(external_input, len(read))
        return now._recall(Result, read, run, align, reject, rng, threads)

    @known_options
    def fields(self, states: Any, *, zero: Zero = None) -> Floats:
        """h = W s + external_input - thresholds, in the shape of `states`.

        Args:
            states: one, or a batch. An unknown cell counts as 0.
            zero: whether a 0 is "unknown" or "off".
        """
        now = self._now()
        read, network = now._read(states, zero, name="state"), now.network
        fields = network.couplings.fields(read.rows, network.external_input)
        return np.asarray(read.each(fields.reshape(-1, *read.shape)))

    @property
    def network(self) -> Network:
        """Its couplings, and its landscape for the dynamics."""
        return cast(Network, self.snapshot.learned)

    @property
    def units(self) -> Units:
        """The kind of unit: "bipolar" or "binary"."""
        return self.network.couplings.units

    @property
    def tie(self) -> Tie:
        """What a unit does at a field of 0: "keep" or "up"."""
        return self.network.tie


def _biases(thresholds: Any, external_input: Any, shape: Shape) -> tuple[Floats, Floats]:
    outside = per_unit("external_input", external_input, shape)
    return per_unit("thresholds", thresholds, shape), outside
