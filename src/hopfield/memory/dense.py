"""`hf.DenseMemory`."""

from typing import Any, cast

from hopfield.core.aliases import Seed, Shape
from hopfield.core.options import known_options
from hopfield.dynamics.plan import Record
from hopfield.memory.kinds import KINDS
from hopfield.memory.memory import Memory
from hopfield.memory.result import Result
from hopfield.models.dense.model import Degree, Dense, tabulated
from hopfield.patterns.coding import Zero
from hopfield.patterns.shapes import refuse_square
from hopfield.patterns.stored import BinaryPatterns
from hopfield.restoring.restore import Align, Reject


class DenseMemory(Memory):
    """A memory for far more binary patterns than it has units. It keeps one bit for each cell.

    Its energy is a steep function of the state's overlap m_p = x_p's with each pattern. A unit
    takes the state with the lower energy, and at a tie it keeps its own.

        degree="exp"   E = -log (sum over p of exp m_p)       Demircigil et al. 2017
        degree=n       E = -sum over p of (m_p / N)^n         Krotov and Hopfield 2016
        interaction=F  E = -sum over p of F(m_p)

    Args:
        patterns: the first axis counts them; -1/+1, 0/1, 0/255 or bool.
        labels: a string or number for each.
        degree: "exp", or a whole number from 2, for just the published memory. Degree 2 is the
            Hebbian network. With none it is "exp", and recall always keeps to the nearest pattern.
        interaction: in place of a degree, any function F of one overlap, a whole number from -N to
            N as a float; or F's 2N + 1 values, which are what the memory keeps and saves.
        shape: of one pattern, where the array leaves it in doubt.
        align, reject: as in `hf.Hopfield`.
        rng: a seed or Generator for the recalls that bring none.

    Example:
        >>> patterns = np.random.default_rng(0).choice([-1, 1], (5000, 256))
        >>> hf.DenseMemory(patterns).recall(hf.corrupt(patterns[42], 0.2, rng=0)).index
        42
    """

    kind, model_type = KINDS["dense"], Dense

    @known_options
    def __init__(
        self,
        patterns: Any,
        labels: Any = None,
        *,
        degree: Degree | None = None,
        interaction: Any = None,
        shape: Shape | int | None = None,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
    ) -> None:
        if Dense(degree).degree in (None, "exp") and interaction is None and shape is None:
            refuse_square(patterns)
        stored = BinaryPatterns.read(patterns, labels, shape)
        model = Dense(degree, None if interaction is None else tabulated(interaction, stored.size))
        self._start(model, stored, align, reject, rng)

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
        record: Record = False,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
        threads: int | None = None,
    ) -> Result:
        """Let one probe, or a batch, settle. NaN and masked cells are unknown.

        Args:
            probes, order, temperature, max_sweeps, clamp, zero, record: as in `Hopfield.recall`.
            align, reject, rng, threads: likewise.
            update: any of that call's but "graded". With none it is "async". If the memory was
                given no degree, a unit then changes only toward the nearest pattern.

        Returns:
            A `Result`, with each final state and which pattern it is.

        Example:
            >>> xor = hf.DenseMemory([[-1, -1, -1], [-1, 1, 1], [1, -1, 1], [1, 1, -1]], degree=3)
            >>> xor.recall([1, -1, np.nan], clamp=True).states
            array([ 1, -1,  1])
        """
        now = self._now()
        read = now._read(probes, zero, clamp, threads)
        run = {"update": update, "order": order, "temperature": temperature}
        run |= {"max_sweeps": max_sweeps, "record": record}
        return now._recall(Result, read, run, align, reject, rng, threads)

    @property
    def degree(self) -> Degree | None:
        """The energy's: "exp", or a whole number; None under an `interaction`."""
        model = cast(Dense, self.snapshot.model)
        return model.degree if model.is_named else "exp"
