"""Other people's files, against the reading that comes with them."""

import numpy as np
import pytest

import hopfield as hf
from hopfield.files.problems.matrices import read_matrix

FILES = [
    ("hopf01.dat", {}, (7, 10, 10), 36, 239, None),
    ("Bonus_Training.txt", {}, (15, 10, 10), 50, 725, None),
    ("trainingFile5V.txt", {}, (5, 10, 10), 50, 246, None),
    ("patterns-numbers", {}, (9, 10, 10), 38, 456, [1, 2, 3, 4]),
    ("optdigits-orig.tes", {}, (946, 32, 32), 315, 295_918, [5, 6, 1, 1]),
    ("semeion.data", {"shape": (16, 16)}, (1593, 16, 16), 124, 134_016, [0, 0, 0, 0]),
    ("semeion.data", {"labels": "one-hot"}, (1593, 256), 124, 134_016, [0, 0, 0, 0]),
    ("mnist_train_100.csv", {}, (100, 784), 111, 10_005, [5, 0, 4, 1]),
    ("mnist_train_100.csv", {"shape": (28, 28)}, (100, 28, 28), 111, 10_005, [5, 0, 4, 1]),
    ("mnist_train_100.csv", {"labels": "first"}, (100, 784), 111, 10_005, [5, 0, 4, 1]),
    ("t10k-images-idx3-ubyte.gz", {}, (10_000, 28, 28), 71, 1_052_359, None),
    ("abc_25neu_3pat.npz", {"array": "arr_1", "shape": (5, 5)}, (3, 5, 5), 16, 45, None),
    ("3.pbm", {}, (1, 16, 16), 59, 59, ["3"]),
]


@pytest.mark.parametrize(("name", "options", "shape", "first", "total", "labels"), FILES)
def test_file_reads_as_its_makers_meant(shared, name, options, shape, first, total, labels):
    read = hf.read_patterns(shared / "patterns" / name, binarize=True, **options)
    on = read.values > 0
    assert (on.shape, on[0].sum(), on.sum()) == (shape, first, total)
    assert (read.labels and read.labels[:4]) == labels


@pytest.mark.parametrize(
    ("name", "options", "option"),
    [
        ("weights1.txt", {}, "from_weights="),
        ("abc_25neu_3pat.npz", {}, "array="),
        ("abc_25neu_3pat.npz", {"array": "arr_1"}, "shape="),
    ],
)
def test_doubt_names_the_option(shared, name, options, option):
    with pytest.raises(hf.InputError, match=option):
        hf.read_patterns(shared / "patterns" / name, **options)


def test_trimming_loses_no_row_of_spaces(shared, saved):
    whole = shared / "patterns" / "Bonus_Training.txt"
    trimmed = saved("|".join(line.rstrip() for line in whole.read_text().splitlines()))
    for shape in (None, (10, 10), 100):
        read = hf.read_patterns(trimmed, shape).values.reshape(15, 10, 10)
        np.testing.assert_array_equal(read, hf.read_patterns(whole).values)


def test_weights_are_the_hebb_matrix_of_their_patterns(shared):
    patterns = hf.read_patterns(shared / "patterns" / "trainingFile5V.txt").values
    signs = patterns.reshape(5, -1) * 2 - 1
    weights = read_matrix(shared / "patterns" / "weights1.txt")
    np.testing.assert_array_equal(weights, signs.T @ signs - 5 * np.eye(100))


def test_png_suite_keeps_its_depth_and_is_white_where_clear(shared):
    folder = shared / "patterns" / "pngsuite"
    assert hf.read_patterns(folder).values.shape == (19, 32, 32, 3)
    for name in ("basn0g16", "basn2c16", "basn4a16", "basn6a16"):
        values = hf.read_patterns(folder / f"{name}.png").values
        assert values.dtype == np.uint16 and (values >> 8 != values & 255).any()
    for name in ("tbbn0g04", "tbbn2c16", "tbbn3p08", "basn6a08", "basn4a16"):
        values = hf.read_patterns(folder / f"{name}.png").values
        assert (values[0, 0, 0] == np.iinfo(values.dtype).max).all()
