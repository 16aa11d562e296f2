"""Problem files, as they are published and as people save them."""

import numpy as np
import pytest
from scipy import sparse

import hopfield as hf

GRAPH = [[0, 2, 0, -1], [2, 0, 3, 0], [0, 3, 0, 5], [-1, 0, 5, 0]]
RECTANGLE = [[0, 3, 5, 4], [3, 0, 4, 5], [5, 4, 0, 3], [4, 5, 3, 0]]
CORNERS = "NODE_COORD_SECTION\n1 0 0\n2 3 0\n3 3 4\n4 0 4\nEOF\n"
PLANE = "NAME : r\nTYPE: TSP\nDIMENSION:4\nEDGE_WEIGHT_TYPE : EUC_2D\n" + CORNERS


@pytest.fixture
def read(tmp_path):
    """Read `text`, in which a bar ends a line."""

    def read(text, kind, **options):
        (tmp_path / "problem").write_bytes(text.replace("|", "\n").encode())
        return hf.read_problem(tmp_path / "problem", kind, **options)

    return read


def dense(problem):
    return sparse.coo_array(problem.matrix).toarray()


def mirrored(problem):
    matrix = dense(problem)
    return np.where(matrix == 0, matrix.T, matrix).tolist()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("4 4 \r|1 2 2\r|2 3 3\r|3 4 5\r|1 4 -1\r|", "1234"),
        ("Graph 7|# by hand||4\t4|1\t2\t2.0|3\t2\t+3|3\t4\t5|4\t1\t\u22121", "1234"),
        ("4;4;|1;2;2,0|2;3;3|;;|3;4;5|1;4;-1", "1234"),
        ("0,1,2|1,2,3|2,3,5|0,3,-1|1,0,2", "0123"),
        ("from,to,km|9,10,2|10.0,11,3|11,20,5|9,20,-1", ["9", "10", "11", "20"]),
        ("My graph||Weight;Source;Target;Type|2;a;b;x|3;b;c;x|5;c;d;x|-1;d;a;x", "abcd"),
        (",source,target,weight|0,a,b,2|1,b,c,3|2,c,d,5|3,d,a,-1", "abcd"),
        ('A 1,"B, 2",2|"B, 2",#c,3|#c,d,5|d,A 1,-1', ["A 1", "B, 2", "#c", "d"]),
        ("0,2,0,-1|2,0,3,0|0,3,0,5|-1,0,5,0", "1234"),
        ("0,1,2,3|0,2,0,-1|2,0,3,0|0,3,0,5|-1,0,5,0", "0123"),
        (",0,1,2,3|0,0,2,0,-1|1,2,0,3,0|2,0,3,0,5|3,-1,0,5,0", "0123"),
        ("node,u,v,w,x|u,0,2,0,-1|v,2,0,3,0|w,0,3,0,5|x,-1,0,5,0", "uvwx"),
        ("node,b,a,c,d|a,2,0,0,-1|b,0,2,3,0|c,3,0,0,5|d,0,-1,5,0", "abcd"),
        (",a,b,c,d|a|b,2|c,0,3|d,-1,0,5", "abcd"),
        ("0|2 0|0 3 0|-1 0 5 0", "1234"),
        ("0,2,0,-1|,0,3,0|,,0,5|,,,0", "1234"),
    ],
)
def test_one_graph_in_every_form(read, text, names):
    problem = read(text, "maxcut")
    assert (mirrored(problem), problem.names) == (GRAPH, list(names))
    assert problem.matrix.dtype == np.int64


@pytest.mark.parametrize(
    "text", ["s,t|t,u|u,v|v,s", "Source;Target|s;t|t;u|u;v|v;s", "1 2|2 3|3 4|4 1"]
)
def test_edges_without_weights(read, text):
    assert dense(read(text, "maxcut")).tolist() == (np.array(GRAPH) != 0).tolist()


def test_isolated_nodes_count(read):
    assert read("5 1|1 2 1", "maxcut").matrix.shape == read("5 0", "maxcut").matrix.shape == (5, 5)


def test_biq_mac_is_mirrored_and_csv_is_as_given(read):
    assert dense(read("2 3|1 1 -2|1 2 3|2 2 -1", "qubo")).tolist() == [[-2, 3], [3, -1]]
    for text in ("i,j,value|1,1,-2|1,2,3|2,2,-1", "-2,3|0,-1", "-2,3|,-1", "x,y|-2,3|0,-1"):
        assert dense(read(text, "qubo")).tolist() == [[-2, 3], [0, -1]]


