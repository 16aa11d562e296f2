"""Cities: in a table, as `[name,]x,y[,z]` or in degrees, or in a TSPLIB file (Reinelt 1991).

TSPLIB has lines of `KEY: value`, and then sections of numbers. Each distance is made an integer as
EDGE_WEIGHT_TYPE prescribes, so a tour's length can be compared with the published optimum.
"""

import re
from collections.abc import Callable, Collection
from typing import TypeAlias

import numpy as np

from hopfield.core.aliases import FilePath, Floats
from hopfield.core.errors import InputError
from hopfield.files.problems.problem import (
    Problem,
    Records,
    finite_number,
    holds_names,
    is_count,
    numbered,
    whole_if_possible,
)
from hopfield.files.sources import line_error
from hopfield.files.text.lines import is_data, split_cells, unescaped
from hopfield.optimize.tsp.cities import distances_between, require_few_cities
from hopfield.patterns.numerals import number

_EARTH_RADIUS = 6371.0088
"""The mean radius, in kilometres."""


def names_coordinates(table: Records) -> bool:
    """Whether the header says which columns are the coordinates."""
    return {"x", "y"} <= table.roles.keys() or {"latitude", "longitude"} <= table.roles.keys()


def read_points(table: Records) -> Problem:
    """Straight-line distances or, for latitude and longitude, kilometres over the globe."""
    require_few_cities(len(table.rows), f"{table.path}: ")
    roles, rows = table.roles, table.rows
    if {"latitude", "longitude"} <= roles.keys():
        columns = [roles["longitude"], roles["latitude"]]
    elif names_coordinates(table):
        columns = [roles[axis] for axis in "xyz" if axis in roles]
    else:
        columns = _unnamed_columns(table)
    if names_coordinates(table):
        table.require_width(rows, 1, len(table.header), "no more than the header names")
    points = table.numbers(rows, columns)
    on_globe = columns[0] == roles.get("longitude")
    distances = _over_the_globe(table, points) if on_globe else distances_between(points)
    return Problem(distances, _names(table, columns), points[:, :2])


def angles_between(latitudes: Floats, longitudes: Floats) -> Floats:
    """The great-circle angle between each two places, all in radians, by the haversine formula."""
    north, east = (np.sin((one - one[:, None]) / 2) ** 2 for one in (latitudes, longitudes))
    haversines = north + np.outer(np.cos(latitudes), np.cos(latitudes)) * east
    return np.asarray(2 * np.arcsin(np.sqrt(np.clip(haversines, 0, 1))))


def _over_the_globe(table: Records, points: Floats) -> Floats:
    if (wrong := (abs(points) > (360, 90)).any(axis=1)).any():
        line = table.rows[int(wrong.argmax())]
        raise table.error(line, "is no place on the globe; check the order of the two columns")
    longitudes, latitudes = np.radians(points.T)
    return _EARTH_RADIUS * angles_between(latitudes, longitudes)


def _unnamed_columns(table: Records) -> list[int]:
    """The two columns of numbers, leaving out one that counts the rows."""
    width = int(np.median(list(map(len, table.body.values()))))
    table.require_width(table.rows, width, width, f"{width}, as the others do")
    columns = [at for at in range(width) if is_data(table.column(at))]
    if len(columns) > 2 and is_count(table.column(columns[0])):
        del columns[0]
    if len(columns) == 3:
        names = [at for at in columns[::2] if holds_names(table.column(at))]
        columns = [at for at in columns if at not in names[:1]]
    # In `1,4,` the first cell may number the city, whose y is missing.
    lacks_last = not split_cells(table.lines[table.rows[0]], table.separator)[-1]
    if len(columns) != 2 or (lacks_last and width == 2 and is_count(table.column(0))):
        raise InputError(
            f"{table.path}: cannot tell which columns are the coordinates; put a header above "
            "them, such as name,x,y or name,lat,lon, or give a square matrix of distances"
        )
    return columns


