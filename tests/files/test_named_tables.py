"""Probe files are matched by name, and written under their own header with the recalled label."""

import pandas as pd
import pytest

import hopfield as hf
from hopfield.files.writing import recalled_labels

PETS = "height,weight,class|20,4,cat|60,30,dog|"


def recalled(memory, paths, output):
    read = hf.read_probes(paths, memory)
    out = memory.recall(read)
    hf.write_patterns(output, out.states, recalled_labels(read, list(out.label)), like=read)
    return output.read_text().replace("\n", "|")


@pytest.mark.parametrize(
    ("probe", "written"),
    [
        ("weight,height,class|29,58,cat", "weight,height,class|30,60,dog|"),
        ("My pets|| Weight ;HEIGHT|29,5;58||", "Weight;HEIGHT;class|30;60;dog|"),
        ("weight|29|5", "weight,height,class|30,60,dog|4,20,cat|"),
        (
            "name,weight,age,note,height|Rex,29,-1.50,=1+1,",
            "name,weight,age,note,height,class|Rex,30,-1.50,'=1+1,60,dog|",
        ),
        ("class,weight|,29", "class,weight,height|dog,30,60|"),
        ("58,29", "60.0,30.0|"),
    ],
)
def test_a_probe_comes_back_under_its_own_header(saved, tmp_path, probe, written):
    memory = hf.store(hf.read_patterns(saved(PETS, "pets.csv")))
    assert recalled(memory, saved(probe, "probe.csv"), tmp_path / "out.csv") == written


def test_several_files_each_keep_their_own_order_and_extras(saved, tmp_path):
    more = saved("class,weight,height|pony,200,120", "more.csv")
    memory = hf.store(hf.read_patterns([saved(PETS, "pets.csv"), more]))
    assert memory.patterns.tolist() == [[20, 4], [60, 30], [120, 200]]
    probes = [saved("id,weight|7,190", "a.csv"), saved("height,tag,id|21,x,8", "b.csv")]
    assert recalled(memory, probes, tmp_path / "out.csv") == (
        "id,weight,height,tag,class|7,200,120,,pony|8,4,20,x,cat|"
    )


def test_a_table_with_no_names_gets_the_recalled_label_too(saved, tmp_path):
    memory = hf.store([[20, 4, 1], [60, 30, 2]], ["cat", "dog"])
    assert recalled(memory, saved("cat,58,29,2", "a.csv"), tmp_path / "a2.csv") == "dog,60,30,2|"
    headed = saved("id,h,w,n,class|5,58,29,2,cat", "b.csv")
    assert recalled(memory, headed, tmp_path / "b2.csv") == "id,h,w,n,class|5,60,30,2,dog|"


@pytest.mark.parametrize("text", ["b,a|1,0", "B A|1 0"])
def test_the_memorys_names_are_no_marks_of_a_drawing(saved, text):
    memory = hf.store({"a": [1, 9], "b": [9, 1]})
    assert hf.read_probes(saved(text), memory).values.tolist() == [[0, 1]]


def test_no_column_in_common_is_an_error(saved):
    memory = hf.store(hf.read_patterns(saved(PETS, "pets.csv")))
    with pytest.raises(hf.InputError, match="none of 'height', 'weight'"):
        hf.read_probes(saved("age,legs|3,4", "probe.csv"), memory)


@pytest.mark.parametrize(
    "text",
    [
        "height,weight,class|(cm),(kg),-|20,4,cat|60,30,dog",
        "height,weight,class|-,-,(text)|20,4,cat|60,30,dog",
        "id,height,weight,class|1.0,20,4,cat|2.0,60,30,dog",
    ],
)
def test_neither_units_nor_ids_are_columns(saved, text):
    read = hf.read_patterns(saved(text, "pets.csv"))
    assert (read.columns, read.values.tolist()) == (["height", "weight"], [[20, 4], [60, 30]])


@pytest.mark.parametrize("name", ["id", "Id", "Unnamed: 0", "pet_id", "PetId"])
@pytest.mark.parametrize("place", range(4))
def test_a_column_that_numbers_the_rows_is_no_measurement(tmp_path, name, place):
    pets = pd.DataFrame({"kind": ["cat", "dog", "fox"], "height": [20, 60, 9], "grid": [4, 30, 5]})
    pets.insert(place, name, [7, 8, 11])
    pets.to_csv(path := tmp_path / "pets.csv", index=False)
    read = hf.read_patterns(path)
    assert read.values.tolist() == [[20, 4], [60, 30], [9, 5]]
    assert read.columns == hf.store(pets).columns == ["height", "grid"]
    hf.write_patterns(tmp_path / "again.csv", read.values, read.labels, like=read)
    assert (tmp_path / "again.csv").read_text() == path.read_text()


def test_identifiers_may_be_asked_for(saved):
    path = saved("id,height,weight|7,20,4|8,60,30")
    read = hf.read_patterns(path, labels="first")
    assert (read.labels, read.columns) == ([7, 8], ["height", "weight"])
    assert hf.read_patterns(path, shape=3).columns == ["id", "height", "weight"]


def test_an_index_of_refraction_is_a_measurement(saved):
    assert hf.read_patterns(saved("index,mass,size|1.5,2,3|1.3,5,9")).values.shape == (2, 3)
