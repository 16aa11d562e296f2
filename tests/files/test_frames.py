"""One rule for a table, whether it comes as a file, a workbook or a frame of any library."""

import csv
import io
from datetime import date
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import hopfield as hf
from hopfield.patterns.tables import by_name, named

FRAMES = [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch, dict]
WORDS = st.sampled_from(["cat", "dog", "New York", "a, b", "Zoë", 'six "7"', "R2", "x;y", "No 5"])
COLUMNS = {
    "age": st.integers(0, 99),
    "smoker": st.integers(0, 1),
    "is male": st.booleans(),
    "height (cm)": st.integers(-9999, 9999).map(lambda whole: whole / 100),
    "y": st.floats(-1e9, 1e9).filter(lambda real: real != round(real, 3)),
    "income": st.integers(0, 10**7),
    "id": st.integers(0, 50),
    "pet_id": st.integers(0, 3),
    "class": st.integers(0, 3),
    "Name": WORDS,
    "kind": WORDS,
    "seen": st.dates(date(2000, 1, 1), date(2030, 1, 1)),
}


@st.composite
def tables(draw):
    names = draw(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=6, unique=True))
    count = draw(st.integers(1, 6))
    table = {name: draw(st.lists(COLUMNS[name], min_size=count, max_size=count)) for name in names}
    for name in ("mass", "legs"):
        table[name] = draw(st.lists(st.integers(2, 900), min_size=count, max_size=count))
    return dict(draw(st.permutations(list(table.items()))))


def as_stored(table):
    values, labels, header = named(table)
    return np.asarray(values, float).tolist(), labels and list(labels), header


def as_text(table, separator, decimal="."):
    def spelled(cell):
        return str(cell).replace(".", decimal) if isinstance(cell, float) else cell

    rows = [table, *(map(spelled, row) for row in zip(*table.values(), strict=True))]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


@settings(max_examples=150)
@given(tables(), st.sampled_from([",.", ";,", ";.", "\t.", "\t,", ",,"]), st.booleans())
def test_a_file_gives_what_a_frame_does(saved, table, marks, titled):
    text = "Survey of 2024\n\n" * titled + as_text(table, *marks)
    from_file = as_stored(hf.read_patterns(saved(text.encode(), "table.csv")))
    assert all(as_stored(frame(table)) == from_file for frame in FRAMES)
    assert from_file[0] == np.transpose([table[name] for name in from_file[2].names]).tolist()
    assert {"age", "smoker", "income", "mass", "y"} & set(table) <= set(from_file[2].names)


@settings(max_examples=15)
@given(tables())
def test_a_workbook_gives_the_memory_that_a_frame_does(tmp_path, table):
    table.pop("y", None)  # A workbook keeps 15 digits.
    pd.DataFrame(table).to_excel(tmp_path / "a.xlsx", index=False)
    first, second = hf.store(hf.read_patterns(tmp_path / "a.xlsx")), hf.store(pl.DataFrame(table))
    assert (first.columns, first.labels) == (second.columns, second.labels)
    assert first.settings == second.settings
    assert_array_equal(first.patterns, second.patterns)


@pytest.fixture(params=["file", "frame", "frame of text"])
def stored(request, saved):
    """The cells, the labels and the columns of a CSV text, as `hopfield store` or pandas has it."""

    def read(text):
        path = saved(text, "a.csv")
        if request.param == "file":
            (table := hf.read_patterns(path)).require_complete(real=True)
        else:
            dtype = str if request.param == "frame of text" else None
            table = pd.read_csv(path, sep=";" if ";" in text else ",", dtype=dtype)
        values, labels, header = as_stored(table)
        return values, labels, list(header.names)

    return read


def test_ages_are_no_labels(stored):
    text = "age,smoker,diabetic,male|34,1,0,1|51,0,1,0|67,1,1,1|29,0,0,0"
    rows = [[34, 1, 0, 1], [51, 0, 1, 0], [67, 1, 1, 1], [29, 0, 0, 0]]
    assert stored(text) == (rows, None, ["age", "smoker", "diabetic", "male"])


