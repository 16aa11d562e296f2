"""The one rule that picks a table's labels and its cells, for files and frames alike.

A header is believed: a column's name, and whether it holds words, say what it is. The values of a
column of numbers never make it the labels.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from hopfield.core.aliases import Array, Mask
from hopfield.core.errors import InputError
from hopfield.core.progress import log
from hopfield.patterns.coding import is_binary
from hopfield.patterns.columns import Table, column_names, is_one_row, table_of

is_label_name = re.compile(r"(?i)\s*((label|target|name|digit|letter)s?|class(es)?)\s*").fullmatch
is_id_name = re.compile(
    r"\s*((?i:id|index|)|Unnamed: 0|(?P<first>#|N[or]\.)|(?P<of>.*[ _](?i:id)|.*[a-z]I[dD]))\s*"
).fullmatch
is_total = re.compile(
    r"(?i)(?P<sure>(\w+ |sub-?)?(total[se]?|totaal|sum|summe|gesamt\w*)([ :(].*)?)|(all|average|avg"
    r"|mean|insgesamt|ergebnis|mittelwert|moyenne|promedio|somm[ae]|summ?a|soma|razem|итого|[合总]计"
    r"|[合總]計):?"
).fullmatch
"""A name that is not `sure` may as well be a pattern's."""
YEARS = frozenset(range(1800, 2200))
LABEL_PLACES = ("first", "last", "one-hot", "none")
FILL_IN = "only a probe may have holes, so fill them in, by hand or with HopfieldImputer"

_is_unnamed = re.compile(r"(Unnamed: \d+)?").fullmatch
"""pandas has such a name for a column that has none in the file."""
_NUMBERING = "(which numbers the rows)"
_PIXEL_STEMS = re.compile(r"pix.*|px|p|c|rc|cell")
_MANY_ALIKE = 64
_ROUNDING = 0.01
"""A total is of the exact numbers, and the rows above it may show them rounded."""


@dataclass(frozen=True)
class Header:
    """The names of a table's columns of cells, and of the one that had its labels."""

    names: tuple[str, ...]
    label: str | None = None

    @classmethod
    def of(cls, names: Sequence[str] | None, label: str | None = None) -> Self | None:
        """None if the names only count the columns, as those of pandas and polars do by default."""
        if not names or not any(names):
            return None
        if any(_count(names, stem, first) for stem in ("", "column_") for first in (0, 1)):
            return None
        return cls(tuple(names), None if _is_unnamed(label or "") else label)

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


class Selection(NamedTuple):
    """What the rule makes of a table."""

    table: Table
    """Without the rows that are no patterns."""
    values: Array
    cells: Sequence[int | None]
    """The column of each cell; None for one that the table lacks."""
    label: int | None
    header: Header | None
    skipped: list[str]
    """The rows and columns that were passed over, in words."""

    def report(self, lines: Sequence[str] = ()) -> None:
        """Say in one line what became the labels, and what was passed over, with these `lines`."""
        table, said = self.table, []
        if self.label is not None:
            said.append(f"took {table.title(self.label)} as the labels")
        if skipped := [*lines, *self.skipped]:
            more = f" and {len(skipped) - 8} more" * (len(skipped) > 8)
            said.append(f"skipped {', '.join(skipped[:8])}{more}")
        if said:
            # To lose only the numbers of the rows is to lose nothing.
            is_loss = any(not each.endswith(_NUMBERING) for each in skipped)
            (log.warning if is_loss else log.info)("%s: %s", table.source, "; ".join(said))


