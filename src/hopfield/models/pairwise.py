"""The Hopfield network (Hopfield 1982): binary units, with a weight between each pair of them.

h = W s + external_input - thresholds        s_i <- sign(h_i)
E = -1/2 s'Ws - (external_input - thresholds)'s
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self, cast

import numpy as np

from hopfield.core.aliases import Array, Contents, Floats, Mask, Signs
from hopfield.core.couplings import OFF_VALUE, Couplings, Units
from hopfield.core.errors import CapacityError
from hopfield.core.options import one_of
from hopfield.core.rows import Bits
from hopfield.core.runs import FIXED_POINT, Chunk, Columns
from hopfield.core.threads import cached, single_threaded_blas
from hopfield.core.weights import Factors, Matrix, Weights, as_matrix
from hopfield.core.wording import counted
from hopfield.dynamics.descent import Descent, chunk_size
from hopfield.dynamics.graded import Relaxation, gains_of
from hopfield.dynamics.landscape import Landscape, Tie
from hopfield.dynamics.plan import UPDATES, Plan
from hopfield.kernels.storage import Factored, storage_of
from hopfield.models.base import Job, RuleModel, Runner, Theory
from hopfield.rules.base import Given, Rule
from hopfield.rules.hebb import is_plain_hebb
from hopfield.rules.projection import Projection, extended_basis, projecting
from hopfield.rules.registry import is_library_rule

_FULL_DIAGONAL = 0.9


@dataclass(frozen=True, eq=False)
class OneLayer(RuleModel):
    """A layer of units whose couplings a `rule` makes.

    With none it is the projection, which is refused where it could repair nothing.
    """

    @abstractmethod
    def wired(self, patterns: Bits, couplings: Couplings) -> Any:
        """The network that has these couplings, learned or given. It keeps them as `source`."""

    @property
    def is_given(self) -> bool:
        return isinstance(self.rule, Given)

    def learn(self, patterns: Bits) -> Any:
        with single_threaded_blas:
            return self._network(patterns, (self.rule or Projection()).learn(patterns.signs()))

    def blank(self, patterns: Bits) -> Any:
        none = Couplings(Factors(np.zeros((patterns.size, 1))))
        return self.learn(patterns) if self.is_given else self._network(patterns, none)

    def extended(self, learned: Any, patterns: Bits) -> Any:
        known, weights = len(learned.patterns), learned.source.weights
        is_projection = self.rule is None or type(self.rule) is Projection
        if not is_projection or len(patterns) - known > known // 8:
            return self.learn(patterns)
        with single_threaded_blas:
            basis = extended_basis(weights.factors, patterns.signs(slice(known, None)))
            return self._network(patterns, projecting(basis))

    def _network(self, patterns: Bits, learned: Couplings) -> Any:
        couplings = self.for_own_units(self.rule or Projection(), learned)
        if not self.rule and np.median(cast(Factors, couplings.weights).diagonal) > _FULL_DIAGONAL:
            raise CapacityError(
                f"{counted(len(patterns), 'pattern')} of {counted(patterns.size, 'cell')} are too "
                "many for the default rule, which could repair nothing; hf.store picks a memory "
                'that holds them, and rule="hebb" gives the textbook network at any load'
            )
        return self.wired(patterns, couplings)

    def for_own_units(self, rule: Rule, couplings: Couplings) -> Couplings:
        """What the rule learned, for this model's kind of unit."""
        return rule.for_units(couplings, rule.units)

    def rewired(self, learned: Any, weights: Matrix) -> tuple[Self, Any]:
        """The model and the network that have these weights, and all else as before."""
        model = replace(self, rule=Given())
        couplings = replace(learned.source, weights=weights, margins=None)
        return model, model.wired(learned.patterns, couplings)

    def weights(self, learned: Any) -> Weights:
        return cast(Weights, learned.couplings.weights)

    def kept(self, learned: Any) -> Contents:
        if not self.rule or (is_library_rule(self.rule) and not self.rule.saves_weights):
            return {}
        weights = (couplings := learned.source).weights
        matrix = weights if isinstance(weights, Matrix) else as_matrix(weights)
        return {
            "weights": matrix.to_contents(),
            "learned_thresholds": np.asarray(couplings.thresholds),
            "units": couplings.units,
        }

    def relearn(self, patterns: Bits, kept: Contents) -> Any:
        if "weights" not in kept:
            return self.learn(patterns)
        weights = Matrix.from_contents(kept["weights"], computed=len(patterns) > 0)
        units = one_of("units", kept["units"], OFF_VALUE)
        return self.wired(patterns, Couplings(weights, kept["learned_thresholds"], units))


