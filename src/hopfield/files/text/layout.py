"""How the lines of a text file group into grids, and which of them are headers and labels.

Drawn grids and grids of numbers share this. Each line has a kind, and a file's kinds are one
string, so that `c.rrr.rrr` is a caption above two grids of three rows.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, permutations
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np

from hopfield.core.aliases import Label
from hopfield.core.errors import InputError
from hopfield.core.threads import cached
from hopfield.core.wording import counted
from hopfield.files.sources import line_error
from hopfield.files.text.lines import as_labels

ROW, BLANK, CAPTION = "r", ".", "c"
LABEL_MARK = "label: "
"""What follows this on a line is a label, whatever it looks like."""

Grid: TypeAlias = Sequence[int]
"""The indices of a grid's lines."""

_SIZE_LINE = re.compile(r"\W*(\d|(size|shape|rows|col|width|height|dim)\w*\W+\d)", re.IGNORECASE)
_SIZE = re.compile(r"(?<![\d./-])\d{1,9}(?![\d/:-]|\.\d)")
_DECORATION = re.compile(r"^[#%/;=\s]*((?i:name|label)\s*[:=]\s*)?|[:#=\s]+$")


@dataclass(frozen=True)
class TextLayout:
    """A file's lines and their kinds."""

    path: Path
    lines: Sequence[str]
    kinds: str

    def error(self, index: int, message: str) -> InputError:
        """A complaint about one line."""
        return line_error(self.path, index, message)

    def indices(self, kind: str, start: int = 0, stop: int | None = None) -> list[int]:
        """The lines of one kind."""
        kinds = np.frombuffer(self.kinds[start:stop].encode(), np.uint8)
        found: list[int] = (np.flatnonzero(kinds == ord(kind)) + start).tolist()
        return found

    def with_blanks_as_rows(self, is_row: Callable[[int], bool]) -> Self:
        """A line of only spaces or separators may be a row, as well as a gap between grids."""
        kinds = (
            ROW if kind == BLANK and is_row(at) else kind for at, kind in enumerate(self.kinds)
        )
        return replace(self, kinds="".join(kinds))

    def without(self, index: int) -> Self:
        """The same, with one line taken as blank."""
        return replace(self, kinds=self.kinds[:index] + BLANK + self.kinds[index + 1 :])

    @cached
    def blocks(self) -> list[range]:
        """Each run of rows."""
        return [range(*run.span()) for run in re.finditer(f"{ROW}+", self.kinds)]

    @cached
    def heights(self) -> Counter[int]:
        """How many blocks there are of each height."""
        return Counter(map(len, self.blocks))

    @cached
    def sizes(self) -> list[int]:
        """The numbers of the size header, such as `10 10 7`, or `100` above `5`."""
        first, last = self.blocks[0], self.blocks[-1]
        above = self.indices(CAPTION, 0, first.start)
        if (
            CAPTION in self.kinds[first.stop : last.start]
            and CAPTION not in self.kinds[last.stop :]
        ):
            del above[-1:]  # The first of the labels.
        sizes = self._sizes_in(above)
        return [] if sizes == [len(self.blocks)] else sizes

    def declared_shapes(self) -> Iterator[tuple[int, int]]:
        """Each way to read the size header as the rows and columns of a grid."""
        roots = [math.isqrt(size) for size in self.sizes if math.isqrt(size) ** 2 == size]
        squares = [(side, side) for side in self.sizes + roots]
        return (shape for shape in (*permutations(self.sizes, 2), *squares) if min(shape) > 1)

    def declared_height(self, width: int) -> int | None:
        """The height that a size header gives to grids of `width` that no blank lines part."""
        if len(self.blocks) > 1 or len(self.sizes) < 2:
            return None
        rows = len(self.blocks[0])
        heights = [height for height, columns in self.declared_shapes() if columns == width]
        heights += [cells // width for cells in self.sizes if cells % width == 0]
        fitting = [height for height in heights if height > 1 and rows % height == 0]
        counted_too = [height for height in fitting if rows // height in self.sizes]
        pairs = [height for height in fitting if (height, width) in permutations(self.sizes, 2)]
        both = {height for height in pairs if height in counted_too}
        beside = list(pairwise(self.sizes))
        # Of `3 7 5` above rows of 5, the height is the number next to the width, and before it.
        ranks = {
            height: (height != width, (height, width) not in beside, (width, height) not in beside)
            for height in both or pairs or counted_too
        }
        if width == 1 and len(ranks) > 1:
            message = "has sizes that could be read in two ways; give a pattern's with shape="
            raise self.error(self.kinds.index(CAPTION), message)
        return min(ranks, key=ranks.__getitem__, default=None)

    def grids(self, height: int | None) -> list[Grid]:
        """The rows in grids of `height`; without one, the blocks, which must be of one height."""
        if height is None:
            usual = self.heights.most_common(1)[0][0]
            for block in self.blocks:
                if len(block) != usual:
                    raise self.error(
                        block.start,
                        f"this grid has {counted(len(block), 'row')}, but others have {usual}; "
                        "mend it, or give the grids' size with shape=",
                    )
            return list(self.blocks)
        grids: list[Grid] = []
        rows: list[int] = []
        for block in self.blocks:
            if rows and len(rows) + len(block) > height:
                break
            rows += block
            if len(rows) % height == 0:
                grids += [rows[at : at + height] for at in range(0, len(rows), height)]
                rows = []
        if rows:
            raise self.error(
                rows[0], f"this grid has {counted(len(rows), 'row')}, but the shape has {height}"
            )
        return grids

    def labels(
        self, grids: Sequence[Grid], width: int, place: str | None
    ) -> tuple[list[Label] | None, bool]:
        """The caption by each grid, and whether it comes after the grid."""
        if place == "none" or CAPTION not in self.kinds:
            return None, False
        starts, stops = [grid[0] for grid in grids], [grid[-1] + 1 for grid in grids]
        gaps = list(zip([0, *stops], [*starts, len(self.kinds)], strict=True))
        for gap in [] if place else gaps[1:-1]:
            self._refuse_header(*gap, len(grids[0]), width)
        above = [self.kinds.rfind(CAPTION, *gap) for gap in gaps[:-1]]
        below = [self.kinds.find(CAPTION, *gap) for gap in gaps[1:]]
        if above[0] >= 0 and place != "first" and self._is_header(above[0], grids, below[-1] >= 0):
            above[0] = -1
        after = place == "last" if place else self._come_after(grids, above, below)
        captions = [self.lines[at] if at >= 0 else "" for at in (below if after else above)]
        is_sure = place or any(caption.startswith(LABEL_MARK) for caption in captions)
        if not is_sure and len(grids) > 1 and not any(captions[:-1] if after else captions[1:]):
            return None, False
        return as_labels(list(map(_label_in, captions))), after

    def _refuse_header(self, start: int, stop: int, height: int, width: int) -> None:
        """Between grids, lines that give their size start another file, and are no labels."""
        captions = self.indices(CAPTION, start, stop)
        sizes = self._sizes_in(captions)
        if len(sizes) > 1 and (
            height * width in sizes or Counter(sizes) >= Counter([height, width])
        ):
            raise self.error(
                captions[0],
                'is a second size header; remove it, or pass over all such with labels="none"',
            )

    def _sizes_in(self, captions: list[int]) -> list[int]:
        lines = [self.lines[at] for at in captions if _SIZE_LINE.match(self.lines[at])]
        return [int(size) for line in lines for size in _SIZE.findall(line)][:6]

    def _is_header(self, at: int, grids: Sequence[Grid], ends_in_caption: bool) -> bool:
        """Whether the caption above the first grid gives sizes, and is no label."""
        line = self.lines[at]
        if not _SIZE_LINE.match(line) or not (ends_in_caption or len(grids) == 1):
            return False
        if not (text := _DECORATION.sub("", line[:200])).isdecimal():
            return True
        return int(text) == len(grids) if ends_in_caption else int(text) == len(grids[0])

    def _come_after(self, grids: Sequence[Grid], above: list[int], below: list[int]) -> bool:
        """With a caption at both ends of the file, the labels are those that touch their grids."""
        if above[0] < 0 or below[-1] < 0:
            return below[-1] >= 0
        touch_above = sum(0 <= at == grid[0] - 1 for grid, at in zip(grids, above, strict=True))
        touch_below = sum(at == grid[-1] + 1 for grid, at in zip(grids, below, strict=True))
        if touch_above == touch_below and any(at >= 0 for at in above[1:]):
            raise self.error(
                above[0],
                "the labels could belong to the grids below them or above them; "
                'say where they come with labels="first" or labels="last"',
            )
        return touch_below > touch_above


def _label_in(caption: str) -> str:
    if caption.startswith(LABEL_MARK):
        return caption.removeprefix(LABEL_MARK).strip()
    return _DECORATION.sub("", caption[:200])
