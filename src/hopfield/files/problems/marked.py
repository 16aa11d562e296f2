"""Lists of entries that say whose format they are in: Matrix Market's, and these four.

    qbsolv      `p qubo 0 size nodes couplers`, then `i j q` from 0; a coupler counts once
    DIMACS      `p edge n m`, then `e i j` from 1, with or without a weight; loops count for nothing
    dimod       `# vartype=SPIN` or `BINARY`, then `i j bias`; with i = j the bias is linear
    NetworkX    `u v {'weight': 2}`; an edge with no weight has 1

Each loses its marks here and becomes a plain list, line for line, so that errors name the line.
dimod's own reader is not used, since it skips what it cannot read, such as `1e-3`.
"""

import ast
import io
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from hopfield.core.errors import InputError, require_room
from hopfield.files.opening import decoding
from hopfield.files.problems.edges import counts, indexed, read_edges, require_count
from hopfield.files.problems.problem import Problem, Records, finite_number
from hopfield.files.sources import line_error
from hopfield.files.text.layout import BLANK, ROW
from hopfield.files.text.lines import find_separator
from hopfield.optimize.matrices import Matrix, is_sparse, require_units, without_diagonal

_COMMENT = re.compile(r"\s*($|[#%c])", re.IGNORECASE)
_PROGRAM = re.compile(r"\s*p\s+([a-z]+)((?:\s+\S+)?(?:\s+\d+){2,3})\s*", re.IGNORECASE)
_VARTYPE = re.compile(r'[\s"]*#.*?vartype\s*[:=]\s*([\w.]*)', re.IGNORECASE)
_NODE = r"(\([^()]*\)|[^\s,;]+)[\s,;]+"
_ATTRIBUTED = re.compile(rf"\s*{_NODE}{_NODE}(\{{.*\}})\s*")
_HEADER = ["source", "target", "weight"]
_TOP = 1000
"""A format's mark is looked for in so many lines."""


def read_marked(path: Path, lines: list[str], kind: str) -> Problem | None:
    """The problem, or None if the file bears none of these marks."""

    def require(fitting: str, name: str) -> None:
        if kind != fitting:
            raise InputError(f"{path}: {name}; solve it as {fitting}")

    for at, line in enumerate(lines[:_TOP]):
        if header := _VARTYPE.match(line):
            vartype = header[1].upper().removeprefix("VARTYPE.")
            if vartype not in ("SPIN", "BINARY"):
                raise line_error(path, at, "the vartype must be SPIN or BINARY")
            require("ising" if vartype == "SPIN" else "qubo", f"has the header vartype={vartype}")
            return _dimod(path, lines, at, kind)
        if _ATTRIBUTED.fullmatch(line) and not line.lstrip().startswith("#"):
            require("maxcut", "is a NetworkX edge list")
            return _networkx(path, lines)
        if program := _PROGRAM.fullmatch(line):
            word, fields = program[1].lower(), program[2].split()
            if word == "qubo":
                require("qubo", "is a qbsolv file")
                return _qbsolv(path, lines, at, fields)
            if word in ("edge", "edges", "col"):
                require("maxcut", "is a DIMACS graph")
                return _dimacs(path, lines, at, fields)
            if all(map(_COMMENT.match, lines[:at])):
                fix = "only 'p edge' and 'p qubo' are read"
                raise line_error(path, at, f"starts a DIMACS problem of the type {word}; {fix}")
    return None


def _qbsolv(path: Path, lines: list[str], top: int, fields: list[str]) -> Problem:
    if len(fields) != 4:
        raise line_error(path, top, "must be 'p qubo 0 size nodes couplers'")
    table = _table(path, _entries_below(path, lines, top), " ")
    count = sum(int(finite_number(path, top, field)) for field in fields[2:])
    require_count(table, top, count, len(table.rows))
    return _numbered_entries(table)


def _dimod(path: Path, lines: list[str], top: int, kind: str) -> Problem:
    below = _entries_below(path, lines, top)
    problem = _numbered_entries(_table(path, below, find_separator(below)))
    if kind == "qubo":
        return problem
    # dimod adds up J s s and h s, where a Hopfield network takes them away.
    pairs = without_diagonal(problem.matrix)
    return replace(problem, matrix=-(pairs + pairs.T), fields=0 - problem.matrix.diagonal())


