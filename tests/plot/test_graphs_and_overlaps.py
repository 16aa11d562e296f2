"""Pictures of chances and overlaps show the right numbers, and every title is whole."""

import pickle
from itertools import combinations

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.patches import FancyArrowPatch
from numpy.testing import assert_allclose

import hopfield as hf
from hopfield.plot.films import _film
from tests.oracles import signs

TWO = signs("++++---- ++--++--")
CUBE = hf.Hopfield.from_weights([[0, 1, -2], [1, 0, 1], [-2, 1, 0]], thresholds=[0.5, 0, 0])


@pytest.fixture(autouse=True)
def closed():
    yield
    pyplot.close("all")


@pytest.mark.parametrize("layout", ["cube", "energy"])
@pytest.mark.parametrize(
    ("update", "chances"),
    [("random", ["1/3"] * 10), ("async", ["1/2"] * 4 + ["1/3"] * 4 + ["1/6"] * 4)],
)
def test_each_step_has_an_arrow_with_its_chance(layout, update, chances):
    (ax,) = hf.plot.state_graph(CUBE, update, layout=layout).axes
    assert sum(isinstance(patch, FancyArrowPatch) for patch in ax.patches) == len(chances)
    assert sorted(text.get_text() for text in ax.texts[8:]) == chances


@pytest.mark.parametrize("update", ["random", "async", "sync"])
@pytest.mark.parametrize("size", [1, 2, 5])
def test_no_two_states_share_a_place(size, update):
    net = hf.Hopfield(hf.random_patterns(3, size, rng=0), rule="hebb", shape=size)
    (ax,) = hf.plot.state_graph(net, update, layout="energy").axes
    assert len({text.get_position() for text in ax.texts[: 2**size]}) == 2**size


def test_higher_energies_are_higher_up():
    (ax,) = hf.plot.state_graph(CUBE, "random", layout="energy").axes
    places = np.array([text.get_position() for text in ax.texts[:8]])
    energies = hf.state_graph(CUBE).energies
    assert_allclose(np.sign(places[:, 1:] - places[:, 1]), np.sign(energies[:, None] - energies))
    assert len(np.unique(places, axis=0)) == 8


@pytest.mark.parametrize("layout", ["cube", "basins"])
def test_a_layout_that_does_not_fit_names_one_that_does(layout):
    with pytest.raises(hf.InputError, match='use layout="energy"'):
        hf.plot.state_graph(np.zeros((2, 2)), "random", layout=layout)


def test_overlaps_follow_the_run_in_the_memory_as_it_was():
    net = hf.Hopfield(TWO, ["_a", "b"], rule="hebb")
    out = net.recall(signs("-+++---?"), record=True, rng=0)
    net.forget(0)
    (ax,) = hf.plot.overlaps(out).axes
    expected = TWO @ np.ma.filled(out.trajectory, 0).T / 8
    assert_allclose([line.get_ydata() for line in ax.lines], expected)
    assert [text.get_text() for text in ax.get_legend().texts] == ["_a", "b"]


@pytest.mark.parametrize(
    "model", [hf.Hopfield, hf.DenseMemory, hf.ModernHopfield, hf.ContinuousHopfield, hf.BAM]
)
def test_every_memory_has_both_pictures_of_overlaps(model):
    patterns = signs("++++---- +++-+---")
    memory = model(patterns, signs("+-+ ++-")) if model is hf.BAM else model(patterns)
    assert_allclose(hf.plot.overlaps(memory).axes[0].images[0].get_array(), [[1, 0.5], [0.5, 1]])
    panels = hf.plot.overlaps(memory.recall(patterns, record=True)).axes
    assert [np.argmax([line.get_ydata()[-1] for line in ax.lines]) for ax in panels] == [0, 1]


@pytest.mark.parametrize("activity", [0.05, 0.95])
@pytest.mark.parametrize("model", [hf.Hopfield, hf.DenseMemory, hf.ContinuousHopfield])
def test_sparse_patterns_are_compared_by_their_correlation(model, activity):
    patterns = hf.random_patterns(3, 200, activity, rng=0)
    memory = model(patterns)
    ax, bar = hf.plot.overlaps(memory).axes
    assert_allclose(ax.images[0].get_array(), np.corrcoef(patterns), atol=1e-12)
    assert bar.get_ylabel() == "correlation"
    plain = hf.plot.overlaps(memory, measure="overlap").axes[0].images[0].get_array()
    assert_allclose(plain, patterns.astype(int) @ patterns.T / 200)
    out = memory.recall(np.where(np.arange(200) < 20, np.nan, patterns[1]), record=True)
    (ax,) = hf.plot.overlaps(out).axes
    ends = np.corrcoef(out.states, patterns)[0, 1:]
    assert_allclose([line.get_ydata()[-1] for line in ax.lines], ends, atol=1e-9)
    assert ax.get_ylabel() == "correlation"


def test_a_silent_state_has_no_correlation():
    net = hf.Hopfield(hf.random_patterns(3, 200, 0.05, rng=0), rule="covariance")
    (ax,) = hf.plot.overlaps(net.recall(-np.ones(200), record=True)).axes
    assert not np.any([line.get_ydata() for line in ax.lines])


@pytest.mark.parametrize("rule", [None, "hebb"])
def test_overlaps_follow_a_sequence_through_its_frames(rule):
    frames = hf.random_patterns(5, 100, rng=0)
    out = hf.SequenceMemory(frames, rule=rule).recall(frames[0], record=True)
    lines = hf.plot.overlaps(out).axes[0].lines
    assert_allclose([line.get_ydata() for line in lines], frames.astype(int) @ frames.T / 100)


def test_the_probes_own_pattern_is_named_although_the_run_leaves_it():
    letters, names = hf.letters(16)
    probe = hf.corrupt(letters[0], noise=0.3, rng=0)
    out = hf.Hopfield(letters, names, rule="hebb").recall(probe, record=True, rng=0)
    legend = [text.get_text() for text in hf.plot.overlaps(out).axes[0].get_legend().texts]
    assert (legend[0], legend[-1]) == ("A", "20 more")


def test_a_sheet_shows_long_labels_whole():
    labels = ["the second of the holiday photographs, scanned twice", "b"]
    shown = hf.plot.patterns(TWO, labels).axes[0].texts
    assert [" ".join(text.get_text().split()) for text in shown] == labels


def test_overlaps_say_what_is_missing():
    out = hf.Hopfield(TWO).recall(TWO[0])
    cases = {"record=True": out, "no patterns": CUBE, "give a memory": TWO}
    for fix, shown in (cases | {"recall again": pickle.loads(pickle.dumps(out))}).items():
        with pytest.raises(hf.InputError, match=fix):
            hf.plot.overlaps(shown)


def last_frame(out):
    figure, show, count = _film(out)
    show(count - 1)
    return figure


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "label", ["a", "the second of the holiday photographs, scanned twice", "W$" * 30]
)
@pytest.mark.parametrize(
    ("draw", "record"),
    [(hf.plot.recall, False), (hf.plot.recall, True), (hf.plot.overlaps, True), (last_frame, True)],
)
def test_titles_are_whole_inside_the_figure_and_apart(draw, record, label):
    figure = draw(hf.Hopfield(TWO, [label, label]).recall(TWO, record=record))
    figure.draw_without_rendering()
    titles = [
        text for text in [*figure.texts, *(ax.title for ax in figure.axes)] if text.get_text()
    ]
    assert "".join(label.split()) in [
        "".join(t.get_text().replace("\\", "").split()) for t in titles
    ]
    boxes = [title.get_window_extent() for title in titles]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