def test_words_in_the_middle_are_the_labels(stored):
    found = stored("height,kind,weight|20,cat,4|60,dog,30")
    assert found == ([[20, 4], [60, 30]], ["cat", "dog"], ["height", "weight"])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["31,000", "1,045,250", "950"], [31000, 1045250, 950]),
        (["31.000", "1.045.250", "950"], [31000, 1045250, 950]),
        (["31,000.5", "45,250", "950"], [31000.5, 45250, 950]),
        (["31.000,50", "45.250,00", "950,00"], [31000.5, 45250, 950]),
        (["31 000", "45\u202f250,5", "1'950"], [31000, 45250.5, 1950]),
        (["31,125", "0,250", "950"], [31.125, 0.25, 950]),
    ],
)
def test_each_column_has_its_own_marks(stored, cells, values):
    rows = map('{},{},"{}"'.format, "xyz", [162.5, 180.1, 171.3], cells)
    found = stored("|".join(["name,height,income", *rows]))[0]
    assert found == [[162.5, values[0]], [180.1, values[1]], [171.3, values[2]]]


@pytest.mark.parametrize("last", ["950", '"2,950"'])
def test_a_number_with_two_readings_is_named(stored, last):
    text = f'name,height,income|a,162,"31,000"|b,180,"45,250"|c,171,{last}'
    with pytest.raises(hf.InputError, match=r"(line 2|row 0): 31,000 could be 31000 .* 'income'"):
        stored(text)


@pytest.mark.parametrize(
    "text",
    [
        "name;a;b|x;5;31.000|y;6;45.250",
        "name\ta\tb|x\t5\t31.000|y\t6\t45.250",
        "name,a,b|x,5,31.000|y,6,45.250",
        "name\ta\tb|" + "x\t5\t950|" * 500 + "y\t6\t31.000|" + "x\t5\t950|" * 500,
        "name\ta\tb|x\t5\t31.000|y\t6\t950",
        "name;a;b|" + "x;5;950|" * 500 + "y;6;31.000|" + "x;5;950|" * 500,
    ],
    ids=len,
)
def test_a_point_may_mark_thousands_too(saved, text):
    with pytest.raises(hf.InputError, match=r"31\.000 could be 31000.*decimal="):
        hf.read_patterns(saved(text))
    assert 31 in hf.read_patterns(saved(text), decimal=".").values
    assert 31000 in hf.read_patterns(saved(text), decimal=",").values


def test_a_comma_may_mark_thousands_between_semicolons(saved):
    with pytest.raises(hf.InputError, match=r"31,000 could be 31000.*decimal="):
        hf.read_patterns(saved("name;a;b|x;5;31,000|y;6;45,250"))
    assert 45.251 in hf.read_patterns(saved("name;a;b|x;5;31,125|y;6;45,251")).values


@pytest.mark.parametrize("marks", [";,.", "\t,.", "\t.,", ",.,", ",,."])
def test_one_column_shows_the_marks_of_another(saved, marks):
    text = "name;a;b|" + 'x;5;"31.000"|' * 500 + 'y;"6,5";950|' + 'x;5;"31.000"|' * 500
    path = saved(text.translate(str.maketrans(";,.", marks)))
    assert set(hf.read_patterns(path).values[:, 1]) == {950, 31000}


@pytest.mark.parametrize("marks", [";,", ";.", "\t,", ",."])
def test_bits_may_have_three_decimals(saved, marks):
    text = "1:000_-1:000_1:000|-1:000_1:000_1:000".translate(str.maketrans("_:", marks))
    assert hf.read_patterns(saved(text)).values.tolist() == [[1, -1, 1], [-1, 1, 1]]


def test_a_number_that_came_as_one_has_one_reading(tmp_path):
    table = pd.DataFrame({"a": ["1,5", "2"], "b": np.array([1.125, "3"], object)})
    table.to_excel(tmp_path / "a.xlsx", index=False)
    for read in (table, hf.read_patterns(tmp_path / "a.xlsx")):
        assert as_stored(read)[0] == [[1.5, 1.125], [2, 3]]
    assert as_stored({"a": [Decimal("31.000"), Decimal(5)]})[0] == [[31], [5]]