def _dimacs(path: Path, lines: list[str], top: int, fields: list[str]) -> Problem:
    plain = _entries_below(path, lines, top)
    for at, line in enumerate(plain):
        mark, *cells = line.lower().split() or ["n"]  # An n line weighs a node, which no cut does.
        if mark != "n" and (mark != "e" or len(cells) not in (2, 3)):
            raise line_error(path, at, "must be 'e i j', with or without a weight")
        plain[at] = " ".join([*cells, "1"][:3]) if mark == "e" else ""
    plain[top] = " ".join(fields)
    table = _table(path, plain, " ")
    (size, count), rows = counts(table, top), np.array(table.rows[1:], int)
    values = table.only_numbers(rows.tolist(), 3, "two indices and a weight")
    is_edge = (values[:, 0] != values[:, 1]) | (values[:, 0] > size)
    problem = indexed(table, size, rows[is_edge].tolist(), values[is_edge])
    # Where each edge is listed both ways, some files count the lines and some the edges.
    if not 2 * count == len(rows) == problem.matrix.nnz + np.count_nonzero(~is_edge):
        require_count(table, top, count, len(rows))
    return problem


def _networkx(path: Path, lines: list[str]) -> Problem:
    plain = [""] * len(lines)
    for at, line in enumerate(lines):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if not (edge := _ATTRIBUTED.fullmatch(line)) or not (weight := _weight_in(edge[3])):
            raise line_error(path, at, "must be like a b {'weight': 2}, with no space in a name")
        plain[at] = "\t".join([edge[1], edge[2], weight])
    return read_edges(_table(path, plain, "\t"), mirror=True)


@lru_cache(1024)
def _weight_in(attributes: str) -> str | None:
    """The edge's own weight, and not one of a dict within. The text is parsed, and never run."""
    try:
        found: Any = ast.parse(attributes, mode="eval").body
        pairs = zip(found.keys, found.values, strict=True)
        weights = [value for key, value in pairs if str(key.value).lower() == "weight"]
        # NumPy's numbers are written as np.float64(2.0).
        return ast.unparse(getattr(weights[0], "args", weights)[0]).strip("'") if weights else "1"
    except (SyntaxError, ValueError, AttributeError, IndexError, RecursionError, MemoryError):
        return None


def _entries_below(path: Path, lines: list[str], top: int) -> list[str]:
    """The lines, with the comments and all down to `top` emptied."""
    for at, line in enumerate(lines[:top]):
        if re.match(r"\s*(e\s+)?\d+\s+\d+", line):
            raise line_error(path, at, f"is an entry above the header; move line {top + 1} up")
    kept = (
        at > top and line.strip(" \t,;") and not _COMMENT.match(line)
        for at, line in enumerate(lines)
    )
    return [line if keep else "" for line, keep in zip(lines, kept, strict=True)]


def _numbered_entries(table: Records) -> Problem:
    """Only the variables that are listed exist, and they keep their numbers as names."""
    if not table.rows:
        raise InputError(f"{table.path}: has no entries; check the file")
    table.only_numbers(table.rows, 3, "two indices and a value")
    return read_edges(table, mirror=False)


def _table(path: Path, lines: list[str], separator: str) -> Records:
    kinds = "".join(ROW if line else BLANK for line in lines)
    return Records(path, lines, kinds, separator, _HEADER, [])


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
        if rows != columns or not rows:
            raise InputError(f"{path}: holds {rows} x {columns} numbers; it must be square")
        require_units(rows, f"check the size in {path}")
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
        matrix: Matrix = mmread(io.BytesIO(text.encode()), spmatrix=False)
    if not is_sparse(matrix):
        return matrix
    summed = sparse.csr_array(matrix.astype(np.int64) if field == "pattern" else matrix)
    if summed.nnz < matrix.nnz:
        raise InputError(f"{path}: lists an entry twice; a symmetric file holds one triangle")
    return summed
