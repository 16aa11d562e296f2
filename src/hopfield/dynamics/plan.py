"""The table of dynamics, and the checked options of one recall.

Nothing here imports Numba: a dynamics' class is imported when it is first run.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, cast

import numpy as np

from hopfield.core.aliases import Array
from hopfield.core.errors import InputError, LimitError
from hopfield.core.options import numbers, one_of, real_number, whole_number
from hopfield.core.wording import counted

if TYPE_CHECKING:
    from hopfield.dynamics.units import Dynamics

Record: TypeAlias = bool | Literal["updates"]

DEFAULT_MAX_SWEEPS = 1000
MAX_TRACED_UNITS = 16384


class UpdateScheme(NamedTuple):
    """One row of the table of dynamics.

    Attributes:
        name: of its class, in `updates.py`.
        argument: what that class is built from, given an order of the units.
        deterministic: whether a state that comes back proves a cycle.
        fills_first: whether unknown cells are filled in before the known ones may move.
        simultaneous: whether all units decide from the same old state.
        graded: whether real-valued units relax first, which takes a weight matrix.
    """

    name: str
    argument: Callable[[Array], Any] = np.ndarray.copy
    deterministic: bool = False
    fills_first: bool = True
    simultaneous: bool = False
    graded: bool = False


UPDATES = {
    "async": UpdateScheme("Asynchronous"),
    "random": UpdateScheme("WithReplacement"),
    "sequential": UpdateScheme("Sequential", deterministic=True, fills_first=False),
    "sync": UpdateScheme(
        "Synchronous",
        lambda order: np.empty(len(order), np.int8),
        deterministic=True,
        fills_first=False,
        simultaneous=True,
    ),
    "greedy": UpdateScheme("Greedy", len, deterministic=True),
    "graded": UpdateScheme("Asynchronous", graded=True),
}


@dataclass(frozen=True, eq=False)
class Plan:
    """How to run a recall.

    Attributes:
        visits_each_once: whether `order` neither repeats a unit nor leaves one out.
        temperatures: one for each sweep, or one for all.
        is_default: whether the user left the dynamics to the memory.
    """

    update: str
    order: Array
    visits_each_once: bool
    temperatures: tuple[float, ...]
    max_sweeps: int
    record: Record
    is_default: bool

    @staticmethod
    def checked(
        size: int,
        default: str = "async",
        *,
        update: str | None = None,
        order: Any = None,
        temperature: Any = None,
        max_sweeps: int | None = None,
        record: Record = False,
    ) -> "Plan":
        """The plan for a network of `size` units, from the user's options."""
        temperatures: tuple[float, ...] = (0.0,)
        if temperature is not None:
            update = _implied("temperature", update, "async", "sync")
            temperatures, max_sweeps = _schedule(temperature, max_sweeps)
        if order is not None:
            update = _implied("order", update, "sequential")
        if record is not False and one_of("record", record, (False, True, "updates")) == "updates":
            _require_traceable(size)
        name = default if update is None else one_of("update", update, UPDATES)
        units = np.arange(size, dtype=np.uint32) if order is None else _units(order, size)
        each_once = order is None or len(units) == len(np.unique(units)) == size
        limit = sweep_limit(max_sweeps)
        return Plan(name, units, each_once, temperatures, limit, record, update is None)

    @property
    def kind(self) -> UpdateScheme:
        """Its row in the table of dynamics."""
        return UPDATES[self.update]

    @property
    def temperature(self) -> float:
        """The highest of any sweep."""
        return max(self.temperatures)

    def require_each_once(self) -> None:
        """For an analysis that takes a sweep which changes nothing to show a fixed point."""
        if not self.visits_each_once:
            raise InputError("here order= must list each unit once; only a recall takes any list")

    def dynamics(self, divisor: float) -> "Dynamics":
        """A dynamics with work space of its own, for one thread."""
        from hopfield.dynamics import updates

        argument = self.kind.argument(self.order)
        if not self.temperature:
            return cast("Dynamics", getattr(updates, self.kind.name)(argument))
        heated = updates.Little if self.kind.simultaneous else updates.Thermal
        return heated(argument, np.array(self.temperatures) * divisor)


def sweep_limit(max_sweeps: int | None, default: int = DEFAULT_MAX_SWEEPS) -> int:
    """The user's `max_sweeps=`, as a number that a kernel can count to."""
    return default if max_sweeps is None else min(whole_number("max_sweeps", max_sweeps, 0), 2**62)


def _implied(option: str, update: str | None, *allowed: str) -> str:
    """The dynamics that goes with an option; the first of those allowed, if none was given."""
    if update not in (None, *allowed):
        names = " or ".join(f'update="{name}"' for name in allowed)
        raise InputError(f'{option}= goes with {names}, not "{update}"; leave one out')
    return update or allowed[0]


def _schedule(temperature: Any, max_sweeps: int | None) -> tuple[tuple[float, ...], int | None]:
    """The temperatures, and the `max_sweeps` that goes with them."""
    if isinstance(temperature, str) or not np.iterable(temperature):
        heat = real_number("temperature", temperature)
        if heat and max_sweeps is None:
            raise InputError(
                "a run with temperature= never settles; give max_sweeps= too, "
                "or a temperature for each sweep"
            )
        return (heat,), max_sweeps
    heats = numbers("temperature=", temperature)
    if heats.ndim != 1 or not len(heats):
        raise InputError("temperature= must be a number, or a flat list with one for each sweep")
    if sweep_limit(max_sweeps, len(heats)) != len(heats):
        raise InputError(
            f"temperature= lists {counted(len(heats), 'sweep')}, but max_sweeps= is {max_sweeps}; "
            "leave max_sweeps= out"
        )
    return tuple(real_number("temperature", heat) for heat in heats.tolist()), len(heats)


def _units(order: Any, size: int) -> Array:
    units = numbers("order=", order)
    is_list = units.ndim == 1 and len(units) and units.dtype != bool
    if not (is_list and np.isin(units, np.arange(size)).all()):
        raise InputError(f"order= must list one or more units, each from 0 to {size - 1}")
    return units.astype(np.uint32)


def _require_traceable(size: int) -> None:
    if size > MAX_TRACED_UNITS:
        raise LimitError(
            f"single updates are recorded for up to {MAX_TRACED_UNITS:,} units, and this network "
            f"has {size:,}; record only the sweeps"
        )
