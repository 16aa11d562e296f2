"""Other programs' problem files, each by its own conventions."""

import re
import warnings

import dimod
import numpy as np
import pytest
from dimod.serialization import coo
from scipy import io, sparse

import hopfield as hf

GRAPH = np.array([[0, 2, 0, -1], [2, 0, 3, 0], [0, 3, 0, 5], [-1, 0, 5, 0]])
BANNER = "%%MatrixMarket matrix coordinate "


@pytest.fixture
def read(tmp_path):
    """Read `text`, in which a bar ends a line."""

    def read(text, kind, **options):
        (tmp_path / "problem").write_bytes(text.replace("|", "\n").encode())
        return hf.read_problem(tmp_path / "problem", kind, **options)

    return read


def dense(problem):
    return sparse.coo_array(problem.matrix).toarray().tolist()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("c a graph|p edge 4 4|e 1 2 2|e 2 3 3|c more|e 3 4 5|e 4 1 -1|", "1234"),
        ("4|0 2 0 -1|2 0 3 0|0 3 0 5|-1 0 5 0", "1234"),
        ("a b {'weight': 2}|b c {'weight': 3.0}|c d {'weight': 5}|a d {'weight': -1}", "abcd"),
        (
            "(0, 0) (0, 1) {'weight': np.int64(2)}|(0, 1) c {'old_weight': 9, 'weight': 3}|"
            "c,d,{'weight': 5, 'colour': 'red'}|d (0, 0) {'weight': np.float64(-1.0)}",
            ["(0, 0)", "(0, 1)", "c", "d"],
        ),
        (f"{BANNER}integer symmetric|% note|4 4 4|2 1 2|3 2 3|4 3 5|4 1 -1", "1234"),
        ("12/3,12/4,2|12/4,7/1,3|7/1,7/2,5|7/2,12/3,-1", ["12/3", "12/4", "7/1", "7/2"]),
        ("1/1,0,2,0,-1|1/2,2,0,3,0|2/1,0,3,0,5|2/2,-1,0,5,0", ["1/1", "1/2", "2/1", "2/2"]),
    ],
)
def test_one_graph_from_every_program(read, text, names):
    problem = read(text, "maxcut")
    assert (dense(problem), problem.names) == (GRAPH.tolist(), list(names))


@pytest.mark.parametrize(
    "text",
    [
        "p col 3 2|e 1 2|e 2 3",
        "p edge 3 4|e 1 2|e 2 1|e 2 3|e 3 2",
        "p edge 3 2|e 1 2|e 2 1|e 2 3|e 3 2",
        "0 1 {}|1 2 {}",
        f"A path|{BANNER[1:]}pattern symmetric|3 3 2|2 1|3 2",
        "0 1|1 2",
        "1/2,1/3|1/3,1/4",
        "a,b|b,12/3",
        f"{BANNER}pattern symmetric|3 3 2|2 1|3 2",
    ],
)
def test_an_edge_with_no_weight_has_one(read, text):
    assert dense(read(text, "maxcut")) == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    "text", ["{},0,0|{},3,0|{},3,4|{},0,4", "1 {} 0 0|2 {} 3 0|3 {} 3 4|4 {} 0 4", "0;0;{}|3;0;{}"]
)
@pytest.mark.parametrize("names", [["12/3", "12/4", "7/0", "1/1"], ["12", "12/1", "13", "14"]])
def test_cities_may_be_named_like_fractions(read, text, names):
    problem = read(text.format(*names), "tsp")
    assert (problem.names, problem.matrix[0, 1]) == (names[: text.count("{}")], 3)


def test_fractions_are_still_numbers(read):
    assert read("1/2,0|7/2,4", "tsp").matrix[0, 1] == 5
    assert dense(read("0,1/2|1/2,0", "maxcut")) == [[0, 0.5], [0.5, 0]]


@pytest.mark.parametrize("gap", [", ", " "])
def test_rows_may_end_as_matlabs_do(read, gap):
    text = "% towns; four|0.0 0.0;|0.3 0.0;|0.3 0.4;|0.0 0.4;".replace(" 0", f"{gap}0")
    assert read(text, "tsp").matrix[0] == pytest.approx([0, 0.3, 0.5, 0.4])


