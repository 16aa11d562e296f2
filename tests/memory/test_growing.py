"""A memory that is added to and forgotten from, against a naive twin that is a list of rows."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import hopfield as hf
from hopfield.core.rows import grown
from tests.memory.test_contract import MODELS

SIZE = 96
CLASSES = {
    "default": (hf.Hopfield, {}),
    "hebb": (hf.Hopfield, {"rule": "hebb"}),
    "dense": (hf.DenseMemory, {}),
    "cubic": (hf.DenseMemory, {"degree": 3}),
    "sequence": (hf.SequenceMemory, {}),
    "modern": (hf.ModernHopfield, {}),
    "scaled": (hf.ModernHopfield, {"scale": "columns"}),
    **{name: (hf.ModernHopfield, {"similarity": name}) for name in ("cosine", "dot", "manhattan")},
}


def naive_distances(probe, rows, options, is_binary):
    if options.get("scale") and len(rows) > 1:
        kept = np.ptp(rows, axis=0) > 0
        probe, rows = (each[..., kept] / rows.std(axis=0)[kept] for each in (probe, rows))
    return {
        "cosine": 1 - rows @ probe / np.linalg.norm(rows, axis=1) / np.linalg.norm(probe),
        "dot": -rows @ probe,
        "manhattan": abs(rows - probe).mean(axis=1),
        None: (rows != probe).mean(1) if is_binary else np.square(rows - probe).mean(1) ** 0.5,
    }[options.get("similarity")]


@pytest.mark.parametrize("name", CLASSES)
@settings(max_examples=12)
@given(
    seed=st.integers(0, 2**32),
    steps=st.lists(
        st.sampled_from(["add", "add", "add many", "forget", "recall", "search", "save", "branch"]),
        min_size=8,
        max_size=16,
    ),
)
def test_any_history_gives_the_memory_that_is_built_afresh(name, tmp_path_factory, seed, steps):
    (cls, options), random = CLASSES[name], np.random.default_rng(seed)
    is_binary, path = cls is not hf.ModernHopfield, tmp_path_factory.mktemp("m") / "m.npz"

    def draw(count):
        rows = random.normal(size=(count, SIZE))
        return np.where(rows > 0, 1, -1) if is_binary else rows

    memory, rows, labels = cls([], shape=SIZE, **options), draw(0), []
    for number, step in enumerate(steps):
        probes = np.vstack([draw(2), np.where(draw(1) > -1.5, rows[-3:], draw(1))])
        probes[:, :12] = draw(len(probes))[:, :12]
        if step.startswith("add") and len(rows) < 60:
            new = draw(1 if step == "add" else 17)
            names = [f"{number}.{at}" for at in range(len(new))]
            memory.add(new, names)
            rows, labels = np.vstack([rows, new]), labels + names
        elif step == "forget" and len(rows):
            memory.forget(place := int(random.integers(len(rows))))
            rows = np.delete(rows, place, axis=0)
            del labels[place]
        elif step == "save":
            memory.save(path)
            memory = hf.load(path)
        elif step == "branch":
            other = copy.copy(memory)
            other.add(draw(1))
            other.recall(probes)
        elif step == "search" and (len(rows) != 1 or name != "scaled"):
            found = memory.search(probes, 4)
            for probe, index, distance in zip(probes, found.index, found.distance, strict=True):
                naive = (
                    naive_distances(probe, rows, options, is_binary) if len(rows) else rows[:, 0]
                )
                assert_array_equal(index, naive.argsort(kind="stable")[:4])
                assert_allclose(distance, np.sort(naive)[:4], atol=1e-12)
        elif step == "recall":
            fresh = cls(rows, labels, shape=SIZE, **options)
            out, expected = memory.recall(probes, rng=0), fresh.recall(probes, rng=0)
            assert_allclose(out.states, expected.states)
            assert out.verdict() == expected.verdict()
        assert (len(memory), memory.labels or []) == (len(rows), labels)
        assert_array_equal(memory.patterns, rows)


@pytest.mark.parametrize("kind", MODELS)
def test_any_memory_may_start_empty_and_end_empty(kind, tmp_path):
    (letters, names), model = hf.letters(16), MODELS[kind]
    is_pairs, pictures = model.holds == "pairs", letters[:2] * np.uint8(255)
    shapes = {"shape": (16, 16)} | ({"output_shape": (16, 16)} if is_pairs else {})
    memory = model.build(*[[]] * (1 + is_pairs), **shapes)
    for _ in range(2):
        memory.save(tmp_path / "empty.npz")
        for each in memory, hf.load(tmp_path / "empty.npz", getattr(model, "model", None)):
            out = pickle.loads(pickle.dumps(each.recall(pictures)))
            assert each and len(each) == 0 and "0 " in repr(each)
            assert (out.index.tolist(), out.label.tolist()) == ([-1, -1], [None, None])
            assert out.answers.size == pictures.size
            assert out.verdict() == ["unfamiliar: the memory is empty"] * 2
            assert each.search(pictures).index.shape == each.overlaps(pictures).shape == (2, 0)
            with pytest.raises(hf.InputError, match="empty; add"):
                each.forget(0)
        memory.add(*[pictures] * (1 + is_pairs), names[:2])
        assert memory.recall(pictures, rng=0).label.tolist() == names[:2]
        assert_array_equal(memory.patterns, pictures, strict=True)
        memory.forget([0, 1])


def test_an_empty_network_has_zero_weights_and_leaves_a_probe_as_it_is():
    net = hf.Hopfield([], shape=3, rule="hebb")
    assert not net.weights.any() and net.energy([1, -1, 1]) == 0
    for probe in [1, -1, 1], [0, 1, 1], [255, 0, 0]:
        assert net.recall(probe).states.tolist() == probe


@pytest.mark.parametrize("is_saved", [False, True])
def test_the_first_table_names_and_scales_the_columns(is_saved, tmp_path):
    table = pandas.DataFrame({"mass": [5000.0, 5100, 9000], "height": [1.0, 2, 1]})
    memory = hf.store([], shape=2)
    memory.save(tmp_path / "empty.npz")
    memory = hf.load(tmp_path / "empty.npz") if is_saved else memory
    memory.add(table)
    assert (memory.columns, memory.settings) == (["mass", "height"], hf.store(table).settings)


@pytest.mark.parametrize("name", CLASSES)
def test_every_memory_takes_the_names_of_its_first_table(name):
    (cls, options), names = CLASSES[name], list("abcdefgh")
    memory = cls([], shape=8, **options)
    memory.add(pandas.DataFrame(hf.random_patterns(3, 8, rng=0), columns=names))
    assert memory.columns == names


@pytest.mark.parametrize("name", CLASSES)
def test_adding_no_patterns_changes_nothing(name):
    (cls, options), ones = CLASSES[name], np.ones((1, 8), int)
    memory = cls(ones, **options)
    memory.add(ones[:0])
    assert_array_equal(memory.patterns, ones, strict=True)


@pytest.mark.parametrize("k", [1, 200])
@pytest.mark.parametrize("similarity", ["euclidean", "cosine", "manhattan"])
def test_a_radius_of_0_finds_just_the_copy(similarity, k):
    rows = np.random.default_rng(0).normal(size=(300, 37))
    found = hf.ModernHopfield(rows, similarity=similarity).search(rows, k, radius=0).index
    assert found[:, 0].tolist() == list(range(300)) and (found[:, 1:] == -1).all()


@pytest.mark.parametrize("k", [1, 200])
@pytest.mark.parametrize(
    ("similarity", "factor", "message"),
    [
        ("cosine", 0, "no direction"),
        ("cosine", 1e300, "too far"),
        ("cosine", 1e-300, "too far"),
        ("euclidean", 1e300, "too far"),
    ],
)
def test_a_probe_that_cannot_be_ranked_is_refused_for_any_k(similarity, factor, message, k):
    rows = np.random.default_rng(0).normal(size=(300, 37))
    with pytest.raises(hf.InputError, match=message):
        hf.ModernHopfield(rows, similarity=similarity).search(factor * rows[0], k)


def test_earlier_copies_search_alike_while_the_memory_grows_into_their_room():
    rows = np.random.default_rng(0).normal(size=(400, 24))
    memory = hf.ModernHopfield(rows[:100])

    def check(earlier):
        naive = np.linalg.norm(rows[-3:, None] - rows[: len(earlier)], axis=2).argsort(axis=1)
        assert_array_equal(earlier.search(rows[-3:], 4).index, naive[:, :4])

    with ThreadPoolExecutor(3) as pool:
        checks, first = [], copy.copy(memory)
        for row in rows[100:]:
            memory.add(row)
            checks += [pool.submit(check, each) for each in (first, copy.copy(memory))]
            memory.search(row)
    assert [each.exception() for each in checks] == [None] * len(checks)


def test_a_projection_takes_repeated_and_dependent_patterns_one_by_one():
    rows = hf.random_patterns(30, 200, rng=0)
    net = hf.Hopfield(rows[:28])
    for new in rows[28], -rows[3], rows[28], np.stack([rows[29], rows[29], rows[0]]):
        net.add(new)
    assert_allclose(net.weights, hf.Hopfield(rows).weights, atol=1e-12)


def test_a_large_network_recalls_alike_before_and_after_its_rows_are_built():
    rows = hf.random_patterns(300, 2100, rng=0)
    probes = hf.corrupt(rows[:20], 0.3, rng=0)
    for rule in "hebb", "projection":
        net = hf.Hopfield(rows, rule=rule)
        first = net.recall(probes[0], rng=0)
        net.recall(probes)
        assert_array_equal(first.states, net.recall(probes[0], rng=0).states)


def test_rows_are_seldom_copied_and_never_changed():
    rows, rooms = np.empty((0, 2)), []
    for number in range(1000):
        before, rows = rows, grown(rows, np.full((1, 2), number))
        other = grown(before, np.full((1, 2), -1))
        assert other[-1, 0] == -1
        rooms += [] if rooms and rooms[-1] is rows.base else [rows.base]
    assert rows[:, 0].tolist() == list(range(1000)) and len(rooms) < 60


def test_search_stops_at_a_radius_and_ranks_by_the_similarity():
    rows = [[10, 0], [0.6, 0.5], [-1, -1]]
    for similarity, order in ("cosine", [0, 1, 2]), ("dot", [0, 1, 2]), ("manhattan", [1, 2, 0]):
        memory = hf.ModernHopfield(rows, list("abc"), similarity=similarity)
        assert memory.search([1, 0], k=3).index.tolist() == order
    found = hf.ModernHopfield(rows, list("abc"), similarity="cosine").search([1, 0], radius=0.5)
    assert (found.index.tolist(), found.label.tolist()) == ([0, 1, -1], ["a", "b", None])
    with pytest.raises(hf.InputError, match="no direction"):
        hf.ModernHopfield(rows, similarity="cosine").recall([0, 0])


@pytest.mark.parametrize("k", [1, 10, 200])
def test_search_of_bits_keeps_the_order_of_equals(k):
    rows = hf.random_patterns(700, 70, rng=0)[np.random.default_rng(0).integers(700, size=900)]
    probes = hf.corrupt(rows[:40], 0.2, hide=0.1, rng=0)
    naive = ((probes[:, None] * rows) < 0).sum(axis=2).argsort(axis=1, kind="stable")
    for part in slice(1), slice(None):
        assert_array_equal(hf.DenseMemory(rows).search(probes[part], k).index, naive[part, :k])


def test_the_midpoints_of_float32_patterns_end_alike_alone_and_in_a_batch():
    rows = np.random.default_rng(0).normal(size=(400, 20)).astype(np.float32)
    memory = hf.ModernHopfield(rows)
    probes = (rows + rows[memory.search(rows, 2).index[:, 1]].astype(float)) / 2
    alone = [memory.recall(probe) for probe in probes]
    assert memory.recall(probes).verdict() == [each.verdict() for each in alone]
