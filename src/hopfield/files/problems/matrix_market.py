"""Matrix Market files, through SciPy."""

import io
import re
from pathlib import Path

import numpy as np
from scipy import sparse

from hopfield.core.errors import InputError, require_room
from hopfield.files.common.compression import decoding
from hopfield.files.common.interface import line_error
from hopfield.optimize.matrices import Matrix, is_sparse, require_units

_BANNER = re.compile(r"%MatrixMarket([ \t\w-]*)", re.IGNORECASE)
_VALUES = {
    "pattern": "",
    "integer": r"-?\d+",
    "unsigned-integer": r"\d+",
    "real": r"-?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?",
}


def is_matrix_market(lines: list[str]) -> bool:
    """Whether one of the first lines is the format's banner."""
    return any(map(_BANNER.search, lines[:20]))


def read_matrix_market(path: Path, lines: list[str]) -> Matrix:
    """The whole matrix: a symmetric file's triangle is mirrored, and a pattern's entries are 1."""
    from scipy.io import mminfo, mmread

    top, banner = next(
        (at, found[1]) for at, line in enumerate(lines) if (found := _BANNER.search(line))
    )
    filled = ((at, " ".join(line.split())) for at, line in enumerate(lines) if at > top)
    body = [(at, line) for at, line in filled if line and not line.startswith("%")]
    text = "\n".join([f"%%MatrixMarket{banner.lower()}", *(line for _, line in body), ""])
    with decoding(path, "Matrix Market file"):
        rows, columns, count, form, field, _ = mminfo(io.BytesIO(text.encode()))
        _require_square(path, (rows, columns))
        if field not in _VALUES:
            raise InputError(f"{path}: holds {field} numbers; save real ones")
        if count > (len(body) if form == "coordinate" else 2 * len(body) + rows):
            raise line_error(path, body[0][0], "declares more than follows; fetch the whole file")
        require_room(16 * count, f"{path}: its matrix", "split the problem")
        # SciPy reads as far as a number goes, and would take 1,5 for 1.
        entry = re.compile((r"\d+ \d+ " * (form == "coordinate") + _VALUES[field]).strip())
        for at, line in body[1:]:
            if not entry.fullmatch(line):
                raise line_error(path, at, f"is no entry of a {field} {form} matrix; mend it")
        matrix: Matrix = mmread(io.BytesIO(text.encode()))
    if not is_sparse(matrix):
        return matrix
    summed = sparse.csr_array(matrix.astype(np.int64) if field == "pattern" else matrix)
    if summed.nnz < matrix.nnz:
        raise InputError(f"{path}: lists an entry twice; a symmetric file holds one triangle")
    return summed


def _require_square(path: Path, shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        raise InputError(f"{path}: holds {' x '.join(map(str, shape))} numbers; it must be square")
    require_units(shape[0], f"check the size in {path}")
