"""`retrieve` and `energy`, against the formulas and against `hf.ModernHopfield`."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import settings as limits
from hypothesis import strategies as st
from torch.overrides import TorchFunctionMode

import hopfield as hf
from hopfield import nn
from hopfield.models.modern import attention
from hopfield.nn import update
from hopfield.search import space as similarity
from tests.nn import naive
from tests.nn.naive import assert_same


def settings(similarities, separations):
    pairs = [{"similarity": a, "separation": b} for a in similarities for b in separations]
    return pytest.mark.parametrize("options", pairs, ids=lambda pair: "-".join(pair.values()))


every_setting = settings(naive.SIMILARITIES, naive.SEPARATIONS)
the_memorys_settings = settings(similarity.SIMILARITIES, attention.SEPARATIONS)


@every_setting
@pytest.mark.parametrize("is_shared", [False, True])
def test_it_follows_the_formula(options, is_shared, randn):
    batch = () if is_shared else (2,)
    state, stored, values, beta = (
        randn(2, 2, 5),
        randn(*batch, 6, 5),
        randn(*batch, 6, 3),
        randn(2, 2),
    )
    inputs = [tensor.requires_grad_() for tensor in (state, stored, values, beta.abs_())]
    mask = randn(2, 2, 6) > 0.8
    mask[0, 0] = True
    found = nn.retrieve(state, stored, values, beta=beta, steps=2, mask=mask, **options)
    x, v = stored.expand(2, 6, 5), values.expand(2, 6, 3)
    expected = [
        naive.retrieve(state[b, i], x[b], v[b], beta[b, i], 2, *options.values(), mask[b, i])[0]
        for b, i in np.ndindex(2, 2)
    ]
    assert_same(found, torch.stack(expected).view(2, 2, 3), inputs)


@the_memorys_settings
@pytest.mark.parametrize("steps", [1, 3])
def test_it_agrees_with_the_memory(options, steps, randn):
    state, stored = randn(4, 6), randn(9, 6)
    memory = hf.ModernHopfield(stored.cpu().numpy(), beta=0.7, **options)
    probes = state.cpu().numpy()
    found = nn.retrieve(state, stored, beta=0.7, steps=steps, **options)
    np.testing.assert_allclose(found.cpu(), memory.recall(probes, max_sweeps=steps).states, 0, 1e-9)
    energies = nn.energy(state, stored, beta=0.7, **options)
    np.testing.assert_allclose(energies.cpu(), memory.energy(probes), 0, 1e-10)
    layer = nn.Lookup.from_memory(memory, steps=steps, dtype=state.dtype, device=state.device)
    assert_same(layer(state), found)


@pytest.mark.parametrize("scale", [1e-3, 1, 255])
def test_a_memory_with_no_beta_gives_a_layer_that_finds_the_nearest(scale):
    pictures = np.random.default_rng(0).random((300, 6, 6)) * scale
    probes = pictures[:20] + np.random.default_rng(1).normal(0, 0.1 * scale, (20, 6, 6))
    layer = nn.Lookup.from_memory(hf.ModernHopfield(pictures))
    found = layer(torch.tensor(probes).float().flatten(1)).detach()
    np.testing.assert_allclose(found, pictures[:20].reshape(20, -1), atol=1e-5 * scale)


PLACES = np.array([[48.85, 2.35], [48.86, 2.29], [48.89, 2.34], [40.7, -74.0]])


def test_near_patterns_stay_apart_in_float32(device):
    layer = nn.Lookup.from_memory(hf.store(PLACES), device=device)
    rows = torch.tensor(PLACES, dtype=torch.float32, device=device)
    assert layer.patterns.dtype == torch.float32
    assert torch.equal(layer(rows), rows)
    assert layer(rows * torch.nan).isnan().all()


@limits(max_examples=30, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 99), st.integers(-6, 0), st.integers(-9, 9), st.integers(1, 5))
def test_every_pattern_comes_back_however_they_cluster(seed, gap, unit, width):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(150, width)) * 10.0**unit
    rows = np.vstack([rows, rows * (1 + 10.0**gap), rows[:1]]).astype(np.float32)
    for kind in "euclidean", "manhattan":
        layer = nn.Lookup.from_memory(hf.ModernHopfield(rows, similarity=kind))
        torch.testing.assert_close(layer(torch.tensor(rows)), torch.tensor(rows), rtol=2e-7, atol=0)


@the_memorys_settings
def test_with_no_beta_that_layer_gives_what_the_memory_gives(options):
    rng = np.random.default_rng(0)
    rows = np.vstack([PLACES, PLACES + rng.normal(0, 1e-3, PLACES.shape)]).astype(np.float32)
    probes = (rows + rng.normal(0, 1e-4, rows.shape)).astype(np.float32)
    memory = hf.ModernHopfield(rows, **options)
    found = nn.Lookup.from_memory(memory)(torch.tensor(probes)).detach()
    np.testing.assert_allclose(found, memory.recall(probes, max_sweeps=1).states, 2e-7)


def test_a_tie_gives_the_mean_and_sound_gradients():
    layer = nn.Lookup.from_memory(hf.ModernHopfield([[0.0, 0, 3], [2, 0, 3]]))
    found = layer(torch.tensor([1.0, 5, 0]))
    found.sum().backward()
    assert found.tolist() == [1, 0, 3]
    assert layer.patterns.grad.eq(0.5).all()


def test_a_beta_that_is_to_be_learned_starts_finite():
    layer = nn.Lookup.from_memory(hf.ModernHopfield([[0.0, 0, 3], [2, 0, 3]]), learn_beta=True)
    torch.testing.assert_close(layer(layer.patterns), layer.patterns)
    layer(torch.tensor([1.01, 0, 3]))[0].backward()
    assert layer.log_beta_gain.grad > 0


@pytest.mark.parametrize("kind", naive.SIMILARITIES)
@pytest.mark.parametrize("at_once", [20, 2**25])
def test_an_infinite_beta_shares_the_weight_among_the_best(kind, at_once, device, monkeypatch):
    monkeypatch.setattr(update, "SCORES_AT_ONCE", at_once)
    stored, state = torch.randn(9, 4, device=device), torch.randn(6, 5, 4, device=device)
    stored[:3], values = stored[3:6].clone(), torch.randn(9, 2, device=device)
    hidden = torch.rand(6, 9, device=device) < torch.linspace(0, 1, 6, device=device)[:, None]
    layer = nn.Lookup(4, stored, values=values, beta=torch.inf, project=False, similarity=kind)
    scores = torch.stack([naive.SIMILARITIES[kind](stored, s) for s in state.flatten(0, 1)])
    scores = scores.view(6, 5, 9).masked_fill(hidden[:, None], -torch.inf)
    best = (scores >= scores.amax(-1, keepdim=True) - 1e-6) & ~hidden[:, None]
    weights = best / best.sum(-1, keepdim=True).clamp(min=1)
    torch.testing.assert_close(layer.weights(state, hidden)[:, 0], weights)
    for found in layer(state, hidden), torch.func.vmap(layer)(state[None], hidden[None])[0]:
        torch.testing.assert_close(found, weights @ values)


@pytest.mark.parametrize("kind", naive.SIMILARITIES)
def test_under_an_infinite_beta_every_parameter_has_a_gradient(kind):
    layer = nn.Pooling(32, 2, beta=torch.inf, similarity=kind)
    layer(torch.randn(2, 7, 32)).sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in layer.parameters())


@pytest.mark.parametrize("beta", [None, 0.7])
@pytest.mark.parametrize("kind", naive.SIMILARITIES)
def test_a_memory_that_scales_its_columns_gives_a_layer_in_their_units(kind, beta, device):
    rng, units, means = np.random.default_rng(0), [1e-3, 1, 1e3, 0], [0, 50, -7, 0.1]
    rows = rng.normal(size=(12, 4)) * units + means
    probes = rows[:5] + rng.normal(0, 0.05, (5, 4)) * [*units[:3], 9]
    memory = hf.ModernHopfield(rows, scale="columns", similarity=kind, beta=beta)
    layer = nn.Lookup.from_memory(memory, dtype=torch.float64, device=device)
    found = layer(torch.tensor(probes, device=device))
    expected = memory.recall(probes, max_sweeps=1).states
    np.testing.assert_allclose(found.detach().cpu(), expected, 1e-8)
    assert torch.autograd.grad(found.sum(), layer.patterns)[0].isfinite().all()


@pytest.mark.parametrize("kind", naive.SIMILARITIES)
def test_near_duplicates_leave_that_layers_gradients_sound(kind):
    rows = np.random.default_rng(0).random((30, 40))
    memory = hf.ModernHopfield(np.vstack([rows, rows[:1] + 1e-7]), similarity=kind)
    layer = nn.Lookup.from_memory(memory)
    layer(torch.tensor(rows[:9] + 0.02).float()).sum().backward()
    assert layer.patterns.grad.abs().max() < 10


@settings(["dot", "euclidean", "cosine"], naive.SEPARATIONS)
def test_the_energy_never_rises(options, randn):
    state, stored = randn(30, 4), randn(12, 4)
    before = nn.energy(state, stored, beta=1.5, **options)
    for _ in range(5):
        state = nn.retrieve(state, stored, beta=1.5, **options)
        after = nn.energy(state, stored, beta=1.5, **options)
        assert (after <= before + 1e-12).all()
        before = after


@pytest.mark.parametrize("separation", naive.SEPARATIONS)
@pytest.mark.parametrize("kind", ["dot", "euclidean"])
def test_a_step_goes_down_the_energys_gradient(kind, separation, randn):
    state, stored = randn(5, 4).requires_grad_(), randn(7, 4)
    options = {"beta": 0.8, "similarity": kind, "separation": separation}
    (slope,) = torch.autograd.grad(nn.energy(state, stored, **options).sum(), state)
    assert_same(state - slope, nn.retrieve(state, stored, **options))


@every_setting
def test_the_energy_has_two_derivatives(options, randn):
    def energy(state, stored, beta):
        return nn.energy(state, stored, beta=beta, **options)

    inputs = [tensor.requires_grad_() for tensor in (randn(2, 3), randn(4, 3), randn(2).abs())]
    assert torch.autograd.gradcheck(energy, inputs, fast_mode=True)
    assert torch.autograd.gradgradcheck(energy, inputs, fast_mode=True)


@every_setting
@pytest.mark.parametrize("function", [nn.retrieve, nn.energy])
def test_padding_counts_for_nothing(function, options, randn):
    state, stored = randn(2, 3, 4), randn(2, 6, 4)
    mask = torch.arange(6, device=state.device) >= state.new_tensor([[4], [0]])
    stored = stored.masked_fill(mask[..., None], torch.nan).requires_grad_()
    found = function(state, stored, beta=2, mask=mask, **options)
    assert not found[1].any()
    assert_same(found[0], function(state[0], stored[0, :4], beta=2, **options), [stored])


def test_distances_keep_their_digits_far_from_the_origin(randn):
    stored = randn(50, 8, dtype=torch.float32) + 1e4
    found = nn.retrieve(stored + 0.05, stored, beta=100, similarity="euclidean")
    torch.testing.assert_close(found, stored, rtol=0, atol=0.01)


@pytest.mark.parametrize(("dtype", "offset"), [(torch.float32, 1e3), (torch.float64, 1e9)])
def test_distances_keep_their_digits_beside_an_outlier_and_under_a_mask(dtype, offset, randn):
    stored = (randn(20, 3) / 100 + offset).to(dtype)
    stored[0] = 1e15
    itself = torch.eye(20, dtype=torch.bool, device=stored.device)
    distances = (stored[:, None] - stored).double().norm(dim=-1).masked_fill(itself, torch.inf)
    options = {"beta": 1e12, "similarity": "euclidean"}
    assert torch.equal(nn.retrieve(stored, stored, **options)[1:], stored[1:])
    found = nn.retrieve(stored, stored, mask=itself, **options)
    assert torch.equal(found[1:], stored[distances.argmin(1)][1:])


@pytest.mark.parametrize("separation", naive.SEPARATIONS)
def test_only_states_far_from_the_origin_take_float64(separation, randn):
    stored = torch.cat([randn(8, 3) / 10, randn(8, 3) / 10 + 1000]).float().requires_grad_()
    state = (stored.detach() + 0.02).requires_grad_()
    options = {"beta": 30, "steps": 2, "similarity": "euclidean", "separation": separation}
    found = nn.retrieve(state, stored, **options)
    expected = nn.retrieve(state.double(), stored.double(), **options).float()
    torch.testing.assert_close(found[:8], expected[:8])
    torch.testing.assert_close(found[8:], expected[8:], rtol=0, atol=1e-3)
    slopes = [torch.autograd.grad(each.sum(), [state, stored]) for each in (found, expected)]
    torch.testing.assert_close(*slopes, rtol=0.02, atol=0.02)
    with Largest() as near:
        nn.retrieve(state[:8], stored, **options)
    assert torch.float64 not in near.dtypes


def test_leading_axes_broadcast(randn):
    state, stored = randn(2, 1, 3, 4), randn(5, 6, 4)
    found = nn.retrieve(state, stored, beta=1)
    assert found.shape == (2, 5, 3, 4)
    assert_same(found[1, 2, 0], nn.retrieve(state[1, 0, 0], stored[2], beta=1))
    assert_same(found[1, :, 0], nn.retrieve(state[1, 0, 0], stored, beta=randn(5) * 0 + 1))
    assert nn.energy(state, stored, beta=1).shape == (2, 5, 3)
    assert nn.energy(state[0, 0, 0], stored[0], beta=1).shape == ()


class Largest(TorchFunctionMode):
    size, dtypes = 0, frozenset()

    def __torch_function__(self, function, types, arguments=(), options=None):
        result = function(*arguments, **(options or {}))
        if isinstance(result, torch.Tensor):
            self.dtypes |= {result.dtype}
            self.size = max(self.size, result.untyped_storage().nbytes() // result.itemsize)
        return result


@every_setting
@pytest.mark.parametrize("function", [nn.retrieve, nn.energy])
def test_no_full_matrix_of_scores_is_built_or_kept(function, options, randn, monkeypatch):
    state, stored = (randn(count, 3, dtype=torch.float32).requires_grad_() for count in (120, 200))
    options = options | {"beta": randn(120).abs() + 0.5, "mask": randn(200) > 1}
    expected = function(state, stored, **options)
    monkeypatch.setattr(update, "SCORES_AT_ONCE", 6000)
    kept = {}

    def keep(tensor):
        storage = tensor.untyped_storage()
        kept[storage.data_ptr()] = storage.nbytes() // max(tensor.itemsize, 4)
        return tensor

    with Largest() as largest, torch.autograd.graph.saved_tensors_hooks(keep, lambda t: t):
        found = function(state, stored, **options)
    assert largest.size <= 6000
    assert sum(kept.values()) < 120 * 200 / 2
    torch.testing.assert_close(found, expected)
    slopes = [torch.autograd.grad(result.sum(), [state, stored]) for result in (found, expected)]
    torch.testing.assert_close(*slopes, rtol=1e-4, atol=1e-4)


def test_func_transforms_work_when_the_states_take_turns(randn, monkeypatch):
    state, stored = randn(9, 3).requires_grad_(), randn(7, 3)
    monkeypatch.setattr(update, "SCORES_AT_ONCE", 20)
    slope = torch.func.grad(lambda state: nn.energy(state, stored, beta=1).sum())(state)
    assert_same(state - slope, nn.retrieve(state, stored, beta=1))
    banks = randn(2, 7, 3).requires_grad_()
    found = torch.func.vmap(lambda bank: nn.energy(state, bank, beta=1))(banks)
    assert_same(found, nn.energy(state, banks, beta=1), [state, banks])


def test_float16_distances_do_not_overflow(randn):
    pixels = (randn(20, 784) * 60 + 128).half()
    found = nn.retrieve(pixels[:2], pixels, beta=1, similarity="euclidean")
    torch.testing.assert_close(found, pixels[:2])
    with torch.autocast(pixels.device.type, torch.float16):
        found = nn.retrieve(pixels[:2].float(), pixels.float(), beta=1, similarity="euclidean")
    torch.testing.assert_close(found.half(), pixels[:2])


def test_a_samples_mask_is_not_repeated_for_its_states(randn):
    state, stored, mask = randn(2, 100, 8).float(), randn(200, 8).float(), randn(2, 200) > 0
    with Largest() as largest:
        found = nn.retrieve(state, stored, beta=1, mask=mask)
    assert largest.size < 100 * 200
    torch.testing.assert_close(found[1], nn.retrieve(state[1], stored[~mask[1]], beta=1))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"state": torch.ones(2, 5)}, r"state has shape \(2, 5\), but must have shape \(2, 4\)"),
        ({"state": np.ones((2, 4))}, "state must be a tensor"),
        ({"state": torch.ones(2, 4).double()}, "state is torch.float64, but stored is"),
        ({"stored": torch.ones(4)}, r"stored has shape \(4,\)"),
        ({"stored": torch.ones(3, 4).long()}, r"use stored.float\(\)"),
        ({"state": torch.ones(2, 1, 4), "stored": torch.ones(3, 3, 4)}, "the batches differ"),
        ({"values": torch.ones(2, 4)}, r"values has shape \(2, 4\)"),
        ({"mask": torch.ones(2).bool()}, r"mask has shape \(2,\)"),
        ({"mask": torch.ones(5, 3).bool()}, r"mask has shape \(5, 3\)"),
        ({"mask": torch.ones(3).long()}, "True for padding"),
        ({"beta": 0}, "beta= must be a number above 0"),
        ({"beta": torch.ones(3)}, r"beta has shape \(3,\)"),
        ({"steps": 0}, "steps= must be"),
        ({"similarity": "near"}, "similarity= cannot be 'near'"),
        ({"separation": "max"}, "separation= cannot be 'max'"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(hf.InputError, match=message):
        nn.retrieve(**{"state": torch.ones(2, 4), "stored": torch.ones(3, 4), "beta": 1} | change)
