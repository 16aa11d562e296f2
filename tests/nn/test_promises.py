"""Causality, padding and finiteness, for every similarity, separation and dtype."""

import itertools

import pytest
import torch

from hopfield import nn
from tests.nn import naive

DTYPES = torch.float64, torch.float32, torch.bfloat16, torch.float16
each_projection = pytest.mark.parametrize("project", [True, False], ids=["projected", "raw"])


@pytest.fixture(params=itertools.product(naive.SIMILARITIES, naive.SEPARATIONS), ids="-".join)
def options(request):
    return dict(zip(("similarity", "separation"), request.param, strict=True))


@pytest.fixture(params=DTYPES, ids=str)
def dtype(request):
    return request.param


def assert_finite(outputs, by):
    assert all(output.isfinite().all() for output in outputs)
    slopes = torch.autograd.grad(sum(output.float().mean() for output in outputs), by)
    assert all(slope.isfinite().all() for slope in slopes)


@each_projection
def test_later_tokens_move_no_bit_of_earlier_outputs(project, options, dtype, device, randn):
    layer = nn.Association(32, 2, steps=2, project=project, device=device, dtype=dtype, **options)
    rows = randn(2, 7, 32, dtype=dtype) + 1
    redrawn = torch.cat([rows[:, :4], randn(2, 3, 32, dtype=dtype) - 3], 1)
    redrawn[:, -1] = 1000
    later = torch.ones(7, 7, dtype=torch.bool, device=device).triu(1)
    on_the_left = torch.arange(7, device=device) < torch.tensor([[0], [2]], device=device)
    for masks in (
        {"is_causal": True},
        {"attn_mask": later},
        {"is_causal": True, "mask": on_the_left},
    ):
        assert torch.equal(layer(rows, **masks)[:, :4], layer(redrawn, **masks)[:, :4])
        weights = [layer.weights(each, **masks)[:, :, :4] for each in (rows, redrawn)]
        assert torch.equal(*weights)
        assert not weights[0][..., 4:].any()
        (slope,) = torch.autograd.grad(layer(rows.requires_grad_(), **masks)[:, :4].sum(), rows)
        assert not slope[:, 4:].any()


@each_projection
def test_what_padding_holds_moves_no_bit(project, options, dtype, device, randn):
    settings = options | {"project": project, "steps": 2, "device": device, "dtype": dtype}
    association, pooling = nn.Association(32, 2, **settings), nn.Pooling(32, 2, **settings)
    state, bags = randn(3, 2, 32, dtype=dtype), randn(3, 6, 32, dtype=dtype) + 1
    mask = torch.arange(6, device=device) >= torch.tensor([[6], [3], [0]], device=device)

    def outputs(bags):
        return [
            association(bags, mask=mask)[~mask],
            association(state, bags, mask=mask),
            pooling(bags, mask),
            pooling.weights(bags, mask),
            nn.retrieve(state, bags, beta=0.3, mask=mask, **options),
            nn.energy(state, bags, beta=0.3, mask=mask, **options),
        ]

    expected = outputs(bags)
    for filler in 1000, torch.finfo(dtype).max, -torch.inf, torch.nan:
        filled = bags.masked_fill(mask[..., None], filler).requires_grad_()
        found = outputs(filled)
        torch.testing.assert_close(found, expected, rtol=0, atol=0)
        assert_finite(found, [filled, *association.parameters(), *pooling.parameters()])


@pytest.mark.parametrize("deviation", [0, 40, 100])
def test_large_features_give_finite_results(deviation, options, dtype, device, randn):
    rows = (randn(2, 9, 64) * deviation).to(dtype).requires_grad_()
    settings = options | {"device": device, "dtype": dtype}
    raw = nn.Association(64, project=False, **settings)
    pooling = nn.Pooling(64, norm=False, beta=300, learn_beta=True, **settings)
    outputs = [
        nn.retrieve(rows, rows, beta=1, **options),
        nn.retrieve(rows, rows, beta=rows.new_full((9,), 1000), **options),
        nn.energy(rows, rows, beta=1, **options),
        raw(rows),
        raw.weights(rows),
        pooling(rows),
        nn.Lookup(64, rows[0], project=False, **settings)(rows),
    ]
    assert [output.dtype for output in outputs].count(dtype) >= len(outputs) - 1
    assert_finite(outputs, [rows])


@pytest.mark.parametrize("low", [torch.float16, torch.bfloat16], ids=str)
def test_and_so_they_do_under_autocast(low, options, device, randn):
    rows = (randn(2, 9, 64).float() * 100).requires_grad_()
    pooling = nn.Pooling(64, norm=False, beta=300, device=device, **options)
    with torch.autocast(device.type, low):
        outputs = [pooling(rows), nn.retrieve(rows, rows, beta=1, **options)]
        energies = nn.energy(rows, rows, beta=1, **options)
    assert torch.equal(energies, nn.energy(rows, rows, beta=1, **options))
    assert_finite([*outputs, energies], [rows])


@pytest.mark.parametrize("separation", naive.SEPARATIONS)
def test_a_token_that_a_pair_mask_hides_moves_nothing(separation, device, randn):
    layer = nn.Association(8, project=False, similarity="euclidean", separation=separation)
    rows, part = randn(6, 8).float(), torch.arange(6, device=device) // 3
    other = torch.cat([rows[:3] * 1e6, rows[3:]])
    found = [layer(each, attn_mask=part[:, None] != part)[3:] for each in (rows, other)]
    torch.testing.assert_close(*found)
