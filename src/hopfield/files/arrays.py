"""Binary files of arrays: NumPy's .npy and .npz, MATLAB's .mat and MNIST's IDX.

Each declares its sizes in a header, which is checked before any room is made for the data.
"""

import io
import math
import re
import struct
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple, TypeAlias

import numpy as np

from hopfield.core.aliases import Array, FilePath, Label, Shape
from hopfield.core.errors import InputError, require_room
from hopfield.core.progress import log
from hopfield.core.wording import describe_shape
from hopfield.files.opening import decoding, in_child, open_decompressed, read_bytes, require_small
from hopfield.files.sources import (
    SHORTEST_ROW,
    NoDataError,
    Request,
    Source,
    holds,
    numeric_labels,
    split_labels,
)
from hopfield.patterns.coding import is_binary
from hopfield.patterns.tables import is_label_name

Format: TypeAlias = Literal["npy", "npz", "mat", "idx"]

_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
_NPZ = re.compile(rb"PK\x03\x04.{26}[^\0]*\.npy", re.DOTALL).match
"""A zip file whose first member is an array."""
_MARK = b"hopfield: the first axis counts the patterns"
"""In the comment of a .npz file, or the title of a MAT-file."""
_BY_SCIPY = re.compile(rb"Platform: (posix|nt),|" + _MARK).search
_SPARSE_MEMBERS = {"format.npy", "shape.npy", "data.npy"}


class Entry(NamedTuple):
    """An array in a file, not yet loaded."""

    shape: Shape
    is_numbers: bool
    load: Callable[[], Any]
    """Gives a NumPy array, or for a sparse one a `scipy.sparse.coo_array`."""
    stacked: bool = False
    """Whether it was made of separate arrays, so that its first axis surely counts them."""
    marked: bool = False
    """Whether its file has the mark of one that was written here."""
    by_matlab: bool = False
    """Whether it may follow MATLAB's habit, by which the last axis counts."""


@dataclass(frozen=True)
class ArrayStyle:
    """An array file's format, the array's name in it, and whether its last axis counts."""

    format: Format
    name: str = "patterns"
    counted_last: bool = False
    by_matlab: bool = False

    def encode(self, values: Array, labels: list[Label] | None) -> bytes:
        """Only .npz and .mat have room for the labels."""
        if np.ma.is_masked(values):
            values = np.ma.filled(values.astype(np.result_type(values, np.float32)), np.nan)
        values = np.asarray(np.moveaxis(values, 0, -1) if self.counted_last else values)
        arrays: dict[str, Any] = {self.name: values}
        if labels:
            none = "" if any(isinstance(label, str) for label in labels) else np.nan
            arrays["labels"] = np.array([none if label is None else label for label in labels])
        mark = b"" if self.counted_last else _MARK
        file: Any = io.BytesIO()
        if self.format == "npy":
            np.save(file, values)
        elif self.format == "npz":
            np.savez_compressed(file, **arrays)
            with zipfile.ZipFile(file, "a") as archive:
                archive.comment = mark
        elif self.format == "mat":
            from scipy.io import savemat

            savemat(file, arrays)
            # SciPy puts the time in the title, so that no two files would be alike.
            file.getbuffer()[:116] = (b"MATLAB 5.0 MAT-file " + mark).ljust(116)
        else:
            fits = (code for code, kind in _IDX_TYPES.items() if np.can_cast(values.dtype, kind))
            code = next(fits, max(_IDX_TYPES))
            file.write(struct.pack(f">2x2B{values.ndim}I", code, values.ndim, *values.shape))
            file.write(values.astype(_IDX_TYPES[code]).tobytes())
        return bytes(file.getvalue())


def array_format(path: FilePath) -> Format | None:
    """A file's format by its first bytes, if it is one of arrays."""
    with open_decompressed(path) as file:
        start = file.read(512)
    if len(start) >= 4 and start[:2] == b"\0\0" and start[2] in _IDX_TYPES and 0 < start[3] < 6:
        return "idx"
    if _NPZ(start):
        return "npz"
    return "npy" if start.startswith(b"\x93NUMPY") else "mat" if _is_matlab(start) else None


