"""The bidirectional memory (Kosko 1988): two layers that correct each other, there and back.

    y <- sign(F x),  then  x <- sign(B y)          a unit whose field is 0 keeps its state

No unit is joined to its own layer, so a whole layer of a whole batch is one matrix product. A state
is one row: the inputs, and then the outputs.

Graded sweeps use clip(GAIN h, -1, 1) in place of sign(h). A cell in doubt then counts for little
until the other layer has decided it, where a sign would turn its noise into a full error.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask, Signs
from hopfield.core.couplings import OFF_VALUE, Units
from hopfield.core.errors import CapacityError, InputError, require_room
from hopfield.core.options import one_of
from hopfield.core.rows import Bits, has_zero, pack
from hopfield.core.runs import CYCLE, FIXED_POINT, LIMIT, Chunk, Columns, Recorder
from hopfield.core.threads import cached, check_interrupt, single_threaded_blas
from hopfield.dynamics.advance import find_periods
from hopfield.dynamics.descent import draw_undecided
from hopfield.dynamics.plan import sweep_limit
from hopfield.kernels.bits import overlap_sums
from hopfield.kernels.compiled import kernel
from hopfield.models.base import Job, RuleModel, Runner, Theory
from hopfield.models.pairs.links import Link, Sides, hebb_link, pseudo_inverse_link
from hopfield.rules.hebb import Hebb
from hopfield.rules.projection import Projection
from hopfield.search.bits import BitIndex
from hopfield.search.judging import judge

GAIN = 1.2
MAX_GRADED_SWEEPS = 30

_AT_REST = 1e-3
_USUAL_SWEEPS = 4
"""Most runs are over sooner, and so need no search for a cycle."""


@dataclass(frozen=True, eq=False)
class Links:
    """The pairs, and the way there and back."""

    sides: Sides
    forward: Link
    backward: Link

    @cached
    def whole(self) -> Bits:
        """Each pair as one state."""
        return side_by_side(self.sides)


@dataclass(frozen=True, eq=False)
class Bidirectional(RuleModel):
    """With no `rule` it has pseudo-inverses and graded sweeps, and refuses what it cannot hold."""

    units: Units = "bipolar"

    def __post_init__(self) -> None:
        one_of("units", self.units, OFF_VALUE)
        if not isinstance(self.rule, Hebb | Projection | None):
            raise InputError(
                'a BAM takes rule="hebb", rule="projection" or no rule; '
                "hf.HeteroMemory takes the others, for its correcting layers"
            )
        if isinstance(self.rule, Hebb) and not self.rule.is_plain:
            raise InputError(
                "a BAM has no decay= or self_connections=; leave them out, or use hf.HeteroMemory"
            )
        if self.rule == Hebb():
            object.__setattr__(self, "rule", Hebb(scale="none"))

    @property
    def has_energy(self) -> bool:
        return isinstance(self.rule, Hebb)

    @property
    def theory(self) -> Theory | None:
        return "bam" if isinstance(self.rule, Hebb) else None

    def learn(self, patterns: Sides) -> Links:
        inputs, outputs = patterns
        with single_threaded_blas:
            if isinstance(self.rule, Hebb):
                divisor = self.rule.divisor(len(inputs), inputs.size)
                there = hebb_link(inputs, outputs, divisor)
                back = hebb_link(outputs, inputs, divisor)
            else:
                there = pseudo_inverse_link(inputs, outputs)
                back = pseudo_inverse_link(outputs, inputs)
            if self.rule is None:
                _require_held(there.mapped(inputs.signs()) == outputs.signs(), "output", "input")
                _require_held(back.mapped(outputs.signs()) == inputs.signs(), "input", "output")
        return Links(patterns, there, back)

    def weights(self, links: Links) -> Link:
        return links.forward

    def energy(self, states: Signs, links: Links) -> Floats:
        """y'Wx is the sum over the pairs of (x . input)(y . output), all in whole numbers."""
        if not self.has_energy:
            raise InputError(
                'a BAM with a pseudo-inverse for each direction has no energy; rule="hebb" has one'
            )
        (inputs, outputs), states = links.sides, states.clip(0) if self._is_binary else states
        require_room(16 * len(states) * len(inputs), "the overlaps", "give fewer states at a time")
        dots = np.empty((2, len(states), len(inputs)))
        overlap_sums(inputs.words, states[:, : inputs.size], dots[0])
        overlap_sums(outputs.words, states[:, inputs.size :], dots[1])
        return np.asarray(0.0 - np.vecdot(dots[0], dots[1]) / links.forward.divisor)

    def runner(
        self,
        links: Links,
        job: Job,
        *,
        from_outputs: bool = False,
        max_sweeps: int | None = None,
        record: bool = False,
    ) -> Runner:
        limit, seeds, size = sweep_limit(max_sweeps), job.seeds(), links.sides.inputs.size
        way = slice(None, None, -1 if from_outputs else 1)

        def sides(rows: Array) -> list[Array]:
            return [rows[:, :size], rows[:, size:]][way]

        def run(chunk: Chunk) -> Columns:
            held = (None, None) if chunk.held is None else sides(chunk.held)
            into = [links.backward, links.forward][way]
            there_and_back = Reverberation(
                into, sides(chunk.rows), held, limit, record, self._is_binary
            )
            if self.rule is None:
                there_and_back.relax(list(links.sides)[way])
            there_and_back.settle(seeds[chunk.part])
            ends = there_and_back.columns(way)
            if self.has_energy:
                ends["energy"] = self.energy(ends["states"], links)
                if record:
                    ends["energies"] = [self.energy(states, links) for states in ends["trajectory"]]
            return judge(BitIndex(links.whole), chunk.rows, ends)

        return Runner(run, min(max(2**19 // links.whole.size, 1), 2048))

    def stable(self, links: Links, places: Array) -> Mask:
        ends = self.run(links, links.whole.signs(places), max_sweeps=0)
        return np.asarray(ends["status"] == FIXED_POINT)

    @property
    def _is_binary(self) -> bool:
        """Hebb's rule has no thresholds; a pseudo-inverse has those that make up for 0/1 units."""
        return self.units == "binary" and isinstance(self.rule, Hebb)


def side_by_side(sides: Sides) -> Bits:
    """Each pair as one row: its input, then its output."""
    cells = np.hstack([side.signs() for side in sides])
    return Bits(pack(cells > 0), cells.shape[1])


def _require_held(right: Mask, target: str, source: str) -> None:
    if len(lost := np.flatnonzero(~right.all(axis=1))):
        raise CapacityError(
            f"a BAM cannot hold these pairs: the {source} of pair {lost[0]} would not recall its "
            f"{target}, since the {source}s repeat or are too many for their cells; "
            "hf.HeteroMemory maps one way only, so its outputs may be shared, or short codes"
        )


class Reverberation:
    """One chunk of cues on one thread. Each sequence has an item for each layer.

    Layer 1 moves first, and `links[k]` leads into layer k. After `settle`, `layers` holds where the
    cues ended, and `recorder` each layer's states along the way, if they are recorded. With
    `binary`, a unit that is off counts as 0 in the other layer's fields.
    """

    def __init__(
        self,
        links: Sequence[Link],
        cues: Sequence[Signs],
        held: Sequence[Mask | None],
        max_sweeps: int,
        record: bool,
        binary: bool = False,
    ) -> None:
        self._links, self._held, self._max_sweeps = links, held, max_sweeps
        self.layers, count = [cues[0].copy(), cues[1].copy()], len(cues[0])
        self.sweeps, self.periods = np.zeros(count, np.int64), np.zeros(count, np.int64)
        self.status = np.full(count, LIMIT, np.int8)
        self._binary, self._everyone = binary, np.arange(count)
        self.recorder = Recorder() if record else None
        self._record(self._everyone)

    def relax(self, stored: Sequence[Bits]) -> None:
        """Graded sweeps: first with the known cells of a partial cue held, then with all free.

        The links must map each `stored` pattern to its partner. A run whose layer 1 takes the signs
        of one is then known to end in that pair, and goes straight there.
        """
        if any(0 < np.count_nonzero(layer) < layer.size for layer in self.layers):
            known = [layer != 0 for layer in self.layers]
            partial = [cells.any(axis=1) & ~cells.all(axis=1) for cells in known]
            self._relax(np.flatnonzero(partial[0] | partial[1]), known, None)
        is_free = self._held[0] is self._held[1] is None
        self._relax(self._everyone, self._held, stored if is_free else None)

    def settle(self, seeds: Array) -> None:
        """Sweep until nothing changes. Cells still undecided are drawn, and their runs go on."""
        if not len(rows := self._everyone[self.status != FIXED_POINT]):
            return
        self._alternate(rows)
        # One layer at a time: its undecided cells have no field, so the draw costs no energy.
        for side, layer in enumerate(self.layers):
            if has_zero(layer):
                drawn = draw_undecided(layer, seeds + np.uint64(side))
                if self.recorder:
                    self.recorder.amend(np.isin(self._everyone, drawn), *self.layers)
                self._alternate(drawn)

    def columns(self, way: slice) -> Columns:
        """Where the cues ended, with the layers joined in this order."""
        states = np.concatenate(self.layers[way], axis=1)
        ends = Columns(states=states, status=self.status, sweeps=self.sweeps, period=self.periods)
        if self.recorder:
            ends["trajectory"] = list(map(np.hstack, zip(*self.recorder.runs()[way], strict=True)))
        return ends

    def _alternate(self, rows: Array) -> None:
        """After the first sweep, a layer takes its turn only if the other has just moved."""
        self.status[rows], due, done = LIMIT, rows, 0
        seen = np.zeros((len(self.sweeps), 1), np.uint64)
        while len(rows):
            if (spent := self.sweeps[rows] >= self._max_sweeps).any():
                self._judge(rows[spent])
                rows, due = rows[~spent], due[self.sweeps[due] < self._max_sweeps]
            changed = self._turn(1, due, self.layers[1])
            due = self._turn(0, changed if done else rows, self.layers[0])
            if not done and len(changed) < len(rows):
                changed = np.union1d(changed, due)
            self._count_sweep(rows)
            self.status[rows], self.status[changed] = FIXED_POINT, LIMIT
            rows, done = changed, done + 1
            if done >= _USUAL_SWEEPS:
                rows = self._without_cycles(rows, seen, done)
                due = due[self.status[due] != CYCLE]

    def _turn(self, side: int, rows: Array, states: Signs) -> Array:
        """Update some rows of `states` as that layer's units would, and return those that moved."""
        if not len(rows):
            return rows
        link, held, moved = self._links[side], self._held[side], np.empty_like(rows)
        sources = self.layers[1 - side].take(rows, 0)
        sums = link.sums(sources.clip(0) if self._binary else sources)
        if held is not None:
            sums[held[rows]] = 0
        return moved[: _follow_signs(sums, link.rounding, rows, states, moved)]

    def _judge(self, rows: Array) -> None:
        """Runs that are out of sweeps may yet be at a fixed point."""
        self.status[rows] = FIXED_POINT
        for side in (0, 1):
            self.status[self._turn(side, rows, self.layers[side].copy())] = LIMIT

    def _without_cycles(self, rows: Array, seen: Array, done: int) -> Array:
        periods = np.empty(len(rows), np.int64)
        find_periods(seen, rows, np.hstack([layer[rows] for layer in self.layers]), done, periods)
        self.status[rows[periods > 0]], self.periods[rows] = CYCLE, periods
        return np.asarray(rows[periods == 0])

    def _relax(
        self, rows: Array, held: Sequence[Mask | None], stored: Sequence[Bits] | None
    ) -> None:
        rows = rows[self.sweeps[rows] < self._max_sweeps]
        graded = self.layers[0].take(rows, 0).astype(np.float32)
        for step in range(MAX_GRADED_SWEEPS):
            if not len(rows):
                return
            fields = self._links[1].sums(graded)
            if step == 0:
                # The layer that moves first would otherwise lose its own cue unread.
                fields += self.layers[1].take(rows, 0)
            there = self._respond(1, rows, fields, held[1])
            if stored and has_zero(going := self._complete(rows, stored)):
                if not np.count_nonzero(going):
                    return
                rows, graded, there = rows[going], graded[going], there[going]
            back = self._respond(0, rows, self._links[0].sums(there), held[0])
            self._count_sweep(rows)
            going = (abs(back).min(axis=1) < 1) & (abs(back - graded).max(axis=1) > _AT_REST)
            going &= self.sweeps[rows] < self._max_sweeps
            rows, graded = rows[going], back[going]

    def _respond(self, side: int, rows: Array, fields: Array, held: Mask | None) -> Array:
        """Turn a layer's fields into its graded values, and let its state follow their signs."""
        states = self.layers[side]
        fields *= GAIN
        fields.clip(-1, 1, out=fields)
        if held is not None:
            np.copyto(fields, states[rows], where=held[rows])
        _follow_signs(fields, _AT_REST, rows, states, np.empty_like(rows))
        return fields

    def _complete(self, rows: Array, stored: Sequence[Bits]) -> Mask:
        """End the sweep of each run that has found a stored pair, and return which have not."""
        pairs = BitIndex(stored[1]).index_of_equal(self.layers[1].take(rows, 0))
        is_found = pairs >= 0
        found = rows[is_found]
        self.layers[0][found], self.status[found] = stored[0].signs(pairs[is_found]), FIXED_POINT
        self._count_sweep(found)
        return np.asarray(~is_found)

    def _count_sweep(self, rows: Array) -> None:
        check_interrupt()
        self.sweeps[rows] += 1
        self._record(rows)

    def _record(self, rows: Array) -> None:
        if self.recorder:
            self.recorder.add(rows, *(layer[rows] for layer in self.layers))


@kernel
def _follow_signs(sums: Array, slack: float, rows: Array, states: Signs, moved: Array) -> int:
    """Give each unit its sum's sign, unless that is within `slack` of 0.

    The rows that change are listed in `moved`; returns how many.
    """
    least, count = sums.dtype.type(slack), 0
    for place in range(len(rows)):
        fields, state, changes = sums[place], states[rows[place]], np.int8(0)
        for unit in range(len(state)):
            sign = np.int8(np.int8(fields[unit] > least) - np.int8(fields[unit] < -least))
            new = sign if sign else state[unit]
            changes = np.int8(changes | (new ^ state[unit]))
            state[unit] = new
        moved[count] = rows[place]
        count += int(changes != 0)
    return count