def test_a_decimal_comma_is_written_back(saved, tmp_path):
    read = hf.read_patterns(saved("a;b|0,5;31.000", "in.csv"))
    (path,) = hf.write_patterns(tmp_path / "out.csv", [[-1.125, 31000]], like=read)
    assert path.read_text() == "a;b\n-1,125;31000\n"


def test_the_command_line_takes_the_decimal_mark(cli, saved, tmp_path):
    saved("name\ta\tb|x\t5\t31.000|y\t6\t45.250", "a.tsv")
    assert "--decimal" in cli("store", "a.tsv", "-o", "m.npz", ok=False).stderr
    cli("store", "a.tsv", "-o", "m.npz", "--decimal", ",")
    assert hf.load(tmp_path / "m.npz").patterns.tolist() == [[5, 31000], [6, 45250]]


@pytest.mark.parametrize(
    "text",
    [
        "a,b|5.5,1.250|6,2.125",
        "a b|5 1.250|6 2.125",
        "a;b|5,5;1,250|6;2,125",
    ],
)
def test_three_decimals_are_decimals_where_the_table_shows_so(saved, text):
    assert hf.read_patterns(saved(text)).values[:, 1].tolist() == [1.25, 2.125]


@pytest.mark.parametrize(
    "cell",
    ["$31", "12%", "(500)", "-", "#REF!", "1,20,000", "5 €", "₹5", "1'200 €", "\u2013", "[1, 2]"],
)
def test_a_column_of_dressed_numbers_is_neither_labels_nor_dropped(stored, cell):
    with pytest.raises(hf.InputError, match="in the column 'b'; write a plain one"):
        stored(f'a,b,c|1,"{cell}",3|4,"{cell}",6')


@pytest.mark.parametrize("cell", ["Err:502", "#¡DIV/0!", "#WERT!", "###", "#" * 255])
def test_a_column_of_errors_is_neither_labels_nor_dropped(stored, cell):
    with pytest.raises(hf.InputError, match="in the column 'b'; write a plain one"):
        stored(f"a,b,c|1,{cell},3|4,{cell},6")


@pytest.mark.parametrize("cell", ["{} kg", "{}cm", "2{}°C", "CHF {}.50", "1 20{},50 kr"])
def test_a_column_of_quantities_is_neither_labels_nor_dropped(stored, cell):
    with pytest.raises(hf.InputError, match="in the column 'b'; write a plain one"):
        stored(f'a,b,c|1,"{cell.format(5)}",3|4,"{cell.format(7)}",6')


@pytest.mark.parametrize(
    "names",
    [
        ["01/2024", "11/2024"],
        ["2019/20", "2020/21"],
        ["1.2.2024", "1.3.2024"],
        ["1st", "2nd"],
        ["4th", "5th"],
        ["1a", "2a"],
        ["1_left", "2_left"],
    ],
)
def test_dates_and_numbered_names_are_no_numbers(stored, names):
    assert stored("when,a,b|{},1,2|{},3,5".format(*names)) == ([[1, 2], [3, 5]], names, ["a", "b"])


def test_measurements_are_no_months(stored):
    assert stored("part,a,b|x,10.2013,1|y,10.1987,2")[0] == [[10.2013, 1], [10.1987, 2]]


def test_german_months_and_truths(saved):
    read = hf.read_patterns(saved("Monat;ok;a|01.2024;WAHR;2|02.2024;FALSCH;#NV"))
    assert read.labels == ["01.2024", "02.2024"]
    assert_array_equal(read.values, [[1, 2], [0, np.nan]])


@pytest.mark.parametrize("hole", ["", "n/a", "NA", "#N/A", "?", "NaN"])
@pytest.mark.parametrize("row", ["alder,{},7,3", "alder,12,7,{}"])
def test_holes_are_for_the_imputer(stored, row, hole):
    with pytest.raises(hf.InputError, match=r"(line 2|row 0).* has an empty .*HopfieldImputer"):
        stored(f"site,rain,sun,wind|{row.format(hole)}|birch,30,4,1")


