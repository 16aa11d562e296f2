"""Blocks of numbers that could be pictures, rows of patterns or weights; and other files."""

import io
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pytest
import tifffile
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

import hopfield as hf

RANDOM = np.random.default_rng(0)
BITS = RANDOM.integers(2, size=(3, 6, 6))
BITS[0] = [[1], [0], [0], [1], [0], [0]]
GREYS = RANDOM.integers(256, size=(3, 7, 5))


def save(path, block):
    np.save(path, block) if path.suffix == ".npy" else np.savetxt(path, block, "%g")
    return path


@pytest.mark.parametrize("suffix", ["txt", "npy"])
@pytest.mark.parametrize("pictures", [BITS, BITS * 2 - 1, BITS[..., :4], GREYS, GREYS / 4])
def test_files_of_one_block_each_are_pictures(tmp_path, suffix, pictures):
    for name, picture in zip("abc", pictures, strict=True):
        save(tmp_path / f"{name}.{suffix}", picture)
    read = hf.read_patterns(tmp_path)
    assert_array_equal(read.values, pictures)
    assert read.labels == list("abc")
    assert len(hf.read_patterns(tmp_path, pictures.shape[2])) == 3 * pictures.shape[1]
    memory = hf.store(read.values, read.labels)
    assert hf.read_probes(tmp_path / f"a.{suffix}", memory).values.shape == pictures[:1].shape


def test_colour_pictures_as_arrays(tmp_path):
    photos = RANDOM.integers(256, size=(2, 7, 5, 3))
    paths = [save(tmp_path / f"{at}.npy", photo) for at, photo in enumerate(photos)]
    assert_array_equal(hf.read_patterns(paths).values, photos)
    with pytest.raises(hf.InputError, match=r"shape=\(7, 5, 3\)"):
        hf.read_patterns(paths[0])


def test_files_of_wide_rows_stay_rows(tmp_path):
    paths = [save(tmp_path / name, BITS.reshape(3, 36)) for name in ("a.txt", "b.txt")]
    assert hf.read_patterns(paths).values.shape == (6, 36)


@pytest.mark.parametrize("suffix", ["txt", "npy"])
@pytest.mark.parametrize("block", [*BITS[:2], GREYS[0, :5]])
def test_a_lone_square_needs_its_shape(tmp_path, suffix, block):
    path = save(tmp_path / f"a.{suffix}", block)
    with pytest.raises(hf.InputError, match="shape="):
        hf.read_patterns(path)
    assert_array_equal(hf.read_patterns(path, block.shape).values, [block])


@pytest.mark.parametrize("suffix", ["txt", "npy"])
@pytest.mark.parametrize("held", [(1, 108), (108,), (18, 6)])
def test_shape_cuts_what_it_divides(tmp_path, suffix, held):
    path = save(tmp_path / f"a.{suffix}", BITS.reshape(held))
    assert_array_equal(hf.read_patterns(path, (6, 6)).values, BITS)
    with pytest.raises(hf.InputError):
        hf.read_patterns(path, (5, 5))


def test_a_long_drawn_row_is_cut_but_a_probe_is_not(saved):
    path = saved("".join(".#"[bit] for bit in BITS.flat))
    assert_array_equal(hf.read_patterns(path, (6, 6)).values, BITS)
    with pytest.raises(hf.InputError, match="108 cells"):
        hf.read_probes(path, hf.Hopfield(BITS))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3|3|0,2,-1|2,0,1|-1,1,0", "from_weights="),
        ("3 3|3 2 -1|2 3 1|-1 1 3", "from_weights="),
        ("4 (cells)|1 (grid)||x.|.x||4 (cells)|1 (grid)||xx|..", "line 7: is a second size"),
        ("2 3|x..|.x.|2 3|xx.|..x", "line 4: is a second size"),
        ("4 4|- x|;|xxxx|x--x|x--x|xxxx", "line 2.*no legend"),
        ("7", "no pattern"),
        ("a;b;c|30;1.200;2|1;2;3", "line 2: 1.200 could be 1200 or 1.2000"),
        ("a,b,c,label|#DIV/0!,6,2,x|1,2,3,y|4,5,6,z", "line 2: found '#DIV/0!'"),
        ("a,1,0|b\0,0,1", "line 2: has a NUL"),
        (b"\xff\x81\x81\xff\x18\x18\0\xff", "unpackbits"),
        (b"%PDF-1.4\n1 0 1\n0 1 0", "a PDF"),
        (pickle.dumps([[1, 0], [0, 1]]), "a Python pickle"),
        (b"\x89HDF\r\n\x1a\n\0", "an HDF5"),
        ('{"a": [1, 0, 1]}', "JSON"),
        ('<?xml version="1.0"?>|<svg/>', "an SVG"),
    ],
)
def test_what_is_no_pattern_is_named(saved, text, message):
    with pytest.raises(hf.InputError, match=message):
        hf.read_patterns(saved(text))


