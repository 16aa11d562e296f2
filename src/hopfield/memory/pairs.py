"""`hf.BAM` and `hf.HeteroMemory`. To their models, a state is the inputs and then the outputs."""

import math
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np

from hopfield.core.aliases import Array, Contents, Floats, Seed, Shape
from hopfield.core.couplings import Units
from hopfield.core.errors import InputError, require_room
from hopfield.core.options import known_options, numbers
from hopfield.core.runs import Columns
from hopfield.core.threads import cached
from hopfield.core.wording import counted, describe_shape
from hopfield.memory.hopfield import Hopfield
from hopfield.memory.kinds import KINDS
from hopfield.memory.memory import Memory
from hopfield.memory.recall import Probes, decoded_runs
from hopfield.memory.result import Field, Result
from hopfield.models.pairs.bam import Bidirectional, Links, side_by_side
from hopfield.models.pairs.hetero import Correct, Hetero
from hopfield.models.pairs.links import Sides, warn_if_not_a_link
from hopfield.patterns.coding import Coding, Zero
from hopfield.patterns.shapes import read_only, refuse_square
from hopfield.patterns.stored import BinaryPatterns, Patterns
from hopfield.patterns.tables import is_named
from hopfield.restoring.restore import Align, Reject
from hopfield.rules.base import Rule
from hopfield.rules.registry import RuleLike, chosen_rule, refuse_rule_as_labels


class Pairs(Patterns):
    """Row k of each side is pair k. The shape, the values and the labels are the inputs'."""

    def __init__(self, inputs: BinaryPatterns, outputs: BinaryPatterns) -> None:
        if len(inputs) != len(outputs):
            raise InputError(
                f"{counted(len(inputs), 'input')} cannot pair with "
                f"{counted(len(outputs), 'output')}; give one output for each input, "
                "and shape= or output_shape= if the first axis does not count them"
            )
        self.inputs, self.outputs = inputs, outputs
        self.rows = Sides(inputs.rows, outputs.rows)
        self.shape, self.labels = inputs.shape, inputs.labels

    @property
    def cues(self) -> BinaryPatterns:
        return self.inputs

    @property
    def answers(self) -> BinaryPatterns:
        return self.outputs

    def values(self, rows: slice | Array = slice(None)) -> Array:
        return self.inputs.values(rows)

    def joined(self, more: Any, labels: Any = None) -> Self:
        """These pairs and more, which come as (inputs, outputs)."""
        inputs, outputs = more
        return type(self)(
            self.inputs.joined(inputs, labels, "inputs"),
            self.outputs.joined(outputs, name="outputs"),
        )

    def subset(self, kept: Array) -> Self:
        return type(self)(self.inputs.subset(kept), self.outputs.subset(kept))

    def as_given(self) -> list[Any]:
        return [self.inputs.values(), self.outputs.values()]

    @cached
    def whole(self) -> BinaryPatterns:
        """Each pair as one flat pattern."""
        rows = side_by_side(self.rows)
        return BinaryPatterns(rows, (rows.size,), self.labels)

    def __str__(self) -> str:
        sides = f"{describe_shape(self.shape)} with {describe_shape(self.outputs.shape)}"
        return f"{counted(len(self), 'pair')} of {sides}"


@dataclass(eq=False)
class PairProbes(Probes):
    """`codec` and `shape` are the inputs'. Decoding moves the outputs to columns of their own."""

    output_coding: Coding
    output_shape: Shape

    def __post_init__(self) -> None:
        size = len(self) * math.prod(self.output_shape) * self.output_coding.itemsize
        require_room(size, "the outputs of these cues", "give fewer at a time")

    def decode(self, ends: Columns) -> None:
        size, decode, shape = math.prod(self.shape), self.output_coding.decode, self.output_shape
        ends["outputs"] = decode(ends["states"][:, size:]).reshape(-1, *shape)
        ends["states"] = ends["states"][:, :size]
        if (runs := ends.get("trajectory")) is not None:
            ends["output_trajectory"] = decoded_runs([run[:, size:] for run in runs], decode, shape)
            ends["trajectory"] = [run[:, :size] for run in runs]
        super().decode(ends)


