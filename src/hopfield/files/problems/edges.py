"""Lists of edges, or of a QUBO's entries. Under a line of counts, indices run from 1.

CSV                     `source,target[,weight]`, with any names
Gset, Biq Mac sparse    `n m`, then m lines `i j w` for one triangle of a symmetric matrix
OR-Library bqp          the number of problems, then each as in Gset; they are maximised
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import InputError
from hopfield.core.wording import counted
from hopfield.files.problems.problem import Problem, Records, numbered, whole_if_possible
from hopfield.files.text.layout import CAPTION, ROW
from hopfield.files.text.lines import is_data, unescaped
from hopfield.optimize.matrices import require_units
from hopfield.patterns.numerals import is_overflow, is_word, number

_ADD_HEADER = "if it is an edge, put the header source,target above it"
_MEASURED = re.compile(r"-\d+|-?\d*[.,]\d+(e[+-]?\d+)?")
_WHOLE = re.compile(r"(\d+)[.,]0+")


def names_ends(table: Records) -> bool:
    """Whether the header says which columns are the source and the target."""
    return {"source", "target"} <= table.roles.keys()


def read_edges(table: Records, mirror: bool) -> Problem:
    """A CSV list. With `mirror` a line is an undirected edge, and otherwise one matrix entry."""
    columns = _columns(table)
    if not mirror and len(columns) == 2:
        raise InputError(f"{table.path}: has no column of values; give i,j,value or a matrix")
    if len(columns) == 2 and not names_ends(table):
        table = _with_worded_edges(table)
    rows = table.rows
    pairs = [[_node(table, row, at) for at in columns[:2]] for row in rows]
    if len(columns) == 2 and not table.header:
        _require_first_is_edge(table, pairs)
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    _require_one_spelling(table, names, pairs)
    if all(name.isdecimal() for name in names):
        names.sort(key=lambda name: (len(name), name))
    if not table.roles and any(name in names for name in table.header[:2] if not name.isdecimal()):
        fix = "give it a weight, or if it is a header, change it to source,target,weight"
        raise table.error(table.kinds.rfind(CAPTION), f"names a node but has no number; {fix}")
    index = {name: at for at, name in enumerate(names)}
    ends = np.array([(index[source], index[target]) for source, target in pairs])
    weights = table.numbers(rows, columns[2:])[:, 0] if columns[2:] else np.ones(len(rows))
    return _as_problem(table, rows, ends, weights, names, mirror)


def _with_worded_edges(table: Records) -> Records:
    """Pairs of words above the first name like `7` or `12/3` pass for a header, but are edges."""
    if table.header[:1] == [""] or all(map(str.isdecimal, table.column(0) + table.column(1))):
        return table
    pairs = {at for at in table.indices(CAPTION) if len(table.cells(at)) == 2}
    kinds = "".join(ROW if at in pairs else kind for at, kind in enumerate(table.kinds))
    return replace(table, kinds=kinds, header=[]) if pairs else table


def _columns(table: Records) -> list[int]:
    """Where the source, the target and any weight are."""
    roles, header = table.roles, table.header
    if not names_ends(table):
        first = 1 if header and not header[0] else 0
        width = first + (3 if len(table.cells(table.rows[0])) > first + 2 else 2)
        layout = "a source, a target and a weight" if width - first == 3 else "two nodes"
        table.require_width(table.rows, width, width, f"{layout}, or a row of a square matrix")
        return list(range(first, width))
    table.require_width(table.rows, 1, len(header), "no more than the header names")
    others = [at for at, name in enumerate(header) if name and at not in roles.values()]
    columns = ((at, table.column(at)) for at in others)
    numeric = (at for at, cells in columns if is_data(cells) or any(map(is_overflow, cells)))
    weights = [roles["weight"]] if "weight" in roles else list(numeric)
    if len(weights) > 1:
        raise InputError(f"{table.path}: several columns could be the weight; name one 'weight'")
    return [roles["source"], roles["target"], *weights]


def _node(table: Records, row: int, column: int) -> str:
    """A node's name. A spreadsheet may have turned 7 into 7.0 in some cells."""
    cells = table.body[row]
    if column >= len(cells) or not (cell := cells[column]):
        raise table.error(row, f"column {column + 1} is empty; name both ends of the edge")
    if cell.isdecimal():
        return cell
    if whole := _WHOLE.fullmatch(cell):
        return whole[1]
    if _MEASURED.fullmatch(cell):
        fix = "give source,target,weight or a square matrix"
        raise table.error(row, f"found {cell} where a node belongs; {fix}")
    return unicodedata.normalize("NFKC", unescaped(cell))


