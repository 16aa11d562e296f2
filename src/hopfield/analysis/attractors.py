"""Every attractor of a small network, with its basin, by running the dynamics from every state."""

from dataclasses import dataclass
from typing import Any

from hopfield.analysis.graphs import StateGraph
from hopfield.analysis.stability import NetworkLike, as_network
from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import InputError, LimitError
from hopfield.core.options import known_options
from hopfield.dynamics.plan import Plan

MAX_UNITS = 24
MAX_UNITS_BY_CHANCE = {"random": 16, "async": 12}


@known_options
def attractors(
    net: NetworkLike, update: str = "sequential", order: Any = None, *, threads: int | None = None
) -> list["Attractor"]:
    """Every attractor of a small network, with its basin, by running it from every state.

    Args:
        net: a `Hopfield` network, or a square matrix of weights.
        update: "sequential", "sync" or "greedy", for up to 24 units; "random" (one unit drawn at
            random) for up to 16; or "async" (each sweep in a fresh order) for up to 12.
        order: the units' order in a "sequential" sweep.
        threads: all cores by default. The result is the same for any number.

    Returns:
        An `Attractor` for each, lowest energy first. Under "random" and "async" its `basin_size`
        is the expected number of states that end there, which is worked out and not sampled.

    Example:
        >>> hf.attractors([[0, 1], [1, 0]])
        [<Attractor: fixed point --, energy -1, basin of 2 states>,
         <Attractor: fixed point ++, energy -1, basin of 2 states>]
        >>> hf.attractors([[0, 1], [1, 0]], "random")[0].chances  # of --, from --, -+, +- and ++
        array([1. , 0.5, 0.5, 0. ])
    """
    graph = state_graph(net, update, order, threads=threads)
    return [Attractor(graph, number) for number in range(len(graph.lowest_energies))]


@known_options
def state_graph(
    net: NetworkLike, update: str = "sequential", order: Any = None, *, threads: int | None = None
) -> StateGraph:
    """Where each state of a small network goes next, and where it ends.

    A step is one sweep; for "random" one unit's update, and for "greedy" one flip.

    Args:
        net: a `Hopfield` network, or a square matrix of weights.
        update: "sequential", "sync" or "greedy", for up to 24 units; "random" (one unit drawn at
            random) for up to 16; or "async" (each sweep in a fresh order) for up to 12.
        order: the units' order in a "sequential" sweep.
        threads: all cores by default. The result is the same for any number.

    Returns:
        A `StateGraph`. Its `states` are numbered in binary, with unit 0 the highest bit. It has
        their `energies`, the sparse `transitions[from, to]` of a step, and the `chances[state,
        attractor]` of each end. A deterministic dynamics has `successors` and `basins` too.

    Example:
        >>> hf.state_graph([[0, 1], [1, 0]], "sync").successors.tolist()  # -+ and +- swap
        [0, 2, 1, 3]
        >>> hf.state_graph([[0, 1], [1, 0]], "random").transitions.toarray()[1]  # from -+
        array([0.5, 0. , 0. , 0.5])
    """
    network = as_network(net)
    if network.size > MAX_UNITS:
        raise LimitError(
            f"every state is visited for up to {MAX_UNITS} units, and this network has "
            f"{network.size:,}; sample its attractors by recalling random probes"
        )
    plan = Plan.checked(network.size, "sequential", update=update, order=order)
    plan.require_each_once()
    if plan.kind.deterministic:
        return StateGraph(network, plan, threads)
    if plan.update not in MAX_UNITS_BY_CHANCE:
        raise InputError(
            f'update="{plan.update}" passes through states that are not binary, so it has no state '
            'graph; update="async" has the same fixed points'
        )
    if network.size > (most := MAX_UNITS_BY_CHANCE[plan.update]):
        other = "random" if network.size <= MAX_UNITS_BY_CHANCE["random"] else "sequential"
        raise LimitError(
            f'the chances under update="{plan.update}" are worked out for up to {most} units, and '
            f'this network has {network.size}; update="{other}" has the same fixed points'
        )
    return StateGraph(network, plan, threads)


@dataclass(slots=True, eq=False, repr=False)
class Attractor:
    """A fixed point, a cycle or a closed class, as `hf.attractors` lists them.

    A closed class is a set of states among which a random dynamics wanders, and which it never
    leaves. A recall that enters one ends with the status "limit".

    It holds no arrays of its own, since there may be millions.

    Example:
        >>> cycle = hf.attractors([[0, 1], [1, 0]], "sync")[-1]
        >>> cycle.status, cycle.states.tolist(), cycle.energy
        ('cycle', [[-1, 1], [1, -1]], 1.0)
    """

    _graph: StateGraph
    _number: int

    @property
    def states(self) -> Array:
        """Its states, a cycle's in the order that they are visited: one row for a fixed point."""
        return self._graph.decode(self._graph.members(self._number))

    @property
    def period(self) -> int:
        """1 for a fixed point, the length of a cycle, and 0 for a closed class."""
        count = len(self._graph.members(self._number))
        return count if count == 1 or self._graph.deterministic else 0

    @property
    def status(self) -> str:
        """What it is: "fixed_point", "cycle" or "closed_class"."""
        return {0: "closed_class", 1: "fixed_point"}.get(self.period, "cycle")

    @property
    def energy(self) -> float:
        """Its energy; of several states, the lowest."""
        return self._graph.lowest_energies.item(self._number)

    @property
    def energies(self) -> Floats:
        """The energy of each of its states."""
        return self._graph.energies_of(self._graph.members(self._number))

    @property
    def basin_size(self) -> float:
        """How many states end here, its own among them; on average, where chance decides."""
        size: float = self._graph.basin_sizes.item(self._number)
        return size

    @property
    def basin(self) -> Array:
        """The states that end here; where chance decides, those that can."""
        return self._graph.decode(self._graph.basin_of(self._number))

    @property
    def chances(self) -> Floats:
        """The chance of ending here from each state, as `hf.state_graph` numbers them."""
        return self._graph.chances_of(self._number)

    def __repr__(self) -> str:
        members = self._graph.members(self._number)
        signs = "".join("+" if value > 0 else "-" for value in self._graph.decode(members[:1]).flat)
        kind = self.status.replace("_", " ")
        if len(members) > 1:
            kind += f" of {len(members):,} through"
        basin = "basin" if self._graph.deterministic else "expected basin"
        size = f"{self.basin_size:,.2f}".rstrip("0").rstrip(".")
        states = "1 state" if size == "1" else f"{size} states"
        return f"<Attractor: {kind} {signs}, energy {self.energy:.6g}, {basin} of {states}>"