class PairResult(Result):
    """A `Result` whose `states`, `trajectory` and `shape` are those of the inputs.

    Attributes:
        shape, is_batch: as in `Result`.

    Example:
        >>> memory = hf.BAM([[1, 0, 1, 0, 1, 0], [1, 1, 1, 0, 0, 0]], [[1, 1, 0], [1, 0, 1]])
        >>> out = memory.recall([0, 1, 1, 0, 0, 0], rng=0)
        >>> out.inputs, out.outputs
        (array([1, 1, 1, 0, 0, 0]), array([1, 0, 1]))
    """

    outputs = Field("The final outputs, in the stored outputs' shape and coding.")
    output_trajectory = Field("With `record=True`, the outputs at each step of `trajectory`.")

    @property
    def inputs(self) -> Any:
        """The final inputs."""
        return self.states

    @property
    def output_shape(self) -> Shape:
        """The shape of one output."""
        return self.answer_shape

    @property
    def answers(self) -> Any:
        return self.outputs

    @property
    def layers(self) -> dict[str, Any]:
        return {"inputs": self.trajectory, "outputs": self.output_trajectory}


class PairMemory(Memory):
    """A memory that pairs each input with an output. The sides may differ in shape and coding.

    Its `weights` have a row for each output cell, and a column for each input cell.

    Args:
        patterns, labels, model, shape, align, reject, rng: see `BAM` and `HeteroMemory`, whose
            base this is.

    Example:
        >>> letters, names = hf.letters(16)
        >>> memory = hf.HeteroMemory(letters[:3], np.eye(3, dtype=bool), names[:3])
        >>> memory.held
        '3 pairs of 16 x 16 with 3'
    """

    @known_options
    def add(self, inputs: Any, outputs: Any, labels: Any = None) -> None:  # type: ignore[override]
        """Store more pairs. The memory is then the same as one built afresh.

        Args:
            inputs, outputs: one of each, or as many of each along the first axis.
            labels: a string or number for each pair.
        """
        super().add((inputs, outputs), labels)

    @property
    def output_shape(self) -> Shape:
        """The shape of one output."""
        return self._pairs.outputs.shape

    @property
    def inputs(self) -> Array:
        """A copy of the stored inputs, as they were given."""
        return self._pairs.inputs.values()

    @property
    def outputs(self) -> Array:
        """A copy of the stored outputs, as they were given."""
        return self._pairs.outputs.values()

    @property
    def rule(self) -> Rule | None:
        """The rule that was named; None for the default."""
        return cast(Rule | None, self.snapshot.model.settings["rule"])

    @property
    def _pairs(self) -> Pairs:
        return cast(Pairs, self.stored)

    @staticmethod
    def _stored_from(contents: Contents) -> Pairs:
        return Pairs(
            *(BinaryPatterns.from_contents(contents[key]) for key in ("patterns", "outputs"))
        )


