"""The picture that a memory or a result shows in a notebook."""

import io
import textwrap

from matplotlib import pyplot

from hopfield.memory.memory import Memory
from hopfield.memory.result import Result
from hopfield.plot.connections import weights
from hopfield.plot.recalls import recall
from hopfield.plot.sheets import patterns

_LETTERS_AN_INCH = 13


def thumbnail(shown: Memory | Result) -> bytes | None:
    """A PNG, under the object's `repr`. None for an empty batch or memory."""
    if isinstance(shown, Result):
        if shown.is_batch and not len(shown):
            return None
        figure = recall(shown)
    elif shown.snapshot.is_empty:
        return None
    else:
        figure = patterns(shown) if shown.count else weights(shown)
    heading = textwrap.fill(repr(shown), max(60, int(_LETTERS_AN_INCH * figure.get_figwidth())))
    figure.text(0, 1.01, heading, va="bottom", size=9, family="monospace", parse_math=False)
    figure.savefig(png := io.BytesIO(), format="png", dpi=80, bbox_inches="tight")
    pyplot.close(figure)
    return png.getvalue()
