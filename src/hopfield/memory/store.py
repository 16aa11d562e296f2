"""`hf.store`, which picks the memory that suits the data, and `hf.load`."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from hopfield.core.aliases import Array, FilePath, Mask, Shape
from hopfield.core.errors import CapacityError, InputError, LimitError
from hopfield.core.options import known_options, one_of, refuse_unknown
from hopfield.core.progress import log
from hopfield.core.wording import counted, printable
from hopfield.memory.contents import own_model, upgraded
from hopfield.memory.kinds import KINDS, Kind, holding
from hopfield.memory.memory import Memory
from hopfield.memory.scoring import SAMPLE, Trial
from hopfield.models.base import Model
from hopfield.patterns.coding import is_binary
from hopfield.patterns.samples import corrupt
from hopfield.patterns.shapes import refuse_square, stack_of_patterns
from hopfield.patterns.tables import Header, Named, named
from hopfield.restoring.evidence import strides_of
from hopfield.saving.archive import reading_archive

PAIRWISE, DENSE, MODERN = KINDS["hopfield"], KINDS["dense"], KINDS["modern"]
"""The models that `store` chooses among when it is left to itself."""

_TRIAL_NOISE = 0.15
_TRIAL_LOSS = 0.4
_TRIAL_CELLS = 2**21
_TRIAL_PROBES = 200
_HEAVY_NOISE = 0.35
"""About the most under which a person still reads a picture. Only pictures are tried so."""
_WELL, _AS_WELL = 0.95, 0.99
"""The share of the dense memory's successes that the pairwise network must reach. Flipped cells are
the damage that it is made for, so there it may lose only a probe or two, as it might by luck."""


def store(
    patterns: Any,
    labels: Any = None,
    model: str | Model | type[Model] = "auto",
    *,
    shape: Shape | int | None = None,
    **options: Any,
) -> Memory:
    """Put the patterns in a memory that suits them. The logger "hopfield" says which, and why.

    Grey, colour and real values go into a `ModernHopfield`. Binary patterns go into a `Hopfield`
    if a quick trial shows that it recalls them well, and else into a `DenseMemory`. The trial's
    seed is fixed, so the same data always gets the same memory.

    Args:
        patterns: one, or several along the first axis, of any shape. A DataFrame, or a table
            from `read_patterns`, gives the memory its `columns`.
        labels: a string or number for each pattern, or the name of a DataFrame's column. By
            default, a table's own column of labels or text, or its index of names.
        model: "auto", or the name of a model that holds single patterns: "hopfield", "dense",
            "modern" or "continuous"; or "sequence", for frames in order. Pairs go into a
            `HeteroMemory` or a `BAM`. Or else an `hf.Model` of your own.
        shape: of one pattern, where the array leaves it in doubt.
        options: for the memory's class. One that not every model takes, such as `rule=`, `degree=`
            or `beta=`, selects the first model above that does. All take `align=`, `reject=` and
            `rng=`. One that is None counts as not given.

    Returns:
        The `Memory`. Its `model` says which kind it is.

    Example:
        >>> pictures, labels = hf.letters()
        >>> memory = hf.store(pictures, labels)
        >>> memory.model, memory.recall(hf.corrupt(pictures[0], noise=0.1, rng=0)).label
        ('hopfield', 'A')
        >>> hf.store(pictures, degree=3).model, hf.store([[0.2, 0.5, 0.9]]).model
        ('dense', 'modern')
    """
    options = {name: value for name, value in options.items() if value is not None}
    if not isinstance(model, str):
        return Memory(patterns, labels, model=model, shape=shape, **options)
    if implied := _implied_model(model, options):
        kind, reason = implied
        memory = kind.build(patterns, labels, shape=shape, **options)
    else:
        if shape is None:
            refuse_square(patterns)
        values, labels, header = named(patterns, labels)
        memory, reason = _suited(stack_of_patterns(values, shape), labels, header, options)
    log.info("Chose %s: %s.", memory.kind.title, reason)
    return memory


@known_options
def load(path: FilePath, model: type[Model] | None = None) -> Memory:
    """Open a memory file, from this release or any earlier one.

    Args:
        path: a file that `save` or `hopfield store` wrote.
        model: the class of your own model, if the file was saved with one. A file holds its
            settings, but never any code.

    Returns:
        The memory, of the kind that was saved.

    Example:
        >>> hf.DenseMemory(*hf.letters(16), degree=3).save("letters.npz")
        >>> hf.load("letters.npz")
        <DenseMemory: 26 patterns of 16 x 16, degree=3, align=False, reject=False>
    """
    if model is not None and not (isinstance(model, type) and issubclass(model, Model)):
        raise InputError("model= must be your model's class, since the file has its settings")
    with reading_archive(path) as contents:
        own = contents.get("class")
        if own is model is None:
            cls = KINDS[contents["model"]].cls
            is_old = contents["version"] < 3
            return cls._opened(upgraded(contents, cls.model_type) if is_old else contents)
        if own:
            stored, settings = Memory._stored_from(contents), dict(contents["settings"])
            restoring, tuples = (contents["align"], contents["reject"]), list(contents["tuples"])
    # A fault in the user's own code is no damage to the file.
    if model and own == model.__name__:
        memory = object.__new__(Memory)
        memory._start(own_model(model, settings, tuples), stored, *restoring, None)
        return memory
    if own is None:
        raise InputError(f"{path} holds one of the library's models; leave out model=")
    raise InputError(
        f"{path} was saved with {printable(own)}, a model of your own, and a file holds no code; "
        f"open it in Python with hf.load(path, model={printable(own)})"
    )


def _implied_model(model: str, options: dict[str, Any]) -> tuple[Kind, str] | None:
    """The model that the caller has chosen, by name or by an option, and the reason."""
    names = holding("patterns", "frames")
    if one_of("model", model, ["auto", *names]) == "auto" and not options:
        return None
    kinds = [KINDS[name] for name in names]
    taken = dict.fromkeys(name for kind in kinds for name in kind.options)
    refuse_unknown(options, ["patterns", "labels", "model", *taken])
    left = kinds if model == "auto" else [KINDS[model]]
    reason = "" if model == "auto" else f'model="{model}" was given'
    if not reason and "scale" in options and "rule" not in options:
        left, reason = [MODERN], "scale= was given"  # Beside a rule, it is Hebb's.
    # An option that all the usual models take, such as rng=, chooses none of them.
    common = set(PAIRWISE.options) & set(DENSE.options) & set(MODERN.options)
    for option in sorted(options, key=common.__contains__):
        left = [kind for kind in left if option in kind.options]
        if not left:
            taker = next(kind for kind in kinds if option in kind.options)
            raise InputError(f"{option}= is for {taker.title}, but {reason}; leave one out")
        if not reason and option not in common:
            reason = f"{option}= was given"
    return (left[0], reason) if reason else None


def _suited(
    stack: Array, labels: Any, header: Header | None, options: dict[str, Any]
) -> tuple[Memory, str]:
    table = Named(stack, labels, header) if header else stack
    count, size = len(stack), math.prod(stack.shape[1:])
    options = options | {"shape": stack.shape[1:]}
    if not count:
        return MODERN.build(table, labels, **options), "it holds any patterns that may come"
    if not is_binary(stack):
        reason = "the patterns are not binary, and it keeps their values without loss"
        return MODERN.build(table, labels, **options), reason
    dense = DENSE.build(table, labels, **options)
    if count > SAMPLE:
        return dense, f"above {SAMPLE:,} patterns, pairwise weights are slow to learn and to use"
    try:
        network = PAIRWISE.build(table, dense.labels, **options)
    except (CapacityError, LimitError):
        held = f"{counted(count, 'pattern')} of {counted(size, 'cell')}"
        return dense, f"{held} are too many for the pairwise network"
    for damage, needed, rows, probes in _trials(cells := stack > 0):
        score = Trial(cells, cells).score(network, rows, probes, zero="off", rng=0)
        # Luck decides a probe that fits two patterns equally.
        fair = ~score.result.ambiguous
        restored, trial = int(score.restored[fair].sum()), f"of {fair.sum()} probes with {damage}"
        if restored < needed * fair.sum():
            # The dense memory ends on the nearest pattern, which is found with less to compile.
            found = dense.search(probes, 1, align=False, zero="off").index[:, 0]
            at_best = (cells[found] == cells[rows]).reshape(len(rows), -1).all(axis=1)[fair].sum()
            if restored < needed * at_best:
                lead = f"{at_best} {trial}, and the pairwise network {restored}"
                return dense, f"in a trial it restored {lead}"
    return network, f"in a trial it restored {restored} {trial}"


def _trials(cells: Mask) -> Iterator[tuple[str, float, Array, Array]]:
    """Each kind of damage, the share that must survive it, the patterns tried and their probes."""
    tried = min(_TRIAL_PROBES, max(_TRIAL_CELLS // cells[0].size, 4))
    random = np.random.default_rng(0)
    rows = np.resize(random.permutation(len(cells)), tried)
    flipped = corrupt(cells[rows], _TRIAL_NOISE, rng=random)
    lost = np.where(random.random(flipped.shape) < _TRIAL_LOSS, cells.mean() > 0.5, cells[rows])
    yield "much of their ink missing", _WELL, rows, lost
    halved = cells[rows].reshape(tried, -1).astype(np.float32)
    for turn, half in enumerate(np.array_split(halved, 2, axis=1)):
        half[turn::2] = np.nan
    yield "one half hidden", _WELL, rows, halved
    yield f"{_TRIAL_NOISE:.0%} of their cells flipped", _WELL, rows, flipped
    if strides_of(cells.shape[1:]).down:
        flipped = corrupt(cells[rows], _HEAVY_NOISE, rng=random)
        yield f"{_HEAVY_NOISE:.0%} of their cells flipped", _AS_WELL, rows, flipped
