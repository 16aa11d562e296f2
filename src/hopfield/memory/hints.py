"""Names that users guess, from other libraries and from textbooks, and what to write instead.

A guess is never an alias: it gets an `AttributeError` that gives the right name.
"""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import TypeAlias

Guesses: TypeAlias = Mapping[str, str]
"""Guesses split by spaces, in lower case and without underscores, and their advice."""

_LEARNING = "train fit learn trainweights storepatterns memorize memorise"
_RECALLING = "predict retrieve run update infer restore reconstruct denoise recover"

IN_PACKAGE: Guesses = {
    "hopfieldnetwork hopfieldnet hopfieldmodel network net discretehopfield classicalhopfield "
    "discretehopfieldnetwork binaryhopfield": "use hf.Hopfield(patterns)",
    "modernhopfieldnetwork modern": "use hf.ModernHopfield(patterns)",
    "continuoushopfieldnetwork hopfieldtank": "use hf.ContinuousHopfield(patterns)",
    "denseassociativememory densehopfield dam dense": "use hf.DenseMemory(patterns)",
    "bidirectionalassociativememory": "use hf.BAM(inputs, outputs)",
    "hebb hebbian": 'use hf.Hopfield(patterns, rule="hebb")',
    _LEARNING: "use hf.store(patterns), which returns a memory that has learned them",
    f"recall {_RECALLING}": "use hf.store(patterns).recall(probes)",
    "save": "use memory.save(path)",
    "addnoise noise flip": "use hf.corrupt(patterns, noise=0.1)",
    "tsp": "use hf.solve_tsp(points)",
    "nn layers torch": 'use "from hopfield import nn", which needs pip install ".[torch]"',
    "plots plotting visualize visualise": "use hf.plot",
}

IN_MEMORY: Guesses = {
    f"store partialfit addpattern addpatterns remember {_LEARNING}": (
        "a memory learns its patterns when it is built; store more with .add(patterns)"
    ),
    f"transform query forward converge {_RECALLING}": "use .recall(probes), and read its .states",
    "step": "use .recall(probes, max_sweeps=1)",
    "remove delete removepattern": "use .forget(index)",
    "w weightmatrix getweights": "use .weights",
    "getenergy computeenergy calculateenergy": "use .energy(states)",
    "n neurons nneurons numneurons nunits": "use .size",
    "npatterns numpatterns": "use .count",
    "memories storedpatterns": "use .patterns",
    "load": "use hf.load(path)",
    "plot show plotweights": "use hf.plot.patterns(memory) or hf.plot.weights(memory)",
}


def no_such_name(owner: str, name: str, guesses: Guesses, names: Iterable[str]) -> AttributeError:
    """The error for a name that `owner` lacks: with its advice, or the nearest in `names`."""
    # With `name=` set, Python adds no guess of its own to the advice.
    message = f"{owner} has no attribute {name!r}"
    if name.startswith("_"):
        return AttributeError(message, name=None)
    for guessed, advice in guesses.items():
        if _folded(name) in guessed.split():
            return AttributeError(f"{message}; {advice}", name=None)
    public = {_folded(known): known for known in names if not known.startswith("_")}
    close = get_close_matches(_folded(name), public, 1, cutoff=0.8)
    hint = f"; did you mean {public[close[0]]}?" if close else ""
    return AttributeError(message + hint, name=None)


def missing_from_memory(memory: object, name: str) -> object:
    """A memory's `__getattr__`. It reads nothing from the memory, which pickle makes empty."""
    if hasattr(type(memory), name):
        # A property raised AttributeError, and Python has dropped it: let it say its reason again.
        return object.__getattribute__(memory, name)
    raise no_such_name(f"{type(memory).__name__!r} object", name, IN_MEMORY, dir(type(memory)))


def _folded(name: str) -> str:
    return name.lower().replace("_", "")