def _names(table: Records, coordinates: list[int]) -> list[str]:
    """From the column of names, or else the first with words, or else the one of identifiers."""
    others = [at for at in range(len(table.cells(table.rows[0]))) if at not in coordinates]
    worded = next((at for at in others if not is_data(table.column(at))), None)
    slashed = next((at for at in others if holds_names(table.column(at))), None)
    counting = next((at for at in others if is_count(table.column(at))), None)
    choices = (table.roles.get("name"), worded, table.roles.get("id"), slashed, counting)
    numbers = numbered(len(table.rows))
    if (column := next((at for at in choices if at is not None), None)) is None:
        return numbers
    cells = table.column(column)
    if is_count(cells) and not all(map(str.isdigit, cells)):  # as `numpy.savetxt` writes them
        cells = [str(int(number(cells[0]) or 0) + at) for at in range(len(cells))]
    return [unescaped(cell) or default for cell, default in zip(cells, numbers, strict=True)]


_Rows: TypeAlias = list[tuple[int, list[str]]]
"""The index of each line of a section, and its cells."""

_SIGN = re.compile(r"\s*(DIMENSION\s*:|(NODE_COORD|EDGE_WEIGHT)_SECTION)", re.IGNORECASE)
_SECTION = re.compile(r"([A-Z_]+_SECTION)\b\s*:?(.*)")
_KEYWORD = re.compile(r"([A-Z_]{4,})\s*[:\s]\s*(\S*).*")
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION")


def _degrees(points: Floats) -> Floats:
    """From degrees.minutes."""
    return np.trunc(points) + 5 * (points - np.trunc(points)) / 3


def _geographic(points: Floats) -> Floats:
    """TSPLIB fixes both the radius and the digits of pi."""
    return np.floor(6378.388 * angles_between(*(3.141592 * _degrees(points).T / 180)) + 1)


def _pseudo_euclidean(points: Floats) -> Floats:
    return np.asarray(np.ceil(np.sqrt(((points - points[:, None]) ** 2).sum(axis=2) / 10)))


_METRICS: dict[str, Callable[[Floats], Floats]] = {
    "EUC_2D": lambda points: np.floor(distances_between(points) + 0.5),
    "CEIL_2D": lambda points: np.ceil(distances_between(points)),
    "ATT": _pseudo_euclidean,
    "GEO": _geographic,
}
_TRIANGLES = {
    **dict.fromkeys(["UPPER_ROW", "LOWER_COL"], (np.triu, 1)),
    **dict.fromkeys(["LOWER_ROW", "UPPER_COL"], (np.tril, -1)),
    **dict.fromkeys(["UPPER_DIAG_ROW", "LOWER_DIAG_COL"], (np.triu, 0)),
    **dict.fromkeys(["LOWER_DIAG_ROW", "UPPER_DIAG_COL"], (np.tril, 0)),
}


def read_tsplib(path: FilePath, lines: list[str], kind: str) -> Problem | None:
    """A file of TYPE TSP or ATSP; None if its first lines have no keyword that only TSPLIB has."""
    if not any(map(_SIGN.match, lines[:100])):
        return None
    if kind != "tsp":
        raise InputError(f"{path}: is a TSPLIB file; solve it as tsp")
    file = _File(path, lines)
    file.choice("TYPE", ("TSP", "ATSP"), default="TSP")
    size = file.dimension()
    metric = file.choice("EDGE_WEIGHT_TYPE", (*_METRICS, "EXPLICIT"))
    if metric == "EXPLICIT":
        distances = file.matrix(size)
        drawn = [name for name in _SECTIONS[::2] if name in file.sections]
        points = file.points(drawn[0], size) if drawn else None
    else:
        points = file.points("NODE_COORD_SECTION", size)
        distances = _METRICS[metric](points)
        points = _degrees(points)[:, ::-1] if metric == "GEO" else points
    np.fill_diagonal(distances, 0)
    return Problem(whole_if_possible(distances), numbered(size), points)


