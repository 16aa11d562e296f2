"""What holds for each of the library's memories, and for two models of a user's own."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas
import pytest
from matplotlib import pyplot
from numpy.testing import assert_array_equal

import hopfield as hf
from hopfield.memory import kinds
from tests.own_models import Hamming, Rectified

LETTERS, NAMES = hf.letters(24)
BITS, NAMES, EACH = LETTERS[:6], NAMES[:6], np.arange(6)
CODED = {"bool": BITS, "0/1": BITS * 1.0, "0/255": BITS * np.uint8(255), "-1/+1": BITS * 2 - 1}


def sides(model, patterns, first=0):
    """The patterns, with other letters as their outputs if it takes pairs."""
    return (
        (patterns, LETTERS[6 + first :][: len(patterns)]) if model.holds == "pairs" else (patterns,)
    )


class OwnKind:
    """What a row of the table of memories tells, for a user's model."""

    holds, options, cls = "patterns", (), hf.Memory

    def __init__(self, model):
        self.model = model

    def build(self, *arguments, **options):
        return hf.store(*arguments, model=self.model(), **options)


MODELS = kinds.KINDS | {"step": OwnKind(Hamming), "energy": OwnKind(Rectified)}


def builder(model):
    return lambda patterns, **options: model.build(*sides(model, patterns), **options)


KINDS = {name: builder(model) for name, model in MODELS.items()}

pytestmark = pytest.mark.parametrize("kind", KINDS)


@pytest.mark.parametrize("stored", CODED)
def test_a_probe_with_hidden_cells_may_come_in_any_coding(kind, stored):
    memory = KINDS[kind](CODED[stored])
    probes = [hf.corrupt(given, noise=0.05, hide=0.2, rng=0) for given in CODED.values()]
    probes.append(np.ma.masked_array(BITS, np.isnan(probes[0])))
    if kind == "modern":  # It takes numbers as they are.
        probes = [probes[list(CODED).index(stored)]]
    for probe in [*probes, BITS]:
        assert_array_equal(memory.recall(probe, rng=0).index, EACH)


def test_a_zero_that_looks_like_a_mistake_is_asked_about(kind):
    memory = KINDS[kind](CODED["-1/+1"])
    if kind == "modern":  # Among real values a 0 is a number like any other.
        assert_array_equal(memory.recall(CODED["0/1"], align=False).distance > 0, True)
        return
    with pytest.raises(hf.InputError, match="zero="):
        memory.recall(CODED["0/1"])
    assert_array_equal(memory.recall(CODED["0/1"], zero="off").index, EACH)


def test_it_can_be_sent_to_another_process(kind):
    memory = KINDS[kind](BITS, labels=NAMES)
    memory.recall(BITS)
    assert list(pickle.loads(pickle.dumps(memory)).recall(BITS).label) == NAMES


def test_a_result_shares_no_array_with_the_probe_or_with_a_later_result(kind):
    signs = CODED["-1/+1"].astype(np.int8)
    memory, probe = KINDS[kind](signs), signs[0].copy()
    first = memory.recall(probe, rng=0).states
    expected = first.copy()
    memory.recall(signs[1], rng=0)
    assert_array_equal(first, expected)
    first[:] = 0
    assert_array_equal(probe, signs[0])
    assert_array_equal(memory.recall(probe, rng=0).states, expected)


def test_an_unknown_option_is_an_error_that_lists_the_known_ones(kind):
    with pytest.raises(hf.HopfieldError, match=r"lables= is not an option.*labels="):
        KINDS[kind](BITS, lables=NAMES)
    with pytest.raises(TypeError, match=r"seed= is not an option.*rng="):
        KINDS[kind](BITS).recall(BITS, seed=0)


def test_its_row_tells_the_truth(kind):
    model, memory = MODELS[kind], KINDS[kind](BITS)
    assert memory.kind is kinds.KINDS.get(kind, kinds.OWN)
    assert type(memory) is getattr(hf, model.cls.__name__) is model.cls
    assert hasattr(memory, "weights") == memory.snapshot.model.has_weights
    assert isinstance(memory, hf.PairMemory) == (model.holds == "pairs")
    assert isinstance(memory.snapshot.model, hf.Model)