def read_one_matrix(path: Path, format: Format, name: str | None, sparse: bool) -> Any:
    """The array that is meant. A name such as `W{2}` picks the second matrix of the stack `W`."""
    entries = _entries(path, format)
    picked = None if name in entries else re.fullmatch(r"(.*)\{(\d{1,9})\}", name or "")
    name = _choose(path, entries, (picked[1] or None) if picked else name)
    array = _numbers(path, format, name, entry := entries[name], sparse)
    if array.ndim != 3 or array.shape[1] not in array.shape[::2]:
        if not picked:
            return array
        raise InputError(f"{path}: {name} is no stack of square matrices; give array={name}")
    if _counts_last(array.shape, array.shape[1:2] * 2, entry.by_matlab and not entry.stacked):
        array = np.moveaxis(array, -1, 0)
    if not (picked and 1 <= int(picked[2]) <= len(array)):
        raise InputError(
            f"{path}: {name} is a stack of {len(array)} matrices; pick one with array=, "
            f"from {name}{{1}} to {name}{{{len(array)}}}"
        )
    return array[int(picked[2]) - 1]


def read_arrays(path: Path, format: Format, request: Request) -> Source:
    """The patterns in a file of arrays."""
    entries = _entries(path, format)
    name = _choose(path, entries, request.array)
    array = _numbers(path, format, name, entry := entries[name])
    if format == "idx" and array.ndim == 1:
        raise NoDataError(f"{path}: holds labels; give the file of images that lies beside it")
    labels, counted_last = None, False
    marked = entry.marked and request.size in (None, math.prod(array.shape[1:]))
    if entry.stacked or (marked and request.labels in (None, "none")):
        array = array.reshape(1, -1) if array.ndim == 1 else array
    elif array.size == max(array.shape, default=1) and request.size != 1:
        array = array.reshape(1, -1)
    elif request.size == array.size and request.labels in (None, "none"):
        array = array if len(array) == 1 else array[None]
    elif request.shape and _counts_last(array.shape, request.shape, entry.by_matlab):
        array, counted_last = np.moveaxis(array, -1, 0), True
    elif array.ndim == 2:
        array, labels, _ = split_labels(array, request, path)
    if labels is None and request.labels != "none":
        labels = _labels_beside(path, format, entries, name, len(array))
    unknown = np.isnan(array) if array.dtype.kind == "f" else np.array(False)
    gap = f"pattern {unknown.argmax() // array[0].size + 1}" if unknown.any() else None
    style = ArrayStyle(format, name, counted_last, entry.by_matlab)
    bare = not (labels or entry.stacked or marked or (format == "idx" and array.ndim > 2))
    return Source(path, array, style, labels, gap=gap, bare=bare)


def may_count_last(source: Source) -> bool:
    """Whether a bare array is as likely to count its patterns along its last axis as its first."""
    style = source.style
    shape: Shape = source.values.shape
    if not isinstance(style, ArrayStyle) or len(shape) < 2:
        return False
    if len(shape) == 2:
        is_tall = shape[1] < SHORTEST_ROW and shape[0] > 2 * shape[1]
        return is_tall and is_binary(source.values)
    if len(shape) > 3:
        return shape[2] == 3 and shape[3] not in (1, 3, 4) and 3 not in shape[:2]
    if style.by_matlab:
        return shape[0] == shape[1] or shape[1] != shape[2]
    return shape[0] == shape[1] != shape[2]


def _names_labels(name: str) -> bool:
    return name.lower() == "y" or bool(is_label_name(name))


def _entries(path: Path, format: Format) -> dict[str, Entry]:
    """A file's arrays by name. The only one of a .npy or IDX file is called `patterns`."""
    with decoding(path, f".{format} file"):
        if format in ("npz", "mat"):
            return _npz(path) if format == "npz" else _mat(path)
        with open_decompressed(path) as file:
            array = _load_npy(file, path) if format == "npy" else _load_idx(file, path)
    return {"patterns": Entry(array.shape, True, lambda: array)}


def _numbers(path: Path, format: Format, name: str, entry: Entry, sparse: bool = False) -> Any:
    """One array. With `sparse`, one that was saved so stays a `scipy.sparse.coo_array`."""
    with decoding(path, f".{format} file"):
        array = entry.load()
    if not isinstance(array, np.ndarray):
        if sparse and array.dtype.kind in "biuf":
            return array
        require_room(8 * math.prod(array.shape), f"{path}: {name}, made dense,", "split the file")
        array = array.toarray()
    if array.dtype.kind not in "biuf" or not array.size:
        raise InputError(f"{path}: {name} holds no real numbers; save an array of those")
    if array.dtype.kind == "f" and np.isinf(array).any():
        raise InputError(f"{path}: {name} has an infinite number; a cell must be finite")
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _counts_last(found: Shape, shape: Shape, if_both_fit: bool) -> bool:
    first, last = (holds(part, shape) for part in (found[1:], found[:-1]))
    return last and (not first or (if_both_fit and len(found) > 2))


