"""Where a Markov chain ends: its closed classes, and the chance of each.

With Q the transitions among the states that are left for good, and r their chances of stepping into
one class, the chances x of ending in it solve (I - Q) x = r.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import breadth_first_order, connected_components
from scipy.sparse.linalg import LinearOperator, gcrotmk

from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import LimitError
from hopfield.core.threads import cached, single_threaded_blas
from hopfield.kernels.compiled import kernel

_ROUNDING = 1e-15
_REFINEMENTS = 8
_TOLERANCE = 1e-6
_TOO_SLOW = (
    "this network's runs wander for so long that rounding hides where they end; "
    "sample its attractors by recalling random probes"
)


class Chain:
    """A chain with these transitions[from, to].

    Attributes:
        members, bounds: the states of all closed classes in a row, and where each class begins.
    """

    def __init__(self, transitions: csr_array) -> None:
        self.transitions = transitions
        count, self._components = connected_components(transitions, connection="strong")
        sources, targets = (self._components[states] for states in transitions.nonzero())
        is_left = np.bincount(sources[sources != targets], minlength=count) > 0
        self._is_transient = is_left[self._components]
        self.members = self._by_component(np.flatnonzero(~self._is_transient))
        self.bounds = np.append(0, np.bincount(self._components)[~is_left].cumsum())

    def expected_ends(self) -> Floats:
        """For each class, how many runs end in it on average, if one starts from each state."""
        passing = self._by_component(np.flatnonzero(self._is_transient))
        visits = _solve(csr_array(self._system(passing).T), np.ones(len(passing)))
        arrivals = 1 + visits @ self.transitions[passing]
        ends: Floats = np.add.reduceat(arrivals[self.members], self.bounds[:-1])
        # Every run ends somewhere, so the total shows what rounding has cost.
        if not abs(ends.sum() / len(arrivals) - 1) < _TOLERANCE:
            raise LimitError(_TOO_SLOW)
        return np.asarray(ends * (len(arrivals) / ends.sum()))

    def leading_to(self, state: int) -> Array:
        """The states from which this one can be reached, in order."""
        return np.sort(breadth_first_order(self._reversed, state, return_predecessors=False))

    def chances(self, members: Array) -> Floats:
        """Each state's chance of ending in the class with these members."""
        chances = np.zeros(len(self._components))
        chances[members] = 1
        sources = self.leading_to(members[0])
        passing = self._by_component(sources[self._is_transient[sources]])
        entering = self.transitions[passing] @ chances
        chances[passing] = _solve(self._system(passing), entering).clip(0, 1)
        return chances

    @cached
    def _reversed(self) -> csr_array:
        return csr_array(self.transitions.T)

    def _by_component(self, states: Array) -> Array:
        """SciPy numbers the components along the flow, which is the best order for `_relax`."""
        return states[self._components[states].argsort(kind="stable")]

    def _system(self, states: Array) -> csr_array:
        """I - Q, among these states."""
        return csr_array(diags_array(np.ones(len(states))) - self.transitions[states][:, states])


def _solve(matrix: csr_array, target: Floats) -> Floats:
    """x in matrix @ x = target, refined until only rounding is left.

    Elimination would fill a cube's matrix in. Where no state can come back, as under symmetric
    weights, one relaxation is exact; elsewhere it speeds up a Krylov method.
    """
    diagonal = matrix.diagonal()

    def relaxed(residual: Floats) -> Floats:
        solution = np.zeros(len(residual))
        _relax(matrix.indptr, matrix.indices, matrix.data, diagonal, residual, solution)
        return solution

    solution, sizes = relaxed(target), abs(matrix)
    guess = LinearOperator(matrix.shape, relaxed, dtype=np.float64)
    with single_threaded_blas:
        for _ in range(_REFINEMENTS):
            residual = target - matrix @ solution
            if abs(residual).sum() <= _ROUNDING * (sizes @ abs(solution)).sum():
                return solution
            solution += gcrotmk(matrix, residual, rtol=1e-6, maxiter=20, M=guess)[0]
    raise LimitError(_TOO_SLOW)


@kernel
def _relax(
    starts: Array, columns: Array, entries: Array, diagonal: Array, target: Array, solution: Array
) -> None:
    """A Gauss-Seidel pass down the rows of a sparse matrix, and one back up."""
    for step in range(2 * len(target)):
        row = min(step, 2 * len(target) - 1 - step)
        residual = target[row]
        for place in range(starts[row], starts[row + 1]):
            residual -= entries[place] * solution[columns[place]]
        solution[row] += residual / diagonal[row]