def _require_one_spelling(table: Records, names: list[str], pairs: list[list[str]]) -> None:
    """`Ann` and `ANN` may be one node or two. Single letters are taken as they stand."""
    seen: dict[str, str] = {}
    for name in names:
        if (other := seen.setdefault(name.casefold().rstrip("."), name)) != name and name[1:]:
            line = table.rows[next(at for at, pair in enumerate(pairs) if name in pair)]
            fix = "spell them alike, or name them further apart"
            raise table.error(line, f"{name} and {other} could be one node or two; {fix}")


def _require_first_is_edge(table: Records, pairs: list[list[str]]) -> None:
    """Without weights, a header or a line of counts looks just like an edge."""
    (first, *others), line = pairs, table.rows[0]
    if first[0].isdecimal() and first[0] != "0" and first[1] == str(len(others)):
        fix = "if it holds counts, give each edge a weight"
        raise table.error(line, f"could be the counts 'n m' or an edge; {fix}, and {_ADD_HEADER}")
    if not first[0].isdecimal() and not any(name in first for pair in others for name in pair):
        fix = "if it is a header, change it to source,target"
        raise table.error(line, f"could be a header or an edge; {fix}, and {_ADD_HEADER}")


def _as_problem(
    table: Records,
    lines: Sequence[int],
    ends: Array,
    weights: Floats,
    names: list[str],
    mirror: bool,
) -> Problem:
    """The matrix of the entries on `lines`, whose two `ends` are indices into `names`.

    With `mirror`, a pair may be listed in both directions with one weight, and then counts once.
    """

    def firsts(keys: Array, may_repeat: bool) -> Array:
        _, found, groups = np.unique(keys, return_index=True, return_inverse=True)
        earlier = found[groups]
        is_refused = weights != weights[earlier] if may_repeat else earlier != np.arange(len(keys))
        for at in np.flatnonzero(is_refused).tolist():
            source, target = (names[end] for end in ends[at])
            again = f"{source} and {target} are already joined on line {lines[earlier[at]] + 1}"
            raise table.error(lines[at], f"{again}; keep one line, with the weight you mean")
        return found

    (rows, columns), size = ends.T, len(names)
    firsts(rows * size + columns, may_repeat=False)
    if mirror:
        kept = firsts(np.minimum(rows, columns) * size + np.maximum(rows, columns), may_repeat=True)
        twice = kept[rows[kept] != columns[kept]]
        rows, columns = np.r_[rows[kept], columns[twice]], np.r_[columns[kept], rows[twice]]
        weights = np.r_[weights[kept], weights[twice]]
    matrix = sparse.csr_array((whole_if_possible(weights), (rows, columns)), shape=(size, size))
    return Problem(matrix, names)


def has_counts(table: Records) -> bool:
    """Whether the table opens with the line `n m` of a Gset or Biq Mac file."""
    first = table.cells(table.rows[0])
    if len(first) != 2 or names_ends(table):
        return False
    if any("/" in cell or number(cell) is None for cell in first):
        return False
    if len(table.rows) == 1:
        return True
    return any(len(table.cells(table.rows[index])) > 2 for index in (1, -1))


def read_counted(table: Records, rows: Sequence[int]) -> Problem:
    """The line `n m` and the entries under it, as a symmetric matrix."""
    top, *lines = rows
    size, count = counts(table, top)
    require_count(table, top, count, len(lines))
    return indexed(table, size, lines, table.only_numbers(lines, 3, "two indices and a weight"))