def _choose(path: Path, entries: dict[str, Entry], name: str | None) -> str:
    if name in entries or (len(entries) == 1 and "patterns" in entries):
        return name if name in entries else "patterns"
    if "header" in entries and not entries["header"].shape:
        raise NoDataError(f"{path}: is a memory file; give a file of patterns here")
    numeric = {key: entry for key, entry in entries.items() if entry.is_numbers}
    if not numeric:
        raise NoDataError(f"{path}: has no array of numbers")
    choices = [key for key in numeric if not _names_labels(key)] or list(numeric)
    # Beside a matrix, a number or a vector no longer than its sides only describes it.
    sizes = {key: math.prod(entry.shape) for key, entry in numeric.items()}
    tables = [key for key, entry in numeric.items() if sizes[key] > max(entry.shape, default=1)]
    side = max((size for key in tables for size in numeric[key].shape), default=1)
    choices = (
        tables + [key for key in choices if sizes[key] > side and key not in tables] or choices
    )
    if name is None and len(choices) == 1:
        if others := [key for key in entries if key not in choices and not _names_labels(key)]:
            log.warning("%s: read %s, and not %s", path, choices[0], ", ".join(others[:12]))
        return choices[0]
    listed = [f"{key} ({describe_shape(entry.shape)})" for key, entry in numeric.items()][:12]
    missing = f" no {name!r}, but" if name else ""
    raise InputError(f"{path}: has{missing} the arrays {', '.join(listed)}; pick one with array=")


def _labels_beside(
    path: Path, format: Format, entries: dict[str, Entry], name: str, count: int
) -> list[Label] | None:
    """From an array named as labels are, or from the IDX file of labels that MNIST has."""
    with decoding(path, f".{format} file"):
        twin = path.with_name(path.name.replace("images", "labels").replace("idx3", "idx1"))
        if format == "idx" and twin != path and twin.is_file():
            entries = {"labels": _entries(twin, format)["patterns"]}
        twin_name = re.sub("^[xX]_", "y_", name).replace("images", "labels")
        for key, entry in entries.items():
            if key == name or not (_names_labels(key) or key == twin_name):
                continue
            if count in entry.shape:
                labels = entry.load().reshape(-1)
                if len(labels) == count and labels.dtype.kind in "biuf":
                    return numeric_labels(labels)
                if len(labels) == count and labels.dtype.kind in "US":
                    return [label.rstrip() or None for label in labels.astype(str).tolist()]
            log.warning("%s: skipped %s, which has not one label for each pattern", path, key)
    return None


def _npz(path: Path) -> dict[str, Entry]:
    file = io.BytesIO(read_bytes(path))
    archive = zipfile.ZipFile(file)
    if _SPARSE_MEMBERS.issubset(archive.namelist()):
        require_small(sum(member.file_size for member in archive.infolist()), path)
        return {"patterns": Entry((), True, lambda: _load_sparse(file))}

    def entry(member: zipfile.ZipInfo) -> Entry:
        def load() -> Array:
            require_small(member.file_size, path)
            return _load_npy(archive.open(member), path)

        shape, _, dtype = _npy_header(archive.open(member))
        return Entry(shape, dtype.kind in "biufO", load, marked=archive.comment == _MARK)

    members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
    return {member.filename.removesuffix(".npy"): entry(member) for member in members}


def _load_sparse(file: IO[bytes]) -> Any:
    from scipy import sparse

    file.seek(0)
    matrix = sparse.load_npz(file)
    if hasattr(matrix, "check_format"):  # Its indices are otherwise followed on trust.
        matrix.check_format(full_check=True)
    return sparse.coo_array(matrix)


def _npy_header(file: IO[bytes]) -> tuple[Shape, bool, np.dtype[Any]]:
    npy = np.lib.format
    old = npy.read_magic(file) == (1, 0)
    return (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)


def _load_npy(file: Any, path: Path) -> Array:
    shape, by_columns, dtype = _npy_header(file)
    if dtype.hasobject:
        raise InputError(
            f"{path}: holds pickled Python objects, which are never loaded; "
            "save plain arrays of numbers or text"
        )
    return _read_values(file, shape, dtype, path).reshape(shape, order="F" if by_columns else "C")


