"""Tables of numbers, and matrices of weights."""

import codecs
import gzip

import numpy as np
import pytest

import hopfield as hf
from hopfield.files.problems.matrices import read_matrix, read_vector, write_matrix

ROWS = [[1, -1, -1, 1, 1, -1], [-1, 1, 1, 1, -1, -1], [1, 1, -1, -1, 1, 1]]


def table(row="{cells}", separator=",", on="1", off="-1", labels="ABC"):
    cells = [separator.join(on if cell > 0 else off for cell in one) for one in ROWS]
    return "|".join(
        row.format(cells=one, label=label) for one, label in zip(cells, labels, strict=True)
    )


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        *((table(separator=separator), None) for separator in (",", ";", "\t", " ", ", ", "   ")),
        (table(on="+1"), None),
        (table(on="1.0", off="-1.000e+00"), None),
        (table(separator=";", on="1,0", off="\u22121,0"), None),
        (table(separator=" ", on="1,0", off="-1,0"), None),
        (table(on='"1,0"', off='"-1,0"'), None),
        (table("{cells},"), None),
        ("% 1 2 3|" + table("{cells} # {label}"), None),
        (table("{{{cells}}},"), None),
        (table(",{cells}"), None),
        (table("{cells}|,,,,,"), None),
        (table("[{cells}],", ", "), None),
        ("sep=;|" + table(separator=";"), None),
        ("3 6|" + table(separator=" "), None),
        ("Lab 3, 2024||a,b,c,d,e,f|" + table() + "|# the end", None),
        ("0,1,2,3,4,5|" + table(), None),
        (",0,1,2,3,4,5|" + table("{label},{cells}", labels="012"), None),
        (table("{label}, {cells}", ", "), list("ABC")),
        (table("{cells},{label},"), list("ABC")),
        ("n,a,b,c,d,e,f,note|" + table("{label},{cells},ok") + "|Total,1,1,-1,1,1,-1", list("ABC")),
        (table("{label},{cells}") + "|Total,1,1,-1,1,1,-1", list("ABC")),
        (table("{label},{cells}", labels=["A", "B", "Total"]), ["A", "B", "Total"]),
        (table('"{label}|more",{cells}'), ["A\nmore", "B\nmore", "C\nmore"]),
        (table('{cells},"{label} ""x""||1,1"'), [f'{name} "x"\n\n1,1' for name in "ABC"]),
        ("a,b,c,d,e,f,name,note|" + table("{cells},{label},ok"), list("ABC")),
        (table('"{label}, again",{cells}'), ["A, again", "B, again", "C, again"]),
        (table("{label}|{cells}"), list("ABC")),
        ("a,b,c,d,e,f,Class|" + table("{cells},{label}", labels="110"), [1, 1, 0]),
    ],
)
def test_tables_as_people_save_them(saved, text, labels):
    read = hf.read_patterns(saved(text, "table.csv"))
    assert (read.values.tolist(), read.labels) == (ROWS, labels)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_line_ends_and_gzip(saved, encoding):
    data = codecs.encode(table("{label},{cells}", labels="äöü").replace("|", "\r\n"), encoding)
    for contents in (data, gzip.compress(data)):
        read = hf.read_patterns(saved(contents))
        assert (read.values.tolist(), read.labels) == (ROWS, list("äöü"))


def test_a_row_is_a_pattern_unless_shape_or_blank_lines_say_otherwise(saved):
    assert hf.read_patterns(saved("1 0|0 1|1 1|0 0")).values.shape == (4, 2)
    assert hf.read_patterns(saved("1 0|0 1|1 1|0 0"), (2, 2)).values.shape == (2, 2, 2)
    assert hf.read_patterns(saved("1 0|0 1||1 1|0 0")).values.shape == (2, 2, 2)
    assert hf.read_patterns(saved("1 0|0 1|1 1|0 0"), 4).values[0].tolist() == [1, 0, 0, 1]
    assert hf.read_patterns(saved("1|-1|-1|1")).values.tolist() == [[1, -1, -1, 1]]
    assert hf.read_patterns(saved("1,0|0,1|1,1"), 3).values.tolist() == [[1, 0, 1], [0, 1, 1]]


def test_empty_rows_do_not_make_a_table_a_drawing(saved):
    assert hf.read_patterns(saved("1,-1,1,-1|,,,,,,,,|,,,,,,,,")).values.shape == (1, 4)


def test_the_names_of_rows_are_no_labels_for_columns(saved):
    read = hf.read_patterns(saved("a,1,0|b,0,1|c,1,1|d,0,0"), 4)
    assert (read.values.tolist(), read.labels) == ([[1, 0, 1, 0], [0, 1, 1, 0]], None)


