"""Reading a problem: which format a file is in, judged by its contents."""

from pathlib import Path

import numpy as np

from hopfield.core.aliases import FilePath
from hopfield.core.errors import InputError
from hopfield.core.options import known_options, one_of, whole_number
from hopfield.core.progress import log
from hopfield.files.arrays import array_format
from hopfield.files.problems.cities import names_coordinates, read_points, read_tsplib
from hopfield.files.problems.edges import (
    has_counts,
    is_or_library,
    names_ends,
    read_counted,
    read_edges,
    read_or_library,
    without_count,
)
from hopfield.files.problems.marked import is_matrix_market, read_marked, read_matrix_market
from hopfield.files.problems.matrices import BLANK, find_square, read_matrix, read_square
from hopfield.files.problems.problem import (
    Problem,
    Records,
    may_be_name,
    numbered,
    table_of_records,
)
from hopfield.files.text.lines import read_lines, strip_markup
from hopfield.optimize.matrices import (
    Matrix,
    is_sparse,
    is_triangular,
    require_units,
    without_diagonal,
)
from hopfield.optimize.tsp.cities import MAX_CITIES, require_few_cities
from hopfield.patterns.numerals import number


@known_options
def read_problem(
    path: FilePath,
    kind: str,
    layout: str | None = None,
    *,
    array: str | None = None,
    instance: int | None = None,
) -> Problem:
    r"""Read a Max-Cut, QUBO, Ising or travelling salesman problem.

    The contents tell the format. docs/problem-files.md states the conventions of each.

    Args:
        path: a Gset, Biq Mac, OR-Library, qbsolv, dimod, DIMACS, NetworkX, Matrix Market, TSPLIB,
            CSV, .npy, .npz or .mat file, gzipped or not.
        kind: "maxcut", "qubo", "tsp" or, for dimod's files of spins, "ising".
        layout: whether a CSV file holds "edges" (for a tour, "points") or a "matrix". Only the
            smallest files leave that in doubt.
        array: the matrix's name, in a .npz or .mat file that holds several.
        instance: which problem, from 1, of an OR-Library file that holds several.

    Returns:
        A `Problem`, with the `.matrix` for the solver, the `.names` and any `.points` or
        `.fields`. Its `.maximize` says whether the format asks for the highest value.

    Raises:
        InputError: if the file is malformed or ambiguous. The message names the line.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("q.csv").write_text("i,j,value\na,a,-1/2\na,b,2\nb,b,-1")
        >>> problem = hf.read_problem("q.csv", "qubo")
        >>> problem.names, problem.matrix.toarray().tolist()
        (['a', 'b'], [[-0.5, 2.0], [0.0, -1.0]])
    """
    one_of("kind", kind, ("maxcut", "qubo", "ising", "tsp"))
    one_of("layout", layout, (None, "points" if kind == "tsp" else "edges", "matrix"))
    instance = None if instance is None else whole_number("instance", instance)
    path = Path(path)
    if array_format(path):
        problem = _of_matrix(path, read_matrix(path, array, sparse=True), kind)
    elif array is not None:
        raise InputError(f"{path}: is text, with no named arrays; leave out array=")
    else:
        problem = _read_text(path, kind, layout, instance)
    if kind == "ising" and problem.fields is None:
        raise InputError(
            f"{path}: does not say which sign its couplings have; list them as 'i j bias' under "
            "dimod's header '# vartype=SPIN'"
        )
    if instance not in (None, 1) and not problem.maximize:
        raise InputError(f"{path}: holds one problem; leave out instance=")
    return problem


def _of_matrix(path: Path, matrix: Matrix, kind: str) -> Problem:
    if kind == "tsp" and is_sparse(matrix):
        require_few_cities(matrix.shape[0], f"{path}: ")
        matrix = matrix.toarray()
        legs = matrix + matrix.T if is_triangular(matrix) else matrix
        if ((legs == 0) & ~np.eye(len(legs), dtype=bool)).any():
            raise InputError(f"{path}: leaves out some distances; a tour needs every pair's")
    require_units(matrix.shape[0], f"check the size in {path}")
    return Problem(matrix.tocsr() if is_sparse(matrix) else matrix, numbered(matrix.shape[0]))


def _read_text(path: Path, kind: str, layout: str | None, instance: int | None) -> Problem:
    lines = read_lines(path)
    if is_matrix_market(lines):
        return _of_matrix(path, read_matrix_market(path, lines), kind)
    if problem := read_marked(path, lines, kind) or read_tsplib(path, lines, kind):
        return problem
    table = table_of_records(path, strip_markup(lines))
    if kind != "tsp" and layout != "matrix":
        if has_counts(table):
            return read_counted(table, table.rows)
        if is_or_library(table, layout):
            return read_or_library(table, instance)
    if layout != "edges":
        table, sized = without_count(table, kind == "tsp")
        layout = layout or sized
    if kind == "tsp" and len(table.rows) > MAX_CITIES + 1:  # one may be a header of numbers
        require_few_cities(len(table.rows), f"{path}: ")
    if layout == "matrix" or (layout is None and _is_matrix(table, kind)):
        return read_square(table, hollow=kind != "qubo")
    if kind != "qubo":
        return read_points(table) if kind == "tsp" else read_edges(table, mirror=True)
    problem = read_edges(table, mirror=False)
    pairs = abs(without_diagonal(problem.matrix))
    if pairs.sum() and not pairs.multiply(pairs.T).sum():
        log.info(
            "%s: counted each listed pair once, as one cell of Q; if the list is one triangle of "
            "a symmetric Q, double its values off the diagonal",
            path,
        )
    return problem


def _is_matrix(table: Records, kind: str) -> bool:
    """A list has a few columns however long it is, so only the smallest files need a close look."""
    count, header = len(table.rows), table.header
    if count <= len(header) and len(set(header) & set(table.column(0))) >= max(2, count - 1):
        return True
    if names_coordinates(table) if kind == "tsp" else names_ends(table):
        return False
    if count > 5:
        return max(len(table.cells(table.rows[end])) for end in (0, -1)) > 4
    rows, _, _ = find_square(table)
    cells = list(rows.values())
    values = [[0 if cell in BLANK else number(cell) for cell in row] for row in cells]
    worded = any(set(column) == {None} for column in zip(*values, strict=False))
    if max(map(len, cells)) != len(cells) or worded:
        return False
    on_diagonal = any(row[at] for at, row in enumerate(values) if at < len(row))
    ends = [cell for row in cells for cell in row[:2]]
    if kind != "qubo" and on_diagonal and any(map(may_be_name, ends)):
        return False
    if len(cells) > 3 or min(map(len, cells)) < len(cells):
        return True
    if any(None in row for row in values):
        return kind == "qubo"
    if kind != "qubo":
        matrix = np.array(values)
        return not matrix.diagonal().any() and (is_triangular(matrix) or (matrix == matrix.T).all())
    if len(cells) == 3 and all(cell.isdecimal() or may_be_name(cell) for cell in ends):
        raise InputError(
            f"{table.path}: could be a 3 x 3 matrix or a list of entries; "
            'pass layout="matrix" or layout="edges"'
        )
    return True
