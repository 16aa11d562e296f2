"""What an experiment returns: its tables, its settings and its figure."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from hopfield.core.aliases import Array, FilePath, Floats
from hopfield.core.options import known_options
from hopfield.core.threads import cached
from hopfield.core.wording import counted, printable
from hopfield.experiments.design import POINT_COLUMNS, Design
from hopfield.experiments.folder import FIGURES, HALFWAY, TABLE, claimed
from hopfield.experiments.measures import Tally
from hopfield.files.text.lines import write_csv
from hopfield.saving.atomic import writing_together

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ColumnDict: TypeAlias = dict[str, Array]

SCANNED = {"capacity": "load", "basins": "noise", "phase": "temperature"}


class Experiment:
    """The results of `capacity`, `basins` or `phase_diagram`. `print` it for a summary.

    A probe is retrieved if its final state s is enough like its pattern x. For unbiased random
    patterns the measure is the overlap, the mean of s x. Biased patterns and the user's own overlap
    by chance, so for them it is the correlation of s and x, which the table then has too.

    Args:
        design, tallies: the checked settings, and each point's sums, which the experiments supply.

    Attributes:
        table: a column for each name, and a row for each point. `pandas.DataFrame` takes it.
        scanned: the column that each curve runs along: "load", "noise" or "temperature".

    Example:
        >>> found = hf.experiments.capacity(100, [0.02, 0.5], trials=5)
        >>> found.scanned, found.halfway["load"].tolist()
        ('load', [0.26])
    """

    def __init__(self, design: Design, tallies: list[Tally]) -> None:
        self.design, self.scanned = design, SCANNED[design.experiment]
        probes = design.setups[0].probes
        found = [tally.statistics(probes) for tally in tallies]
        rows = [(*point, *own.values()) for point, own in zip(design.points(), found, strict=True)]
        self.table = _table((*POINT_COLUMNS, *found[0]), rows)

    @property
    def settings(self) -> dict[str, Any]:
        """All that the results depend on, with the seed and the library's version."""
        return self.design.settings()

    @cached
    def halfway(self) -> ColumnDict:
        """For each curve, the load, noise or temperature at which half the probes are retrieved.

        `_low` and `_high` are where the ends of the confidence intervals cross. A value is NaN
        if the crossing lies outside the scan.
        """
        ends = ("", "_low", "_high")
        rows = [
            (
                *(curve[name][0].item() for name in self._fixed),
                *(_crossing(curve[self.scanned], curve["retrieved" + end]) for end in ends),
            )
            for curve in self.curves()
        ]
        return _table((*self._fixed, *(self.scanned + end for end in ends)), rows)

    def curves(self) -> Iterator[ColumnDict]:
        """The table in parts, within each of which only the scanned value changes.

        Example:
            >>> found = hf.experiments.capacity([50, 100], [0.02, 0.5], trials=2)
            >>> [curve["size"].tolist() for curve in found.curves()]
            [[50, 50], [100, 100]]
        """
        groups: dict[tuple[Any, ...], list[int]] = {}
        for row, key in enumerate(zip(*(self.table[name] for name in self._fixed), strict=True)):
            groups.setdefault(key, []).append(row)
        for rows in groups.values():
            yield {name: column[rows] for name, column in self.table.items()}

    @known_options
    def plot(self, ax: "Axes | None" = None, measure: str | None = None) -> "Figure":
        """Draw the results, with the theory over the data where there is one.

        Args:
            ax: the axes to draw on; by default, those of a new figure.
            measure: "retrieved", "overlap" or, if the table has it, "correlation" draws that
                alone. "capacity" draws the patterns held against the size, with a line for each
                model. That is the default where `capacity` had several sizes and several models.

        Returns:
            The Matplotlib figure.

        Example:
            >>> figure = hf.experiments.capacity(100, [0.02, 0.5], trials=5).plot(measure="overlap")
        """
        from hopfield.experiments.figures import draw

        return draw(self, ax, measure)

    @known_options
    def save(self, folder: FilePath) -> None:
        """Write the settings, the tables and the figure.

        Args:
            folder: where to. One that holds results from other settings is refused, and left alone.

        Example:
            >>> hf.experiments.capacity(100, [0.02, 0.5], trials=5).save("capacity")
        """
        from hopfield.plot.style import save_figure

        with claimed(folder, self.design.saved_settings), writing_together():
            for name, table in ((TABLE, self.table), (HALFWAY, self.halfway)):
                write_csv(Path(folder, name), _rows(table, missing=""))
            figure = self.plot()
            for name in FIGURES:
                save_figure(figure, Path(folder, name))

    def __str__(self) -> str:
        rows = [list(map(_shown, row)) for row in _rows(self.halfway, missing="-")]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        if any("-" in row[-3:] for row in rows):
            lines.append("(-: not within this scan; widen it, or run more trials)")
        return "\n".join([f"The {self.scanned} at which half the probes are retrieved:", *lines])

    def __repr__(self) -> str:
        points, trials = len(self.table["model"]), counted(self.design.trials, "trial")
        return f"<Experiment: {self.design.experiment}, {counted(points, 'point')} of {trials}>"

    @property
    def _fixed(self) -> tuple[str, ...]:
        moving = {self.scanned, "temperature", "count" if self.scanned == "load" else ""}
        return tuple(name for name in POINT_COLUMNS if name not in moving)


def _crossing(steps: Floats, shares: Floats) -> float:
    """Where the share last falls through one half, by linear interpolation."""
    above = np.flatnonzero(shares >= 0.5)
    if not len(above) or (last := above[-1]) == len(shares) - 1:
        return math.nan
    pair = [last + 1, last]
    return round(float(np.interp(0.5, shares[pair], steps[pair])), 6)


def _table(names: tuple[str, ...], rows: list[tuple[Any, ...]]) -> ColumnDict:
    return dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))


def _rows(table: ColumnDict, missing: str) -> Iterator[list[Any]]:
    yield list(table)
    for row in zip(*(column.tolist() for column in table.values()), strict=True):
        cells = (printable(value) if isinstance(value, str) else value for value in row)
        yield [missing if cell != cell else cell for cell in cells]


def _shown(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else printable(value)
