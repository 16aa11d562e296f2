"""`hf.ContinuousHopfield`."""

from typing import Any, Self, cast

import numpy as np

from hopfield.core.aliases import Floats, Seed, Shape
from hopfield.core.couplings import Couplings
from hopfield.core.options import known_options, positive_number
from hopfield.core.weights import Matrix
from hopfield.memory.hopfield import OneLayerMemory, per_unit, read_for
from hopfield.memory.kinds import KINDS
from hopfield.memory.result import Field, Result, Scalar
from hopfield.models.continuous.model import Circuit, Continuous
from hopfield.patterns.codecs import Levels
from hopfield.patterns.coding import Zero
from hopfield.patterns.shapes import arranged
from hopfield.restoring.restore import Align, Reject
from hopfield.rules.base import Given
from hopfield.rules.registry import RuleLike, chosen_rule


class ContinuousResult(Result):
    """A `Result` whose `states` are graded outputs, and whose `sweeps` are steps in time."""

    time = Scalar("When the run ended.")
    times = Field("With `record=True`, the time of each state in `trajectory`.")


class ContinuousHopfield(OneLayerMemory):
    """A network of graded units that stores binary patterns as its deepest minima.

    Each unit has a potential u and an output v = g(u). If W is symmetric, E never rises (Hopfield
    1984). The thresholds are 0 unless a rule sets them.

        du/dt = -u / tau + W v + external_input - thresholds
        E = -1/2 v'Wv - (external_input - thresholds)'v + sum of (the integral of g^-1 to v_i) / tau

    Args:
        patterns, labels, rule, scale, shape: as in `hf.Hopfield`; with no rule, projection.
        gain: how steep the units are. With none, it is chosen so that they hold the patterns.
        activation: "tanh" or "arctan", from -1 to 1, or "logistic", from 0 to 1.
        tau: the time in which a unit's potential decays.
        external_input: a number, or one for each unit.
        align, reject: as in `hf.Hopfield`.
        rng: taken as by every memory, though nothing here is random.

    Example:
        >>> letters, names = hf.letters(16)
        >>> net = hf.ContinuousHopfield(letters[:5], names[:5])
        >>> net.recall(hf.corrupt(letters[2], noise=0.1, rng=0)).label
        'C'
    """

    kind, model_type = KINDS["continuous"], Continuous

    @known_options
    def __init__(
        self,
        patterns: Any,
        labels: Any = None,
        *,
        rule: RuleLike | None = None,
        scale: str | None = None,
        gain: float | None = None,
        activation: str = "tanh",
        tau: float = 1.0,
        external_input: Any = 0,
        shape: Shape | int | None = None,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
    ) -> None:
        stored = read_for(chosen := chosen_rule(rule, scale), patterns, labels, shape)
        outside = per_unit("external_input", external_input, stored.shape)
        self._start(Continuous(chosen, gain, activation, tau, outside), stored, align, reject, rng)

    @classmethod
    @known_options
    def from_weights(
        cls,
        weights: Any,
        external_input: Any = 0,
        gain: float = 1.0,
        activation: str = "tanh",
        tau: float = 1.0,
        *,
        shape: Shape | None = None,
        align: Align = None,
        reject: Reject = None,
    ) -> Self:
        """A network with no patterns, from its weights.

        Args:
            weights: any square matrix [to, from], dense or SciPy sparse.
            external_input, gain, activation, tau, align, reject: as in `hf.ContinuousHopfield`.
            shape: arranges the units, as for a picture.

        Example:
            >>> net = hf.ContinuousHopfield.from_weights([[0, 1], [1, 0]], 0, 1.4, "arctan")
            >>> net.recall([0.1, 0.2]).states.round(3)
            array([0.573, 0.573])
        """
        matrix, gain = Matrix(weights), positive_number("gain", gain)
        outside = per_unit("external_input", external_input, sizes := arranged(matrix.size, shape))
        model = Continuous(Given(), gain, activation, tau, outside)
        return cls._of_weights(model, Couplings(matrix), sizes, align, reject, None)

    @known_options
    def recall(  # type: ignore[override]
        self,
        probes: Any,
        *,
        max_time: float | None = None,
        max_sweeps: int | None = None,
        clamp: Any = False,
        zero: Zero = None,
        external_input: Any = None,
        record: bool = False,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
        threads: int | None = None,
    ) -> ContinuousResult:
        """Follow one probe, or a batch, until it comes to rest.

        Args:
            probes: the outputs v at time 0, or binary patterns in any coding. NaN and masked cells
                start at u = 0.
            max_time: bounds the run; 1,000 x tau by default.
            max_sweeps: bounds the integrator's steps; 100,000 by default.
            clamp: True holds the known cells, and a mask holds those that it marks.
            zero: whether a 0 in a binary probe is "unknown" or "off".
            external_input: in place of the network's own; may have a row for each probe.
            record: keeps the time, state and energy after each step.
            align, reject: as in `Hopfield.recall`.
            rng: taken as by every memory, though nothing here is random.
            threads: all cores by default. The result is the same for any number.

        Returns:
            A `Result` with graded `states`, and also the `time` at which each run ended.

        Example:
            >>> hf.ContinuousHopfield([1, -1, 1]).recall([0.5, 0, 0], max_time=2).time
            2.0
        """
        now = self._now()
        read = now._read(probes, zero, clamp)
        run: dict[str, Any] = {"max_time": max_time, "max_sweeps": max_sweeps, "record": record}
        run["external_input"] = now._inputs(external_input, len(read))
        return now._recall(ContinuousResult, read, run, align, reject, rng, threads)

    @known_options
    def velocity(self, states: Any, *, zero: Zero = None) -> Floats:
        """dv/dt = g'(u) du/dt of each unit, in the shape of `states`.

        Args:
            states: one, or a batch, as the probes of `recall` are given.
            zero: whether a 0 in a binary state is "unknown" or "off".
        """
        now = self._now()
        read = now._read(states, zero, name="state")
        return np.asarray(read.each(now._circuit.velocities(read.rows).reshape(-1, *read.shape)))

    @known_options
    def overlaps(self, states: Any, *, zero: Zero = None) -> Floats:
        """The mean of state x pattern for each stored one, with the outputs from -1 to 1.

        `states` and `zero` are as in `velocity`.
        """
        now = self._now()._with_patterns()
        read = now._read(states, zero, name="state")
        return np.asarray(read.each(now._circuit.overlaps(read.rows)))

    @property
    def codec(self) -> Levels:
        return Levels(self._circuit.unit.middle, None if self._is_bare else self.stored.coding)

    @property
    def gain(self) -> float:
        """The gain that was given, or else the one chosen for the patterns."""
        return self._circuit.gain

    @property
    def activation(self) -> str:
        """The units' response: "tanh", "arctan" or "logistic"."""
        return self._circuit.activation

    @property
    def tau(self) -> float:
        """The time in which a unit's potential decays."""
        return self._circuit.tau

    @property
    def _circuit(self) -> Circuit:
        return cast(Circuit, self.snapshot.learned)
