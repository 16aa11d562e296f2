"""Pictures show the right cells, and users' text stays text."""

import io

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_rgb
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import hopfield as hf
from hopfield.plot.style import INK, PAPER, UNKNOWN
from tests.oracles import signs

TWO = signs("++++---- ++--++--")


@pytest.fixture(autouse=True)
def closed():
    yield
    pyplot.close("all")


def pixels(figure):
    return [image.get_array() for ax in figure.axes for image in ax.images]


def texts(figure):
    return [text.get_text() for ax in figure.axes for text in [ax.title, *ax.texts]]


@pytest.mark.parametrize("cells", [[1, -1, 0], [1, 0, np.nan], [255, 0, np.nan]])
def test_on_is_ink_and_unknown_has_its_own_colour(cells):
    expected = [[to_rgb(colour) for colour in (INK, PAPER, UNKNOWN)]]
    assert_allclose(pixels(hf.plot.patterns(cells))[0], expected, atol=1e-6)


def test_grey_and_colour_are_shown_as_they_are():
    photos = np.random.default_rng(0).integers(20, 200, (2, 4, 5, 3), dtype=np.uint8)
    assert_allclose(pixels(hf.plot.patterns(photos)), photos / 255, atol=1e-6)
    assert_allclose(pixels(hf.plot.patterns(photos[..., 0]))[1][..., 2], photos[1, ..., 0] / 255)


def test_a_recall_goes_from_the_probe_to_the_result():
    out = hf.Hopfield(TWO, ["a", "b"]).recall(signs("-+++----"), record=True)
    figure = hf.plot.recall(out)
    inked = [image[0, :, 0] < 0.5 for image in pixels(figure)]
    assert_array_equal([inked[0], inked[-1]], [signs("-+++----") > 0, TWO[0] > 0])
    descent, graded = (line.get_ydata() for line in figure.axes[-1].lines)
    assert_array_equal([*graded, *descent[1:]], out.energies)
    assert {"probe", "a"} <= set(texts(figure))


def test_a_gif_ends_on_the_result(tmp_path):
    out = hf.Hopfield(TWO, rule="hebb").recall(signs("-+++---+"), record="updates", rng=0)
    hf.plot.save_gif(out, tmp_path / "recall.gif")
    with Image.open(tmp_path / "recall.gif") as gif:
        assert gif.n_frames > len(out.trajectory)
    film = hf.plot.animation(out)
    assert "base64" in film.to_jshtml()
    assert_array_equal(pixels(pyplot.gcf())[0][0, :, 0] < 0.5, out.states > 0)


@pytest.mark.parametrize("label", ["$x^$", r"$\frac{$", "\\$a$", "a\x1b[31m"])
def test_labels_are_never_mathtext(label):
    net = hf.Hopfield(TWO, [label, "b"])
    for shown in (net, net.recall(TWO[0], record=True), net.recall(TWO)):
        assert Image.open(io.BytesIO(shown._repr_png_())).format == "PNG"
    assert not pyplot.get_fignums()


def test_weights_are_to_by_from_on_the_users_axes():
    figure, ax = pyplot.subplots()
    assert hf.plot.weights(hf.Hopfield.from_weights([[0, 2], [-1, 0]]), ax=ax) is figure
    assert_array_equal(pixels(figure)[0], [[0, 2], [-1, 0]])


def test_a_diagram_has_each_weight_once():
    shown = texts(hf.plot.network([[0, 5, 7], [5, 0, 0], [8, 0, 0]]))
    assert sorted(filter(None, shown)) == ["0", "1", "2", "5", "7", "8"]


def test_a_state_graph_has_every_state_and_basin():
    shown = texts(hf.plot.state_graph(hf.Hopfield(signs("+-+ -+-"), rule="hebb")))
    assert sum("E =" in text for text in shown) == 8
    assert shown.count("fixed point, 4 states") == 2


@pytest.mark.parametrize("draw", [hf.plot.network, hf.plot.state_graph])
def test_a_large_network_is_refused(draw):
    with pytest.raises(hf.LimitError, match="has room for"):
        draw(np.zeros((30, 30)))


def test_a_state_graph_shows_an_energy_of_0_without_its_rounding():
    shown = texts(hf.plot.state_graph([[0, 0.1, 0.2], [0.1, 0, 0.3], [0.2, 0.3, 0]]))
    assert sum(text.endswith("E = 0") for text in shown) == 2


def test_a_threshold_is_written_as_an_equation():
    net = hf.Hopfield.from_weights([[0, 1], [1, 0]], thresholds=[0.5, 0])
    assert "θ = 0.5" in texts(hf.plot.network(net))


def test_a_reversed_bam_is_shown_from_its_cue():
    out = hf.BAM(TWO, signs("+-+ ++-")).recall(outputs=signs("+-+"), record=True)
    shown = [image[0, :, 0] < 0.5 for image in pixels(hf.plot.recall(out))]
    assert (shown[0].tolist(), shown[-1].tolist()) == ([1, 0, 1], (TWO[0] > 0).tolist())
