"""Names for the kinds of array and argument that recur in signatures."""

from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Signs: TypeAlias = NDArray[np.int8]
"""One pattern or state a row: +1 is on, -1 is off and 0 is unknown."""

Shape: TypeAlias = tuple[int, ...]
Label: TypeAlias = str | int | float | None
Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None
FilePath: TypeAlias = str | PathLike[str]
Contents: TypeAlias = dict[str, Any]
"""What a memory file keeps: plain values, arrays, and more such dicts."""
