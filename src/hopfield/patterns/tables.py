"""Tables whose columns have names: taking the names, and matching another table to them.

A DataFrame, a Series and a dict are all read through their `items()`, so pandas is never imported.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from hopfield.core.aliases import Array
from hopfield.core.errors import InputError
from hopfield.core.options import numbers
from hopfield.core.progress import log

LABEL_NAMES = re.compile(r"labels?|class(es)?|targets?|names?|digits?|letters?", re.IGNORECASE)
"""What people call a column of labels."""

_ID_NAMES = re.compile(r"(?i:id|index)|Unnamed: 0|(?P<of>.*[ _](?i:id)|.*[a-z]I[dD])")
_PIXEL_STEMS = re.compile(r"pix.*|px|p|c|rc|cell")
_MANY_ALIKE = 64


@dataclass(frozen=True)
class Header:
    """The names of a table's columns of cells, and of the one that had its labels."""

    names: tuple[str, ...]
    label: str | None = None

    @classmethod
    def of(cls, names: Sequence[str] | None, label: str | None = None) -> Self | None:
        """None if the names only count the columns, as pandas' do by default."""
        if not names or any(_count(names, "", first) for first in (0, 1)):
            return None
        return cls(tuple(names), label or None)

    def fitting(self, size: int) -> Self | None:
        """None if the table was cut into patterns of another size than its rows."""
        return self if size == len(self.names) else None

    @property
    def names_measurements(self) -> bool:
        """False for pixels, or many columns numbered after one word, which share one unit."""
        stems = (re.sub(r"[\d\W_]", "", re.sub(r"\dx\d", "p", name)) for name in self.names)
        stem, count = Counter(stems).most_common(1)[0]
        if count < max(2, 0.9 * len(self.names)):
            return True
        return count < _MANY_ALIKE and not _PIXEL_STEMS.fullmatch(stem.lower())

    def places(self, given: Sequence[str], what: object) -> list[int | None]:
        """Where each of these columns is among those `given`; None for one that is missing."""
        # Letter case counts only where nothing else tells two columns apart.
        key = folded if len(set(map(folded, self.names))) == len(set(self.names)) else str.strip
        free: dict[str, list[int]] = {}
        for at, name in enumerate(given):
            free.setdefault(key(name), []).append(at)
        places = [free[name].pop(0) if free.get(name) else None for name in map(key, self.names)]
        if twice := [name for name in self.names if name and free.get(key(name))]:
            raise InputError(f"{what}: has two columns named {twice[0]!r}; rename or drop one")
        if any(place is not None for place in places):
            return places
        if len(given) == len(places) and (_count(given, "c", 1) or _count(self.names, "c", 1)):
            return list(range(len(places)))  # A table with no names is written with these.
        raise InputError(
            f"{what}: has the columns {_listed(given)}, but none of {_listed(self.names)}; "
            "rename them, or leave the names out to go by position"
        )


class Named(NamedTuple):
    """Patterns, with the labels and the header that came with them."""

    values: Any
    labels: Any
    header: Header | None


def folded(name: str) -> str:
    """A name without its letter case and stray spaces."""
    return " ".join(name.split()).casefold()


def is_identifier(name: str, cells: Iterable[Any]) -> bool:
    """Whether a column numbers the rows. One of bits does not, nor a `class_id` that repeats."""
    if not (found := _ID_NAMES.fullmatch(name.strip())):
        return False
    values = np.array(list(cells), float)
    if not ((values == np.rint(values)) & (values >= 0)).all():
        return False
    return len(np.unique(values)) == len(values) or (not found["of"] and bool(values.max() > 1))


def is_named(table: Any) -> bool:
    """Whether this is a DataFrame, Series or dict with names, or a file's table with a header."""
    if hasattr(table, "items"):
        return any(isinstance(name, str) for name in table.keys())  # noqa: SIM118
    return isinstance(getattr(table, "header", None), Header)


def named(
    table: Any, labels: Any = None, name: str = "patterns", own: Header | None = None
) -> Named:
    """Patterns to store, apart from their labels. With `own`, they join a table that has it."""
    if not is_named(table):
        return Named(table, labels, None)
    if not hasattr(table, "items"):
        values, header = table.values, table.header
        labels = table.labels if labels is None else labels
    else:
        values, labels, header = _split(table, labels, name, own)
    if own is None or header is None or header.names == own.names:
        return Named(values, labels, header)
    places = own.places(header.names, name)
    if None in places:
        missing = own.names[places.index(None)]
        raise InputError(f"{name}: has no column {missing!r}, which only a probe may lack; add it")
    for at in sorted(set(range(len(header.names))).difference(places)):
        log.warning("skipped the column %r, which this memory does not have", header.names[at])
    return Named(values.reshape(len(values), -1)[:, places], labels, own)


