"""Patterns drawn as text."""

import numpy as np
import pytest

import hopfield as hf

T, L = ["#####", "..#..", "..#..", "..#.."], ["#....", "#....", "#...#", "#####"]
LETTERS = np.array([[list(row) for row in grid] for grid in (T, L)]) == "#"


def drawn(layout, on="#", off=".", between=""):
    def grid(rows):
        return "|".join(between.join(on if mark == "#" else off for mark in row) for row in rows)

    return layout.format(T=grid(T), L=grid(L))


@pytest.mark.parametrize(
    "marks", ["X.", "#-", "1 ", "10", "* ", "O ", "XO", "o.", "+-", "█░", "⬛⬜", "#_", "0 "]
)
@pytest.mark.parametrize(
    ("layout", "labels"),
    [
        ("{T}||{L}|", None),
        ("||{T}|||{L}|||", None),
        ("4 5|{T}|{L}", None),
        ("5 4 2||{T}||{L}", None),
        ("20 (cells)|2 (patterns)||{T}|{L}", None),
        ("Letters for the lab||{T}||{L}", None),
        ("T|{T}|L|{L}", ["T", "L"]),
        ("Letters||name: tee|{T}||name: ell|{L}", ["tee", "ell"]),
        ("# tee|{T}||# ell|{L}", ["tee", "ell"]),
        ("2|{T}| 7|{L}| 3", [7, 3]),
        ("{T}|tee||{L}|ell", ["tee", "ell"]),
        ("{T}|=====|{L}", None),
    ],
)
def test_any_two_marks_in_any_layout(saved, marks, layout, labels):
    read = hf.read_patterns(saved(drawn(layout, *marks)))
    np.testing.assert_array_equal(read.values, LETTERS)
    assert read.labels == labels


@pytest.mark.parametrize(("off", "between"), [(".", " "), (".", ","), ("", ","), ("", "\t")])
def test_marks_in_separate_cells(saved, off, between):
    read = hf.read_patterns(saved(drawn("{T}||{L}", "X", off, between)))
    np.testing.assert_array_equal(read.values, LETTERS)


@pytest.mark.parametrize(("marks", "labels"), [("X.", ["X", "O"]), ("10", [1, 0])])
def test_a_label_may_be_one_of_the_marks(saved, marks, labels):
    read = hf.read_patterns(saved(drawn(f"{labels[0]}|{{T}}|{labels[1]}|{{L}}", *marks)))
    np.testing.assert_array_equal(read.values, LETTERS)
    assert read.labels == labels


@pytest.mark.parametrize("row", ["{0} {1}", "{1},{0}", "{0}: {1}", "{1}\t{0}"])
def test_a_pattern_on_the_line_of_its_label(saved, row):
    bits = ["".join(map(str, grid.ravel() * 1)) for grid in LETTERS]
    read = hf.read_patterns(saved("|".join(map(row.format, [7, 1], bits))), (4, 5))
    np.testing.assert_array_equal(read.values, LETTERS)
    assert read.labels == [7, 1]


def test_spaces_past_a_square_are_no_cells(saved):
    assert hf.read_patterns(saved("# # | #  |# # ")).values.shape == (1, 3, 3)


@pytest.mark.parametrize("count", [60, 120, 600])
def test_a_long_file_is_not_judged_by_its_labels_alone(saved, count):
    assert hf.read_patterns(saved("A|#.#|.#.|" * count)).values.shape == (count, 2, 3)


def test_shape_cuts_rows_that_nothing_parts(saved):
    path = saved(drawn("{T}|{L}"))
    assert hf.read_patterns(path).values.shape == (1, 8, 5)
    np.testing.assert_array_equal(hf.read_patterns(path, (4, 5)).values, LETTERS)


def test_trimmed_grids_keep_their_empty_rows(saved):
    read = hf.read_patterns(saved("###||###||| #| #|"), (3, 3))
    assert read.values.sum(axis=2).tolist() == [[3, 0, 3], [0, 1, 1]]


def test_trimmed_grids_with_a_margin_need_their_width(saved):
    path = saved(" ###|  #|  #|  #|| #| #| #| ###")
    with pytest.raises(hf.InputError, match="shape="):
        hf.read_patterns(path)
    assert hf.read_patterns(path, (4, 5)).values.shape == (2, 4, 5)


def test_labels_that_could_go_either_way_need_the_option(saved):
    path = saved(drawn("one|{T}|two|{L}|three"))
    with pytest.raises(hf.InputError, match="labels="):
        hf.read_patterns(path)
    assert hf.read_patterns(path, labels="first").labels == ["one", "two"]
    assert hf.read_patterns(path, labels="last").labels == ["two", "three"]


def test_new_marks_are_announced(saved, caplog):
    np.testing.assert_array_equal(
        hf.read_patterns(saved(drawn("{T}||{L}", "a", "b"))).values, LETTERS
    )
    assert "'a', the rarer mark" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#####|..#..|..#.|..#..", "line 3: this row has 4 cells"),
        ("#####|..#..|..x..|..#..", "line 3: found 'x'"),
        ("#####|..#..||#####|..#..||#####", "line 7: this grid has 1 row"),
        ("Nothing but words, and more words.", "no grid or table"),
        ("9" * 60 + ".5x", "no grid or table"),
        ("", "no grid or table"),
    ],
)
def test_faults_are_named_by_line(saved, text, message):
    with pytest.raises(hf.InputError, match=f"patterns.txt.*{message}"):
        hf.read_patterns(saved(text))