@pytest.mark.parametrize(
    "text",
    [
        "name,a,b|x,1.5,10|y,2,30|Total,3.5,40",
        "name,a,b|x,1.5,10|y,2,30|Grand total:,,40",
        "name,a,b|x,1.5,10|y,2,30|TOTAL,1.75,40",
        "name,a,b|Total,3.5,40|x,1.5,10|y,2,30",
        "name,a,b|x,1.5,10|Subtotal,1.5,10|y,2,30|Subtotal,2,30|,,|Total,3.5,40",
        "id,name,a,b|1,x,1.5,10|2,y,2,30|Total,,3.5,40",
        "a,b,name|1.5,10,x|2,30,y|3.5,40,Total",
        "name,a,b|x,1.5,10|y,2,30|Total,1.75,20",
        "name,a,b|x,1.5,10|y,2,30|Total (all sites),3.5,40|Average,1.75,20",
        "name,a,b|x,1.5,10|y,2,30|Gesamtergebnis,3.5,40",
        "name,a,b|x,1.5,10|y,2,30|All,3.5,40",
        "#,name,a,b|1,x,1.5,10|2,y,2,30",
        "name,a,b|x,1.5,10|,,|y,2,30|Source: the lab,,",
    ],
)
def test_totals_and_notes_are_no_patterns(stored, text):
    assert stored(text) == ([[1.5, 10], [2, 30]], ["x", "y"], ["a", "b"])


@pytest.mark.parametrize("last", ["Total,40,60", "Total,9,", ",3.5,40"])
def test_a_last_row_that_may_be_a_total_is_refused(stored, last):
    with pytest.raises(hf.InputError, match=r"(line 4|row 2): .* delete it"):
        stored(f"name,a,b|x,1.5,10|y,2,30|{last}")


@pytest.mark.parametrize("names", [["Poor", "Average", "Good"], ["Shell", "Total", "Mean"]])
def test_a_pattern_may_be_named_like_a_total(stored, names):
    assert stored("name,a,b|{},1,2|{},3,5|{},5,8".format(*names))[1] == names


@pytest.mark.parametrize("name", ["All", "Mean"])
@pytest.mark.parametrize("row", ["4,7", "4,100", "9,15"])
@pytest.mark.parametrize("has_total", [False, True])
def test_a_pattern_between_others_is_kept_though_it_sums_them(stored, caplog, name, row, has_total):
    rows = [[1, 2], [3, 5], [*map(int, row.split(","))], [5, 8]]
    total = "|Total,{},{}".format(*np.sum(rows, axis=0)) * has_total
    found = stored(f"name,a,b|x,1,2|y,3,5|{name},{row}|z,5,8{total}")
    assert found[:2] == (rows, ["x", "y", name, "z"])
    assert "as a pattern, though it sums" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "when,kind,a|###,cat,1|###,dog,2",
        "a,kind,b|5,cat,1|####,dog,2|7,pig,3",
        "a;b;c|1;2;3|###;###;6|7;8;9",
        "1,2,###|4,7,###",
    ],
)
def test_a_cell_that_was_too_narrow_is_no_comment_and_no_label(saved, text):
    with pytest.raises(hf.InputError, match=r"line [1-3]: found '#+' where a finite number"):
        hf.read_patterns(saved(text))


@pytest.mark.parametrize("text", ["age,mass|1,2|#####,|4,7", "age mass|1 2|### run no 2|4 7"])
def test_a_rule_or_a_heading_of_hashes_is_still_a_comment(saved, text):
    assert hf.read_patterns(saved(text), 2).values.tolist() == [[1, 2], [4, 7]]


def test_a_total_in_the_index_is_no_pattern():
    table = pd.DataFrame({"a": [1.5, 2], "b": [10, 30]})
    table.loc["Total"] = table.sum()
    assert as_stored(table)[:2] == ([[1.5, 10], [2, 30]], None)


@pytest.mark.parametrize(
    "top",
    [
        "Year:,2024|name,height,weight",
        "Sales, by region, 2024|name,height,weight",
        ",2019,2019|name,height,weight",
        "name,height,weight|text,cm,kg",
    ],
)
def test_titles_and_units_do_not_hide_the_header(saved, top):
    read = hf.read_patterns(saved(f"{top}|x,1,2|y,4,7"))
    assert (read.columns, read.labels) == (["height", "weight"], ["x", "y"])


