"""What cannot be checked, analysed or drawn is refused by its own name."""

import pytest

import hopfield as hf
from tests.own_models import Hamming

STUDIES = [hf.stability, hf.attractors, hf.state_graph, hf.plot.network, hf.plot.state_graph]
FOR_ANY = [hf.check, hf.plot.patterns, hf.plot.weights, hf.plot.overlaps]


@pytest.mark.parametrize("call", STUDIES + FOR_ANY)
def test_an_empty_network_is_called_empty(call):
    with pytest.raises(hf.InputError, match="is empty"):
        call(hf.Hopfield([], shape=4))


@pytest.mark.parametrize(
    "kind", [hf.Hopfield, hf.DenseMemory, hf.ModernHopfield, hf.ContinuousHopfield]
)
def test_so_is_any_other_empty_memory(kind):
    memory = kind([], shape=2)
    assert memory._repr_png_() is None
    out = memory.recall([1, -1], record=True)
    assert out._repr_png_().startswith(b"\x89PNG")
    cases = [(call, memory) for call in FOR_ANY]
    cases += [(call, out) for call in (hf.plot.energies, hf.plot.overlaps, hf.plot.animation)]
    cases += [(hf.plot.energy_surface, memory)] * (kind is hf.ContinuousHopfield)
    for call, given in cases:
        with pytest.raises(hf.InputError, match="is empty"):
            call(given)


@pytest.mark.parametrize("call", [*STUDIES, hf.plot.weights])
def test_a_users_model_goes_by_its_own_name(call):
    with pytest.raises(hf.InputError, match="Hamming"):
        call(hf.store([[1, -1, 1]], model=Hamming()))


def test_an_experiment_names_it_too():
    with pytest.raises(hf.InputError, match="Hamming has no update"):
        hf.experiments.capacity(20, 0.1, model=Hamming(), update="sync", jobs=1)
