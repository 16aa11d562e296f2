"""From the user's numbers to signs, and back.

Binary data comes as -1/+1, 0/1, 0/255 or bool, in any dtype. Inside, a cell is +1 (on), -1 (off)
or 0 (unknown), in int8.
"""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

from hopfield.core.aliases import Array, Mask, Signs
from hopfield.core.errors import InputError
from hopfield.core.options import first_offender, one_of
from hopfield.core.rows import has_zero
from hopfield.core.threads import in_chunks

Zero: TypeAlias = Literal["unknown", "off"] | None

_CODINGS = ((-1, 1), (0, 1), (0, 255))
_SIGNS, _BYTES = {-1, 0, 1, "nan"}, {0, 255, "nan"}
_CACHE_BYTES = 2**20


@dataclass(frozen=True)
class Coding:
    """The two values that stand for off and on, and their dtype."""

    off: int
    on: int
    dtype: str

    @classmethod
    def of(cls, patterns: Array, name: str = "patterns") -> Self:
        """The coding of complete patterns."""
        found = _values_in(patterns)
        for off, on in _CODINGS:
            if found <= {off, on}:
                dtype = np.result_type(patterns, np.int8) if off else patterns.dtype
                return cls(off, on, dtype.name)
        raise _not_binary(name, patterns, unknown_allowed=False)

    @property
    def itemsize(self) -> int:
        """The bytes in a decoded cell."""
        return np.dtype(self.dtype).itemsize

    def read_probes(
        self, probes: Array, zero: Zero = None, name: str = "probe", threads: int | None = 1
    ) -> Signs:
        """The signs of probes in any coding, for a memory with this one."""
        one_of("zero", zero, (None, "unknown", "off"))
        signs, found = _signs_and_values(probes, threads)
        if not (found <= _SIGNS or found <= _BYTES):
            raise _not_binary(name, probes, unknown_allowed=True)
        if 0 in found and (probes.dtype == bool or (zero or self._zero(found, name)) == "off"):
            signs -= probes == 0
        return signs

    def known(self, signs: Signs) -> Mask:
        """Which cells are not unknown."""
        return np.asarray(signs != 0)

    def cells(self, signs: Signs) -> Signs:
        """The signs themselves."""
        return signs

    @property
    def span(self) -> tuple[float, float]:
        """Off and on."""
        return self.off, self.on

    def decode(self, signs: Signs) -> Array:
        """Signs in this coding. If any is unknown, the result is a masked array."""
        values = (signs if self.off else signs > 0).astype(self.dtype)
        if self.on != 1:
            values *= self.on
        if has_zero(signs):
            return np.ma.masked_array(values, signs == 0)
        return values

    def _zero(self, found: set[int | str], name: str) -> Zero:
        fix = 'say what 0 means with zero="off" or zero="unknown"'
        if self.off == 0:
            if -1 in found:
                raise InputError(f"{name} has both 0 and -1, but this memory's off is 0; {fix}")
            return "off"
        if -1 in found:
            return "unknown"
        if "nan" not in found:
            raise InputError(f"{name} has 0 but no -1, and this memory holds -1/+1; {fix}")
        # NaN marks the unknown cells, so these are numbers in a coding whose off is 0.
        return "off"


SIGNS = Coding(-1, 1, "int64")
UNSEEN = Coding(0, 1, "bool")
"""Of an empty memory, whose first pattern will show the real one."""


def is_binary(values: Array) -> bool:
    """Whether the known cells of `values` fit one of the codings."""
    found = _values_in(values) - {"nan"}
    return any(found <= set(coding) for coding in _CODINGS)


def _values_in(values: Array) -> set[int | str]:
    """As `_signs_and_values`, with no array as large as `values`. It stops at the first "other"."""
    flat, step = values.reshape(-1), _CACHE_BYTES // values.itemsize
    found: set[int | str] = set()
    for start in range(0, flat.size, step):
        block = flat[start : start + step]
        if "other" in (found := found | _read_block(block, np.empty(block.size, np.int8))):
            break
    return found


def _signs_and_values(values: Array, threads: int | None) -> tuple[Signs, set[int | str]]:
    """The sign of each number, and which of 1, -1, 0, 255, "nan" and "other" occur."""
    signs = np.empty(values.shape, np.int8)
    if values.nbytes <= _CACHE_BYTES:
        return signs, _read_block(values, signs)
    flat, flat_signs = values.reshape(-1), signs.reshape(-1)

    def read(part: slice) -> set[int | str]:
        return _read_block(flat[part], flat_signs[part])

    blocks = in_chunks(read, flat.size, _CACHE_BYTES // flat.itemsize, threads, "Reading")
    return signs, set().union(*blocks)


def _read_block(block: Array, signs: Signs) -> set[int | str]:
    np.subtract((block > 0).view(np.int8), (block < 0).view(np.int8), out=signs)
    found: set[int | str] = set()
    left = block.size
    for value in (1, -1, 0, 255, "nan"):
        if count := np.count_nonzero(np.isnan(block) if value == "nan" else block == value):
            found.add(value)
            if not (left := left - int(count)):
                return found
    return found | {"other"} if left else found


def _not_binary(name: str, values: Array, unknown_allowed: bool) -> InputError:
    codings = "use one coding throughout: -1/+1, 0/1, 0/255 or bool"
    unknown = np.isnan(values)
    if unknown.any() and not unknown_allowed:
        where = first_offender(name, values, unknown)
        return InputError(f"{where}; only a probe may have unknown cells, so fill it in")
    if (other := ~(unknown | np.isin(values, (-1, 0, 1, 255)))).any():
        fix = "" if unknown_allowed else ", or keep grey levels and real values with hf.store"
        return InputError(f"{first_offender(name, values, other)}; {codings}{fix}")
    firsts = [first_offender(name, values, values == v) for v in (-1, 0, 1, 255) if v in values]
    return InputError(f"mixed codings: {', '.join(firsts)}; {codings}")