@pytest.mark.parametrize("names", [["area", "2020"], ["10%", "20%"], ["<5", "5-10"]])
def test_names_may_look_like_numbers(stored, names):
    assert stored("land,{},{}|x,7,1|y,8,4".format(*names)) == ([[7, 1], [8, 4]], ["x", "y"], names)


@pytest.mark.parametrize("form", ["0{}/2024", "0{}.2024", "2024-0{}", "2024-01-0{}", "{}.1.2024"])
@pytest.mark.parametrize("labels", [None, ["x", "y"]])
def test_dates_may_name_the_columns(tmp_path, form, labels):
    names, rows = [form.format(at) for at in (1, 2, 3)], [[7, 1, 3], [8, 4, 2]]
    read = hf.read_patterns(hf.write_patterns(tmp_path / "a.csv", rows, labels, columns=names))
    assert (read.values.tolist(), read.labels, read.columns) == (rows, labels, names)


def test_a_number_that_a_comma_has_cut_is_refused(saved):
    with pytest.raises(hf.InputError, match="line 2: this row has 4 cells, but the line above"):
        hf.read_patterns(saved("name,a,b|x,31,000,2|y,45,250,5"))


def test_a_total_over_a_hole_is_no_pattern(saved):
    text = "name,height,income|first,162.5,31000|second,,45250|Total,162.5,76250"
    read = hf.read_patterns(saved(text))
    assert read.labels == ["first", "second"]
    assert_array_equal(read.values, [[162.5, 31000], [np.nan, 45250]])


def test_what_was_taken_and_skipped_is_said_in_one_line(saved, caplog):
    hf.read_patterns(saved("Pets||id,kind,a,b,note|1,cat,2,3,ok|2,dog,4,5,ok|,Total,6,8,"))
    (message,) = caplog.messages
    assert message.split(": ", 1)[1] == (
        "took the column 'kind' as the labels; skipped line 1, the column 'id' (which numbers the "
        "rows), the column 'note' (text), line 6 (a total)"
    )


def test_labels_may_be_named(saved):
    path = saved("kind,year,a,b|cat,2019,2,3|dog,2020,4,5")
    assert hf.read_patterns(path, labels="Year").labels == [2019, 2020]
    assert hf.store(pd.read_csv(path), "year").labels == [2019, 2020]
    with pytest.raises(hf.InputError, match="no column 'yaer'"):
        hf.read_patterns(path, labels="yaer")


@pytest.mark.parametrize("text", ["name,400,410|x,5,7|y,6,9", "400,410,420,430|.5,.7,.1,.2"])
def test_wavelengths_are_not_taken_for_a_pattern(saved, text):
    with pytest.raises(hf.InputError, match="header=True"):
        hf.read_patterns(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "land,2021,2020,2019|x,5,2,3|y,4,5,9",
        "sample,0.5,1.0,1.5|x,5,2,3|y,4,5,9",
        ",10,20,50|x,5,2,3|y,4,5,9",
        "land,code,unit,2019,2020,2021|x,XX,kg,5,2,3|y,YY,kg,4,5,9",
    ],
)
def test_numbers_over_labelled_rows_may_be_a_header(saved, text):
    with pytest.raises(hf.InputError, match="header=True"):
        hf.read_patterns(saved(text))
    read = hf.read_patterns(saved(text), header=True)
    assert (read.values.tolist(), read.labels) == ([[5, 2, 3], [4, 5, 9]], ["x", "y"])


def test_a_row_is_no_header_for_one_column_of_bits_below_it(saved):
    with pytest.raises(hf.InputError, match="header=False"):
        hf.read_patterns(saved("0,1,2|5,1,7"))


def test_a_frame_of_years_is_matched_by_name():
    memory = hf.store(pd.DataFrame({2019: [1, 9.5], 2020: [9, 1]}, index=["x", "y"]))
    assert memory.recall(pd.DataFrame({2020: [9], 2019: [1]})).label.tolist() == ["x"]