class BAM(PairMemory):
    """Two layers that correct each other, back and forth, from a cue on either side or both.

    With `rule="hebb"` it is Kosko's network (1988), for inputs x and outputs y:

        y <- sign(W x),  x <- sign(W'y)          E = -y'Wx, which no step raises

    The default has a pseudo-inverse for each direction, which holds correlated pairs too. Its way
    back is not W', so it has no energy.

    Args:
        inputs, outputs: the first axis counts the pairs; each side is -1/+1, 0/1, 0/255 or bool.
        labels: a string or number for each pair.
        rule: "hebb" is Kosko's network, with the plain sum as its weights, and "projection" has a
            pseudo-inverse for each direction. With none, the memory uses those pseudo-inverses and
            graded recall, and refuses pairs that it cannot hold.
        scale: with rule="hebb", what its sum is divided by: the number of "patterns", or of
            "neurons" in an input, or "none" (the default).
        units: "bipolar" (-1/+1) or "binary" (0/1), in the fields and the energy of Kosko's
            network. The weights are the same for both. Other rules recall alike with either.
        shape, output_shape: of one input and one output, where the arrays leave it in doubt.
        align, reject: as in `hf.Hopfield`.
        rng: a seed or Generator for the recalls that bring none.

    Example:
        >>> inputs, outputs = [[1, 0, 1, 0, 1, 0], [1, 1, 1, 0, 0, 0]], [[1, 1, 0, 0], [1, 0, 1, 0]]
        >>> hf.BAM(inputs, outputs, rule="hebb").recall([0, 1, 1, 0, 0, 0]).outputs
        array([1, 0, 1, 0])
    """

    kind, model_type = KINDS["bam"], Bidirectional

    @known_options
    def __init__(
        self,
        inputs: Any,
        outputs: Any,
        labels: Any = None,
        *,
        rule: RuleLike | None = None,
        scale: str | None = None,
        units: Units = "bipolar",
        shape: Shape | int | None = None,
        output_shape: Shape | int | None = None,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
    ) -> None:
        model = Bidirectional(chosen_rule(rule, scale), units)
        pairs = _read_pairs(inputs, outputs, labels, model.rule, shape, output_shape)
        self._start(model, pairs, align, reject, rng)

    @known_options
    def recall(  # type: ignore[override]
        self,
        inputs: Any = None,
        outputs: Any = None,
        *,
        max_sweeps: int | None = None,
        clamp: Any = False,
        zero: Zero = None,
        record: bool = False,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
        threads: int | None = None,
    ) -> PairResult:
        """Let one cue, or a batch, settle. NaN and masked cells are unknown, as is a side left out.

        A sweep goes there and back. It starts from the inputs, unless only outputs are given.

        Args:
            inputs, outputs: the cues on either side, or on both.
            max_sweeps: bounds the run; 1,000 by default.
            clamp: True holds the known cells, and a mask holds those that it marks. With cues on
                both sides it may be a pair of these, one for each.
            zero: whether a 0 in a cue is "unknown" or "off".
            record: keeps both layers, and the energy if there is one, after each sweep.
            align, reject: as in `Hopfield.recall`.
            rng: a seed or a Generator, for cells that nothing decides.
            threads: all cores by default. The result is the same for any number.

        Returns:
            A `PairResult`, with both final layers and which pair they are.

        Example:
            >>> letters, names = hf.letters(16)
            >>> hf.BAM(letters[:4], letters[4:8], names[:4]).recall(outputs=letters[5]).label
            'B'
        """
        now = self._now()
        cues = now._read_cues(inputs, outputs, zero, clamp, threads)
        run = {"from_outputs": inputs is None, "max_sweeps": max_sweeps, "record": record}
        return now._recall(PairResult, cues, run, align, reject, rng, threads)

    @known_options
    def energy(  # type: ignore[override]
        self, inputs: Any, outputs: Any, *, zero: Zero = None
    ) -> Any:
        """E = -y'Wx of one pair of states, or of each in a batch.

        Args:
            inputs, outputs: the two layers' states. An unknown cell counts as 0.
            zero: whether a 0 is "unknown" or "off".
        """
        now = self._now()
        return now._energies(now._read_cues(inputs, outputs, zero))

    @property
    def backward_weights(self) -> Floats:
        """The weights from the outputs to the inputs; `weights.T` under Hebb's rule."""
        return read_only(cast(Links, self.snapshot.learned).backward.matrix())

    @property
    def units(self) -> Units:
        """The kind of unit: "bipolar" or "binary"."""
        return cast(Bidirectional, self.snapshot.model).units

    def _read_cues(
        self, inputs: Any, outputs: Any, zero: Zero, clamp: Any = False, threads: int | None = 1
    ) -> PairProbes:
        """The cues on both sides, joined in one row. A side left out is all unknown."""
        if inputs is None and outputs is None:
            raise InputError("there is no cue; give inputs=, outputs= or both")
        pairs, size, both = self._pairs, self.size, inputs is not None and outputs is not None
        clamps = _clamp_for_each_side(clamp) if both else (clamp, clamp)

        def read(name: str, cue: Any, side: BinaryPatterns, held: Any) -> Probes:
            if cue is not None:
                return Probes.read(cue, side, side.coding, zero, held, threads, name)
            unknown = np.zeros((1, side.size), np.int8)
            return Probes(unknown, None, side.coding, side.shape, False, side, slice(0))

        first = read("input", inputs, pairs.inputs, clamps[0])
        second = read("output", outputs, pairs.outputs, clamps[1])
        counts = [len(cue) for cue in (first, second) if cue.is_batch]
        if len(set(counts)) > 1:
            raise InputError(
                f"the batches differ, with {counts[0]:,} in inputs= and {counts[1]:,} in outputs=; "
                "give as many of each, or one cue on one side"
            )
        # A single cue on one side serves every cue on the other.
        count, width = max(counts, default=1), size + pairs.outputs.size
        most = max(width, size * first.codec.itemsize)
        require_room(count * most, "the states of these cues", "give fewer at a time")
        rows = np.empty((count, width), np.int8)
        held = None if first.held is second.held is None else np.zeros(rows.shape, bool)
        halves = (first, slice(size)), (second, slice(size, None))
        for cue, half in halves:
            rows[:, half] = cue.rows
            if held is not None and cue.held is not None:
                held[:, half] = cue.held
        given, half = halves[inputs is None]
        cued, side = (pairs.whole, slice(None)) if both else (given.cued, half)
        answers = pairs.outputs.coding, second.shape
        return PairProbes(rows, held, first.codec, first.shape, bool(counts), cued, side, *answers)