@pytest.mark.parametrize(
    "given", [{}, {"align": False}, {"reject": False}, {"align": True, "reject": True}]
)
def test_settings_say_what_runs(kind, given, tmp_path):
    memory, probes = KINDS[kind](BITS, labels=NAMES, **given), np.roll(LETTERS[2:9], 2, axis=2)
    expected = dict.fromkeys(["align", "reject"], kind in kinds.KINDS) | given
    assert memory.settings.items() >= expected.items()
    assert "align={align}, reject={reject}".format(**expected) in repr(memory)
    out = memory.recall(probes, rng=0)
    assert any(out.alignment) == expected["align"]
    assert expected["reject"] or "unfamiliar" not in out.match
    rebuilt = type(memory)(*sides(MODELS[kind], memory.patterns), memory.labels, **memory.settings)
    for twin in (rebuilt, reloaded(memory, tmp_path)):
        assert repr(twin) == repr(memory)
        assert_same_recall(twin, memory, probes)
    overridden = KINDS[kind](BITS, labels=NAMES, align=False, reject=True).recall(
        probes, rng=0, **expected
    )
    assert overridden.verdict() == out.verdict()


def reloaded(memory, folder):
    memory.save(folder / "memory.npz")
    own = memory.settings.get("model")
    return hf.load(folder / "memory.npz", model=own and type(own))


def test_a_square_of_patterns_is_rebuilt_from_its_settings(kind):
    named = {"rule": "hebb"} if "rule" in MODELS[kind].options else {}
    parts = [np.eye(4, dtype=bool)] * (1 + (MODELS[kind].holds == "pairs"))
    memory = MODELS[kind].build(*parts, shape=4, **named)
    assert type(memory)(*parts, **memory.settings).count == 4


def test_a_batch_has_a_length_slices_and_verdicts(kind):
    out = KINDS[kind](BITS, labels=NAMES).recall(BITS, record=True, rng=0)
    assert (len(out), len(out[2:5]), len(out[9:]), bool(out[9:])) == (6, 3, 0, True)
    assert out[2:5].label.tolist() == NAMES[2:5]
    assert out[::-2].verdict() == [out[at].verdict() for at in (5, 3, -5)]
    assert out[out.index > 3].label.tolist() == NAMES[4:]
    assert_array_equal(out[[4, 1]].trajectory[1], out[1].trajectory)
    with pytest.raises(TypeError, match="one probe"):
        len(out[0])


def test_it_is_checked_measured_and_drawn(kind):
    memory = KINDS[kind](BITS[:3], labels=NAMES[:3])
    assert hf.check(memory, probes=2).stable.all()
    model = memory.settings.get("model", kind)
    found = hf.experiments.capacity(40, counts=[2], model=model, trials=2, jobs=1)
    assert found.table["retrieved"].tolist() == [1]
    out = memory.recall(hf.corrupt(BITS[0], 0.1, rng=0), record=True, rng=0)
    for figure in (hf.plot.patterns(memory), hf.plot.recall(out), hf.plot.overlaps(out)):
        assert figure.axes
        pyplot.close(figure)


def test_adding_and_forgetting_give_the_memory_built_afresh(kind):
    model, memory = MODELS[kind], KINDS[kind](BITS[:4], labels=NAMES[:4])
    probes = hf.corrupt(BITS, noise=0.1, rng=0)
    memory.recall(probes)
    in_one_piece = {"extend": True} if model.holds == "frames" else {}
    memory.add(*sides(model, BITS[4:], first=4), NAMES[4:], **in_one_piece)
    assert_same_recall(memory, KINDS[kind](BITS, labels=NAMES), probes)
    memory.forget(label=NAMES[3:])
    assert_same_recall(memory, KINDS[kind](BITS[:3], labels=NAMES[:3]), probes)


def test_a_refused_change_leaves_it_as_it_was(kind):
    memory = KINDS[kind](BITS, labels=NAMES)
    with pytest.raises(hf.InputError):
        memory.add(*sides(MODELS[kind], BITS[:, :5]))
    with pytest.raises(hf.InputError):
        memory.forget(label="Z")
    assert_same_recall(memory, KINDS[kind](BITS, labels=NAMES), BITS)


def test_it_holds_its_patterns_and_is_saved_whole(kind, tmp_path):
    memory = KINDS[kind](BITS, labels=NAMES)
    assert (memory.count, memory.shape, memory.labels) == (6, (24, 24), NAMES)
    assert_array_equal(memory.patterns, BITS)
    assert memory.stable.all()
    loaded = reloaded(memory, tmp_path)
    assert (type(loaded), repr(loaded.settings)) == (type(memory), repr(memory.settings))
    assert_same_recall(loaded, memory, hf.corrupt(BITS, noise=0.2, rng=0))