class _File:
    """The keywords and sections, each with the line that it is on."""

    def __init__(self, path: FilePath, lines: list[str]) -> None:
        self._path = path
        self._keywords: dict[str, tuple[int, str]] = {}
        self.sections: dict[str, tuple[int, _Rows]] = {}
        rows: _Rows | None = None
        for at, raw in enumerate(lines):
            line = raw.strip().upper()
            if line in ("EOF", "\x1a"):
                break
            if section := _SECTION.fullmatch(line):
                if section[1] not in _SECTIONS or section[1] in self.sections:
                    raise line_error(path, at, f"cannot use this {section[1]}; remove it")
                self.dimension()
                rows, line = [], section[2]
                self.sections[section[1]] = at, rows
            elif (keyword := _KEYWORD.fullmatch(line)) and (rows is None or ":" in line):
                self._keywords[keyword[1]] = at, keyword[2]
                continue
            if rows is not None and line and not line.startswith("#"):
                rows.append((at, line.split()))

    def dimension(self) -> int:
        """The number of cities, which is checked before any section is read."""
        line, value = self._keyword("DIMENSION")
        size = finite_number(self._path, line, value)
        if size < 1 or size % 1:
            raise line_error(self._path, line, "DIMENSION must be a whole number from 1 up")
        require_few_cities(int(size), f"{self._path}, line {line + 1}: ")
        return int(size)

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        """The value of a keyword."""
        if default and key not in self._keywords:
            return default
        line, value = self._keyword(key)
        if value not in choices:
            listed = ", ".join(choices)
            raise line_error(self._path, line, f"{key} is {value[:40]!r}; use one of {listed}")
        return value

    def points(self, section: str, size: int) -> Floats:
        """The lines `index x y`, in the order of their indices."""
        start, rows = self._section(section)
        points = np.full((size, 2), np.nan)
        for line, cells in rows:
            if len(cells) != 3:
                raise line_error(self._path, line, "must hold a city's index, its x and its y")
            index, *point = (finite_number(self._path, line, cell) for cell in cells)
            if index % 1 or not 1 <= index <= size or not np.isnan(points[int(index) - 1, 0]):
                expected = f"give each index from 1 to DIMENSION, {size}, once"
                raise line_error(self._path, line, f"found the index {index:.15g}; {expected}")
            points[int(index) - 1] = point
        if len(rows) < size:
            found = f"{section} has {len(rows)} cities, but DIMENSION is {size}"
            raise line_error(self._path, start, f"{found}; correct it, or fetch the whole file")
        return points

    def matrix(self, size: int) -> Floats:
        """The explicit distances, whose line breaks mean nothing."""
        layout = self.choice("EDGE_WEIGHT_FORMAT", ("FULL_MATRIX", *_TRIANGLES))
        listed = np.ones((size, size), bool)
        if layout in _TRIANGLES:
            side, offset = _TRIANGLES[layout]
            listed = side(listed, offset)
        start, rows = self._section("EDGE_WEIGHT_SECTION")
        values = [finite_number(self._path, line, cell) for line, cells in rows for cell in cells]
        if len(values) != listed.sum():
            found = f"{len(values):,} numbers follow, but {layout} needs {listed.sum():,}"
            raise line_error(self._path, start, f"{found} for {size} cities; check DIMENSION")
        matrix = np.zeros((size, size))
        matrix[listed] = values
        return np.where(listed, matrix, matrix.T)

    def _keyword(self, key: str) -> tuple[int, str]:
        if key not in self._keywords:
            raise InputError(f"{self._path}: has no line '{key}: ...' above its data; add it")
        return self._keywords[key]

    def _section(self, name: str) -> tuple[int, _Rows]:
        if name not in self.sections:
            raise InputError(f"{self._path}: has no {name}; add it, or fetch the whole file")
        return self.sections[name]