@dataclass(frozen=True, eq=False)
class Network:
    """The `couplings` are those of the `source`, with the user's own thresholds added."""

    patterns: Bits
    source: Couplings
    couplings: Couplings
    external_input: Floats
    tie: Tie

    @cached
    def landscape(self) -> Landscape:
        """The network as the dynamics see it."""
        with single_threaded_blas:
            return Landscape.of(self.couplings, self.external_input[None], self.tie)

    @cached
    def gains(self) -> Array:
        """Of graded units."""
        with single_threaded_blas:
            return gains_of(self.source, self.patterns)


@dataclass(frozen=True, eq=False)
class Pairwise(OneLayer):
    """`thresholds` and `external_input` are a number, or one for each unit."""

    units: Units = "bipolar"
    tie: Tie = "keep"
    thresholds: Floats | float = 0.0
    external_input: Floats | float = 0.0

    updates = tuple(UPDATES)
    records_updates = True

    def __post_init__(self) -> None:
        one_of("units", self.units, OFF_VALUE)
        one_of("tie", self.tie, ("keep", "up"))

    @property
    def default_update(self) -> str:
        return "async" if self.rule else "graded"

    @property
    def theory(self) -> Theory:
        return "hebb" if is_plain_hebb(self.rule) else "gardner"

    def has_field(self, network: Network, states: Signs) -> Mask:
        fields = network.couplings.fields(states, network.external_input)
        weights = self.weights(network)
        return np.asarray((abs(fields) > weights.rounding / weights.divisor).any(axis=1))

    def for_own_units(self, rule: Rule, couplings: Couplings) -> Couplings:
        return rule.for_units(couplings, self.units)

    def wired(self, patterns: Bits, couplings: Couplings) -> Network:
        zeros = np.zeros(patterns.size)
        whole = replace(couplings, thresholds=couplings.thresholds + self.thresholds + zeros)
        return Network(patterns, couplings, whole, self.external_input + zeros, self.tie)

    def energy(self, states: Signs, network: Network) -> Floats:
        return network.landscape.energies(states)

    def runner(
        self, network: Network, job: Job, *, external_input: Array | None = None, **options: Any
    ) -> Runner:
        plan = Plan.checked(network.patterns.size, self.default_update, **options)
        if plan.temperature and self.rule:
            self.rule.check_temperature()
        landscape = network.landscape
        if external_input is not None:
            landscape = Landscape.of(network.couplings, external_input, self.tie)
        if isinstance(landscape.storage, Factored):
            with single_threaded_blas:
                storage = storage_of(landscape.source, job.probes, plan.update == "greedy")
            landscape = replace(landscape, storage=storage)
        relaxation = _relaxation(network, plan, landscape) if plan.kind.graded else None
        seeds = job.seeds()

        def run(chunk: Chunk) -> Columns:
            descent = Descent(landscape.for_probes(chunk.part), plan, chunk.rows, seeds[chunk.part])
            descent.run(chunk.held, relaxation)
            return descent.columns()

        return Runner(run, chunk_size(job.probes, network.patterns.size))

    def stable(self, network: Network, places: Array) -> Mask:
        ends = self.run(network, network.patterns.signs(places), update="async", max_sweeps=0)
        return np.asarray(ends["status"] == FIXED_POINT)


def _relaxation(network: Network, plan: Plan, landscape: Landscape) -> Relaxation:
    """Only the default has goals: under projection each pattern is a fixed point.

    A bias, 0/1 units or a tie that goes up may unsettle one. x'Wx is N less the rank.
    """
    if not plan.is_default or landscape.is_biased or landscape.tie_up or not landscape.off_value:
        return Relaxation(network.gains)
    patterns, rank = network.patterns, cast(Factors, network.couplings.weights).rank
    return Relaxation(network.gains, patterns.words, (rank - patterns.size) / 2)
