"""Image files to arrays of levels and back.

Levels are as the file has them: 0 is black, grey has no channel axis, and colour has three
channels. What is transparent is white.
"""

import io
import logging
import math
import re
import struct
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError

from hopfield.core.aliases import Array, FilePath, Label
from hopfield.core.errors import InputError, LimitError
from hopfield.core.progress import log
from hopfield.core.wording import describe_shape
from hopfield.files.opening import MAX_UNPACKED, decoding, require_small
from hopfield.files.sources import NoDataError

MAX_PIXELS = 64_000_000
SUFFIXES = {
    **{".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".gif": "GIF", ".bmp": "BMP"},
    **{".pbm": "PPM", ".pgm": "PPM", ".ppm": "PPM", ".pnm": "PPM"},
    **{".tif": "TIFF", ".tiff": "TIFF", ".webp": "WEBP"},
}
_BY_PILLOW = ("JPEG", "PNG", "GIF", "WEBP", "BMP")
"""Pillow knows more, but some of those it hands to other programs."""
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PREMULTIPLIED = 1
_MIRRORED_ACROSS, _MIRRORED_DOWN = (2, 3, 6, 7), (3, 4, 7, 8)
NETPBM_SUFFIXES = (".pbm", ".pgm", ".ppm")
"""Bits, greys and colours. Each holds all that those before it do."""
_NUMBER = rb"(?:\s|#[^\r\n]*+)++(\d{1,10})"
_NETPBM_HEADER = re.compile(
    rb"\s*P(?:([14])%b|([2356])%b)(?:#[^\r\n]*)?\s" % (_NUMBER * 2, _NUMBER * 3)
).match
_NETPBM_TEXT = re.compile(rb"(?:[^P#]++|#[^\r\n]*+)*+").match
_NETPBM_COMMENT = re.compile(rb"#[^\r\n]*")

_IGNORE_PILLOW = ("ignore", None, Warning, re.compile(r"PIL\b"), 0)
# libpng remarks on colour profiles, which play no part here. An application's handlers still hear.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())
_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"lossless": True},
}


class PictureStyle(NamedTuple):
    """An image format, and the colours of a picture that has two."""

    format: str
    ink: Array | None = None
    paper: Array | None = None

    def encode(self, values: Array, labels: list[Label] | None) -> bytes:
        """One picture, or several as frames."""
        file = io.BytesIO()
        is_deep_colour = values.dtype == np.uint16 and values.shape[3:] == (3,)
        if is_deep_colour and self.format == "PNG":  # Pillow has no such mode.
            return bytes(imagecodecs.png_encode(np.ascontiguousarray(values[0])))
        if is_deep_colour and self.format == "TIFF":
            from tifffile import imwrite

            imwrite(file, np.ma.getdata(values), photometric="rgb", metadata=None)
            return file.getvalue()
        first, *others = (self._image(pattern) for pattern in values)
        frames = {"save_all": True, "append_images": others} if others else {}
        first.save(file, self.format, **frames, **_OPTIONS.get(self.format, {}))
        return file.getvalue()

    def _image(self, pattern: Array) -> Image.Image:
        levels = np.atleast_2d(np.ma.getdata(pattern))
        if levels.shape[2:] not in ((), (1,), (3,), (4,)):
            raise InputError(
                f"a pattern of {describe_shape(pattern.shape)} is no picture; write .csv or .npy"
            )
        unknown = np.atleast_2d(np.ma.getmaskarray(pattern)) | np.isnan(levels)
        if levels.dtype == bool:
            if levels.ndim == 2 and self._is_black_on_white and not unknown.any():
                return Image.fromarray(~levels)
            coloured = levels.ndim == 2 and self.ink is not None and self.paper is not None
            ink, paper = (self.ink, self.paper) if coloured else (np.uint8(0), np.uint8(255))
            levels = np.array([paper, ink])[levels.astype(np.uint8)]
        levels = self._in_depth(levels)
        if unknown.any():
            levels = levels.copy()
            levels[unknown] = white(levels) // 2
        return Image.fromarray(levels[..., 0] if levels.shape[2:] == (1,) else levels)

    @property
    def _is_black_on_white(self) -> bool:
        if self.ink is None or self.paper is None:
            return True
        return not self.ink.any() and bool((self.paper == 255).all())

    def _in_depth(self, levels: Array) -> Array:
        """8 bits, or 16 where the format has them."""
        if levels.dtype not in (np.uint8, np.uint16):
            if self.format == "TIFF" and levels.ndim == 2:
                return levels.astype(np.float32)
            return as_levels(levels)
        if levels.dtype == np.uint16 and (
            levels.ndim > 2 or self.format not in ("PNG", "TIFF", "PPM")
        ):
            log.info("wrote a 16-bit picture with 8 bits; .png keeps all 16")
            return in_depth(levels, np.dtype(np.uint8))
        return levels


