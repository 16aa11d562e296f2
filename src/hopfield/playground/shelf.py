"""The memories that pages have open: the one that the server started with, and those asked for.

The browser keeps what each was made from, and asks for it again whenever its page loads.
"""

import os
import re
import tempfile
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

import hopfield as hf
from hopfield.core.errors import HopfieldError, InputError
from hopfield.core.options import one_of, whole_number
from hopfield.memory.memory import Memory
from hopfield.playground.examples import EXAMPLES
from hopfield.playground.opened import OpenedMemory, digest, require_showable_size
from hopfield.playground.upload import file_bytes
from hopfield.saving.targets import is_memory_file

_KEPT_MEMORIES = 32


class Shelf:
    """Opened memories by their keys. `served` stays, and of the others those opened last."""

    def __init__(self, served: OpenedMemory) -> None:
        self.served = served
        self._others: dict[str, OpenedMemory] = {}
        self._changing = threading.Lock()

    def open(self, source: dict[str, Any]) -> OpenedMemory:
        """An `example`; or, with a `name`, a `file`'s `data` or empty `rows` and `columns`."""
        if not source:
            return self.served
        opened = _opened_from(source)
        with self._changing:
            opened = self._others.pop(opened.key, opened)
            self._others = dict([*self._others.items(), (opened.key, opened)][-_KEPT_MEMORIES:])
        return opened

    def find(self, key: Any) -> OpenedMemory:
        """The memory that a question is about."""
        found = self.served if key == self.served.key else self._others.get(str(key))
        if found is None:
            raise InputError("the server no longer has this memory open; reload the page")
        return found


def _opened_from(source: dict[str, Any]) -> OpenedMemory:
    if "example" in source:
        return OpenedMemory.example(str(one_of("example", source["example"], EXAMPLES)))
    name = str(source.get("name"))
    if "file" in source:
        opened = OpenedMemory.of(name, _read(str(source["file"]), file_bytes(source)))
    else:
        rows, columns = (whole_number(side, source.get(side)) for side in ("rows", "columns"))
        opened = OpenedMemory.empty(name, (rows, columns))
    return replace(opened, given_key=digest(source))


def _read(file_name: str, data: bytes) -> Memory:
    """A memory file, or the memory that `hopfield store` would make of a file of patterns."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, re.sub(r"[^\w .-]|^\.|^$", "_", file_name[-60:]))
        path.write_bytes(data)
        try:
            if is_memory_file(path):
                return hf.load(path)
            read = hf.read_patterns(path)
            read.require_complete()
            require_showable_size(read.values.shape[1:], len(read))
            return hf.store(read, read.labels, shape=read.values.shape[1:])
        except HopfieldError as error:
            # The library's advice names its options, and the page has no place to give them.
            fault, *advice = str(error).replace(folder + os.sep, "").split("; ")
            if any("=" in clause for clause in advice):
                advice = ["`hopfield store` has an option for this, and its memory file opens here"]
            raise InputError("; ".join([fault, *advice])) from None
