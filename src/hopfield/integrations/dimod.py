"""A dimod sampler with the parameters of dwave-samplers' `SimulatedAnnealingSampler`."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from time import perf_counter_ns
from typing import Any

import numpy as np
from scipy import sparse

from hopfield.core.aliases import Array, Floats, Signs
from hopfield.core.errors import InputError, needs_extra, require_room
from hopfield.core.options import (
    finite_numbers,
    generator,
    numbers,
    one_of,
    option_names,
    whole_number,
)
from hopfield.optimize.ising import tabu
from hopfield.optimize.ising.metropolis import Replicas, quenched, temperatures
from hopfield.optimize.ising.network import Network
from hopfield.optimize.ising.objective import Objective
from hopfield.optimize.matrices import Matrix, fitting, is_dense, require_summable
from hopfield.optimize.search import Budget, Search

with needs_extra("dimod"):
    import dimod

_SCHEDULES = ("linear", "geometric", "custom")
_STEPS_PER_SWEEP = 16
"""Of tabu search. With only one, 4% of the reads of an assignment of 20 jobs stay invalid."""


class HopfieldSampler(dimod.Sampler, dimod.Initialized):  # type: ignore[misc]
    """Anneals a binary quadratic model as a stochastic Hopfield network.

    dimod minimises the sum over pairs of J s s, plus h's, so the weights are -J and the biases -h.
    `sample` describes the options, which `sample_ising` and `sample_qubo` take too.

    Example:
        >>> from hopfield.integrations.dimod import HopfieldSampler
        >>> samples = HopfieldSampler().sample_ising({"a": 1}, {("a", "b"): -2}, seed=0)
        >>> float(samples.first.energy)
        -3.0
    """

    @property
    def parameters(self) -> dict[str, list[str]]:
        """The keywords of `sample`, each with the properties that bear on it."""
        plain: dict[str, list[str]] = {name: [] for name in option_names(self.sample)[1:-1]}
        return plain | {"beta_schedule_type": ["beta_schedule_options"]}

    @property
    def properties(self) -> dict[str, Any]:
        """The choices for `beta_schedule_type`."""
        return {"beta_schedule_options": _SCHEDULES}

    def sample(
        self,
        bqm: Any,
        beta_range: Sequence[float] | None = None,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        num_sweeps_per_beta: int = 1,
        beta_schedule_type: str | None = None,
        seed: int | None = None,
        interrupt_function: Callable[[], bool] | None = None,
        beta_schedule: Sequence[float] | None = None,
        initial_states: Any = None,
        initial_states_generator: str = "random",
        randomize_order: bool = False,
        proposal_acceptance_criteria: str = "Metropolis",
        threads: int | None = None,
        **unknown: Any,
    ) -> Any:
        """Anneal a model. A beta is an inverse temperature.

        With no betas given, the schedule comes from the model's scale and each read ends with a
        descent, after a short tabu search if the model has slack bits for inequalities. Given
        betas are followed exactly, with neither.

        Args:
            bqm: a `dimod.BinaryQuadraticModel`.
            beta_range: the first beta and the last.
            num_reads: the number of coolings; by default one, or one for each initial state.
            num_sweeps: in each read; 1,000 by default.
            num_sweeps_per_beta: the sweeps at each step of the schedule.
            beta_schedule_type: "linear", "geometric" or "custom".
            seed: a whole number, which makes the samples repeat.
            interrupt_function: asked between groups of reads; True stops the sampling.
            beta_schedule: the betas of a "custom" schedule.
            initial_states: where the reads start, as anything that dimod takes for samples.
            initial_states_generator: "random", "tile" or "none", for reads that have no start.
            randomize_order: must be False.
            proposal_acceptance_criteria: must be "Metropolis".
            threads: all cores by default. The samples are the same for any number.
            unknown: any other keyword is ignored with a warning, as by dimod's own samplers.

        Returns:
            A `dimod.SampleSet`, with one sample for each read.

        Example:
            >>> import dimod
            >>> from hopfield.integrations.dimod import HopfieldSampler
            >>> bqm = dimod.BQM({"a": -1, "b": -2}, {("a", "b"): 4}, 0, "BINARY")
            >>> float(HopfieldSampler().sample(bqm, num_reads=4, seed=0).first.energy)
            -2.0
        """
        started = perf_counter_ns()
        if unknown:
            self.remove_unknown_kwargs(**unknown)
        one_of("randomize_order", randomize_order, (False,))
        one_of("proposal_acceptance_criteria", proposal_acceptance_criteria, ("Metropolis",))
        spacing = one_of("beta_schedule_type", beta_schedule_type, (None, *_SCHEDULES))
        repeats = whole_number("num_sweeps_per_beta", num_sweeps_per_beta)
        betas = _custom_betas(beta_schedule, spacing)
        sweeps = _sweep_count(num_sweeps, repeats, betas)
        rng = generator(None if seed is None else whole_number("seed", seed, least=0))
        reads = 1 if num_reads is None else whole_number("num_reads", num_reads)
        require_room(reads * (bqm.num_variables + 16), f"{reads:,} reads", "lower num_reads=")
        fitting("initial_states", initial_states)
        if initial_states is None and initial_states_generator == "random" and bqm.num_variables:
            spins, variables = np.empty((0, bqm.num_variables), np.int8), list(bqm.variables)
        else:
            starts = self.parse_initial_states(
                bqm, initial_states, initial_states_generator, num_reads, int(rng.integers(2**31))
            ).initial_states
            if not bqm.num_variables:
                return starts
            spins = np.where(starts.record.sample > 0, np.int8(1), np.int8(-1))
            reads, variables = len(spins), starts.variables

        network = Network(_objective(bqm, variables), reads)
        automatic = betas is None and beta_range is None
        if automatic:
            betas = network.factor / temperatures(network, quenched(network, rng)[0])
        if betas is None or (automatic and spacing):
            ends = beta_range if betas is None else betas[[0, -1]]
            betas = _betas_between(ends, sweeps // repeats, spacing or "geometric")
        with np.errstate(divide="ignore", over="ignore"):
            schedule = network.factor / betas

        prepared = perf_counter_ns()
        steps = _STEPS_PER_SWEEP * sweeps if automatic else 0
        search, finished = _search(network, spins, steps, threads, interrupt_function)
        search.run(schedule, sweeps, reads, rng)
        spins = np.concatenate([finished[first] for first in sorted(finished)])
        sampled = perf_counter_ns()
        states = spins if bqm.vartype is dimod.SPIN else (spins + 1) // 2
        samples = dimod.SampleSet.from_samples_bqm((states, variables), bqm)
        samples.info.update(
            beta_range=betas[[0, -1]].tolist() if beta_range is None else beta_range,
            beta_schedule_type=spacing or ("custom" if beta_range is None else "geometric"),
            timing={
                "preprocessing_ns": prepared - started,
                "sampling_ns": sampled - prepared,
                "postprocessing_ns": perf_counter_ns() - sampled,
            },
        )
        return samples


class _Reads(Replicas):
    """Replicas, and the work that ends their reads: `ending` gives True after each piece of it."""

    ending: Iterator[bool]
    walked: tuple[Signs, ...] = ()

    def walks(
        self, problem: tabu.Problem, rng: np.random.Generator, count: int, steps: int
    ) -> Iterator[bool]:
        """Tabu search from the first `count`, since a cooling cannot keep a slack in step."""
        for spins in self.states[:count]:
            walk = tabu.Walk(problem, rng, spins, 1)
            for place in range(0, steps, problem.steps):
                walk.sweep(tabu.UPHILL[[place * len(tabu.UPHILL) // steps]])
                yield True
            self.walked += (walk.minima[-1],)


def _search(
    network: Network,
    starts: Signs,
    steps: int,
    threads: int | None,
    enough: Callable[[], bool] | None,
) -> tuple[Search[_Reads], dict[int, Any]]:
    """A search from the rows of `starts`, and where it puts each group's states, by first read.

    With `steps` above 0 each read descends, and then walks so many steps if there are slacks.
    """

    def start(rng: np.random.Generator, reads: range) -> _Reads:
        group = _Reads(network, rng, starts[reads.start : reads.stop])
        descent = iter(group.descend, False) if steps else ()
        walks = () if problem is None else group.walks(problem, rng, len(reads), steps)
        group.ending = chain(descent, walks)
        return group

    def finish(group: _Reads, reads: range) -> None:
        states = [*group.walked, *group.states[len(group.walked) :]][: len(reads)]
        finished[reads.start] = [*map(network.objective.descended, states)] if steps else states
        search.stopped = search.stopped or bool(enough and enough())

    has_slacks = steps > 0 and tabu.find_slacks(network.weights, network.biases)[0].size > 0
    problem = tabu.prepared(network) if has_slacks else None
    budget, finished = Budget(None, None, None, threads), dict[int, Any]()
    search = Search(start, finish, network.width, budget, lambda group: next(group.ending, False))
    return search, finished


def _objective(bqm: Any, order: Any) -> Objective:
    """The model's energy, without its offset."""
    linear, (rows, columns, quadratic), _ = bqm.to_numpy_vectors(variable_order=order)
    biases = finite_numbers("bqm.linear", linear).astype(float)
    pairs = finite_numbers("bqm.quadratic", quadratic).astype(float)
    couplings = _from_pairs(len(biases), rows, columns, pairs)
    require_summable("bqm", couplings)
    require_summable("bqm", biases)
    return Objective([couplings], biases, -1, binary=bqm.vartype is dimod.BINARY)


