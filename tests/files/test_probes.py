"""Probes, which are fitted to a memory."""

import numpy as np
import pytest
from PIL import Image

import hopfield as hf
from hopfield.core.coding import Coding
from hopfield.files.reading import read_fitted

BIPOLAR, BITS = Coding(-1, 1, "int8"), Coding(0, 1, "bool")


def signs(path, shape=(2, 3), coding=BITS, **options):
    probes = read_fitted(path, shape, binary=coding, **options).values
    return coding.read_probes(probes).reshape(len(probes), -1).tolist()


@pytest.mark.parametrize("shape", [(2, 3), (6,)])
@pytest.mark.parametrize(
    "text",
    [
        "#.#|???",
        "101|???",
        "# #|???",
        "1,0,1,,,",
        "1;-1;1;?;?;?",
        "1,0,1|,,",
        "A,1,0,1,,,",
        "X,.,X|?,?,?",
    ],
)
def test_every_format_gives_the_same_probe(saved, text, shape):
    assert signs(saved(text), shape) == [[1, -1, 1, 0, 0, 0]]


def test_a_probe_may_be_wholly_unknown(saved):
    assert signs(saved("???|???")) == [[0] * 6]


def test_empty_cells_at_the_start_are_unknown(saved):
    assert signs(saved(",,1,0,1,1")) == [[0, 0, 1, -1, 1, 1]]


def test_zero_follows_the_memory_unless_it_is_drawn(saved):
    assert signs(saved("101|001"), coding=BIPOLAR) == [[1, -1, 1, -1, -1, 1]]
    assert signs(saved("1,0,1,-1,0,1"), coding=BIPOLAR) == [[1, 0, 1, -1, 0, 1]]
    assert signs(saved("1,0,1,0,0,1"), coding=BIPOLAR, zero="off") == [[1, -1, 1, -1, -1, 1]]
    assert signs(saved("1,0,1,0,0,1"), zero="unknown") == [[1, 0, 1, 0, 0, 1]]
    with pytest.raises(hf.InputError, match=r"patterns\.txt has 0 but no -1.*zero="):
        signs(saved("1,0,1,0,0,1"), coding=BIPOLAR)


def test_files_of_different_codings_join(saved):
    paths = [saved("#.#|..?", "a.txt"), saved("255,0,255,0,0,0", "b.csv")]
    assert signs(paths) == [[1, -1, 1, -1, -1, 0], [1, -1, 1, -1, -1, -1]]


def test_a_picture_takes_the_memorys_channels_and_depth(tmp_path):
    grey = np.array([[0, 255, 0], [255, 255, 0]], np.uint8)
    Image.fromarray(grey).save(tmp_path / "a.png")
    Image.new("RGB", (3, 2), (255, 0, 0)).save(tmp_path / "red.png")
    assert signs(tmp_path / "a.png") == [[1, -1, 1, -1, -1, 1]]
    deep = read_fitted(tmp_path / "a.png", (2, 3, 3), binary=False, dtype=np.uint16).values
    np.testing.assert_array_equal(deep[0], np.stack([grey * np.uint16(257)] * 3, 2))
    assert read_fitted(tmp_path / "red.png", (6,), binary=False).values.tolist() == [[76] * 6]


def test_a_real_valued_memory_of_bools_takes_ink(tmp_path):
    (path,) = hf.write_patterns(tmp_path / "a.png", [[[1, 0, 0]]])
    assert read_fitted(path, (3,), binary=False, dtype="bool").values.tolist() == [[1, 0, 0]]
    assert hf.read_patterns(path, keep_levels=True).values.tolist() == [[[0, 255, 255]]]


def test_misfits_name_the_file_and_the_fix(saved, tmp_path):
    Image.new("L", (2, 3)).save(tmp_path / "a.png")
    with pytest.raises(hf.InputError, match=r"a\.png: a probe is 3 x 2.*resize="):
        signs(tmp_path / "a.png")
    assert signs(tmp_path / "a.png", resize=(2, 3)) == [[1] * 6]
    with pytest.raises(hf.InputError, match="line 1: this row has 5 cells"):
        signs(saved("1,0,1,1,0"))
    with pytest.raises(hf.InputError, match="binarize="):
        signs(saved("9,200,130,0,127,255"))
    assert signs(saved("9,200,130,0,127,255"), binarize=True) == [[-1, 1, 1, -1, -1, 1]]
