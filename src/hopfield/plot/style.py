"""What all pictures share: colours, figures, and keeping users' text as text.

The colours are Okabe and Ito's (2008), which readers with any colour blindness can tell apart.
"""

import textwrap
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from hopfield.core.aliases import Array, FilePath
from hopfield.core.errors import InputError
from hopfield.core.options import known_options
from hopfield.core.wording import printable
from hopfield.saving.atomic import replacing

BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW = COLORS = (
    *("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442"),
)
INK, PAPER, GREY = "#1A1A1A", "#FFFFFF", "#8C8C8C"
UNKNOWN = SKY
DIVERGING = "RdBu_r"
DPI = 150


class OwnLayout(ConstrainedLayoutEngine):
    """Marks a figure that the library made, and so may resize."""


def new_figure(width: float = 6.0, height: float = 4.0) -> Figure:
    """An empty figure, in inches, which `pyplot.show()` will show."""
    layout = OwnLayout(h_pad=0.08, w_pad=0.06)
    return pyplot.figure(figsize=(width, height), layout=layout)


def figure_and_axes(
    ax: Axes | None = None, width: float = 6.0, height: float = 4.0
) -> tuple[Figure, Axes]:
    """The user's axes, or new ones with no top and right border."""
    figure, (ax,) = figure_and_panels(ax, 1, 1, width, height)
    return figure, ax


def figure_and_panels(
    ax: Axes | None, count: int, columns: int, width: float, height: float
) -> tuple[Figure, list[Axes]]:
    """As `figure_and_axes`, but a new figure has `count` panels, in rows of `columns`."""
    if ax is not None:
        return ax.figure.figure, [ax]
    figure, rows = new_figure(width, height), -(-count // columns)
    for place in range(count):
        figure.add_subplot(rows, columns, place + 1).spines[["top", "right"]].set_visible(False)
    return figure, figure.axes


def plain(text: object, longest: int = 40) -> str:
    """Users' text, shortened, in a form that Matplotlib will not read as mathtext."""
    shown = printable(text)
    shown = shown if len(shown) <= longest else shown[: longest - 1] + "…"
    return shown.replace("$", r"\$")


def number(value: float, digits: int = 3) -> str:
    """A few digits, with a true minus sign."""
    return f"{value + 0.0:.{digits}g}".replace("-", "\N{MINUS SIGN}")


def arrow(
    ax: Axes, start: Any, end: Any, bend: float, sides: tuple[int, int] | None = None, **style: Any
) -> None:
    """An arrow between two artists: rim to rim, or from and to their left (0) or right (1)."""
    leaves, arrives = sides or (0.5, 0.5)
    rims = {} if sides else {"patchA": start, "patchB": end}
    shape = {"arrowstyle": "-|>", "connectionstyle": f"arc3,rad={bend}", "shrinkA": 3, "shrinkB": 3}
    ax.annotate("", (arrives, 0.5), (leaves, 0.5), end, start, shape | rims | style, zorder=2)


@known_options
def picture_format(path: FilePath) -> str:
    """Check a picture's file name. Call it early, to refuse a bad one before the work.

    Args:
        path: a name that ends in .png, .svg, .pdf or another suffix that Matplotlib writes.

    Returns:
        The format that the suffix names.

    Example:
        >>> hf.plot.picture_format("recall.PNG")
        'png'
    """
    suffix = Path(path).suffix[1:].lower()
    if suffix not in FigureCanvasBase.get_supported_filetypes().keys() - {"pgf"}:
        raise InputError(f"{path}: not a name for a picture; end it with .png, .svg or .pdf")
    return suffix


def save_figure(figure: Figure, path: FilePath, **options: Any) -> None:
    """Write a figure, and close it. If the writing fails, an older file stays whole.

    Args:
        figure: any Matplotlib figure.
        path: the file to write or replace, whose suffix names the format.
        options: passed on to Matplotlib's `savefig`; `dpi` is 150 by default.

    Example:
        >>> hf.plot.save_figure(hf.plot.patterns(np.eye(4)), "diagonal.svg")
    """
    with replacing(path) as file:
        figure.savefig(file, format=picture_format(path), **{"dpi": DPI, **options})
    pyplot.close(figure)


LINE_HEIGHT = 1.25 / 72
"""In inches, for each point of font size."""

_MARGIN = 0.1
_SMALL_WIDTH, _CAPITAL_WIDTH = 0.65, 1.0
"""Of the font size: a little over the mean width of a letter, and that of the widest capital."""


def fit_titles(figure: Figure) -> Figure:
    """Break each title into lines as wide as its panel, and make the figure taller by as much.

    Call it last. A figure of the user's own is left as it is.
    """
    if not isinstance(figure.get_layout_engine(), OwnLayout):
        return figure
    width, height = figure.get_size_inches()
    rows: dict[int, float] = {}
    for ax in figure.axes:
        if ax.get_title() and (place := ax.get_subplotspec()):
            row = place.rowspan.start
            rows[row] = max(rows.get(row, 0), _wrap(ax.title, _share(ax) * width))
    for ax in figure.axes:
        # The layout misjudges a tall title above a picture that does not fill its panel.
        if (place := ax.get_subplotspec()) and rows.get(place.rowspan.start):
            ax.set_anchor("N")
    above = sum(_wrap(title, width) for title in figure.texts)
    figure.set_size_inches(width, height + above + sum(rows.values()))
    return figure


def wrapped(text: str, inches: float, size: float) -> str:
    """`text` in lines of about this width, at this font size. An escaped dollar stays whole."""
    width = _CAPITAL_WIDTH if 4 * sum(map(str.isupper, text)) > len(text) else _SMALL_WIDTH
    width *= 1 + sum(unicodedata.east_asian_width(each) in "WF" for each in text) / (len(text) or 1)
    letters = max(int(72 * inches / (width * size)), 1)
    paragraphs = text.replace("\\$", "$").split("\n")
    return "\n".join(textwrap.fill(each, letters) for each in paragraphs).replace("$", "\\$")


def _wrap(title: Text, inches: float) -> float:
    """Returns the height that the new lines add, in inches."""
    before, size = title.get_text(), float(title.get_fontsize())
    title.set_text(after := wrapped(before, 0.96 * inches - _MARGIN, size))
    return (after.count("\n") - before.count("\n")) * size * LINE_HEIGHT


def _share(ax: Axes) -> float:
    """The part of the figure's width that a panel has."""
    place = ax.get_subplotspec()
    assert place is not None
    widths = np.asarray(place.get_gridspec().get_width_ratios())
    share = widths[place.colspan].sum() / widths.sum()
    # Tick labels and a colour bar push the title off the middle.
    return float(share * (0.7 if ax.axison else 1))


def along_arc(start: Any, end: Any, bend: float, share: Any) -> Array:
    """The point, or a column of points, that share of the way along an arc."""
    span = np.subtract(end, start)
    return np.asarray(start + share * span + 2 * share * (1 - share) * bend * span[::-1] * (1, -1))


def label_arc(ax: Axes, point: Array, text: str, **style: Any) -> None:
    """Write on an arc, at a point from `along_arc`."""
    box = {"facecolor": PAPER, "edgecolor": "none", "pad": 1}
    ax.text(point[0], point[1], text, ha="center", va="center", bbox=box, **style)