class HeteroMemory(PairMemory):
    """A memory that maps a noisy or partial input to its output. Inputs may share an output.

    The map is y = sign(W x). Either layer may itself be a Hopfield network: the input layer then
    repairs the cue before it is mapped, and the output layer repairs the result.

    Args:
        inputs, outputs: the first axis counts the pairs; each side is -1/+1, 0/1, 0/255 or bool.
        labels: a string or number for each pair.
        rule: any rule of `hf.Hopfield`, for the correcting layers. With "hebb" the map too is the
            textbook's average correlation, and with any other it is the pseudo-inverse. With none,
            the memory refuses pairs that it cannot hold.
        scale: with rule="hebb", as in `hf.Hopfield`.
        correct: which layer is a Hopfield network: "input", "output", "both" or None.
        shape, output_shape: of one input and one output, where the arrays leave it in doubt.
        align, reject: as in `hf.Hopfield`.
        rng: a seed or Generator for the recalls that bring none.

    Example:
        >>> letters, _ = hf.letters()
        >>> memory = hf.HeteroMemory(letters[:3], [[0, 1], [1, 0], [1, 1]])
        >>> memory.recall(hf.corrupt(letters[1], noise=0.2, rng=0)).outputs
        array([1, 0])
    """

    kind, model_type = KINDS["hetero"], Hetero

    @known_options
    def __init__(
        self,
        inputs: Any,
        outputs: Any,
        labels: Any = None,
        *,
        rule: RuleLike | None = None,
        scale: str | None = None,
        correct: Correct = "input",
        shape: Shape | int | None = None,
        output_shape: Shape | int | None = None,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
    ) -> None:
        model = Hetero(chosen_rule(rule, scale), correct)
        pairs = _read_pairs(inputs, outputs, labels, model.rule, shape, output_shape)
        self._start(model, pairs, align, reject, rng)
        if correct is None:
            warn_if_not_a_link(model.rule)

    @known_options
    def recall(  # type: ignore[override]
        self,
        inputs: Any,
        *,
        update: str | None = None,
        max_sweeps: int | None = None,
        clamp: Any = False,
        zero: Zero = None,
        record: bool = False,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
        threads: int | None = None,
    ) -> PairResult:
        """The output for one cue, or for each in a batch. NaN and masked cells are unknown.

        `match` and `overlap` judge the output, which is "stored" only if the input bears it out. Of
        the pairs that share an output, `index` is the one whose input is nearest.

        Args:
            inputs: the cues, in the stored inputs' shape or flat.
            update, max_sweeps: for each correcting layer, as in `Hopfield.recall`.
            clamp: True holds the cue's known cells, and a mask holds those that it marks.
            zero: whether a 0 in a cue is "unknown" or "off".
            record: keeps both layers after each sweep. The outputs follow the inputs while those
                are repaired, and then take their own sweeps.
            align, reject: as in `Hopfield.recall`.
            rng: a seed or a Generator.
            threads: all cores by default. The result is the same for any number.

        Returns:
            A `PairResult`, with the repaired inputs, their outputs and which pair they are.

        Example:
            >>> hf.HeteroMemory([[1, 1, 0, 0], [1, 0, 1, 0]], [[0], [1]]).recall([1, 0, 1, 0]).index
            1
        """
        now = self._now()
        read, answers = now._read(inputs, zero, clamp, threads, "input"), now._pairs.outputs
        if not len(now):
            # Nothing is run, so the outputs stay unknown.
            read.rows = np.pad(read.rows, [(0, 0), (0, answers.size)])
        cues = PairProbes(**vars(read), output_coding=answers.coding, output_shape=answers.shape)
        run = {"update": update, "max_sweeps": max_sweeps, "record": record}
        return now._recall(PairResult, cues, run, align, reject, rng, threads)

    @property
    def correct(self) -> Correct:
        """Which layer is a Hopfield network: "input", "output", "both" or None."""
        return cast(Hetero, self.snapshot.model).correct

    @property
    def input_layer(self) -> Hopfield | None:
        """A copy of the network that corrects the inputs, or None."""
        return self._now()._layer(0)

    @property
    def output_layer(self) -> Hopfield | None:
        """A copy of the network that corrects the outputs, or None."""
        return self._now()._layer(1)

    def _layer(self, side: int) -> Hopfield | None:
        if (network := self.snapshot.learned.networks[side]) is None:
            return None
        layer, stored = object.__new__(Hopfield), (self._pairs.inputs, self._pairs.outputs)[side]
        model, restoring = cast(Hetero, self.snapshot.model).layer, self.snapshot.restoring
        layer._start(model, stored, *restoring, None, network)
        return layer


def _read_pairs(
    inputs: Any, outputs: Any, labels: Any, rule: Rule | None, shape: Any, output_shape: Any
) -> Pairs:
    refuse_rule_as_labels(labels)
    # One square side alone is in no doubt, since the other side counts the pairs.
    sizes = () if is_named(outputs) else numbers("outputs", outputs).shape
    if len(sizes) == 2 and sizes[0] == sizes[1] and rule is shape is output_shape is None:
        refuse_square(inputs, "inputs")
    return Pairs(
        BinaryPatterns.read(inputs, labels, shape, "inputs"),
        BinaryPatterns.read(outputs, None, output_shape, "outputs"),
    )


def _clamp_for_each_side(clamp: Any) -> tuple[Any, Any]:
    if isinstance(clamp, tuple | list) and len(clamp) == 2:
        return clamp[0], clamp[1]
    if not isinstance(clamp, bool | np.bool_ | None):
        raise InputError(
            "with cues on both sides, clamp= is True, False, or a pair: (for inputs, for outputs)"
        )
    return clamp, clamp