def is_or_library(table: Records, layout: str | None) -> bool:
    """Whether a lone count stands over a line `n m`. The first rows of a triangle look the same."""
    widths = [len(table.cells(row)) for row in table.rows[:4]]
    if widths[:3] != [1, 2, 3] or widths[3:] == [4] or not _lone_count(table):
        return False
    if len(widths) > 3 or layout == "edges":
        return True
    if _lone_count(table) == 1 and number(table.cells(table.rows[1])[1]) == 1:
        fix = 'pass layout="edges" or layout="matrix"'
        raise InputError(f"{table.path}: could be an OR-Library problem or a triangle; {fix}")
    return False


def read_or_library(table: Records, instance: int | None) -> Problem:
    """One of the file's problems, which `instance` counts from 1."""
    rows, declared, starts = table.rows, _lone_count(table), [1]
    while (top := starts[-1]) < len(rows):
        count = counts(table, rows[top])[1]
        require_count(table, rows[top], count, min(count, len(rows) - top - 1))
        starts.append(top + count + 1)
    if (found := len(starts) - 1) != declared:
        fix = "correct the count, or fetch the whole file"
        raise table.error(rows[0], f"declares {counted(declared, 'problem')}, not {found}; {fix}")
    chosen = instance or 1
    if (instance is None and found > 1) or chosen > found:
        fix = f"pick one with instance= from 1 to {found}"
        raise InputError(f"{table.path}: holds {counted(found, 'problem')}; {fix}")
    return replace(read_counted(table, rows[starts[chosen - 1] : starts[chosen]]), maximize=True)


def without_count(table: Records, may_be_points: bool) -> tuple[Records, str | None]:
    """The table under a line that only counts its rows, and "matrix" if that makes it one.

    Biq Mac's dense form has such a line, and so have many lists of cities.
    """
    (top, *rows), size = table.rows, _lone_count(table)
    if not (rows and size):
        return table, None
    first, last = (len(table.cells(rows[end])) for end in (0, -1))
    # The first lines of a triangle hold 1, 2 and 3 numbers.
    is_matrix = size == first and (size > 3 or (last == size and not may_be_points))
    if not (is_matrix or (may_be_points and first == last > 1 and len(rows) > 1)):
        return table, None
    require_count(table, top, size, len(rows))
    is_matrix = is_matrix and not any(map(is_word, table.cells(rows[0])))
    return table.without(top), "matrix" if is_matrix else None


def counts(table: Records, row: int) -> tuple[int, int]:
    """The numbers of nodes and of entries, from a line that holds just those."""
    size, count = table.only_numbers([row], 2, "two counts")[0]
    if size < 1 or count < 0 or size % 1 or count % 1:
        raise table.error(row, "must hold the number of nodes and the number of edges")
    require_units(int(size), f"check line {row + 1} of {table.path}")
    return int(size), int(count)


def require_count(table: Records, row: int, count: int, found: int) -> None:
    """Refuse a file that was cut short, or added to."""
    if count != found:
        declared = f"declares {counted(count, 'line')} of entries, but {found:,} follow"
        raise table.error(row, f"{declared}; correct the count, or fetch the whole file")


def indexed(table: Records, size: int, lines: Sequence[int], values: Floats) -> Problem:
    """The symmetric matrix of the rows `i j w` in `values`, which stand on `lines`."""
    ends = values[:, :2]
    if (wrong := (ends < 1) | (ends > size) | (ends != np.rint(ends))).any():
        found = f"found the index {ends[wrong][0]:.15g}"
        raise table.error(lines[wrong.argmax() // 2], f"{found}, but indices run from 1 to {size}")
    return _as_problem(table, lines, ends.astype(np.int64) - 1, values[:, 2], numbered(size), True)


def _lone_count(table: Records) -> int:
    """The whole number above 0 that is alone on the first line; else 0."""
    cells = table.cells(table.rows[0])
    value = (number(cells[0]) or 0) if len(cells) == 1 else 0
    return int(value) if value > 0 and value % 1 == 0 else 0
