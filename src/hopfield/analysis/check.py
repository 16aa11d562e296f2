"""`hf.check`: how well a memory holds its own patterns, why, and which other memory does better."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hopfield.analysis import theory
from hopfield.core.aliases import Array, Floats, Label, Mask, Seed
from hopfield.core.errors import CapacityError, InputError, LimitError, require_room
from hopfield.core.options import generator, known_options, whole_number
from hopfield.core.progress import progress
from hopfield.core.runs import NEAR
from hopfield.core.wording import counted, printable
from hopfield.memory.describing import require_patterns
from hopfield.memory.kinds import KINDS
from hopfield.memory.memory import Memory
from hopfield.memory.scoring import Score, Trial, stable_count, stable_sample
from hopfield.rules import Hebb

NOISE_LEVELS = np.array([0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45])
RELIABLE = 0.9
"""A pattern survives a level of noise if this share of its probes come back exactly."""
ROBUST_NOISE = 0.1
"""A memory is overloaded if its median pattern survives less, or if any is unstable."""

_NO_OTHER, _SILENCE = -1, -2
_CELLS_AT_ONCE = 2**23
_SAMPLE_FOR_ADVICE = 30
_NAMES_A_LINE = 12
_CONFUSIONS_SHOWN = 8
_USUAL = {
    "patterns": ("patterns", ["hopfield", "dense"]),
    "pairs": ("inputs, outputs", ["hetero"]),
    "frames": ("frames", ["sequence"]),
}
"""For each form of binary data, what a call names it, and the memories that are made for it."""
_PAIRS_LOOKED_AT = 200
_CORRELATED = 2.0
"""Times the overlap that independent patterns have by chance."""


class Confusion(NamedTuple):
    """At this `noise`, this `share` of the probes of `pattern` ended at or near `taken_for`."""

    pattern: int
    taken_for: int
    noise: float
    share: float


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """What `hf.check` found. `print` it for a summary.

    Attributes:
        memory: what was checked, in words.
        labels: the patterns' own, or None.
        stable: whether each pattern is a fixed point. A dense or modern memory of over 1,000 has
            a sample tried, and the others masked.
        survives: for each pattern, the largest share of changed cells from which 9 probes in 10
            come back exactly; 0 if it repairs nothing, and NaN if it was outside the sample.
        confusions: which pattern is taken for which, those at the least noise first.
        overloaded: whether a pattern is unstable, or the median one survives less than 10%.
        advice: why, and what to change; empty if nothing needs changing.
        silent: for each pattern, whether 1 in 10 or more of its probes end with no unit on, at the
            first level of noise that it fails.

    Example:
        >>> report = hf.check(hf.Hopfield([[1, 1, 1, 1, -1, -1, -1, -1]]))
        >>> report.stable.tolist(), report.confusions, report.overloaded
        ([True], [], False)
    """

    memory: str
    labels: list[Label] | None
    stable: Mask
    survives: Floats
    confusions: list[Confusion]
    overloaded: bool
    advice: list[str]
    silent: Mask

    def __str__(self) -> str:
        lines = [self.memory, f"Stable: {stable_count(self.stable)}"]
        if not self.stable.all():
            lines.append(f"  not stable: {self._names(~self.stable)}")
        lines += self._survival_lines() + self._confusion_lines()
        if self.silent.any():
            lines.append(f"Ends silent when it fails: {self._names(self.silent)}")
        verdict = "Overloaded." if self.overloaded else "Not overloaded."
        return "\n".join([*lines, verdict, *(f"  {line}" for line in self.advice)])

    def __repr__(self) -> str:
        return (
            f"<Report: {stable_count(self.stable)} stable, the median survives "
            f"{_median(self.survives):.0%} noise, {counted(len(self.confusions), 'confusion')}>"
        )

    def _survival_lines(self) -> list[str]:
        tried = ~np.isnan(self.survives)
        scope = "" if tried.all() else f", in a sample of {tried.sum():,}"
        return [f"Noise from which {RELIABLE:.0%} of the probes come back{scope}:"] + [
            f"  {level:>4.0%}  {self._names(self.survives == level)}"
            for level in np.unique(self.survives[tried])
        ]

    def _confusion_lines(self) -> list[str]:
        lines = [
            f"  {self._name(pattern)} is taken for {self._name(other)} by {share:.0%} of its "
            f"probes at {noise:.0%} noise"
            for pattern, other, noise, share in self.confusions[:_CONFUSIONS_SHOWN]
        ]
        more = len(self.confusions) - len(lines)
        rest = [f"  and {more:,} more"] if more else []
        return ["Confused:" if lines else "Confused: none", *lines, *rest]

    def _names(self, chosen: Mask) -> str:
        rows = np.flatnonzero(chosen)
        more = f" and {len(rows) - _NAMES_A_LINE:,} more" if len(rows) > _NAMES_A_LINE else ""
        return ", ".join(map(self._name, rows[:_NAMES_A_LINE])) + more

    def _name(self, row: int) -> str:
        """The label, with the index if that alone is not enough."""
        if not self.labels or (label := self.labels[row]) is None:
            return f"#{row}"
        return printable(label) + (f" #{row}" if self.labels.count(label) > 1 else "")


@known_options
def check(
    memory: Memory,
    *,
    probes: int = 20,
    sample: int | None = 200,
    rng: Seed = 0,
    threads: int | None = None,
) -> Report:
    """Which patterns are stable, how much noise each survives, and which get confused.

    Args:
        memory: any memory that has stored patterns. It is measured with its own default recall.
        probes: for each pattern at each level of noise.
        sample: the most patterns to try with noise, drawn at random; None tries all.
        rng: a seed or a Generator. By default the same memory gets the same report.
        threads: all cores by default. The report is the same for any number.

    Returns:
        A `Report`, which prints as a summary, with advice if the memory is overloaded.

    Example:
        >>> pictures, labels = hf.letters(16)
        >>> hf.check(hf.Hopfield(pictures[:3], labels[:3]))
        <Report: 3 of 3 stable, the median survives ...% noise, ...>
    """
    if not isinstance(memory, Memory):
        raise InputError(
            f"check takes a memory, not {type(memory).__name__}; build one with hf.store or hf.load"
        )
    require_patterns(memory, "hf.stability and hf.attractors describe it")
    probes, random = whole_number("probes", probes), generator(rng)
    sample = memory.count if sample is None else whole_number("sample", sample)
    require_room(8 * probes * (sample + memory.size), "the probes", "lower probes=")
    rows = random.permutation(memory.count)[:sample]
    stable, survives = stable_sample(memory), np.full(memory.count, np.nan)
    tried, silent = np.sort(rows), np.zeros(memory.count, bool)
    levels, confusions, silent[tried] = _survival(memory, tried, probes, random, threads)
    survives[tried] = levels.clip(0)
    overloaded = not stable.all() or _median(survives) < ROBUST_NOISE
    advice = []
    if overloaded:
        few = rows[:_SAMPLE_FOR_ADVICE]
        advice = causes(memory, random)
        advice.append(_remedy(memory, few, _score(stable, survives[few]), probes, random, threads))
    name = printable(repr(memory)[1:-1])
    return Report(name, memory.labels, stable, survives, confusions, overloaded, advice, silent)


def _survival(
    memory: Memory, rows: Array, probes: int, rng: np.random.Generator, threads: int | None
) -> tuple[Floats, list[Confusion], Mask]:
    """The highest level that each of these patterns survives, or -1 if it fails with no noise.

    Bisection finds it, so each pattern meets about four levels. Its confusions, and whether it
    falls silent, are as at the first level that it fails.
    """
    trial, labels = Trial.of(memory), np.array(memory.labels or [None] * memory.count, object)
    patterns_at_once = max(1, _CELLS_AT_ONCE // (memory.size * probes))
    passed, failed = np.full(len(rows), -1), np.full(len(rows), len(NOISE_LEVELS))
    mistakes = np.full((len(rows), probes), _NO_OTHER)
    with progress("Checking", len(rows) * 4) as advance:
        while len(left := np.flatnonzero(failed - passed > 1)):
            levels = (passed[left] + failed[left]) // 2
            for level in np.unique(levels):
                group = left[levels == level]
                for part in np.array_split(group, -(-len(group) // patterns_at_once)):
                    sources = np.repeat(rows[part], probes)
                    noisy = trial.probes(sources, NOISE_LEVELS[level], rng)
                    score = trial.score(memory, sources, noisy, rng=rng, threads=threads)
                    survived = score.restored.reshape(-1, probes).mean(axis=1) >= RELIABLE
                    ends = _taken_for(score, sources, labels).reshape(-1, probes)
                    passed[part[survived]], failed[part[~survived]] = level, level
                    mistakes[part[~survived]] = ends[~survived]
                    advance(len(part))
    confusions = [
        Confusion(int(row), other, float(NOISE_LEVELS[level]), times / probes)
        for row, level, ends in zip(rows, failed, mistakes, strict=True)
        for other, times in Counter(ends[ends >= 0].tolist()).items()
        if times / probes >= 1 - RELIABLE
    ]
    confusions.sort(key=lambda confusion: (confusion.noise, -confusion.share))
    silent = (mistakes == _SILENCE).mean(axis=1) >= 1 - RELIABLE
    return np.where(passed < 0, -1, NOISE_LEVELS[passed]), confusions, silent


def _taken_for(score: Score, sources: Array, labels: Array) -> Array:
    """The other pattern that each probe ended near, if any. One with the same label is no other."""
    nearest, correlation = score.result.nearest, score.result.correlation
    assert nearest is not None
    assert correlation is not None
    namesake = (labels[nearest] == labels[sources]) & np.not_equal(labels[sources], np.array(None))
    is_other = (correlation >= NEAR) & ~score.near & ~namesake
    return np.select([score.result.match == "silent", is_other], [_SILENCE, nearest], _NO_OTHER)


def _remedy(
    memory: Memory,
    rows: Array,
    present: tuple[float, float],
    probes: int,
    rng: np.random.Generator,
    threads: int | None,
) -> str:
    """Other memories are built and tried on the same patterns, so the advice is measured."""
    best = present[0], present[1] + NOISE_LEVELS[1]
    remedy = "No other memory does better: use fewer patterns, more cells, or patterns less alike."
    arguments, names = _USUAL[memory.kind.holds]
    own = [memory.model] * (memory.kind.holds != "patterns")
    for name in dict.fromkeys(own + (names if memory.stored.coding else ["modern"])):
        try:
            other = KINDS[name].build(*memory.stored.as_given(), shape=memory.shape)
        except (CapacityError, LimitError):
            continue
        if (type(other), other.settings) == (type(memory), memory.settings):
            continue
        levels = _survival(other, rows, probes, rng, threads)[0]
        if (score := _score(stable := stable_sample(other), levels.clip(0))) > best:
            best = score
            remedy = (
                f"Use hf.{type(other).__name__}({arguments}) or `hopfield store --model {name}`, "
                f"with no other option: {stable_count(stable)} are then stable, "
                f"and the median survives {score[1]:.0%} noise."
            )
            if score[0] == 1 and score[1] >= ROBUST_NOISE:
                break
    return remedy


def _score(stable: Mask, survives: Floats) -> tuple[float, float]:
    return float(stable.mean()), _median(survives)


def _median(survives: Floats) -> float:
    return float(np.nanquantile(survives, 0.5, method="lower"))


def causes(memory: Memory, rng: np.random.Generator) -> list[str]:
    """What theory has to say against this memory's load or patterns."""
    rule = memory.snapshot.model.settings.get("rule")
    if not isinstance(rule, Hebb) or rule.decay:
        return []
    patterns, found = memory.stored.values().reshape(memory.count, -1), []
    size = patterns.shape[1]
    if memory.kind.holds == "patterns" and memory.count > theory.capacity() * size:
        found.append(
            f"The load is {memory.count / size:.3g} patterns a unit, past Hebb's capacity of "
            f"{theory.capacity():.3f}: {size:,} units hold at most about "
            f"{int(theory.capacity() * size):,} random patterns."
        )
    sample = patterns[rng.permutation(memory.count)[:_PAIRS_LOOKED_AT]]
    if memory.count > 1 and (typical := _typical_overlap(sample)) > _CORRELATED * size**-0.5:
        found.append(
            f"The patterns are correlated, which Hebb's rule cannot hold: two of them typically "
            f"overlap by {typical:.2f}, against {size**-0.5:.2f} for random ones."
        )
    return found


def _typical_overlap(patterns: Array) -> float:
    """The root mean square over the pairs."""
    signs = np.where(patterns > 0, np.float32(1), np.float32(-1))
    overlaps = (signs @ signs.T)[np.triu_indices(len(signs), 1)] / signs.shape[1]
    return float(np.sqrt(np.mean(overlaps**2)))
