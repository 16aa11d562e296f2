"""`hf.ModernHopfield`."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from hopfield.core.aliases import Floats, Seed, Shape
from hopfield.core.errors import require_room
from hopfield.core.options import known_options
from hopfield.core.runs import Columns
from hopfield.memory.kinds import KINDS
from hopfield.memory.memory import Memory
from hopfield.memory.recall import Probes
from hopfield.memory.result import Bulky, Field, Result, Scalar
from hopfield.models.base import BatchModel
from hopfield.models.modern.attention import Separation
from hopfield.models.modern.model import Modern, last_weights
from hopfield.patterns.codecs import Values
from hopfield.patterns.coding import Zero
from hopfield.patterns.shapes import refuse_square
from hopfield.patterns.stored import Patterns, RealPatterns
from hopfield.restoring.restore import Align, Reject
from hopfield.search.scaling import Scale
from hopfield.search.space import Similarity


class ModernResult(Result):
    """A `Result`, with each probe's `beta` and the `weights` of the patterns in its state.

    Attributes:
        shape, is_batch: as in `Result`.

    Example:
        >>> memory = hf.ModernHopfield(np.eye(3), beta=1, similarity="dot")
        >>> memory.recall([1, 0, 0], max_sweeps=1).weights.round(3)
        array([0.576, 0.212, 0.212])
    """

    @Scalar
    def energy(self) -> Any:
        """The final state's energy, at the probe's `beta`."""
        return self._whole_run["energy"] if self._memory.snapshot.model.has_energy else None

    @Scalar
    def beta(self) -> Any:
        """The inverse temperature at which the probe was recalled."""
        if not len(self._memory):
            return self.energy
        return self._memory.snapshot.learned.index.space.rescaled(self._whole_run["scaled_beta"], 1)

    @Bulky
    def weights(self) -> Floats:
        """Each pattern's share in the final state. A batch's matrix is made on first use."""
        count = int(self._patterns.max(initial=0))
        fix = "ask for one probe's at a time, as result[i].weights"
        require_room(8 * len(self) * count, "these weights", fix)
        weights = np.zeros((len(self), count))
        for row, (patterns, shares) in zip(weights, self._shares, strict=True):
            row[patterns] = shares
        return weights

    @Field
    def _patterns(self) -> Any:
        """How many the memory had."""
        return np.full(len(self), self._memory.count)

    @Field
    def _shares(self) -> Any:
        if not len(self._memory):
            return [([], [])] * len(self)
        return last_weights(self._memory.snapshot.learned.attention, self._whole_run)

    @property
    def _whole_run(self) -> Columns:
        """A run that had no need of the runners-up left them out, and kept its probes."""
        if "energy" not in self._columns:
            now = self._memory.snapshot
            again = now.model.run(now.learned, self._columns["probes"])
            self._columns.update(scaled_beta=again["scaled_beta"], energy=again["energy"])
        return self._columns


class ModernHopfield(Memory):
    """A memory for photographs, embeddings and other real values, which it keeps without loss.

    A state s is updated by attention over the patterns x, which never raises the energy E
    (Ramsauer et al. 2020). Under softmax, and up to a constant:

        s <- sum over patterns of p x,      p = separation(beta similarity(x, s))
        E = -log (sum over patterns of exp(beta similarity(x, s))) / beta   [+ |s|^2 / 2 for "dot"]

    Args:
        vectors: the first axis counts them, and the rest is their shape.
        labels: a string or number for each.
        beta: the inverse temperature. With None each probe gets its own, which is high enough to
            single out its nearest pattern, at any scale of the data.
        similarity: "euclidean" (-|x - s|^2 / 2, the default), "dot" (the paper's), "cosine" or
            "manhattan" (Millidge et al. 2022), under which the energy may rise.
        separation: "softmax" (the paper's, and the default) or "sparsemax". Naming any of these
            three gives just the published network, for which `align` and `reject` are off.
            It may also be a function from scores, beta x similarity as [state, pattern], to
            weights. Then beta is 1 by default, there is no energy, and `save` is refused.
        scale: "columns" measures each column in standard deviations from its mean, so that its
            unit does not matter, and "none" takes the numbers as they are. The default is
            "columns" for a table of named measurements, unless the published network is named.
        shape: of one pattern, where the array leaves it in doubt.
        align, reject: as in `hf.Hopfield`.
        rng: taken as by the other memories, but nothing here is random.

    Example:
        >>> memory = hf.ModernHopfield([[0.4, 0.1, 0.1], [0.9, 0.9, 0.8]], ["dim", "bright"])
        >>> memory.recall([0.35, np.nan, 0.15]).states
        array([0.4, 0.1, 0.1])
    """

    kind, model_type = KINDS["modern"], Modern

    @known_options
    def __init__(
        self,
        vectors: Any,
        labels: Any = None,
        *,
        beta: float | None = None,
        similarity: Similarity | None = None,
        separation: Separation | None = None,
        scale: Scale | None = None,
        shape: Shape | int | None = None,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
    ) -> None:
        model = Modern(beta, similarity, separation, scale)
        if shape is None and not model.is_named and scale != "columns":
            refuse_square(vectors)
        self._start(model, RealPatterns.read(vectors, labels, shape), align, reject, rng)

    @known_options
    def recall(  # type: ignore[override]
        self,
        probes: Any,
        *,
        beta: Any = None,
        max_sweeps: int | None = None,
        clamp: Any = False,
        zero: Zero = None,
        record: bool = False,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
        threads: int | None = None,
    ) -> ModernResult:
        """Let one probe, or a batch, settle. NaN and masked cells are unknown.

        Args:
            probes: in the patterns' shape or flat, and in their units.
            beta: in place of the memory's own; may have one value for each probe.
            max_sweeps: bounds the updates; 1,000 by default. 1 is a single step of attention.
            clamp: True holds the known cells, and a mask holds those that it marks.
            zero: "unknown" makes each 0 in a probe an unknown cell.
            record: True keeps the state and energy after each update.
            align, reject: as in `Hopfield.recall`.
            rng: taken as by the other memories, but nothing here is random.
            threads: all cores by default. The result is the same for any number.

        Returns:
            A `ModernResult`, with each final state, which pattern it is, and the patterns' weights.

        Example:
            >>> hf.ModernHopfield([[0.0, 0, 0], [1, 2, 4]]).recall([0.5, 1, 2], beta=0.1).match
            'mixture'
        """
        now = self._now()
        read = Probes.read(probes, now.stored, now._values(beta), zero, clamp)
        run = {"beta": beta, "max_sweeps": max_sweeps, "record": record}
        return now._recall(ModernResult, read, run, align, reject, rng, threads)

    @known_options
    def energy(self, states: Any, *, beta: Any = None, zero: Zero = None) -> Any:
        """E of one state, or of each in a batch.

        Args:
            states: in the patterns' shape or flat. NaN cells are left out.
            beta: in place of the memory's own. With neither, each state is at the one it would get.
            zero: "unknown" makes each 0 an unknown cell.
        """
        now = self._now()
        read = now._read(states, zero, name="state")
        return read.each(now._model.energy(read.rows, now.snapshot.learned, beta))

    @property
    def codec(self) -> Values:
        return self._values(None)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The patterns' own."""
        return cast(RealPatterns, self.stored).rows.dtype

    @property
    def beta(self) -> float | None:
        """The inverse temperature; None if each probe gets its own."""
        return self._model.beta

    @property
    def similarity(self) -> Similarity:
        """How a state is compared with a pattern, such as "euclidean" or "dot"."""
        return self._model.similarity or "euclidean"

    @property
    def separation(self) -> Any:
        """How similarities become weights: "softmax", "sparsemax" or the user's function."""
        return self._model.separation or "softmax"

    @property
    def scale(self) -> Scale:
        """Whether each column is measured in its own deviation: "columns" or "none"."""
        return self._model.scale or "none"

    @property
    def _model(self) -> Modern:
        return cast(Modern, self.snapshot.model)

    def _suited(self, model: Any, stored: Patterns) -> BatchModel:
        if model.scale is None and len(stored):
            is_table = stored.header and stored.header.names_measurements and not stored.shape[1:]
            is_scaled = is_table and not (model.is_named or stored.coding)
            model = replace(model, scale="columns" if is_scaled else "none")
        return cast(Modern, model)

    def _values(self, beta: Any) -> Values:
        """A chosen beta is there to blend. So may a scaled column, whose unit is not the user's."""
        stored = cast(RealPatterns, self.stored)
        if self.scale == "columns":
            return Values(stored, self.dtype if self.dtype.kind == "f" else np.dtype(float), True)
        as_given = (self.beta, self.similarity) != (None, "euclidean")
        return Values.of(stored, blends=not (beta is self.beta is None), as_given=as_given)