def select(
    table: Table,
    labels: str | None = None,
    own: Header | None = None,
    *,
    probes: bool = False,
    size: int | None = None,
) -> Selection:
    """The labels and the cells of a table, without its rows of totals.

    Args:
        labels: the name of their column, or one of `LABEL_PLACES`.
        own: the memory's columns, which are then the cells.
        probes: if so, the other columns are only carried along.
        size: the cells in a pattern. An `id` column is kept if it makes up that number.
    """
    maybe_totals, surely, blanked = _rows_named_total(table)
    plain = table.only(~maybe_totals) if 0 < maybe_totals.sum() < len(table) else table
    cells, label, skipped = _columns(plain, labels, own, probes, size)
    values = _values(blanked, cells)
    totals = _totals(values, maybe_totals)
    # Between two patterns, a name such as `All` or `Mean` is a pattern's, whatever its row holds.
    above = np.cumsum(~maybe_totals)
    if (between := maybe_totals & ~surely & (above > 0) & (above < above[-1:])).any():
        for row in np.flatnonzero(totals & between)[:1]:
            kept = f"kept {table.where(row)} as a pattern, though it sums others"
            log.warning("%s: %s; delete it if it is a total", table.source, kept)
        totals = (totals & ~between) | _totals(values, maybe_totals & ~between)
    skipped += [f"{table.where(row)} (a total)" for row in np.flatnonzero(totals)]
    is_odd = (surely & ~totals)[-1:].any() and not surely.all()
    is_bare = (
        label is not None
        and not totals[-1:].any()
        and _ends_in_bare_sum(table.column(label), values)
    )
    if (is_odd or is_bare) and not (probes or is_binary(values)):
        how = "is named as a total, but does not sum" if is_odd else "has no label, and sums"
        raise InputError(
            f"{table.source}, {table.where(-1)}: {how} the rows above it; delete it, or name it "
            "as a pattern"
        )
    for row in np.flatnonzero(surely & ~totals)[-1:]:
        log.warning("%s: kept %s, which does not sum the others", table.source, table.where(row))
    if totals.any():
        table, values = table.only(~totals), values[~totals]
    names = [table.names[at] for at in cells if at is not None]
    header = own or Header.of(names, None if label is None else table.names[label])
    return Selection(table, values, cells, label, header, skipped)


def is_named(table: Any) -> bool:
    """Whether this is a frame, Series or dict with names, or a file's table with a header."""
    if names := column_names(table):
        are_words = any(isinstance(name, str) for name in names)
        return set(names) <= YEARS or (are_words and not _count(names, "column_", 0))
    return isinstance(getattr(table, "header", None), Header)


def named(
    table: Any,
    labels: Any = None,
    name: str = "patterns",
    own: Header | None = None,
    *,
    holes: bool = False,
) -> Named:
    """Patterns to store, apart from their labels. With `own`, they join a table that has it.

    `labels` are the patterns' own, or the name of their column. With `holes`, those are let by.
    """
    if not is_named(table):
        return Named(table, labels, None)
    if not column_names(table):
        labels = table.labels if labels is None else labels
        if own is None or table.header.names == own.names:
            return Named(table.values, labels, table.header)
    whole = _table(table, name, with_index=True)
    is_column = isinstance(labels, str) and labels in whole.names
    found = select(whole, labels if is_column else None if labels is None else "none", own)
    if None in found.cells and own:
        missing = own.names[found.cells.index(None)]
        raise InputError(f"{name}: has no column {missing!r}, which only a probe may lack; add it")
    found = found if holes else _complete(found)
    found.report()
    if found.label is not None:
        labels = [cell if cell == cell else None for cell in found.table.column(found.label)]
    elif labels is None:
        labels = _index_of_names(table)
    if len(found.table) < len(whole) and np.ndim(labels) == 1 and len(labels) == len(whole):
        labels = np.array(list(labels), object)[found.table.places].tolist()
    return Named(found.values[0] if is_one_row(table) else found.values, labels, found.header)


def by_name(probes: Any, own: Header | None, name: str = "probe", missing: Any = np.nan) -> Any:
    """Probes, or a mask, with the cells in the order of `own`, and `missing` where they lack one.

    Every row is kept, so that the results line up with the user's own.
    """
    if not is_named(probes):
        return probes
    if not column_names(probes) and (own is None or probes.header.names == own.names):
        return probes
    table = _table(probes, name)
    own = own if Header.of(table.names) else None
    if own is None and not any(map(table.is_text, table.text_columns)):
        values = table.cells(range(len(table.names)))
    else:
        values = _values(table, _columns(table, None, own, True, None)[0], missing)
    return values[0] if is_one_row(probes) else values


def folded(name: str) -> str:
    """A name without its letter case and stray spaces."""
    return " ".join(name.split()).casefold()