def by_name(probes: Any, own: Header | None, name: str = "probe") -> Any:
    """Probes with their cells in the order of `own`, and NaN in the columns that they lack."""
    if own is None or not is_named(probes):
        return probes
    if hasattr(probes, "items"):
        names, columns = _columns(probes)
    elif probes.header.names == own.names:
        return probes
    else:
        names, columns = probes.header.names, list(probes.values.reshape(len(probes), -1).T)
    if Header.of(names) is None:
        return probes
    places = own.places(names, name)
    return _stacked(
        [np.nan if at is None else numbers(f"{name}[{names[at]!r}]", columns[at]) for at in places],
        name,
    )


def _split(table: Any, labels: Any, name: str, own: Header | None) -> Named:
    """The labels are the column named for them, or an index of names, or the first of text."""
    names, columns = _columns(table)
    cells = {at: _as_numbers(np.atleast_1d(columns[at]), names[at]) for at in range(len(names))}
    texts = [at for at, column in cells.items() if column is None]
    place = None
    if isinstance(labels, str) and labels in names:
        place = names.index(labels)
    elif labels is None and own and own.label and folded(own.label) in map(folded, names):
        place = list(map(folded, names)).index(folded(own.label))
    elif labels is None:
        ends = [] if own or len(names) < 2 else [0, len(names) - 1]
        place = next((at for at in texts + ends if LABEL_NAMES.fullmatch(names[at].strip())), None)
        index = list(table.index) if hasattr(table, "columns") else [getattr(table, "name", None)]
        if place is None and index and all(isinstance(label, str) for label in index):
            labels = index
        elif place is None and texts:
            place = texts[0]
    if place is not None:
        labels = list(map(_as_label, np.atleast_1d(columns[place])))
    for at in texts:
        if at != place:
            log.warning("skipped the column %r, which has no numbers", names[at])
    kept = {at: column for at, column in cells.items() if at != place and column is not None}
    for at in [] if own or len(kept) < 2 else list(kept):
        if is_identifier(names[at], kept[at]):
            log.info("skipped the column %r, which numbers the rows", names[at])
            del kept[at]
    if not kept:
        raise InputError(f"{name}: has no column of numbers; give at least one")
    title = getattr(getattr(table, "index", None), "name", None) if place is None else names[place]
    header = Header.of([names[at] for at in kept], title if isinstance(title, str) else None)
    return Named(_stacked(list(kept.values()), name), labels, header)


def _columns(table: Any) -> tuple[list[str], list[Any]]:
    """The names, and each column's cells or one row's cell. pandas' NA becomes None."""
    if hasattr(table, "isna") and table.ndim == 1:
        table = table.astype(object).where(~table.isna(), None)
    names, columns = [], []
    for name, column in table.items():
        has_na = hasattr(column, "isna") and np.asarray(column).dtype == object
        names.append(str(name))
        columns.append(column.to_numpy(object, na_value=None) if has_na else np.asarray(column))
    return names, columns


def _as_numbers(column: Array, name: str) -> Array | None:
    """None for a column of text. One of numbers with a slip in it is refused."""
    if column.dtype.kind not in "OUS":
        return column if column.dtype.kind in "biuf" else None
    values, words = [], []
    for cell in column.tolist():
        with suppress(TypeError, ValueError):
            values.append(np.nan if cell is None else float(cell))
            continue
        words.append(cell)
    if words and len(set(map(str, words))) == 1 and len(words) < np.isfinite(values).sum():
        raise InputError(f"the column {name!r} has {words[0]!r} among its numbers; mend it")
    return None if words else np.array(values)


def _as_label(cell: Any) -> Any:
    is_plain = isinstance(cell, str | int | float | np.number | np.bool_ | None)
    return None if cell != cell else cell if is_plain else str(cell)


def _stacked(columns: list[Any], name: str) -> Array:
    shapes = {np.shape(column) for column in columns} - {()}
    if len(shapes) > 1 or any(len(shape) > 1 for shape in shapes):
        raise InputError(f"{name}: its columns differ in length; give each one cell for each row")
    return np.stack(np.broadcast_arrays(*columns), axis=-1)


def _count(names: Sequence[str], stem: str, first: int) -> bool:
    return all(name == f"{stem}{at}" for at, name in enumerate(names, first))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:8]) + ", ..." * (len(names) > 8)


def header_to_contents(header: Header | None) -> dict[str, Any]:
    """What a memory file keeps of it, among the patterns' keys."""
    return {"columns": header.names, "label_column": header.label} if header else {}


def header_from_contents(contents: dict[str, Any], size: int) -> Header | None:
    """The inverse of `header_to_contents`, for patterns of `size` cells."""
    if (names := contents.get("columns")) is None:
        return None
    label = contents["label_column"]
    if len(names) != size or not all(isinstance(name, str) for name in [*names, label or ""]):
        raise InputError("its columns do not fit its patterns")
    return Header(tuple(names), label)
