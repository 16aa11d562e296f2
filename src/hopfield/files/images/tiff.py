"""The pages of a TIFF file, through tifffile, as levels with 0 for black and any opacity last."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO, Any

import numpy as np

from hopfield.core.aliases import Array, FilePath
from hopfield.files.opening import require_small

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")

_PREMULTIPLIED = 1
_MIRRORED_ACROSS, _MIRRORED_DOWN = (2, 3, 6, 7), (3, 4, 7, 8)


def tiff_frames(file: IO[bytes], name: FilePath, allow: Callable[[int], None]) -> Iterator[Array]:
    """Each picture but the thumbnails, upright. `allow` sees its number of pixels beforehand."""
    import tifffile

    file.seek(0)
    tiff: Any = tifffile.TiffFile(file, name="picture")
    pages = [page for page in tiff.pages if not page.is_reduced] or [tiff.pages[0]]
    # ImageJ, and tifffile when it is asked to, give a page to only the first picture of a stack.
    declared = (tiff.imagej_metadata or {}).get("images", 0)
    is_cut = declared > len(tiff.pages) or any('"truncated"' in p.description for p in pages)
    stacks = {
        one.keyframe.offset: one for one in (tiff.series if is_cut else []) if one.is_truncated
    }
    if declared > len(tiff.pages) and not stacks:
        raise EOFError("pictures are missing")
    for page in pages:
        allow(page.size // min(page.samplesperpixel, 4))
        turn = page.tags.valueof("Orientation", 1)
        require_small((stack := stacks.get(page.offset, page)).nbytes, name)
        # The axes are pages, planes, depth, height, width and samples. Planes or samples is 1.
        cells = stack.asarray(maxworkers=1).reshape(-1, *page.shaped)
        for planes in chain.from_iterable(np.moveaxis(cells, 1, 4)):
            yield from _pictures(upright(planes.reshape(*planes.shape[:2], -1), turn), page)
    file.seek(tiff.pages.next_page_offset)
    if file.read(4) != bytes(4):
        raise EOFError("pages are missing")


def upright(levels: Array, turn: Any) -> Array:
    """A picture as the tag Orientation, of TIFF and EXIF, says that it is to be shown."""
    down, across = (-1 if turn in tags else 1 for tags in (_MIRRORED_DOWN, _MIRRORED_ACROSS))
    return (levels.swapaxes(0, 1) if turn in range(5, 9) else levels)[::down, ::across]


def _pictures(samples: Array, page: Any) -> Iterator[Array]:
    """One picture, and one more for each extra channel that is not its opacity."""
    space = page.photometric.name
    if space == "YCBCR" and "JPEG" in page.compression.name:
        space = "RGB"  # The decoder has converted it.
    counts = {"MINISBLACK": 1, "MINISWHITE": 1, "PALETTE": 1, "RGB": 3, "SEPARATED": 4}
    if space not in counts:
        raise ValueError(f"its colours are {space}, and not RGB, CMYK or grey")
    levels, full = _in_full_range(samples, page.bitspersample)
    colours, extra = levels[..., : counts[space]], levels[..., counts[space] :]
    if space == "PALETTE":
        # Its 16 bits are nearly always 8, shifted up or not.
        palette = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        colours = palette.astype(np.uint8)[samples[..., 0].astype(np.intp)]
    elif space == "MINISWHITE":
        colours = full - colours if levels.dtype.kind == "u" else -colours
    elif space == "SEPARATED":
        light = (full - colours[..., :3]) * (1 - colours[..., 3:] / full)
        colours = light.round(0 if full > 1 else 9).astype(levels.dtype)
    if extra.size and page.extrasamples and page.extrasamples[0]:
        opacity, extra = extra[..., :1], extra[..., 1:]
        if page.extrasamples[0] == _PREMULTIPLIED:
            colours = np.minimum(colours, opacity) + (full - opacity)
        elif levels.dtype.kind == "f":
            colours = colours * opacity + (1 - opacity)
        else:
            colours = np.concatenate([colours, opacity], axis=2)
    yield np.ascontiguousarray(colours)
    yield from np.moveaxis(extra, 2, 0)


def _in_full_range(samples: Array, bits: int) -> tuple[Array, int]:
    """Unsigned samples in 8 or 16 bits, and others as reals of the same value; and white."""
    if samples.dtype.kind not in "bu" or samples.itemsize > 2:
        return samples.astype(np.result_type(samples, np.float32), casting="same_kind"), 1
    dtype = np.dtype(f"u{samples.itemsize}")
    full = int(np.iinfo(dtype).max)
    if bits == 1:
        samples = samples * dtype.type(full)
    elif bits != 8 * dtype.itemsize:
        samples = np.rint(samples * (full / (2**bits - 1)))
    return samples.astype(dtype, copy=False), full