@pytest.mark.parametrize("count", [0, 1, 700])
def test_a_batch_is_the_same_on_any_number_of_threads(kind, count):
    memory = KINDS[kind](BITS, labels=NAMES)
    probes = hf.corrupt(BITS[np.arange(700) % 6], noise=0.1, hide=0.1, rng=0)[:count]
    one, three = (memory.recall(probes, rng=0, threads=threads) for threads in (1, 3))
    assert one.states.shape == probes.shape
    assert_array_equal(one.states, three.states)
    assert [out.scalars() for out in one] == [out.scalars() for out in three]


def test_a_record_runs_from_the_probe_to_the_final_state(kind):
    memory, probes = KINDS[kind](BITS), hf.corrupt(BITS, noise=0.1, rng=0)
    plain = memory.recall(probes, rng=0)
    for out, probe, end in zip(
        memory.recall(probes, record=True, rng=0), probes, plain.states, strict=True
    ):
        assert_array_equal(out.trajectory[0] > 0, probe)
        assert_array_equal(out.trajectory[-1], end)


def assert_same_recall(memory, other, probes):
    ours, theirs = memory.recall(probes, rng=0), other.recall(probes, rng=0)
    assert_array_equal(ours.answers, theirs.answers)
    assert [out.scalars() for out in ours] == [out.scalars() for out in theirs]


def test_threads_may_add_forget_and_recall_at_once(kind):
    model, rng = MODELS[kind], np.random.default_rng(0)
    cells = rng.random((2, 41, 256)) < 0.5
    rows = lambda index: [side[index] for side in cells[: 1 + (model.holds == "pairs")]]  # noqa: E731
    memory = model.build(*rows(slice(9)), range(9))

    def change(index):
        if index < 9:
            memory.forget(label=index)
        else:
            memory.add(*rows(index), index)
        return memory.recall(cells[0, 0], rng=0).label

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(change, rng.permutation(np.arange(1, 41)).tolist())) == {0}
    assert sorted(memory.labels) == [0, *range(9, 41)]
    assert_array_equal(memory.patterns, cells[0, memory.labels])


def test_labels_come_in_an_order(kind):
    by_index = dict(reversed(list(enumerate(NAMES))))
    assert KINDS[kind](BITS, labels=by_index).labels == NAMES
    for labels in (set(NAMES), dict(zip(NAMES, EACH, strict=True))):
        with pytest.raises(hf.InputError, match="give a list"):
            KINDS[kind](BITS, labels=labels)


def test_a_batch_gives_its_scalars_as_columns(kind):
    out = KINDS[kind](BITS, labels=NAMES).recall(BITS)
    rows = pandas.DataFrame(out.scalars()).to_dict("records")
    assert rows == [each.scalars() for each in out]


def test_an_edit_of_the_weights_is_refused(kind):
    memory = KINDS[kind](BITS)
    for name in ("weights", "backward_weights", "thresholds", "external_input"):
        if hasattr(memory, name):
            with pytest.raises(ValueError, match="read-only"):
                getattr(memory, name)[:] = 0


def test_a_job_past_the_limit_is_refused_at_once(kind, monkeypatch):
    memory = KINDS[kind](CODED["0/1"])
    with pytest.raises(hf.LimitError):
        memory.recall(np.broadcast_to(BITS[0], (10**6, 24, 24)))
    monkeypatch.setattr("hopfield.core.errors.MAX_BYTES", 8 * 576 * 600)
    many = {"rule": "hebb"} if "rule" in MODELS[kind].options else {}
    cells = np.random.default_rng(0).random((2, 300, 40)) < 0.5
    memory = MODELS[kind].build(*cells[: 1 + (MODELS[kind].holds == "pairs")], **many)
    with pytest.raises(hf.LimitError, match="overlaps"):
        memory.overlaps(np.ones((2000, 40), bool))


def test_a_result_travels_with_no_pattern_but_its_own(kind):
    cells = np.random.default_rng(0).random((2, 40, 256)) < 0.5
    options = {"steps": 1} if MODELS[kind].holds == "frames" else {}
    memory = MODELS[kind].build(*cells[: 1 + (MODELS[kind].holds == "pairs")], range(40))
    for out in (memory.recall(cells[0, 2], **options), memory.recall(cells[0], **options)[2]):
        sent = pickle.dumps(out)
        assert pickle.loads(sent).scalars() == out.scalars()
        assert pickle.loads(sent).verdict() == out.verdict()
        for other in (cells[0, 9], np.packbits(cells[0, 9], bitorder="little")):
            assert other.tobytes() not in sent
    batch = memory.recall(cells[0, :5], **options)
    assert pickle.loads(pickle.dumps(batch))[2].scalars() == batch[2].scalars()
