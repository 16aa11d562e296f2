"""Files of arrays."""

import gzip
import io
import os
import struct

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

import hopfield as hf
from hopfield.files.opening import in_child
from hopfield.files.problems.matrices import read_matrix

PATTERNS = np.random.default_rng(0).integers(2, size=(3, 4, 5), dtype=np.uint8)


@pytest.mark.parametrize(
    "held",
    [
        PATTERNS,
        PATTERNS.reshape(3, 20),
        PATTERNS.reshape(3, 20).T,
        np.moveaxis(PATTERNS, 0, -1),
        np.asfortranarray(PATTERNS).astype(">f8"),
    ],
)
def test_the_first_axis_counts_unless_the_shape_fits_only_the_last(tmp_path, held):
    np.save(tmp_path / "a.npy", held)
    np.savez_compressed(tmp_path / "a.npz", held)
    savemat(tmp_path / "a.mat", {"X": held})
    for name in ("a.npy", "a.npz", "a.mat"):
        np.testing.assert_array_equal(hf.read_patterns(tmp_path / name, (4, 5)).values, PATTERNS)


def test_labels_come_from_the_array_of_that_name(tmp_path):
    np.savez(tmp_path / "a.npz", x_train=PATTERNS, y_train=[7, 8, 9], x_test=PATTERNS[:2])
    savemat(tmp_path / "a.mat", {"X": PATTERNS, "names": ["cat", "ox", "hen"], "rate": 0.5})
    with pytest.raises(hf.InputError, match=r"x_train \(3 x 4 x 5\).*array="):
        hf.read_patterns(tmp_path / "a.npz")
    assert hf.read_patterns(tmp_path / "a.npz", array="x_train").labels == [7, 8, 9]
    assert hf.read_patterns(tmp_path / "a.mat").labels == ["cat", "ox", "hen"]


def test_idx_finds_its_labels(saved):
    saved(gzip.compress(struct.pack(">2I3B", 0x801, 3, 7, 8, 9)), "a-labels-idx1-ubyte.gz")
    images = struct.pack(">4I", 0x803, 3, 4, 5) + PATTERNS.tobytes()
    read = hf.read_patterns(saved(gzip.compress(images), "a-images-idx3-ubyte.gz"))
    assert (read.values.tolist(), read.labels) == (PATTERNS.tolist(), [7, 8, 9])


def test_no_pickle_is_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}]))
    np.savez(tmp_path / "a.npz", np.array([[{}] * 2] * 2))
    for name in ("a.npy", "a.npz"):
        with pytest.raises(hf.InputError, match="pickled"):
            hf.read_patterns(tmp_path / name)


@pytest.mark.parametrize(("count", "message"), [(2**31, "limit"), (10**6, "ends before")])
def test_a_header_is_not_believed(saved, count, message):
    npy = io.BytesIO()
    header = {"descr": "u1", "fortran_order": False, "shape": (count, 28, 28)}
    np.lib.format.write_array_header_1_0(npy, header)
    for data in (npy.getvalue(), struct.pack(">4I", 0x803, count, 28, 28)):
        with pytest.raises(hf.InputError, match=message):
            hf.read_patterns(saved(data + bytes(99)))


def test_a_memory_file_is_no_source(tmp_path):
    hf.Hopfield(PATTERNS, rule="hebb").save(tmp_path / "memory.npz")
    with pytest.raises(hf.InputError, match="is a memory file"):
        hf.read_patterns(tmp_path / "memory.npz")


def cells(*members):
    held = np.empty(len(members), object)
    held[:] = members
    return held


@pytest.mark.parametrize(
    ("held", "options", "shape"),
    [
        ({"C": cells(*PATTERNS), "count": 3}, {}, None),
        ({"data": {"X": PATTERNS.reshape(3, 20), "rate": 0.5}}, {}, None),
        ({"X": sparse.csc_array(PATTERNS.reshape(3, 20) * 1.0)}, {"do_compression": True}, None),
        ({"X": PATTERNS.reshape(3, 20) * 1.0}, {"format": "4"}, None),
        ({"X": np.moveaxis(PATTERNS, 0, -1)}, {}, (4, 5)),
    ],
)
def test_what_matlab_saves(tmp_path, held, options, shape):
    savemat(tmp_path / "a.mat", held, **options)
    values = hf.read_patterns(tmp_path / "a.mat", shape).values
    np.testing.assert_array_equal(values.reshape(3, 4, 5), PATTERNS)


def test_a_stack_that_may_count_last_needs_its_shape(tmp_path):
    savemat(tmp_path / "a.mat", {"X": np.moveaxis(PATTERNS, 0, -1)})
    np.save(tmp_path / "a.npy", np.moveaxis(PATTERNS[..., :4], 0, -1))
    for name in ("a.mat", "a.npy"):
        with pytest.raises(hf.InputError, match=r"shape=.* for 3 of 4 x"):
            hf.read_patterns(tmp_path / name)


def test_no_array_is_dropped_without_a_word(tmp_path, caplog):
    savemat(path := tmp_path / "a.mat", {"A": sparse.eye_array(9), "xy": np.eye(2), "Z": [[1j, 2]]})
    with pytest.raises(hf.InputError, match=r"A \(9 x 9\), xy \(2 x 2\).*array="):
        read_matrix(path)
    assert read_matrix(path, "A", sparse=True).nnz == 9
    with pytest.raises(hf.InputError, match="no real numbers"):
        hf.read_patterns(path, array="Z")
    np.savez(tmp_path / "a.npz", X=PATTERNS, rate=0.5)
    assert len(hf.read_patterns(tmp_path / "a.npz")) == 3 and "not rate" in caplog.text


def test_a_decoder_that_dies_is_an_error_and_the_next_file_is_read():
    with pytest.raises(ChildProcessError):
        in_child(os._exit, 1)
    assert in_child(abs, -2) == 2


def test_an_empty_struct_is_no_damage(tmp_path):
    savemat(tmp_path / "a.mat", {"P": PATTERNS.reshape(3, 20), "s": {}})
    assert hf.read_patterns(tmp_path / "a.mat").values.tolist() == PATTERNS.reshape(3, 20).tolist()


STACK = np.random.default_rng(0).normal(size=(3, 4, 4))


@pytest.mark.parametrize("held", [STACK, np.moveaxis(STACK, 0, -1), cells(*STACK)])
def test_one_matrix_is_picked_from_a_stack(tmp_path, held):
    savemat(path := tmp_path / "a.mat", {"W": held})
    for name in (None, "W", "W{0}", "W{4}"):
        with pytest.raises(hf.InputError, match=r"3 matrices; .*array=, from W\{1\} to W\{3\}"):
            read_matrix(path, name)
    np.testing.assert_array_equal(read_matrix(path, "W{2}"), STACK[1])