def test_a_label_that_looks_like_a_cell_needs_the_option(saved):
    path = saved(table("{cells},{label}", off="0", labels="101"))
    with pytest.raises(hf.InputError, match='labels="first" or labels="last"'):
        hf.read_patterns(path, (2, 3))
    assert hf.read_patterns(path, (2, 3), labels="last").labels == [1, 0, 1]
    assert hf.read_patterns(path).values.shape == (3, 7)


@pytest.mark.parametrize(
    ("row", "labels", "place"),
    [("{label},{cells}", [7, 8, 9], "first"), ("{cells},{label}", [0, 1, 2], "last")],
)
def test_numbers_beside_bits_are_labels_only_if_an_option_says_so(saved, row, labels, place):
    path = saved(table(row, labels=labels))
    with pytest.raises(hf.InputError, match=f'labels="{place}" or labels="none"'):
        hf.read_patterns(path)
    for read in (hf.read_patterns(path, labels=place), hf.read_patterns(path, 6)):
        assert (read.values.tolist(), read.labels) == (ROWS, labels)
    assert hf.read_patterns(path, labels="none").values.shape == (3, 7)


@pytest.mark.parametrize(
    "rows",
    [
        np.arange(60).reshape(3, 20),
        np.array([[0, 1, 2, 3], [7, 5, 9, 4], [8, 8, 1, 6]]),
        np.array([[2019, 2020, 2022, 2023], [7, 5, 9, 4], [8, 8, 1, 6]]),
    ],
)
def test_a_first_row_that_counts_may_be_a_header_or_a_pattern(tmp_path, rows):
    np.savetxt(path := tmp_path / "a.csv", rows, "%d", ",")
    with pytest.raises(hf.InputError, match=r"line 1: .* header=True or header=False"):
        hf.read_patterns(path)
    assert hf.read_patterns(path, header=False).values.tolist() == rows.tolist()
    assert hf.read_patterns(path, header=True).values.tolist() == rows[1:].tolist()


def test_one_hot_labels(saved):
    path = saved("1 0 0 1 0 0 1|0 1 1 1 1 0 0|" * 4)
    for options in ({"shape": (2, 2)}, {"labels": "one-hot"}):
        assert hf.read_patterns(path, **options).labels == [2, 0] * 4


def test_numbers_of_two_digits_are_no_drawing(saved):
    assert hf.read_patterns(saved("1000,2000,1100|4000,1000,9000")).values.sum() == 18_100


def test_weights_are_not_taken_for_patterns(saved):
    path = saved("0,2,-1|2,0,1|-1,1,0")
    with pytest.raises(hf.InputError, match="from_weights="):
        hf.read_patterns(path)
    assert len(hf.read_patterns(path, 3)) == 3


def test_real_values_lose_nothing_across_chunks(tmp_path):
    values = np.random.default_rng(0).integers(256, size=(1100, 500)).astype(float)
    values[-1, -3:] = 0.1, -1e-300, 2**40
    np.savetxt(tmp_path / "reals.csv", values, "%.17g", ",")
    np.testing.assert_array_equal(hf.read_patterns(tmp_path / "reals.csv").values, values)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,1,1,1,1", "this row has 5 cells"),
        ("1,1,1,1,1,1,1", "this row has 7 cells"),
        ("1", "this row has 1 cell"),
        ("l,1,1,1,1,1", "found 'l'"),
        ("NA,NA,NA,NA,NA,NA", "has an empty or unknown cell"),
        ("1,1,\U0010ffff,1,1,1", "found '"),
        ('1,1,"1,200",1,1,1', "1,200 could be 1200 or 1.2000"),
        ("1,1,inf,1,1,1", "found 'inf'"),
        ("1,1,,1,1,1", "has an empty or unknown cell"),
        ("2,1,1,1,1,1", "found 2 among -1s and 1s"),
    ],
)
def test_faults_are_named_by_line(saved, row, message):
    with pytest.raises(hf.InputError, match=f"patterns.txt, line 4: {message}"):
        hf.read_patterns(saved(f"{table()}|{row}|{table()}")).require_complete()