def test_outputs_and_experiments_may_have_a_header_of_numbers(cli, saved, tmp_path):
    saved("2019,2020,2021,2022|1,0,1,0|0,1,1,0", "a.csv")
    cli("store", "a.csv", "--outputs", "a.csv", "-o", "m.npz")
    assert len(hf.load(tmp_path / "m.npz")) == 2
    options = ["--patterns", "a.csv", "--counts", "2", "--trials", "1", "--jobs", "1"]
    cli("experiment", "capacity", "-o", "out", *options, "--header")


def test_years_may_name_the_columns(saved):
    path = saved("land,2019,2020|x,5,7|y,6,9")
    with pytest.raises(hf.InputError, match="header=True"):
        hf.read_patterns(path)
    memory = hf.store(hf.read_patterns(path, header=True))
    assert (memory.columns, memory.labels) == (["2019", "2020"], ["x", "y"])
    assert hf.read_probes(saved("2020,2019|9,6", "b.csv"), memory).values.tolist() == [[6, 9]]


@pytest.mark.parametrize("frame", FRAMES)
def test_probes_and_masks_are_matched_by_name(frame):
    memory = hf.store(frame({"height": [20, 60], "weight": [60, 20], "kind": ["cat", "dog"]}))
    probes = frame({"weight": [58, None], "owner": ["Ada", "Bo"], "height": [21, 59]})
    assert list(memory.recall(probes).label) == ["cat", "dog"]
    mask = by_name(frame({"weight": [True], "height": [False]}), memory.stored.header)
    assert (mask.dtype, mask.tolist()) == (bool, [[False, True]])
    mask = by_name(frame({"weight": [True]}), memory.stored.header, missing=False)
    assert (mask.dtype, mask.tolist()) == (bool, [[False, True]])


def test_a_frame_made_from_an_array_has_no_names():
    memory = hf.store({"a": [1, 5], "b": [2, 9]})
    assert memory.recall(pl.DataFrame(np.array([[5.0, 8]]), orient="row")).index.tolist() == [1]


def test_errors_and_bare_formulas_in_a_workbook_are_named(tmp_path):
    book = openpyxl.Workbook()
    for row in (["name", "a", "b"], ["x", 1.5, 2], ["y", "#DIV/0!", 3], ["z", 2.5, "=C2+C3"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(hf.InputError, match="B3 holds the error #DIV/0!, C4 is a formula with no"):
        hf.read_patterns(tmp_path / "a.xlsx")


@pytest.mark.parametrize("name", ["errors.xls", "errors.ods"])
def test_errors_in_other_workbooks_are_named(name):
    with pytest.raises(hf.InputError, match="B3 holds the error #DIV/0!, C3 holds"):
        hf.read_patterns(Path(__file__).with_name(name))


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.txt"])
@pytest.mark.parametrize("labels", [None, ["x", "Total"], [7, 8]])
def test_a_written_table_keeps_its_names(tmp_path, name, labels):
    rows, columns = [[1.5, 0], [1.5, 0]], ["mass (kg)", "=age"]
    read = hf.read_patterns(hf.write_patterns(tmp_path / name, rows, labels, columns=columns))
    assert (read.values.tolist(), read.labels, read.columns) == (rows, labels, columns)


def test_an_exported_memory_is_stored_again_as_it_was(cli, saved, tmp_path):
    text = "height,weight,class|0.2,4000,cat|0.6,4300,dog|0.4,9000,pig|"
    hf.store(hf.read_patterns(saved(text, "animals.csv"))).save(tmp_path / "m.npz")
    cli("info", "m.npz", "--patterns", "out.csv")
    assert (tmp_path / "out.csv").read_text() == text.replace("|", "\n")
    assert hf.store(hf.read_patterns(tmp_path / "out.csv")).recall([0.2, 4250]).label == "cat"


def test_a_mask_file_is_matched_by_name(cli, saved, tmp_path):
    hf.store({"a": [1, 9], "b": [9, 1], "kind": ["x", "y"]}).save(tmp_path / "m.npz")
    saved("a,b|2,-50", "probe.csv"), saved("b,a|1,0", "mask.csv")
    assert "-> 1 9" in cli("recall", "m.npz", "probe.csv", "--mask", "mask.csv").stdout