def test_an_archive_is_named(saved):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a.csv", "1,0,1")
    with pytest.raises(hf.InputError, match="an archive; unpack it"):
        hf.read_patterns(saved(file.getvalue()))


@pytest.mark.parametrize(
    "label", ["Total", "#", "###", "# x", "% 1", "1 # x", "[1 2", "label", "1;2;3"]
)
@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_any_label_reads_back(tmp_path, label, name):
    rows, labels = [[1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 0, 0]], ["a", "b", label]
    read = hf.read_patterns(hf.write_patterns(tmp_path / name, rows, labels))
    assert (read.values.tolist(), read.labels) == (rows, labels)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("a,b,c|1,2,3|4,5,7", list("abc")),
        ("Lab 3||name;a;b;c|x;1;2;3|y;4;5;7", list("abc")),
        ("a,b,c,class|1,2,3,0|4,5,7,1", list("abc")),
        (",a,b,c|0,1,2,3|1,4,5,7", list("abc")),
        ('"a" "b" "c"|"x" 1 2 3|"y" 4 5 7', list("abc")),
        ('a,"b|mm",c|1,2,3|4,5,7', ["a", "b\nmm", "c"]),
        ("label,c1,c2,c3|x,1,2,3|,,,|y,4,5,7", ["c1", "c2", "c3"]),
        ("1,2,3|4,5,7", None),
    ],
)
def test_a_header_names_the_columns(saved, text, columns):
    memory = hf.ModernHopfield([[1.0, 2, 3], [4, 5, 7]])
    for read in (hf.read_patterns(saved(text)), hf.read_probes(saved(text), memory)):
        assert (read.values.tolist(), read.columns) == ([[1, 2, 3], [4, 5, 7]], columns)


def test_a_workbook_is_a_table(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    for row in (["Lab 3"], [], ["label", "a", "b", "c"], [7, 1, 0.1, True], [8, -1, 1234.567, 0]):
        book.active.append(row)
    spare = book.create_sheet("more")
    spare.append(["Made in 2024"])
    book.save(path)
    read = hf.read_patterns(path)
    assert read.values.tolist() == [[1, 0.1, 1], [-1, 1234.567, 0]]
    assert (read.labels, read.columns) == ([7, 8], list("abc"))
    spare.append([1, 0, 1])
    book.save(path)
    with pytest.raises(hf.InputError, match="'more'; pick one with array="):
        hf.read_patterns(path)
    assert hf.read_patterns(path, array="more").values.tolist() == [[1, 0, 1]]


def test_a_table_or_a_png_imports_no_other_decoder(tmp_path):
    hf.write_patterns(tmp_path / "a.csv", BITS)
    hf.write_patterns(tmp_path / "a.png", GREYS[:1].astype(np.uint8))
    script = (
        "import sys, hopfield as hf; hf.read_patterns('a.csv'); "
        "hf.read_patterns('a.png', resize=(3, 3)); "
        "assert not {'scipy', 'tifffile', 'python_calamine'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


LETTERS = RANDOM.choice([-1, 1], (3, 7, 5))
LETTERS[:, 1] = LETTERS[:, 2]


def spaced(rows, end=""):
    return "".join(" ".join(map(str, row)) + end + "|" for row in rows)


@pytest.mark.parametrize(
    "written",
    [
        lambda rows: "0 1 2 3 4|" + spaced(rows),
        lambda rows: spaced(rows, ";"),
        lambda rows: "A = [|" + spaced(rows, ";") + "];",
        lambda rows: "A = [" + spaced(rows, ";")[:-2] + "];",
        lambda rows: "int a[7][5] = {|" + ",|".join(f"{{{str(r)[1:-1]}}}" for r in rows) + "|};",
    ],
)
def test_a_picture_a_file_as_programs_write_it(saved, written):
    paths = [saved(written(rows), f"{at}.txt") for at, rows in enumerate(LETTERS.tolist())]
    read = hf.read_patterns(paths)
    assert_array_equal(read.values, LETTERS)
    assert read.columns is None


@pytest.mark.parametrize("sizes", ["3 7 5", "7 5 3", "5 7 3", "7 5"])
def test_the_height_stands_beside_the_width(saved, sizes):
    path = saved(f"{sizes}|" + spaced(LETTERS.reshape(-1, 5)))
    assert_array_equal(hf.read_patterns(path).values, LETTERS)


def test_a_count_may_come_before_a_square_size(saved):
    assert_array_equal(hf.read_patterns(saved("3 6 6|" + spaced(BITS.reshape(-1, 6)))).values, BITS)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (spaced(LETTERS[0]), 1),
        (spaced(LETTERS.reshape(-1, 5)), 3),
        (spaced(LETTERS.reshape(3, -1).T), 3),
        ("3 35|" + spaced(LETTERS.reshape(-1, 1)), 3),
    ],
    ids=["one", "stacked", "in columns", "a cell a line"],
)
def test_pictures_that_nothing_parts_need_their_shape(saved, text, count):
    with pytest.raises(hf.InputError, match="shape="):
        hf.read_patterns(saved(text))
    assert_array_equal(hf.read_patterns(saved(text), shape=(7, 5)).values, LETTERS[:count])