def _complete(found: Selection) -> Selection:
    """Without the rows that have no number, as a file's empty rows and notes have none."""
    unknown = np.isnan(found.values)
    empty: Array = np.asarray(unknown.all(axis=1) & ~unknown.all())
    for row, cell in np.argwhere(unknown & ~empty[:, None])[:1]:
        raise found.table.error(found.cells[cell], row, f"has an empty or unknown cell; {FILL_IN}")
    if not empty.any():
        return found
    skipped = [*found.skipped, *map(found.table.where, np.flatnonzero(empty))]
    return found._replace(
        table=found.table.only(~empty), values=found.values[~empty], skipped=skipped
    )


def _table(given: Any, name: str, with_index: bool = False) -> Table:
    """A pandas index of labels becomes the first column, as it does in a file."""
    if not column_names(given):
        block = given.values.reshape(len(given.values), -1)
        return Table(name, list(given.header.names), block, {}, np.arange(len(block)))
    index = given.index if with_index and hasattr(given, "set_axis") and given.ndim == 2 else None
    if index is None or index.nlevels > 1:
        return table_of(given, name)
    title = index.name if isinstance(index.name, str) else ""
    if is_label_name(title) or (alone := table_of({title: index}, name)).is_text(0):
        given = given.reset_index(names=[title or "Unnamed: 0"], allow_duplicates=True)
    elif _rows_named_total(alone)[0].any():
        given = given.reset_index(names=["Unnamed: 0"], allow_duplicates=True)
    return table_of(given, name)


def _index_of_names(frame: Any) -> list[str] | None:
    """A Series' name, or an index of strings that look like numbers."""
    index: Any = (
        getattr(frame, "index", []) if hasattr(frame, "columns") else [getattr(frame, "name", 0)]
    )
    return list(index) if len(index) and all(isinstance(each, str) for each in index) else None


def _columns(
    table: Table, labels: str | None, own: Header | None, probes: bool, size: int | None
) -> tuple[Sequence[int | None], int | None, list[str]]:
    """The columns of the cells, that of the labels, and the others in words."""
    every = range(len(table.names))
    has_header = any(table.names)
    # With no header, words between numbers are slips.
    texts = [
        at
        for at in table.text_columns
        if (has_header or at in (0, every[-1])) and table.is_text(at)
    ]
    if own and set(map(folded, own.names)).intersection(filter(None, map(folded, table.names))):
        places = own.places(table.names, table.source)
        others = sorted(set(every).difference(places))
        label = _label_column(table, others, texts, labels, own.label, probes)
        unused = [f"{table.title(at)} (not the memory's)" for at in others if at != label]
        return places, label, [] if probes else unused
    unnamed = [
        at for at in every if has_header and _is_unnamed(table.names[at]) and at not in texts
    ]
    blank = [at for at in unnamed if np.isnan(table.numbers(at)).all()]
    others = [at for at in every if at not in blank]
    numbering = [at for at in unnamed if at == 0 and at in others and _is_identifier(table, at)]
    label = _label_column(table, others[len(numbering) :], texts, labels, None, False)
    cells = [at for at in others if at != label and at not in texts]
    if has_header and size != len(cells) > 1:
        numbering += [at for at in cells if at not in numbering and _is_identifier(table, at)]
    elif len(cells) == size:
        numbering = []
    if not (cells := [at for at in cells if at not in numbering]):
        fix = "give at least one" if labels is None else "leave out labels="
        raise InputError(f"{table.source}: has no column of numbers beside its labels; {fix}")
    if own:  # With no name in common, this is refused unless one side's are c1, c2, ...
        own.places([table.names[at] for at in cells], table.source)
    skipped = [f"{table.title(at)} {_NUMBERING}" for at in numbering]
    return cells, label, skipped + [f"{table.title(at)} (text)" for at in texts if at != label]


