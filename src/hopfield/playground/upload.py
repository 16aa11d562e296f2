"""An image file as a picture for the board: its ink, or its shades where the model keeps them."""

import base64
import io
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from hopfield.core.aliases import Array
from hopfield.core.errors import InputError, LimitError
from hopfield.files.images.binarization import as_drawing, binarized, luminance
from hopfield.files.images.codec import quietly, read_frames, white
from hopfield.files.images.resizing import ImageBatch, resized_ink, resized_levels
from hopfield.playground.grid import Grid, encode_signed
from hopfield.restoring.outlines import is_drawing

_THIN = 1 / 3
"""Lines that cover less of their cells than this would fade if each cell were a mean."""
_STUDIED_SIZE = 64, 64


def file_bytes(question: dict[str, Any]) -> bytes:
    """The file that a question brings, as base64 in `data`."""
    try:
        return base64.b64decode(question["data"], validate=True)
    except (KeyError, TypeError, ValueError):
        raise InputError("a file must come as base64; reload the page") from None


def fitted(data: bytes, grid: Grid, keep_shades: bool) -> str:
    """The image in `data` on a memory's own grid.

    A photograph fills the board, as `resize=` makes it do. A drawing keeps its thin lines, and on a
    board of ink its proportions.
    """
    levels, board = _levels(data), (grid.rows, grid.columns)
    on = (as_drawing(levels) or binarized(levels)).on
    ink, shades = resized_ink(on, board), resized_levels(levels, board) / white(levels)
    if is_thin := ink.any() and np.median(resized_levels(1.0 * on, board)[ink]) < _THIN:
        shades[ink] = np.median(levels[on], axis=0) / white(levels)
    grey = shades if shades.ndim == 2 else luminance(shades)
    studied = np.atleast_3d(resized_levels(levels, _STUDIED_SIZE))
    if grid.channels > 1:
        shares: Array = np.ones((*board, grid.channels))
        shares[..., :3] = np.atleast_3d(shades)
    elif grid.grey:
        shares = grey
    elif is_thin or as_drawing(levels) or is_drawing(studied):
        framing = ImageBatch(resize=None, binary=True, fit=board, any_proportions=True)
        shares = framing.add(Path(), "", [levels]).drawings[0].on
    else:
        shares = 1 - grey if keep_shades else ink
    cells = shares.ravel()[: grid.size]
    return encode_signed((cells if keep_shades else cells > 0.5) * 2.0 - 1)


def _levels(data: bytes) -> Array:
    """The first frame, on white paper. Where white ink would vanish on that, its opacity is ink."""
    try:
        with quietly():
            format, (levels, *_) = read_frames(io.BytesIO(data), "the file")
    except LimitError:
        raise
    except InputError:
        raise InputError(
            "that file is not an image, or is damaged; use a PNG, JPEG, GIF, BMP, TIFF or WebP"
        ) from None
    if format not in ("PNG", "GIF", "WEBP") or levels.min() < white(levels):
        return levels
    opacity = np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"))[..., 3]
    return levels if opacity.all() else ~opacity