@pytest.mark.parametrize("above", ["  Columns 1 through 5", "   1.0e+03 *"])
def test_matlab_s_cut_or_scaled_display_is_refused(saved, above):
    with pytest.raises(hf.InputError, match="MATLAB's display"):
        hf.read_patterns(saved(f"P =||{above}||" + spaced(GREYS[0])))


def test_arrays_saved_one_after_another_are_refused(tmp_path):
    with (tmp_path / "all.npy").open("wb") as file:
        for picture in GREYS:
            np.save(file, picture)
    with pytest.raises(hf.InputError, match="stack its arrays"):
        hf.read_patterns(tmp_path / "all.npy")


def test_scipy_s_sparse_file_holds_patterns_too(tmp_path):
    sparse.save_npz(tmp_path / "rows.npz", sparse.csr_array(BITS.reshape(3, -1)))
    assert_array_equal(hf.read_patterns(tmp_path / "rows.npz", shape=(6, 6)).values, BITS)


def test_matlab_s_own_stack_counts_last_whatever_its_name(tmp_path):
    savemat(path := tmp_path / "a.mat", {"patterns": LETTERS.transpose(1, 2, 0)})
    title = b"MATLAB 5.0 MAT-file, Platform: PCWIN64, Created on:".ljust(116)
    path.write_bytes(title + path.read_bytes()[116:])
    with pytest.raises(hf.InputError, match=r"shape=\(7, 5\) for 3"):
        hf.read_patterns(path)


def test_labels_that_do_not_fit_are_named(tmp_path, caplog):
    np.savez(tmp_path / "a.npz", patterns=GREYS, labels=[1, 2])
    assert hf.read_patterns(tmp_path / "a.npz").labels is None
    assert "skipped labels" in caplog.text


@pytest.mark.parametrize("imagej", [True, False])
@pytest.mark.parametrize("shape", [(5, 6, 8), (5, 6, 8, 3)])
def test_a_stack_with_one_page_is_not_cut_short(tmp_path, imagej, shape):
    frames, path = RANDOM.integers(256, size=shape, dtype="u1"), tmp_path / "a.tif"
    colours = "rgb" if len(shape) > 3 else "minisblack"
    tifffile.imwrite(path, frames, imagej=imagej, truncate=True, photometric=colours)
    assert_array_equal(hf.read_patterns(path).values, frames)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(hf.InputError, match="damaged"):
        hf.read_patterns(path)


@pytest.mark.parametrize(
    "text", [",".join(["1", "-1", "-1"] * 400), "9 2 " + "0 2 -2 " * 27, "#.." * 40]
)
def test_store_refuses_a_lone_long_row(cli, saved, text):
    assert "--shape" in cli("store", saved(text), "-o", "m.npz", ok=False).stderr
