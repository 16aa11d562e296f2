"""What a block of numbers is, where nothing in its file says: a picture, patterns or weights."""

from collections import Counter

from hopfield.core.aliases import Shape
from hopfield.core.errors import InputError
from hopfield.core.progress import log
from hopfield.core.wording import describe_shape
from hopfield.files.arrays.containers import may_count_last
from hopfield.files.common.interface import AmbiguousShapeError, Source, is_grid, may_be_stacked
from hopfield.files.images.codec import PictureStyle
from hopfield.patterns.coding import is_binary


def arranged(sources: list[Source], any_size: bool) -> list[Source]:
    """The files' patterns when no shape is given. With `any_size`, they will be scaled to one.

    Files that each hold a block are as blocks between blank lines: if two agree, each is a picture.
    """
    for source in sources:
        if not (source.drawn or source.literal or isinstance(source.style, PictureStyle)):
            _refuse_weights(source)
    if not any(source.bare for source in sources):
        return sources
    blocks = [_block(source) for source in sources]
    sizes = Counter(
        block or source.values.shape[1:] for block, source in zip(blocks, sources, strict=True)
    )
    if any(block and (len(sources) if any_size else sizes[block]) > 1 for block in blocks):
        log.info("read each file's block as one picture; for a pattern a row, give shape=")
        sources = [
            source._replace(values=source.values[None], bare=False, columns=None)
            if block
            else source
            for block, source in zip(blocks, sources, strict=True)
        ]
    for source in sources:
        if source.bare:
            _refuse_doubt(source)
    return sources


def _block(source: Source) -> Shape | None:
    """The shape of the one picture, grey or in colour, that a file may be."""
    shape = source.values.shape
    is_picture = source.bare and (len(shape) == 2 or _is_colour(source))
    return shape if is_picture and is_grid(*shape[:2]) else None


def _is_colour(source: Source) -> bool:
    return source.values.shape[2:] in ((3,), (4,)) and not is_binary(source.values)


def _refuse_doubt(source: Source) -> None:
    shape = source.values.shape
    is_square = len(shape) == 2 and shape[0] == shape[1]
    if may_count_last(source) and not _is_colour(source):
        other = f"shape={shape[:-1]} for {shape[-1]} of {describe_shape(shape[:-1])}"
    elif (_block(source) and (is_square or len(shape) > 2)) or may_count_last(source):
        other = f"shape={shape} for one picture"
    elif may_be_stacked(source.values) and not source.gap:
        other = f"shape={shape} for one picture (or the size of each, for several)"
    else:
        return
    weights = "; for weights, use from_weights=" * is_square
    error = AmbiguousShapeError(
        f"{source.path}: a block of {describe_shape(shape)} could be read in two ways; give "
        f"{other}, or shape={shape[1:]} for {shape[0]} of {describe_shape(shape[1:])}{weights}"
    )
    error.rows = shape
    raise error


def _refuse_weights(source: Source) -> None:
    rows = source.values[0] if len(source.values) == 1 else source.values
    if rows.ndim != 2 or not 2 < len(rows) == rows.shape[1]:
        return
    if (rows.diagonal() == rows[0, 0]).all() and (rows == rows.T).all() and not is_binary(rows):
        raise InputError(
            f"{source.path}: a symmetric matrix with a constant diagonal looks like weights; "
            f"store it with from_weights=, or give shape={rows.shape[1:]} if its rows are patterns"
        )