def test_a_qbsolv_coupler_counts_once(read):
    problem = read("c note|p  qubo  0  9  2  1|0 0 -2|7 7 -3|c ---|0 7 4", "qubo")
    assert (dense(problem), problem.names) == ([[-2, 4], [0, -3]], ["0", "7"])


@pytest.mark.parametrize("size", [2, 6])
@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_dimods_files_have_dimods_energies(read, vartype, size):
    biases = np.random.default_rng(0).integers(1, 20, (size, size)) / 4 - 2.125
    bqm = dimod.BQM(biases.diagonal(), np.triu(biases, 1), 0, vartype)
    problem = read(coo.dumps(bqm, vartype_header=True), "ising" if vartype == "SPIN" else "qubo")
    if vartype == "SPIN":
        found = hf.solve_ising(J=problem.matrix, h=problem.fields, rng=0)
    else:
        found = hf.solve_qubo(problem.matrix, rng=0)
    energy = bqm.energy(dict(zip(map(int, problem.names), found.state, strict=True)))
    assert found.value == energy == dimod.ExactSolver().sample(bqm).first.energy


def test_or_library_is_mirrored_and_maximised(read):
    first, second = "2 3|1 1 4|2 2 -3|1 2 -1", "3 1|1 3 7"
    problem = read(f" 1|{first}", "qubo")
    assert (dense(problem), problem.maximize) == ([[4, -1], [-1, -3]], True)
    assert dense(read(f"2|{first}|{second}", "qubo", instance=2))[2] == [7, 0, 0]
    assert not read(first, "qubo").maximize


def test_a_size_line_is_not_the_tip_of_a_triangle(read):
    assert dense(read("2|1 -3|-3 5", "qubo")) == [[1, -3], [-3, 5]]
    assert dense(read("2|1 -3|4 5 6", "qubo")) == [[2, 0, 0], [1, -3, 0], [4, 5, 6]]


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia"])
def test_scipys_own_files(tmp_path, form):
    sparse.save_npz(tmp_path / "g.npz", sparse.coo_array(GRAPH).asformat(form))
    assert dense(hf.read_problem(tmp_path / "g.npz", "maxcut")) == GRAPH.tolist()
    with pytest.raises(hf.InputError, match="leaves out some distances"):
        hf.read_problem(tmp_path / "g.npz", "tsp")


def test_a_sparse_matlab_graph_is_picked_by_name_and_stays_sparse(tmp_path):
    io.savemat(tmp_path / "g.mat", {"A": sparse.csc_array(GRAPH * 1.0), "xy": np.eye(2)})
    with pytest.raises(hf.InputError, match=r"A \(4 x 4\), xy .* array="):
        hf.read_problem(tmp_path / "g.mat", "maxcut")
    problem = hf.read_problem(tmp_path / "g.mat", "maxcut", array="A")
    assert problem.matrix.toarray().tolist() == GRAPH.tolist()


@pytest.mark.parametrize("matrix", [GRAPH, GRAPH / 3e9, np.triu(GRAPH)])
@pytest.mark.parametrize("form", [np.asarray, sparse.coo_array])
def test_matrix_market_round_trips(tmp_path, matrix, form):
    io.mmwrite(tmp_path / "g.mtx", form(matrix))
    assert dense(hf.read_problem(tmp_path / "g.mtx", "qubo")) == matrix.tolist()


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("qubo", "# vartype=SPIN|0 1 1", "vartype=SPIN; solve it as ising"),
        ("ising", "# vartype=BINARY|0 1 1", "solve it as qubo"),
        ("ising", "2 1|1 2 1", "which sign"),
        ("qubo", "# vartype=INTEGER|0 1 1", "line 1: the vartype"),
        ("qubo", "p qubo 0 3 2 1|0 0 1|1 1 1", "line 1: declares 3 lines"),
        ("qubo", "p qubo 0 3 1 1|0 0 1|0 x 1", "line 3: found 'x'"),
        ("maxcut", "p edge 3 3|e 1 2|e 2 3", "line 1: declares 3 lines"),
        ("maxcut", "p edge 3 1|e 1 4", "line 2: found the index 4"),
        ("maxcut", "p edge 99999999999 1|e 1 2", "the limit"),
        ("maxcut", "c sat|p cnf 3 1|1 2 0", "line 2: .* type cnf"),
        ("maxcut", "a b {}|New York b {}", "line 2: .* no space"),
        ("qubo", "2|2 1|1 2 1|2 1|1 2 1", "holds 2 problems; pick one with instance="),
        ("qubo", "3|2 1|1 2 1|2 1|1 2 1", "line 1: declares 3 problems"),
        ("qubo", "4|1 2 3 4|2 1 3 4", "line 1: declares 4 lines"),
        ("qubo", f"{BANNER}real general|2 2 1|1 2 1,5", "line 3: is no entry"),
        ("qubo", f"{BANNER}real general|2 2 9999999999|1 2 1", "line 2: declares more"),
        ("qubo", f"{BANNER}real general|2 3 1|1 2 1", "square"),
        ("qubo", f"{BANNER}real general|2 2 1|1 3 1", "damaged"),
        ("qubo", f"{BANNER}complex general|2 2 1|1 2 1 1", "complex"),
        ("qubo", f"{BANNER}real symmetric|2 2 2|1 2 1|2 1 1", "twice"),
    ],
)
def test_a_malformed_file_is_named(read, kind, text, message):
    with pytest.raises(hf.InputError, match=message):
        read(text, kind)


