"""One unit at a time (Hopfield 1982), in three orders."""

from typing import NamedTuple

from hopfield.core.arrays import Array
from hopfield.dynamics.forms import Form
from hopfield.dynamics.streams import random_below, shuffle
from hopfield.dynamics.units import CHANGED, QUIET, Probe, is_settled, update_in_order


class Shuffled(NamedTuple):
    """Each sweep in a fresh random order."""

    order: Array

    def sweep(self, form: Form, probe: Probe) -> int:
        # The last sweep changes nothing in any order, so it needs none drawn.
        if not len(probe.log) and is_settled(form, probe):
            return QUIET
        shuffle(probe.stream, self.order)
        return update_in_order(form, probe, self.order)


class Drawn(NamedTuple):
    """N units a sweep, drawn with replacement, until no unit wants to change."""

    order: Array

    def sweep(self, form: Form, probe: Probe) -> int:
        for step in range(len(self.order)):
            self.order[step] = random_below(probe.stream, len(self.order))
        update_in_order(form, probe, self.order)
        return QUIET if is_settled(form, probe) else CHANGED


class Sequential(NamedTuple):
    """Each sweep in the same order."""

    order: Array

    def sweep(self, form: Form, probe: Probe) -> int:
        return update_in_order(form, probe, self.order)