def white(levels: Array) -> float:
    """The level of white."""
    return int(np.iinfo(levels.dtype).max) if levels.dtype.kind == "u" else 1.0


def in_depth(levels: Array, dtype: np.dtype[Any]) -> Array:
    """The same shades in another bit depth."""
    if levels.dtype == dtype or "f" in (levels.dtype.kind, dtype.kind):
        return levels
    return np.rint(levels * (np.iinfo(dtype).max / white(levels))).astype(dtype)


def as_levels(values: Array) -> Array:
    """Real numbers in 8 bits: 0 to 1 and 0 to 255 as usual, and others over their own range."""
    known = np.nan_to_num(values.astype(np.float64))
    low, high = known.min(), known.max()
    if low >= 0 and high <= 255:
        low, high = 0, 1 if high <= 1 and values.dtype.kind == "f" else 255
    return np.asarray(np.rint((known - low) * (255 / (high - low or 1))), np.uint8)


@contextmanager
def quietly() -> Iterator[None]:
    """Pillow warns of huge pictures, which are refused here, and of odd metadata.

    `warnings.catch_warnings` would undo what other threads do to the filters meanwhile.
    """
    filters: Any = warnings.filters
    filters.insert(0, _IGNORE_PILLOW)
    try:
        yield
    finally:
        with suppress(ValueError):  # The filters were reset.
            filters.remove(_IGNORE_PILLOW)


def read_frames(file: IO[bytes], name: FilePath, as_text: bool = False) -> tuple[str, list[Array]]:
    """A picture's format, and the levels of each of its frames, upright.

    With `as_text`, the file may be a table that starts with the label `P1` or `BM`, as PBM and BMP
    files do, so those are not tried.
    """
    with decoding(name, "picture"):
        try:
            format, decoded = _decoded(file, name, as_text)
            frames, size = [], 0
            for levels in decoded:
                frames.append(_plain(levels))
                require_small(size := size + levels.nbytes, name)
        except UnidentifiedImageError:
            raise NoDataError(f"{name}: not a picture") from None
        except Image.DecompressionBombError:
            raise LimitError(
                f"{name}: has more than {MAX_PIXELS:,} pixels, the limit; scale it down"
            ) from None
    return format, frames


def _decoded(file: IO[bytes], name: FilePath, as_text: bool) -> tuple[str, Iterable[Array]]:
    start = file.read(4096)
    if start.startswith(_TIFF_SIGNATURES):
        return "TIFF", _tiff_frames(file, name)
    if not as_text and _NETPBM_HEADER(start):
        return "PPM", _netpbm_frames(start + file.read(MAX_UNPACKED))
    # Pillow is slower, and keeps only 8 bits of a colour. It alone reads animations and EXIF.
    data = start + file.read(MAX_UNPACKED) if start.startswith(b"\x89PNG") else b""
    if data and b"acTL" not in data[: data.find(b"IDAT")]:
        _allow(math.prod(struct.unpack_from(">2I", data, 16)))
        turn = _turn(Image.open(file)) if b"eXIf" in data or b"type exif" in data else 1
        return "PNG", [_upright(imagecodecs.png_decode(data), turn)]
    image = Image.open(file, formats=_BY_PILLOW[: -1 if as_text else None])
    if image.format == "MPO":  # A camera's JPEG, whose further frames are previews.
        return "JPEG", [_levels(image)]
    return str(image.format), map(_levels, ImageSequence.Iterator(image))


def _allow(pixels: int) -> None:
    if pixels > MAX_PIXELS:
        raise Image.DecompressionBombError
    if not pixels:
        raise ValueError("it has no pixels")


def _plain(levels: Array) -> Array:
    """With no opacity, and with no channel axis unless it has colour."""
    if levels.dtype.kind not in "uf" or (levels.dtype.kind == "f" and np.isinf(levels).any()):
        raise ValueError("its levels are not finite, real numbers")
    if levels.ndim == 3 and levels.shape[2] in (2, 4):
        levels = _over_white(levels)
    channels = np.moveaxis(levels, 2, 0) if levels.ndim == 3 else [levels]
    is_grey = all((channel == channels[0]).all() for channel in channels[1:])
    return np.ascontiguousarray(channels[0]) if is_grey else levels


def _levels(image: Image.Image) -> Array:
    _allow(math.prod(image.size))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    is_plain = image.mode == mode or (mode == "RGB" and image.mode in ("L", "I;16"))
    return _upright(np.asarray(image if is_plain else image.convert(mode)), _turn(image))