@pytest.mark.parametrize(
    "first",
    [
        "{'meta': {'weight': 9}, 'weight': 2}",
        "{'weight': 2, 'meta': [{'weight': 9}]}",
        """{'note': "x, 'weight': 9", 'weight': 2}""",
    ],
)
def test_only_an_edges_own_weight_counts(read, first):
    problem = read(f"0 1 {first}|1 2 {{'weight': 3}}|2 3 {{'meta': {{'weight': 9}}}}", "maxcut")
    assert problem.matrix.diagonal(1).tolist() == [2, 3, 1]


@pytest.mark.parametrize("nodes", ["", "n 1 5|n 2 7|"])
def test_dimacs_loops_and_weights_of_nodes_play_no_part(read, nodes):
    problem = read(f"p edge 3 4|{nodes}e 1 2|e 2 3|e 3 3|e 3 3", "maxcut")
    assert dense(problem) == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize("names", ["PQRST", [""] * 5])
def test_cities_may_stand_under_their_count(read, names):
    lines = "|".join(map("{} {}".format, names, ["0 0", "30 0", "30 40", "0 40", "15 0"]))
    problem = read(f"5|{lines}", "tsp")
    assert problem.matrix[[0, 4, 1, 2, 3], [4, 1, 2, 3, 0]].sum() == 140
    with pytest.raises(hf.InputError, match="line 1: declares 6"):
        read(f"6|{lines}", "tsp")


def test_one_triangle_of_a_qubo_is_said_to_count_once(read, caplog):
    caplog.set_level("INFO", "hopfield")
    read("0 0 -4|1 1 -3|0 1 1|1 0 1", "qubo")
    assert not caplog.text
    assert dense(read("0 0 -4|1 1 -3|2 2 -3|0 1 1|1 2 1", "qubo"))[1] == [0, -3, 1]
    assert "counted each listed pair once" in caplog.text


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("maxcut", "N 1|1 2 1"),
        ("maxcut", "2 N|1 2 1"),
        ("maxcut", "p edge N 1|e 1 2"),
        ("maxcut", "p edge 2 N|e 1 2"),
        ("qubo", "p qubo 0 2 N 1|0 0 1"),
        ("qubo", "p qubo 0 2 1 N|0 0 1"),
        ("qubo", "N|2 1|1 2 1"),
        ("qubo", f"{BANNER}real general|2 2 N|1 2 1"),
        ("tsp", "N|a 0 0|b 1 1"),
        ("tsp", "DIMENSION: N|EDGE_WEIGHT_TYPE: GEO|NODE_COORD_SECTION|1 0 0"),
    ],
)
def test_a_count_of_5000_digits_is_refused(read, kind, text):
    with pytest.raises(hf.InputError):
        read(re.sub(r"\bN\b", "9" * 5000, text), kind)


@pytest.mark.filterwarnings("error")
def test_matrix_market_does_not_rest_on_a_default_that_scipy_deprecates(read, monkeypatch):
    def mmread(source, original=io.mmread, **options):
        if "spmatrix" not in options:
            warnings.warn("the default of spmatrix is changing", DeprecationWarning, stacklevel=2)
        return original(source, **options)

    monkeypatch.setattr(io, "mmread", mmread)
    assert dense(read(f"{BANNER}real general|2 2 1|1 2 3", "qubo")) == [[0, 3], [0, 0]]