@pytest.mark.parametrize(
    "text",
    [
        "0,1/3,-2|1/3,0,1|-2,1,0",
        "3 units||0 1/3 -2|1/3 0 1|-2 1 0",
        ",a,b,c|a,0,1/3,-2|b,1/3,0,1|c,-2,1,0",
        "W;1;2;3|1;0;1/3;-2|2;1/3;0;1|3;-2;1;0",
        "  1 2 3|1 0 1/3 -2|2 1/3 0 1|3 -2 1 0",
        "0,1,2|0,1/3,-2|1/3,0,1|-2,1,0",
        "[[0, 1/3, -2],| [1/3, 0, 1],| [-2, 1, 0]]",
        "3 3|0 1/3 -2|1/3 0 1|-2 1 0",
    ],
)
def test_matrices_as_students_type_them(saved, text):
    assert read_matrix(saved(text)).tolist() == [[0, 1 / 3, -2], [1 / 3, 0, 1], [-2, 1, 0]]


@pytest.mark.parametrize("text", ["1,-1/2,3", "theta|1|-1/2|3", "1;-0,5;3"])
def test_vectors(saved, text):
    assert read_vector(saved(text)).tolist() == [1, -0.5, 3]


@pytest.mark.parametrize(
    ("text", "message"), [("0,1,2|1,0,2", "square"), ("0,1,2|1,,2|1,1,0", "line 2")]
)
def test_faulty_matrices(saved, text, message):
    with pytest.raises(hf.InputError, match=message):
        read_matrix(saved(text))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "txt", "npy", "npz", "mat"])
@pytest.mark.parametrize("size", [1, 2, 5])
def test_matrices_are_written_exactly(tmp_path, suffix, size):
    matrix = np.random.default_rng(0).normal(size=(size, size))
    write_matrix(tmp_path / f"w.{suffix}", matrix)
    np.testing.assert_array_equal(read_matrix(tmp_path / f"w.{suffix}"), matrix)


@pytest.mark.parametrize("end", [0, 64])
def test_class_numbers_beside_a_square_picture_are_labels(tmp_path, end):
    cells, labels = np.random.default_rng(0).integers(256, size=(6, 64)), [5, 0, 4, 1, 9, 2]
    np.savetxt(path := tmp_path / "digits.csv", np.insert(cells, end, labels, 1), "%d", ",")
    read = hf.read_patterns(path)
    assert (read.values.tolist(), read.labels) == (cells.tolist(), labels)
    assert hf.read_patterns(path, labels="none").values.shape == (6, 65)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("-2/3", -2 / 3),
        ("\u22121,5/2", -0.75),
        ("+2", 2),
        ("2,5", 2.5),
        ("1e-2", 0.01),
        ("TRUE", 1),
    ],
)
def test_a_number_is_the_same_in_patterns_weights_and_problems(saved, cell, value):
    square = saved(f"7;{cell}|4;5")
    for matrix in (
        hf.read_patterns(square, 2).values,
        read_matrix(square),
        hf.read_problem(square, "qubo").matrix,
    ):
        assert matrix.tolist() == [[7, value], [4, 5]]
    for text in (f"2 1|1 2 {cell}", f"i;j;value|1;2;{cell}"):
        assert hf.read_problem(saved(text), "qubo").matrix[0, 1] == value
    assert hf.read_problem(saved(f"x;y|0;{cell}|3;4"), "tsp").points[0, 1] == value


@pytest.mark.parametrize("cell", ["1/0", "0/0", "1/", "1/2/3", "1/?", "1_0", "inf"])
def test_what_is_no_number_is_refused_by_every_reader(saved, cell):
    path = saved(f"5,2,3,4|1,{cell},3,4|4,3,2,1|4,3,2,1")
    for read in (hf.read_patterns, read_matrix, lambda path: hf.read_problem(path, "qubo")):
        with pytest.raises(hf.InputError, match="line 2: found"):
            read(path)


@pytest.mark.parametrize("corner", [0.0, 0.5, -1])
def test_a_first_row_of_weights_that_happens_to_count_is_no_header(saved, corner):
    matrix = read_matrix(saved(f"{corner},1,2|1,0,3|2,3,0"))
    assert matrix.tolist() == [[corner, 1, 2], [1, 0, 3], [2, 3, 0]]


def test_a_counting_row_that_is_too_long_is_named(saved):
    with pytest.raises(hf.InputError, match="line 1: this row has 4 cells"):
        hf.read_patterns(saved("0,,1,2|1,0,3|2,-1,0"))


@pytest.mark.parametrize("count", [500, 20_000])
def test_a_long_table_of_bits_may_repeat_by_chance(count, tmp_path):
    rows = np.random.default_rng(0).integers(2, size=(count, 8))
    np.savetxt(tmp_path / "bits.csv", rows, "%d", ",")
    assert np.array_equal(hf.read_patterns(tmp_path / "bits.csv").values, rows)
