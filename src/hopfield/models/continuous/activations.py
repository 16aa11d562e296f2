"""The smooth responses v = g(u) of graded units (Hopfield 1984).

Each is `middle + height * curve(x)`, where x = slope * gain * u is the unit's *scaled potential*:

    tanh      tanh(gain u)
    arctan    (2 / pi) atan(pi gain u / 2)
    logistic  1 / (1 + exp(-gain u))
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Floats
from hopfield.core.couplings import Units

_MARGIN = 1e-6
"""An output at the very end of its range has no finite potential, so it starts this far inside."""


class Activation(NamedTuple):
    """`integral` is that of x over v from 0, and `steepness` is dv/dx, both as functions of v."""

    curve: np.ufunc
    inverse: np.ufunc
    middle: float
    height: float
    slope: float
    firm: float
    """A potential that holds a unit near its end, and yet melts spurious states. Measured."""
    integral: Callable[[Floats], Floats]
    steepness: Callable[[Floats], Floats]

    @property
    def units(self) -> Units:
        """The binary units that these become at infinite gain."""
        return "binary" if self.middle else "bipolar"

    def outputs(self, potentials: Floats) -> Floats:
        """v for each x."""
        return np.asarray(self.middle + self.height * self.curve(potentials))

    def potentials(self, outputs: Floats) -> Floats:
        """x for each v."""
        centred = (outputs - self.middle) / (1 - self.middle)
        inside = np.where(abs(centred) < 1, centred, centred * (1 - _MARGIN))
        return np.asarray(self.inverse(inside * ((1 - self.middle) / self.height)))


def _x_log_x(values: Floats) -> Floats:
    return values * np.log(np.where(values > 0, values, 1))


ACTIVATIONS = {
    "tanh": Activation(
        np.tanh,
        np.arctanh,
        middle=0,
        height=1,
        slope=1,
        firm=3,
        integral=lambda v: (_x_log_x(1 + v) + _x_log_x(1 - v)) / 2,
        steepness=lambda v: 1 - v**2,
    ),
    "arctan": Activation(
        np.arctan,
        np.tan,
        middle=0,
        height=2 / np.pi,
        slope=np.pi / 2,
        firm=6,
        integral=lambda v: -2 / np.pi * np.log(np.cos(np.pi / 2 * v)),
        steepness=lambda v: 2 / np.pi * np.cos(np.pi / 2 * v) ** 2,
    ),
    "logistic": Activation(
        np.tanh,
        np.arctanh,
        middle=0.5,
        height=0.5,
        slope=0.5,
        firm=3,
        integral=lambda v: (_x_log_x(v) + _x_log_x(1 - v)) / 2,
        steepness=lambda v: 2 * v * (1 - v),
    ),
}
