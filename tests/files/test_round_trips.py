"""Whatever is written is read back whole, in every format, shape and dtype, with any labels."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

import hopfield as hf
from hopfield.patterns.coding import is_binary

SIDES = st.integers(2, 7)
CELLS = [
    (bool, st.booleans()),
    ("i1", st.sampled_from([-1, 1])),
    ("u1", st.integers(0, 255)),
    ("u2", st.integers(0, 2**16 - 1)),
    ("i8", st.integers(-2, 6)),
    ("i8", st.integers(-(2**40), 2**40)),
    ("f4", st.floats(-9, 9, width=32)),
    ("f8", st.floats(allow_nan=False, allow_infinity=False)),
]
WORDS = st.sampled_from(["Total", "label", "c1", "=1+1", "'a", "a, b", 'a"b', "#.#", "# a", "?"])
TEXT = st.text(st.characters(categories=["L", "P", "S"]), min_size=1, max_size=4) | WORDS
LABELS = [st.none(), TEXT, TEXT | st.none(), st.integers(-9, 99), st.integers(0, 9) | st.none()]
LABELS += [st.sampled_from([0.5, -2.25, 1e-9])]


@st.composite
def stacks(draw, shapes, cells=CELLS):
    dtype, elements = draw(st.sampled_from(cells))
    return draw(arrays(dtype, draw(shapes), elements=elements))


def assert_same(read, values):
    if is_binary(values):
        assert_array_equal(read > 0, values > 0)
    else:
        assert_array_equal(read, values)


@pytest.mark.parametrize(
    "suffix", ["csv", "tsv", "csv.gz", "txt", "dat", "npz", "mat", "npy", "idx"]
)
@given(data=st.data())
def test_tables_drawings_and_arrays(tmp_path_factory, suffix, data):
    if suffix == "mat" and data.draw(st.integers(0, 9)) != 7:
        return  # Each is read in a process of its own.
    count = st.integers(1, 7)
    flat = st.tuples(count, SIDES) | SIDES.map(lambda side: (side, side))
    values = data.draw(stacks(flat | st.tuples(count, SIDES, SIDES)))
    each = data.draw(st.sampled_from(LABELS))
    labels = data.draw(st.lists(each, min_size=len(values), max_size=len(values)))
    (path,) = hf.write_patterns(tmp_path_factory.mktemp("out") / f"a.{suffix}", values, labels)
    # A bare array has no room to say which of its axes counts the patterns.
    is_bare = suffix in ("npy", "idx")
    read = hf.read_patterns(path, values.shape[1:] if is_bare else None)
    assert_same(read.values.reshape(len(read), -1), values.reshape(len(values), -1))
    if suffix in ("npz", "mat", "npy", "idx"):
        assert read.values.shape == values.shape
    if not is_bare:
        assert (read.labels or [None] * len(values)) == labels


@pytest.mark.parametrize("suffix", ["png", "tif", "bmp", "gif", "webp", "pbm", "pgm", "ppm"])
@given(data=st.data())
def test_pictures(tmp_path_factory, suffix, data):
    channels = () if suffix in ("pbm", "pgm", "gif") else data.draw(st.sampled_from([(), (3,)]))
    # Levels whose last axis is 3 are one colour picture.
    widths = SIDES.filter(lambda side: channels or side != 3)
    shapes = st.tuples(st.integers(1, 3), SIDES, widths, *map(st.just, channels))
    deep = suffix in ("png", "tif", "pgm")
    cells = CELLS[:2] * (not channels) + CELLS[2 : 3 + deep] * (suffix != "pbm")
    values = data.draw(stacks(shapes, cells))
    is_ink = values.dtype.kind != "u"
    values.flat[:2] = (1, -1 if values.dtype == "i1" else 0) if is_ink else (3, 200)
    if channels:
        values[:, 0, 0] = 3, 200, 7
    elif not is_ink:
        values[:, 0, :2] = 3, 200
    paths = hf.write_patterns(tmp_path_factory.mktemp("out") / f"a.{suffix}", values)
    read = hf.read_patterns(paths, keep_levels=not is_ink).values
    assert_same(read, values)