def _load_idx(file: Any, path: Path) -> Array:
    code, axes = struct.unpack(">2x2B", file.read(4))
    shape = struct.unpack(f">{axes}I", file.read(4 * axes))
    return _read_values(file, shape, np.dtype(_IDX_TYPES[code]), path).reshape(shape)


def _read_values(file: Any, shape: Shape, dtype: np.dtype[Any], path: Path) -> Array:
    """The rest of the file, which must be just as long as its header declares."""
    size = math.prod(shape) * dtype.itemsize
    require_room(size, f"{path}: an array of {describe_shape(shape)}", "split the file")
    if not isinstance(file, io.BufferedReader):
        require_small(size, path)
    data = np.empty(size, np.uint8)
    if file.readinto(data) < size:
        raise InputError(
            f"{path}: ends before the {describe_shape(shape)} cells that its header declares; "
            "copy or fetch it again"
        )
    if file.read(1):
        raise InputError(
            f"{path}: goes on after the {describe_shape(shape)} cells that its header declares; "
            "stack its arrays, and save them as one"
        )
    return np.frombuffer(data, dtype)


def _is_matlab(start: bytes) -> bool:
    """Level 4 has no signature, but a type, two sizes, a flag and the length of a name."""
    for order, types in (("<", range(53)), (">", range(1000, 1053))):
        kind, _, _, is_complex, length = struct.unpack_from(f"{order}5I", start.ljust(20))
        if kind in types and is_complex < 2 and 1 < length < 65:
            return True
    return start.startswith(b"MATLAB ")


def _mat(path: Path) -> dict[str, Entry]:
    """Each array by the name that MATLAB would take for it: `A`, `data.X` or `cells{2}`."""
    data = read_bytes(path)
    if data.startswith(b"MATLAB 7.3"):
        raise InputError(f"{path}: is in MATLAB's HDF5 format; save it with save(..., '-v7')")
    entries, title = {}, data[:512]
    for name, array, stacked in in_child(_load, data, path):
        # An array `patterns` that SciPy saved is as the files that are written here.
        by_matlab = not (name == ArrayStyle.name and _BY_SCIPY(title))
        is_numbers, marked = array.dtype.kind in "biufc", _MARK in title
        entries[name] = Entry(array.shape, is_numbers, array.copy, stacked, marked, by_matlab)
    return entries


def _load(data: bytes, path: Path) -> list[tuple[str, Any, bool]]:
    from scipy.io import loadmat

    file: Any = io.BytesIO(data)
    # MATLAB packs whole doubles as bytes. mat_dtype restores them, but drops imaginary parts.
    packed = dict(_leaves(loadmat(file, spmatrix=False)))
    arrays = []
    for name, (array, stacked) in _leaves(loadmat(file, mat_dtype=True, spmatrix=False)):
        require_small(array.size * array.dtype.itemsize, path)
        is_complex = name in packed and packed[name][0].dtype.kind == "c"
        arrays.append((name, packed[name][0] if is_complex else array, stacked))
    return arrays


def _leaves(named: dict[str, Any]) -> Iterator[tuple[str, tuple[Any, bool]]]:
    """Arrays of numbers or text, and whether each was stacked from cells of one size."""
    from scipy import sparse

    for name, value in named.items():
        if name.startswith("__") or value is None:  # None is a struct with no fields.
            continue
        if sparse.issparse(value):
            matrix: Any = value
            if matrix.format == "csc":
                matrix.check_format()
            yield name, (sparse.coo_array(matrix), False)
        elif fields := value.dtype.names:
            yield from _leaves({f"{name}.{field}": value[field] for field in fields})
        elif value.dtype != object:
            yield name, (np.asarray(value), False)
        elif len(cells := value.ravel(order="F")) == 1:
            yield from _leaves({name: cells[0]})
        elif _are_alike(cells):
            yield name, (np.stack([cell.squeeze() for cell in cells]), True)
        else:
            members = enumerate(cells, 1)
            yield from _leaves({f"{name}{{{at}}}": one for at, one in members})


def _are_alike(cells: Any) -> bool:
    plain = all(isinstance(cell, np.ndarray) and cell.dtype.kind in "biufcU" for cell in cells)
    return plain and len({(cell.squeeze().shape, cell.dtype.kind == "U") for cell in cells}) == 1
