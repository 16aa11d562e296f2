"""Whatever a file holds, reading it gives patterns or a `HopfieldError` that names the file."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopfield as hf
from hopfield.files.problems.matrices import read_matrix

PIECES = [*'01#.X?-,;\t "\n\n\n[]/²', "-1", "1,0", "255", "2 3", "1e999", "nan", "label", "9" * 30]
SAMPLES = [
    "2 3\nA\n#.#\n.#.\n\nB\n##.\n..#\n",
    "1 1\n 1\n\n\n11\n",
    "title\nlabel,a,b,c,d,e,f\nA,1,0,1,0,1,1\nB,0,0,1,1,0,1\n",
    "1 -1 1\n-1 1 1\n\n1 1 -1\n1 -1 -1\n",
    ",1,2\n1,0,1/3\n2,1/3,0\n",
]
OPTIONS = st.fixed_dictionaries(
    {
        "shape": st.sampled_from([None, (2, 3), (6,), (1,), (3, 1, 2)]),
        "labels": st.sampled_from([None, None, "first", "last", "one-hot", "none"]),
        "header": st.sampled_from([None, None, True, False]),
        "binarize": st.booleans(),
        "resize": st.sampled_from([None, None, (2, 3)]),
    }
)


@st.composite
def edited(draw, samples, pieces):
    contents = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 5))):
        start = draw(st.integers(0, len(contents)))
        contents = contents[:start] + draw(pieces) + contents[start + draw(st.integers(0, 3)) :]
    return contents


@cache
def memory_of_signs(shape):
    return hf.Hopfield(-np.ones((1, *shape), int), rule="hebb")


def read_every_way(path, options):
    memory = memory_of_signs(options["shape"] or (2, 3))
    for read in (
        lambda: hf.read_patterns(path, **options).values,
        lambda: hf.read_probes(path, memory, **options | {"shape": None}).values,
        lambda: read_matrix(path),
    ):
        try:
            values = read()
        except hf.HopfieldError as error:
            assert path.name in str(error) and "\n" not in str(error)
        else:
            assert values.size and values.ndim > 1 and not np.isinf(values).any()


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
    | edited(SAMPLES, st.sampled_from(PIECES) | st.text(max_size=2)),
    OPTIONS,
)
def test_text(saved, text, options):
    read_every_way(saved(text.encode()), options)


@pytest.mark.parametrize(
    "suffix", ["npy", "npz", "mat", "idx", "idx.gz", "png", "pbm", "gif", "tif"]
)
@given(data=st.data(), options=OPTIONS)
def test_binary(saved, tmp_path, suffix, data, options):
    (path,) = hf.write_patterns(tmp_path / f"a.{suffix}", [[[1, 0, 1], [0, 1, 1]]], ["A"])
    damaged = data.draw(edited([path.read_bytes()], st.binary(max_size=3)))
    read_every_way(saved(damaged, path.name), options)
