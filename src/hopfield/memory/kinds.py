"""The table of the library's memories, which `store`, `load` and each interface read.

Nothing here imports Numba: a memory's class is imported when it is first asked for.
"""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, cast

from hopfield.core.options import option_names
from hopfield.core.threads import cached

if TYPE_CHECKING:
    from hopfield.memory.memory import Memory


@dataclass(frozen=True)
class Kind:
    """What can be said of a class of memory before one is built.

    Attributes:
        name: in memory files, on the command line and in `model=`.
        title: in sentences.
        path: of its class, under `hopfield.memory`.
        holds: the form of what it stores.
        binary: whether that must be binary.
        rules: the names that `rule=` may have, if it takes only some of the library's.
        takes_weights: whether its class has `from_weights`.
    """

    name: str
    title: str
    path: str
    holds: Literal["patterns", "pairs", "frames"] = "patterns"
    binary: bool = True
    rules: tuple[str, ...] | None = None
    takes_weights: bool = False

    @cached
    def cls(self) -> "type[Memory]":
        """Its class."""
        return cast("type[Memory]", resolve_name(f"hopfield.memory.{self.path}"))

    @property
    def options(self) -> list[str]:
        """The keywords of its class, after the patterns and their labels."""
        names = option_names(self.cls.__init__)
        return names[names.index("labels") + 1 :]

    @property
    def recall_options(self) -> list[str]:
        """The keywords of its `recall`, after the probes."""
        return option_names(self.cls.recall)[1:]

    def build(self, *arguments: Any, **options: Any) -> "Memory":
        """A memory of this kind, from its patterns (or inputs and outputs) and their labels."""
        return self.cls(*arguments, **options)


_ROWS = (
    Kind("hopfield", "the pairwise network", "hopfield:Hopfield", takes_weights=True),
    Kind("dense", "the dense memory", "dense:DenseMemory"),
    Kind("modern", "the modern Hopfield network", "modern:ModernHopfield", binary=False),
    Kind("bam", "the bidirectional memory", "pairs:BAM", "pairs"),
    Kind("hetero", "the hetero-associative memory", "pairs:HeteroMemory", "pairs"),
    Kind(
        "continuous", "the continuous network", "continuous:ContinuousHopfield", takes_weights=True
    ),
    Kind("sequence", "the sequence memory", "sequence:SequenceMemory", "frames", rules=("hebb",)),
)

KINDS = {kind.name: kind for kind in _ROWS}
OWN = Kind("own", "a model of your own", "memory:Memory", binary=False)


def holding(*forms: str) -> list[str]:
    """The names of the memories that hold any of these forms."""
    return [kind.name for kind in KINDS.values() if kind.holds in forms]
