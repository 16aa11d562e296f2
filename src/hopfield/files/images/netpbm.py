"""Netpbm files, whose suffix says what they hold: .pbm bits, .pgm greys and .ppm colours.

Pillow reads only their first picture, and 8 bits of a colour. In writing, it picks the kind by the
picture and not by the name.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from hopfield.core.aliases import Array
from hopfield.core.errors import InputError

NETPBM_SUFFIXES = (".pbm", ".pgm", ".ppm")
"""Each holds all that those before it do."""
_NUMBER = rb"(?:\s|#[^\r\n]*+)++(\d{1,10})"
HEADER = re.compile(
    rb"\s*P(?:([14])%b|([2356])%b)(?:#[^\r\n]*)?\s" % (_NUMBER * 2, _NUMBER * 3)
).match
_PLAIN = re.compile(rb"(?:[^P#]++|#[^\r\n]*+)*+").match
_COMMENT = re.compile(rb"#[^\r\n]*")


def netpbm_frames(data: bytes, allow: Callable[[int], None]) -> Iterator[Array]:
    """The levels of each picture. `allow` sees its number of pixels beforehand."""
    at = 0
    while header := HEADER(data, at):
        kind, width, height, most, *_ = *map(int, filter(None, header.groups())), 1
        allow(width * height)
        shape, at = (height, width, 1 if kind % 3 else 3), header.end()
        dtype = np.dtype("u1" if most < 256 else "u2")
        if kind > 3:
            count = height * ((width + 7) // 8 if kind == 4 else width * shape[2])
            cells = np.frombuffer(data, dtype.newbyteorder(">"), count, at)
            at += cells.nbytes
            if kind == 4:
                cells = np.unpackbits(cells.reshape(height, -1), axis=1, count=width)
        else:
            body = _PLAIN(data, at) or header
            text, at = _COMMENT.sub(b"", body[0]), body.end()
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
    """A Netpbm picture of any kind, as the kind that the path's suffix names."""
    (levels,), suffix = netpbm_frames(data, lambda pixels: None), path.suffix.lower()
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
