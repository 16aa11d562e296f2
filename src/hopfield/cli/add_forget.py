"""`hopfield add` and `hopfield forget`. The file is locked from loading to saving."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option

import hopfield as hf
from hopfield.cli import parameters as shared
from hopfield.cli.console import say
from hopfield.cli.info import summary
from hopfield.cli.parameters import reading, refuse, sizes
from hopfield.cli.sources import read_complete, read_outputs, sequences_in, with_subfolders
from hopfield.core.errors import InputError, accessing
from hopfield.patterns.coding import is_binary
from hopfield.saving.atomic import locked
from hopfield.saving.targets import check_outputs

if TYPE_CHECKING:
    from hopfield.files.reading import PatternFiles


def add(
    memory_file: shared.MemoryFile,
    sources: Annotated[list[Path], Argument(metavar="SOURCE...", help="Files or folders.")],
    outputs: shared.Outputs = None,
    shape: shared.Shape = None,
    resize: shared.Resize = None,
    binarize: shared.Binarize = False,
    labels: shared.LabelPlace = None,
    header: shared.HasHeader = None,
    decimal: shared.DecimalMark = None,
    array: shared.ArrayName = None,
) -> None:
    """Store more patterns in a memory."""
    how = reading(resize, binarize, labels, array, header, decimal)
    file_shape = sizes("shape", shape)
    with _changing(memory_file) as memory:
        holds = memory.kind.holds
        sources = with_subfolders(sources) if holds == "frames" else sources
        if memory.kind.binary:
            read = read_complete(sources, file_shape, how, False, None if resize else memory.shape)
            _require_binary(read)
        else:
            # This brings pictures to the memory's own channels and depth.
            read = hf.read_probes(sources, memory, shape=file_shape, **how)
            read.require_complete(real=True)
        values = read.values.reshape(len(read), -1) if len(memory.shape) == 1 else read.values
        values = read if read.header else values  # type: ignore[assignment]
        if holds != "pairs":
            refuse(f"a {memory.model} memory", outputs=outputs)
            memory.add(sequences_in(read) if holds == "frames" else values, read.labels)
        elif outputs:
            pairs = cast("hf.PairMemory", memory)
            paired = read_outputs(outputs, read, pairs.output_shape)
            pairs.add(values, paired.values, read.labels or paired.labels)
        else:
            raise InputError("this memory holds pairs; give their other side with outputs=")
    say(f"{memory_file}: added {len(read):,}; now {summary(memory)}")


def forget(
    memory_file: shared.MemoryFile,
    labels: Annotated[
        list[str] | None, Argument(metavar="LABEL...", help="All patterns with these go.")
    ] = None,
    index: Annotated[list[int] | None, Option(help="Or the pattern at this place, from 0.")] = None,
) -> None:
    """Remove patterns from a memory."""
    if bool(labels) == bool(index):
        raise InputError("say what to forget, either by its labels or with index=")
    with _changing(memory_file) as memory:
        before = memory.count
        if labels:
            # A label that is a number is typed as text.
            own = [label for label in dict.fromkeys(memory.labels or []) if label is not None]
            meant = [[label for label in own if str(label) == text] or [text] for text in labels]
            memory.forget(label=[label for several in meant for label in several])
        else:
            memory.forget(index)
    say(f"{memory_file}: forgot {before - memory.count:,}; now {summary(memory)}")


@contextmanager
def _changing(path: Path) -> Iterator["hf.Memory"]:
    """The memory in a file, which is saved if the block ends well. Other changes wait till then."""
    with accessing(path):
        path.stat()
    check_outputs([], path, memory=True)
    load = hf.load  # importing the library is slow, and need not keep others waiting
    with locked(path):
        memory = load(path)
        yield memory
        memory.save(path)


def _require_binary(read: "PatternFiles") -> None:
    for source in [] if is_binary(read.values) else read.sources:
        if not is_binary(source.values):
            raise InputError(
                f"{source.path}: has grey levels, but this memory is binary; "
                "to make it so, use binarize="
            )