def _turn(image: Image.Image) -> Any:
    return image.getexif().get(ExifTags.Base.Orientation)


def _over_white(levels: Array) -> Array:
    full = int(white(levels))
    colours, opacity = levels[..., :-1], levels[..., -1:]
    if opacity.min() == full:
        return colours
    darkness = (full - colours).astype(np.uint32) * opacity
    if not darkness.any():
        # A white drawing would vanish, so it is read as ink.
        return np.asarray(full - opacity, levels.dtype)
    return np.asarray(full - (darkness + full // 2) // full, levels.dtype)


def _tiff_frames(file: IO[bytes], name: FilePath) -> Iterator[Array]:
    """Each picture but the thumbnails, upright, with any opacity last."""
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
        _allow(page.size // min(page.samplesperpixel, 4))
        turn = page.tags.valueof("Orientation", 1)
        require_small((stack := stacks.get(page.offset, page)).nbytes, name)
        # The axes are pages, planes, depth, height, width and samples. Planes or samples is 1.
        cells = stack.asarray(maxworkers=1).reshape(-1, *page.shaped)
        for planes in chain.from_iterable(np.moveaxis(cells, 1, 4)):
            yield from _tiff_pictures(_upright(planes.reshape(*planes.shape[:2], -1), turn), page)
    file.seek(tiff.pages.next_page_offset)
    if file.read(4) != bytes(4):
        raise EOFError("pages are missing")


def _upright(levels: Array, turn: Any) -> Array:
    """A picture as the tag Orientation, of TIFF and EXIF, says that it is to be shown."""
    down, across = (-1 if turn in tags else 1 for tags in (_MIRRORED_DOWN, _MIRRORED_ACROSS))
    return (levels.swapaxes(0, 1) if turn in range(5, 9) else levels)[::down, ::across]


def _tiff_pictures(samples: Array, page: Any) -> Iterator[Array]:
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


def _netpbm_frames(data: bytes) -> Iterator[Array]:
    """Pillow would read only the first picture, and 8 bits of a colour."""
    at = 0
    while header := _NETPBM_HEADER(data, at):
        kind, width, height, most, *_ = *map(int, filter(None, header.groups())), 1
        _allow(width * height)
        shape, at = (height, width, 1 if kind % 3 else 3), header.end()
        dtype = np.dtype("u1" if most < 256 else "u2")
        if kind > 3:
            count = height * ((width + 7) // 8 if kind == 4 else width * shape[2])
            cells = np.frombuffer(data, dtype.newbyteorder(">"), count, at)
            at += cells.nbytes
            if kind == 4:
                cells = np.unpackbits(cells.reshape(height, -1), axis=1, count=width)
        else:
            body = _NETPBM_TEXT(data, at) or header
            text, at = _NETPBM_COMMENT.sub(b"", body[0]), body.end()
            if kind == 1:
                cells = np.frombuffer(b"".join(text.split()), np.uint8) - ord("0")
            else:
                cells = np.fromiter(map(int, text.split()), np.uint16)
        if not cells.max() <= most < 2**16 or not most:
            raise ValueError(f"a level is above {most}")
        levels = (1 - cells if kind in (1, 4) else cells).reshape(shape)
        if most != (full := np.iinfo(dtype).max):
            levels = np.rint(levels * (full / most))
        yield levels.astype(dtype)
    if data[at:].strip(b" \t\r\n\0\x1a"):
        raise ValueError("it has more than its header declares")


def as_netpbm(data: bytes, path: Path) -> bytes:
    """A Netpbm picture of any kind, as the kind that the suffix names, which Pillow ignores."""
    (levels,), suffix = _netpbm_frames(data), path.suffix.lower()
    (height, width, _), full = levels.shape, np.iinfo(levels.dtype).max
    least = ".pbm" if np.isin(levels, (0, full)).all() else ".pgm"
    least = ".ppm" if (levels != levels[..., :1]).any() else least
    if NETPBM_SUFFIXES.index(least) > NETPBM_SUFFIXES.index(suffix):
        lost = "colours" if least == ".ppm" else "grey levels or unknown cells"
        raise InputError(f"{path}: a {suffix} file has no {lost}; write {least} or .png")
    if suffix == ".pbm":
        return b"P4\n%d %d\n" % (width, height) + np.packbits(levels[..., 0] == 0, 1).tobytes()
    kind, channels = (5, 1) if suffix == ".pgm" else (6, 3)
    cells = np.broadcast_to(levels[..., :channels], (height, width, channels))
    header = b"P%d\n%d %d\n%d\n" % (kind, width, height, full)
    return header + cells.astype(levels.dtype.newbyteorder(">")).tobytes()