def test_three_by_three(read):
    assert dense(read("0,1,2|1,0,3|2,3,0", "maxcut"))[1].tolist() == [1, 0, 3]
    assert dense(read("1,2,7|2,3,8|1,3,9", "maxcut"))[1].tolist() == [7, 0, 8]
    assert dense(read("1,1,5|1,2,6|2,2,7", "qubo", layout="edges")).tolist() == [[5, 6], [0, 7]]
    assert dense(read("1,1,5|1,2,6|2,2,7", "qubo", layout="matrix"))[2].tolist() == [2, 2, 7]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (PLANE, "1234"),
        (PLANE.lower().replace("eof", "").replace("1 0 0\n2 3 0", "2\t3.0e0 0\n\n 1 0 0"), "1234"),
        ("0 0|3 0|3 4|0 4", "1234"),
        ("0,0,0|1,3,0|2,3,4|3,0,4", "0123"),
        ("a,0,0|b,3,0|c,3,4|d,0,4", "abcd"),
        ("1,a,0,0|2,b,3,0|3,c,3,4|4,d,0,4", "abcd"),
        ("Stops 2024||Y (m);X (m);Load;City|0;0;9;a|0;3,0;9;b|4;3;9;c|4;0;9;d", "abcd"),
        ("x,y,z|0,0,0|0,3,0|0,3,4|0,0,4", "1234"),
        (",a,b,c,d|a,-,3,5,4|b,3,-,4,5|c,5,4,-,3|d,4,5,3,-", "abcd"),
    ],
)
def test_one_map_in_every_form(read, text, names):
    problem = read(text, "tsp")
    assert (mirrored(problem), problem.names) == (RECTANGLE, list(names))


def test_latitude_and_longitude_give_kilometres(read):
    problem = read("name,lat,lon|west,0,179.5|east,0,-179.5|pole,90,0", "tsp")
    assert problem.matrix[0] == pytest.approx([0, 111.195, 10007.557], abs=1e-3)


@pytest.mark.parametrize(
    ("layouts", "numbers"),
    [
        (["FULL_MATRIX"], "0 3 5 4 3 0|4 5 5 4 0 3 4 5 3 0"),
        (["UPPER_ROW", "LOWER_COL"], "3 5 4 4|5 3"),
        (["LOWER_ROW", "UPPER_COL"], "3 5 4 4|5 3"),
        (["UPPER_DIAG_ROW", "LOWER_DIAG_COL"], "0 3 5 4 0 4 5 0 3 0"),
        (["LOWER_DIAG_ROW", "UPPER_DIAG_COL"], "0 3 0 5 4 0 4 5 3 0"),
    ],
)
def test_explicit_layouts(read, layouts, numbers):
    for layout in layouts:
        top = f"DIMENSION: 4|EDGE_WEIGHT_TYPE: EXPLICIT|EDGE_WEIGHT_FORMAT: {layout} "
        assert read(f"{top}|EDGE_WEIGHT_SECTION|{numbers}", "tsp").matrix.tolist() == RECTANGLE


