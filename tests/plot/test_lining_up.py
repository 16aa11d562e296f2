"""Pictures keep the lining up apart from the network's sweeps."""

import numpy as np
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import hopfield as hf
from hopfield.cli.demo import postcard, worn
from tests.plot.test_pictures import pixels, texts

CARDS = np.array([postcard(seed) for seed in range(6)])
ALBUM = hf.ModernHopfield(CARDS[:5], ["a", "b", "c", "$x^$", "e"])


@pytest.fixture
def out():
    yield ALBUM.recall([worn(CARDS[3]), CARDS[5]], record=True)
    pyplot.close("all")


def test_a_recall_shows_the_step_and_tells_the_story(out):
    figure = hf.plot.recall(out)
    titles = [ax.get_title() for ax in figure.axes if ax.images]
    assert titles == ["probe", "lined up", r"\$x^\$", "probe", "unfamiliar"]
    assert_allclose(pixels(figure)[0], worn(CARDS[3]) / 255, atol=1e-6)
    assert_allclose(pixels(figure)[1][:30, :60], CARDS[3, :30, :60] / 255, atol=0.05)
    told = " ".join(texts(figure)).replace("\n", " ")
    for words in (str(out[0].alignment), f"{out[0].distance:.3g}", out[1].reason):
        assert words in told
    copy, stranger = (ax.lines[0].get_ydata() for ax in figure.axes if ax.lines)
    assert_array_equal(copy, out[0].energies[1:])
    assert_array_equal(stranger, out[1].energies)
    assert out[0]._repr_png_().startswith(b"\x89PNG")


def test_overlaps_count_sweeps_from_the_probe_as_lined_up(out):
    lines = hf.plot.overlaps(out[0]).axes[0].lines
    expected = ALBUM.overlaps(out[0].trajectory)[:, 3]
    assert_allclose(lines[3].get_xydata(), list(enumerate(expected[1:])))
    assert_allclose(lines[5 + 3].get_xydata(), [(-1, expected[0]), (0, expected[1])])


def test_a_gif_pauses_on_the_probe_as_lined_up(tmp_path):
    letters, names = hf.letters(32)
    probe = np.roll(hf.corrupt(letters[0], noise=0.03, rng=0), 3, axis=1)
    out = hf.Hopfield(letters, names).recall(probe, record="updates", rng=0)
    assert out.alignment is not None
    hf.plot.save_gif(out, tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        durations = [gif.seek(frame) or gif.info["duration"] for frame in range(3)]
    assert durations[0] == durations[1] > durations[2]


def test_only_the_steps_marked_as_outside_the_descent_raise_the_energy():
    letters, names = hf.letters(16)
    probes = [*hf.corrupt(letters, noise=0.3, rng=0), *np.roll(letters, 1, axis=2)]
    runs = hf.Hopfield(letters, names).recall(probes, record=True, rng=0)
    rises = {stage for run in runs for stage in run.stages[1:][np.diff(run.energies) > 0]}
    assert "graded" in rises <= {"graded", "lined up"}
    assert {*np.concatenate(runs.stages)} == {"probe", "lined up", "graded", "update"}
    run = next(run for run in runs if run.stages[1] == "graded" and run.stages[-1] == "update")
    (ax,) = hf.plot.energies(run).axes
    descent, graded = (line.get_ydata() for line in ax.lines)
    assert_array_equal(graded, run.energies[run.stages != "update"])
    assert_array_equal(descent, run.energies[len(graded) - 1 :])
    assert "outside the descent" in ax.get_legend().texts[0].get_text()
    pyplot.close("all")
