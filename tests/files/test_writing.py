"""Writing patterns, and reading them back."""

import numpy as np
import pytest
from PIL import Image

import hopfield as hf

RANDOM = np.random.default_rng(0)
ON = RANDOM.random((3, 5, 6)) > 0.5
HOSTILE = ["=1+1", "../../up", "/etc/x", "CON", "a\nb", "A", "a", "$x$", "-", "#.#.#.", "", "10"]


@pytest.mark.parametrize(
    "name",
    ["a.txt", "a.csv", "a.TSV", "a.npy", "a.npz", "a.mat", "a.idx", "a.csv.gz", "a.tif", "a"],
)
@pytest.mark.parametrize(
    "values", [ON, ON * 2 - 1, RANDOM.integers(256, size=ON.shape, dtype="u1")]
)
def test_round_trip(tmp_path, name, values):
    hf.write_patterns(tmp_path / name, values, [7, 8, 9])
    read = hf.read_patterns(tmp_path / name, (5, 6))
    if values.max() == 1:
        np.testing.assert_array_equal(read.values > 0, ON)
    else:
        np.testing.assert_array_equal(read.values, values)
    if name not in ("a.npy", "a.idx", "a.tif"):
        assert list(map(int, read.labels)) == [7, 8, 9]


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.npy"])
def test_unknown_cells_stay_unknown(tmp_path, name):
    hidden = np.ma.masked_array(ON, RANDOM.random(ON.shape) < 0.3)
    hf.write_patterns(tmp_path / name, hidden)
    np.testing.assert_array_equal(
        np.isnan(hf.read_patterns(tmp_path / name, (5, 6)).values), hidden.mask
    )


@pytest.mark.parametrize("suffix", ["png", "pbm", "bmp", "gif", "jpg", "webp"])
def test_ink_is_black_and_several_pictures_are_numbered(tmp_path, suffix):
    paths = hf.write_patterns(tmp_path / f"a.{suffix}", ON)
    assert [path.stem for path in paths] == ["a-1", "a-2", "a-3"]
    np.testing.assert_array_equal(np.asarray(Image.open(paths[1]).convert("L")) < 128, ON[1])


@pytest.mark.parametrize(
    "text",
    [
        "T|XXX|-X-||L|X--|XXX|",
        "* *| * ||** |  *|",
        "X . X|. X .|",
        "1;-1;1;A|-1;1;1;B|",
        "0 255|255 255||255 0|0 0|",
    ],
)
def test_like_keeps_the_marks_and_the_layout(saved, tmp_path, text):
    read = hf.read_patterns(saved(text, "probe.dat"))
    labels = read.labels
    for path in ("out.dat", "folder"):
        (written,) = hf.write_patterns(tmp_path / path, read.values > 0, labels, like=read)
        assert written.read_text() == text.replace("|", "\n")


def test_like_keeps_the_colours_and_the_names(tmp_path):
    colours = np.array([(255, 255, 0), (0, 0, 160)], np.uint8)[ON[0] * 1]
    Image.fromarray(colours).save(tmp_path / "flag.bmp")
    read = hf.read_patterns(tmp_path / "flag.bmp")
    (path,) = hf.write_patterns(tmp_path / "out", read.values * 2 - 1, like=read)
    assert path == tmp_path / "out" / "flag.bmp"
    np.testing.assert_array_equal(Image.open(path), colours)


@pytest.mark.parametrize("shape", [(5, 6), (5, 6, 3)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_one_picture_is_written_without_loss(tmp_path, shape, dtype):
    levels = np.random.default_rng(0).integers(np.iinfo(dtype).max, size=shape, dtype=dtype)
    (path,) = hf.write_patterns(tmp_path / "a.png", levels)
    np.testing.assert_array_equal(hf.read_patterns(path).values, [levels])


def test_inputs_are_never_replaced(saved, tmp_path):
    path = saved("#.#|.#.")
    (tmp_path / "link.txt").symlink_to(path)
    read = hf.read_patterns(path)
    for target in (path, tmp_path, tmp_path / "link.txt", tmp_path / "new" / ".." / path.name):
        with pytest.raises(hf.InputError, match="input"):
            hf.write_patterns(target, ~read.values, like=read)
    assert path.read_text() == "#.#\n.#."


def test_labels_stay_text(tmp_path):
    values = np.resize(ON, (len(HOSTILE), 5, 6))
    paths = hf.write_patterns(tmp_path / "out", values, HOSTILE)
    assert (
        len({path.name.lower() for path in paths}) == len(hf.read_patterns(tmp_path / "out")) == 12
    )
    for name in ("a.csv", "a.txt"):
        (path,) = hf.write_patterns(tmp_path / name, values, HOSTILE)
        read = hf.read_patterns(path, (5, 6))
        np.testing.assert_array_equal(read.values, values)
        assert read.labels == [label.replace("\n", "\\n") or None for label in HOSTILE]
        assert "\n=" not in path.read_text()


def test_an_unknown_suffix_lists_the_known(tmp_path):
    with pytest.raises(hf.InputError, match=r"\.png .*\.csv"):
        hf.write_patterns(tmp_path / "a.xlsx", ON)