def _label_column(
    table: Table,
    free: list[int],
    texts: list[int],
    asked: str | None,
    title: str | None,
    probes: bool,
) -> int | None:
    """The one that is asked for, or has the memory's `title`, or is named so, or first has text."""
    if asked in LABEL_PLACES and asked not in table.names:
        return {"first": free[0], "last": free[-1]}.get(asked) if free else None
    names = {at: folded(table.names[at]) for at in free if table.names[at]}
    if asked is not None:
        if not (found := [at for at in names if names[at] == folded(asked)]):
            raise InputError(
                f"{table.source}: has no column {asked!r} for labels; give labels= a column's "
                f"name, or one of {', '.join(LABEL_PLACES)}"
            )
        return found[0]
    titled = [at for at in names if title and names[at] == folded(title)]
    called = [at for at in names if is_label_name(names[at])] if len(table.names) > 1 else []
    called.sort(key=lambda at: (at not in texts, names[at] != "label"))
    worded = [at for at in texts if at in free]
    worded.sort(key=lambda at: str(table.column(at)[0])[:1].isdigit())  # Dates come last.
    if probes:  # The recalled labels are written over this column, so it must be meant for them.
        called = [at for at in called if not title or names[at] == "label"]
        worded = [at for at in worded if not title and at not in names]
    return next(iter(titled + called + worded), None)


def _is_identifier(table: Table, at: int) -> bool:
    """Whether a column numbers the rows. One of bits does not, nor a `class_id` that repeats."""
    if not (found := is_id_name(table.names[at])) or (found["first"] and at):
        return False
    values = table.numbers(at).astype(float)
    values = values[~np.isnan(values)]
    if not (len(values) and ((values == np.rint(values)) & (values >= 0)).all()):
        return False
    may_repeat = not (found["of"] or found["first"]) and values.max() > 1
    return bool(may_repeat or len(np.unique(values)) == len(values))


def _values(table: Table, cells: Sequence[int | None], missing: Any = np.nan) -> Array:
    values = table.cells([at for at in cells if at is not None])
    if None not in cells:
        return values
    whole = np.full((len(table), len(cells)), missing, np.result_type(values, missing))
    whole[:, [at is not None for at in cells]] = values
    return whole


def _rows_named_total(table: Table) -> tuple[Mask, Mask, Table]:
    """Which may be so, which surely are, and the table without that word among its numbers."""
    (rows, surely), apart = np.zeros((2, len(table)), bool), dict(table.apart)
    for at in table.text_columns:
        cells = table.texts(at)
        if words := {word: found["sure"] for word in set(cells) if (found := is_total(word))}:
            rows |= (has_word := np.array([cell in words for cell in cells]))
            surely |= [bool(words.get(cell)) for cell in cells]
            apart[at] = np.where(has_word, "", apart[at])
    return rows, surely, replace(table, apart=apart)


def _totals(values: Array, named_so: Mask) -> Mask:
    """Which of these rows sum the others: all of them, those above, or those since the last total.

    A row of totals may hold means and ratios too, so one column that adds up exactly is enough.
    Below the last pattern, a row of only means counts too.
    """
    totals = np.zeros_like(named_so)
    if named_so.all() or not named_so.any():
        return totals
    rows, others = np.flatnonzero(named_so), np.flatnonzero(~named_so)
    parts = np.split(np.where(named_so[:, None], 0, np.nan_to_num(values)), rows)
    since = np.array([(part.sum(axis=0), (part != 0).sum(axis=0)) for part in parts], float)
    above = since.cumsum(axis=0)
    means = above[-1, 0] / np.count_nonzero(~np.isnan(values[others]), axis=0).clip(1)
    for at, row in enumerate(rows):
        for sums, terms in [since[at], above[at], above[-1]] + [(means, 0)] * int(row > others[-1]):
            nearly = np.isclose(values[row], sums, _ROUNDING, 0) | np.isnan(values[row])
            exactly = np.isclose(values[row], sums, atol=0) & (terms > 1)
            totals[row] |= nearly.all() or exactly.any()
    return totals


@np.errstate(over="ignore", invalid="ignore")
def _ends_in_bare_sum(labels: Array, values: Array) -> bool:
    """Whether the last row alone has no label, and is the sum of two or more others."""
    if len(labels) < 3 or labels[-1] not in (None, "") or {None, ""} & set(labels[:-1]):
        return False
    terms = np.nan_to_num(values[:-1].astype(float))
    are_sums = np.isclose(values[-1], terms.sum(axis=0), atol=0) & ((terms != 0).sum(axis=0) > 1)
    return bool(are_sums.all())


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