def _from_pairs(size: int, rows: Array, columns: Array, weights: Floats) -> Matrix:
    """The symmetric matrix of these distinct pairs, in the form that suits their density."""
    if not is_dense(2 * len(weights), size):
        one_way = sparse.csr_array((weights, (rows, columns)), shape=(size, size))
        return one_way + one_way.T
    matrix = np.zeros((size, size))
    matrix[rows, columns] = matrix[columns, rows] = weights
    return matrix


def _custom_betas(schedule: Sequence[float] | None, spacing: str | None) -> Floats | None:
    if schedule is None and spacing != "custom":
        return None
    if schedule is None or spacing not in (None, "custom"):
        raise InputError('give beta_schedule= together with beta_schedule_type="custom"')
    betas = numbers("beta_schedule", fitting("beta_schedule", schedule)).astype(float)
    if betas.ndim != 1 or not betas.size or not (betas >= 0).all():
        raise InputError("beta_schedule= must be a list of numbers from 0 up")
    return betas


def _sweep_count(sweeps: int | None, repeats: int, betas: Floats | None) -> int:
    implied = 1000 if betas is None else len(betas) * repeats
    count = implied if sweeps is None else whole_number("num_sweeps", sweeps, least=0)
    if betas is not None and count != implied:
        raise InputError(f"beta_schedule= makes {implied} sweeps; leave out num_sweeps=")
    if count % repeats:
        raise InputError("num_sweeps= must be a multiple of num_sweeps_per_beta=")
    return count


def _betas_between(beta_range: Any, count: int, spacing: str) -> Floats:
    ends = finite_numbers("beta_range", fitting("beta_range", beta_range)).astype(float)
    if ends.shape != (2,) or ends.min() < 0 or (ends.min() == 0 and spacing == "geometric"):
        raise InputError(
            'beta_range= must be two numbers above 0, or from 0 with beta_schedule_type="linear"'
        )
    require_room(8 * count, "the schedule", "raise num_sweeps_per_beta=")
    space = np.linspace if spacing == "linear" else np.geomspace
    return space(ends[0], ends[1], count) if count > 1 else ends[1:]