@pytest.mark.parametrize(
    ("metric", "place", "distance"),
    [("EUC_2D", "2.5 0", 3), ("CEIL_2D", "1 1", 2), ("ATT", "30 10", 10), ("GEO", "-0.30 0", 56)],
)
def test_rounding_of_each_metric(read, metric, place, distance):
    text = f"DIMENSION: 2|EDGE_WEIGHT_TYPE: {metric}|NODE_COORD_SECTION|1 0 0|2 {place}"
    assert read(text, "tsp").matrix.tolist() == [[0, distance], [distance, 0]]


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("maxcut", "", "no rows"),
        ("maxcut", "3 2||1 2 1|2 x 1", "line 4: found 'x'"),
        ("maxcut", "3 2|1 2 1|2 3", "line 3: found 2 cells"),
        ("maxcut", "3 2|1 2 1|2 3 nan", "line 3: found 'nan'"),
        ("maxcut", "3 2|1 2 1|0 3 1", "line 3: found the index 0"),
        ("maxcut", "3 5|1 2 1|2 3 1", "line 1: declares 5 lines of entries, but 2"),
        ("maxcut", "3 2|1 2 1|2 1 4", "line 3: 2 and 1 are already joined on line 2"),
        ("maxcut", "999999999999 1|1 2 1", "the limit .* line 1"),
        ("maxcut", "3 2|1 2|1 3", "line 1: could be the counts"),
        ("maxcut", "person,friend|a,b|b,c", "line 1: could be a header or an edge"),
        ("maxcut", "a,b,oops|b,c,1|c,a,1", "line 1: names a node but has no number"),
        ("maxcut", 'source,target,weight|a,b,"1,234"', "line 2: 1,234 could be 1234 or 1.234"),
        ("maxcut", "source,target,km|a,b,###|b,c,###", "line 2: found '###'"),
        ("maxcut", "source,target,age,km|a,b,1,2", "name one 'weight'"),
        ("maxcut", "a;b;0,5|b;c;1.250", "line 2: 1.250 could be 1250 or 1.2500"),
        ("maxcut", "Ann,Bo,1|Bo,ANN,1", "line 2: ANN and Ann could be one node or two"),
        ("maxcut", "1,2,3|0.5,2,3", "line 2: found 0.5 where a node belongs"),
        ("tsp", "name,x,y|a,0,0|b,1,1|Total,1,1", "line 4: looks like a row of totals"),
        ("qubo", "1,2,3,4|1,n/a,3,4|1,2,3,4|1,2,3,4", "line 2: found 'n/a'"),
        ("maxcut", PLANE, "solve it as tsp"),
        ("qubo", "1,1,5|1,2,6|2,2,7", "layout="),
        ("qubo", "1,2,3,4|1,2,3|1,2,3,4|1,2,3,4", "line 2: has no number for column 4"),
        ("tsp", "5|3,4|1,2,6", "line 1: starts a triangle with no diagonal"),
        ("tsp", "name,x,y|a,0,0|b,1", "line 3: found nothing"),
        ("tsp", "7,0,0|9,3,0|4,3,4|5,0,4", "which columns are the coordinates"),
        ("tsp", "lat,lon|120,30|0,0", "line 2: is no place on the globe"),
        ("tsp", "0,1|" * 1500, "1,500 cities are past the limit"),
        ("tsp", PLANE.replace(":4", ":4000000000"), "line 3: 4,000,000,000 cities"),
        ("tsp", PLANE.replace(":4", ":5"), "line 5: NODE_COORD_SECTION has 4 cities"),
        ("tsp", PLANE.replace("3 3 4", "2 3 4"), "line 8: found the index 2"),
        ("tsp", PLANE.replace("3 3 4", "3 3"), "line 8: must hold"),
        ("tsp", PLANE.replace("EUC_2D", "XRAY1"), "line 4: EDGE_WEIGHT_TYPE is 'XRAY1'"),
        ("tsp", PLANE.replace(": TSP", ": CVRP"), "line 2: TYPE is 'CVRP'"),
        ("tsp", PLANE.replace("EOF", "FIXED_EDGES_SECTION"), "line 10: cannot use"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_file_is_named(read, kind, text, message):
    with pytest.raises(hf.InputError, match=message):
        read(text, kind)


def test_solutions_are_written_as_text(tmp_path):
    tour = hf.Tour(np.array([0, 2, 1]), 12, 12, 1, 1)
    hf.write_solution(tmp_path / "a.csv", tour, ["=1+1", "b", "c, d"])
    assert (tmp_path / "a.csv").read_text() == 'stop,name\n1,\'=1+1\n2,"c, d"\n3,b\n'
    hf.write_solution(tmp_path / "a.tour", tour)
    assert (tmp_path / "a.tour").read_text().endswith("TOUR_SECTION\n1\n3\n2\n-1\nEOF\n")
    hf.write_solution(tmp_path / "a.tour", hf.Tour(tour.tour, 7, 7, 1, 1, closed=False))
    assert "Length 7, open" in (tmp_path / "a.tour").read_text()
    hf.write_solution(tmp_path / "b.csv", hf.Solution(np.array([-1, 1]), 1, 1, 1))
    assert (tmp_path / "b.csv").read_text() == "name,state\n1,-1\n2,1\n"


def test_a_matrix_may_come_as_an_array(tmp_path):
    np.save(tmp_path / "q.npy", [[-2, 3], [0, -1]])
    problem = hf.read_problem(tmp_path / "q.npy", "qubo")
    assert (problem.matrix.tolist(), problem.names) == ([[-2, 3], [0, -1]], ["1", "2"])


def test_numbered_cities_with_no_y_are_refused(saved):
    with pytest.raises(hf.InputError, match="which columns are the coordinates"):
        hf.read_problem(saved("1,3,|2,8,|3,4,|4,9,"), "tsp")


def test_cities_numbered_in_floats_have_whole_names(tmp_path):
    np.savetxt(path := tmp_path / "cities.txt", [[0, 3, 7], [1, 8, 1], [2, 4, 4], [3, 9, 6]])
    assert hf.read_problem(path, "tsp").names == ["0", "1", "2", "3"]
