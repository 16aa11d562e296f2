"""The picture of a two-unit network's energy."""

import numpy as np
import pytest
from matplotlib import pyplot

import hopfield as hf


def test_the_map_marks_the_minima_and_draws_the_paths():
    net = hf.ContinuousHopfield.from_weights([[0, 1], [1, 0]], gain=1.4, activation="arctan")
    figure = hf.plot.energy_surface(net, [0.9, -0.5])
    path, minima = figure.axes[1].lines
    np.testing.assert_allclose(path.get_xydata()[0], [0.9, -0.5])
    assert minima.get_xydata().tolist() == [[-0.573, -0.573], [0.573, 0.573]]
    assert figure.axes[0].name == "3d"
    pyplot.close(figure)


def test_it_draws_on_the_users_axes():
    figure, ax = pyplot.subplots()
    net = hf.ContinuousHopfield.from_weights([[0, -1], [-1, 0]], 0.5, 8, "logistic")
    assert hf.plot.energy_surface(net, ax=ax) is figure
    assert ax.get_xlim() == (0, 1)
    pyplot.close(figure)


def test_other_networks_are_refused():
    with pytest.raises(hf.InputError, match="two units"):
        hf.plot.energy_surface(hf.ContinuousHopfield.from_weights(np.eye(3)))
