"""The three layers, against the formulas, on every path that they take."""

import copy

import pytest
import torch
from torch.nn.utils import prune

import hopfield as hf
from hopfield import nn
from tests.nn import naive
from tests.nn.naive import assert_same, shaken

OPTIONS = [
    {},
    {"widen": False},
    {"steps": 3, "beta": [0.3, 0.9], "learn_beta": True},
    {"separation": "sparsemax", "head_dim": 3, "value_head_dim": 5, "out_dim": 7},
    {"separation": "entmax15", "steps": 2, "bias": False, "norm": False},
    {"similarity": "euclidean", "steps": 2},
    {"similarity": "cosine", "project": False, "steps": 2},
    {"similarity": "manhattan", "beta": 0.2},
    {"project": False, "norm": True},
]
each_option = pytest.mark.parametrize(
    "options", OPTIONS, ids=lambda o: "-".join(map(str, o.values()))
)


def made(kind, device, *arguments, **options):
    return shaken(kind(*arguments, **options, device=device, dtype=torch.float64))


def padding(lengths, size, device):
    return torch.arange(size, device=device) >= torch.tensor(lengths, device=device)[:, None]


def assert_follows_formula(layer, found, weights, samples, inputs, **options):
    outputs, expected = zip(
        *(naive.layer_output(layer, *s, **options) for s in samples), strict=True
    )
    assert_same(weights, torch.stack(expected))
    assert weights.requires_grad
    assert_same(found, torch.stack(outputs).view_as(found), [*inputs, *layer.parameters()])


@each_option
@pytest.mark.parametrize("count", [2, 6], ids=["few states", "many states"])
def test_association(options, count, device, randn):
    sizes = {"values_dim": 4} | ({"stored_dim": 10} if options.get("project", True) else {})
    layer = made(nn.Association, device, 8, 2, **sizes, **options)
    inputs = randn(2, count, 8), randn(2, 5, layer.stored_dim), randn(2, 5, 4)
    inputs = [tensor.requires_grad_() for tensor in inputs]
    mask, pairs = padding([5, 3], 5, device), randn(count, 5) > 1
    later = torch.ones_like(pairs).triu(1)
    masks = {"mask": mask, "attn_mask": pairs, "is_causal": True}
    samples = zip(*inputs, mask[:, None] | pairs | later, strict=True)
    weights = layer.weights(*inputs[:2], **masks)
    assert_follows_formula(layer, layer(*inputs, **masks), weights, samples, inputs)


@each_option
def test_a_large_set_with_itself(options, device, randn):
    layer, rows = made(nn.Association, device, 8, 2, **options), randn(3, 70, 8).requires_grad_()
    assert_same(layer(rows), layer(rows, rows.clone()), [rows, *layer.parameters()])


@each_option
def test_pooling(options, device, randn):
    layer = made(nn.Pooling, device, 8, 2, 2, **options)
    bags, mask = randn(3, 5, 8).requires_grad_(), padding([5, 2, 0], 5, device)
    samples = [(layer.queries, b, b, m.expand(2, 5)) for b, m in zip(bags, mask, strict=True)]
    found, weights = layer(bags, mask), layer.weights(bags, mask)
    assert found.shape == (3, 2 * layer.out_dim)
    assert_follows_formula(layer, found, weights, samples, [bags], projected_state=True)


@each_option
@pytest.mark.parametrize(("count", "values"), [(1, None), (3, 4), (17, None)])
def test_lookup(options, count, values, device, randn):
    layer = made(nn.Lookup, device, 8, 5, 2, values=values, **options)
    state, mask = randn(2, count, 8).requires_grad_(), padding([5, 3], 5, device)
    targets = layer.patterns if values is None else layer.values
    samples = [
        (s, layer.patterns, targets, m.expand(count, 5)) for s, m in zip(state, mask, strict=True)
    ]
    assert_follows_formula(layer, layer(state, mask), layer.weights(state, mask), samples, [state])


@each_option
def test_a_causal_state_sees_nothing_later(options, device, randn):
    layer, rows = made(nn.Association, device, 8, 2, **options), randn(2, 6, 8)
    assert_same(layer(rows, is_causal=True)[:, 3], layer(rows[:, :4])[:, 3])


@each_option
@pytest.mark.parametrize("filler", [7.0, 1e200, torch.inf, torch.nan])
@pytest.mark.parametrize("kind", [nn.Association, nn.Pooling])
def test_a_sample_is_free_of_its_batch_and_padding(kind, filler, options, device, randn):
    layer, mask = made(kind, device, 8, 2, **options), padding([3, 5, 0], 5, device)
    bags = randn(3, 5, 8).masked_fill(mask[..., None], filler).requires_grad_()
    found = layer(bags, mask=mask)
    assert found.isfinite().all()
    alone = layer(bags[0, :3])
    assert_same(found[0, : len(alone)], alone, [bags, *layer.parameters()])


@each_option
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
@pytest.mark.parametrize("size", [0, 4])
@pytest.mark.parametrize("kind", [nn.Association, nn.Pooling])
def test_an_empty_bag_gives_zeros_and_finite_gradients(kind, size, dtype, options, device, randn):
    layer = kind(8, 2, dropout=0.1, device=device, dtype=dtype, **options)
    bags = randn(2, size, 8, dtype=dtype).requires_grad_()
    states = [randn(2, 9, 8, dtype=dtype)] * (kind is nn.Association)
    found = layer(*states, bags, mask=padding([0, 0], size, device))
    assert found.numel()
    assert not found.any()
    slopes = torch.autograd.grad(found.sum(), [bags, *layer.parameters()])
    assert all(slope.isfinite().all() for slope in slopes)


def test_an_empty_batch(device, randn):
    for layer in nn.Association(8, 2), nn.Pooling(8, 2), nn.Lookup(8, 5, 2):
        assert len(layer.to(device).double()(randn(0, 3, 8))) == 0


@pytest.mark.parametrize("count", [1, 20], ids=["few states", "many states"])
def test_dropout_keeps_the_mean_and_is_off_in_eval(count, device, randn):
    layer = nn.Association(8, 2, dropout=0.3, steps=2, device=device)
    state, stored = randn(1, count, 8).float(), randn(1, 6, 8).float()
    draws = layer(state.expand(4000, -1, -1), stored.expand(4000, -1, -1))
    assert draws.std(0).min() > 0.01
    torch.testing.assert_close(draws.mean(0), layer.eval()(state, stored)[0], rtol=0, atol=0.06)
    assert torch.equal(layer(state, stored), layer(state, stored))


def test_lookup_takes_any_leading_axes_and_keeps_given_patterns(randn):
    patterns, values, state = randn(5, 6), randn(5, 2), randn(2, 3, 4, 8)
    layer = nn.Lookup(8, patterns, 2, values=values)
    layer.reset_parameters()
    assert torch.equal(layer.patterns, patterns)
    assert torch.equal(layer.values, values)
    assert layer.patterns.data_ptr() != patterns.data_ptr()
    assert_same(layer(state)[1, 2, 3], layer(state[1, 2, 3]))
    assert_same(layer.weights(state)[1, :, 2, 3], layer.weights(state[1, 2, 3]))


def test_a_hook_on_a_projection_is_obeyed(device, randn):
    layer, bags = made(nn.Pooling, device, 8, 2), randn(2, 9, 8)
    prune.identity(layer.value_proj, "weight")
    layer.value_proj.weight_mask.zero_()
    assert_same(layer(bags), layer.out_proj.bias.expand(2, 8))


def test_and_so_it_is_in_a_copy_and_when_compiled(device, randn):
    layer, bags = made(nn.Pooling, device, 8, 2), randn(2, 9, 8)
    layer.value_proj.register_forward_hook(lambda module, given, output: output * 0)
    for twin in copy.deepcopy(layer), torch.compile(layer, fullgraph=True, backend="eager"):
        assert_same(twin(bags), layer.out_proj.bias.expand(2, 8))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nn.Association(4)(torch.ones(2, 3, 5)), r"\(2, 3, 5\).*\(batch, states, 4\)"),
        (lambda: nn.Association(4)(torch.ones(2, 3, 4), torch.ones(1, 3, 4)), "stored has shape"),
        (lambda: nn.Association(4, values_dim=2)(torch.ones(2, 3, 4)), r"values .*\(2, 3, 2\)"),
        (lambda: nn.Association(4)(torch.ones(3, 4), attn_mask=torch.ones(3)), "attn_mask has"),
        (
            lambda: nn.Pooling(4)(
                torch.nested.as_nested_tensor(torch.ones(2, 3, 4), layout=torch.jagged)
            ),
            "bag is a nested",
        ),
        (lambda: nn.Pooling(4)(torch.ones(4)), r"bag has shape \(4,\)"),
        (lambda: nn.Pooling(4)(torch.ones(2, 3, 4), torch.ones(3, 2) > 0), r"mask .*\(2, 3\)"),
        (lambda: nn.Pooling(4)(torch.ones(2, 3, 4), torch.ones(2, 3).long()), "True for padding"),
        (lambda: nn.Pooling(4)(torch.ones(2, 4), [False, True]), "mask must be a tensor"),
        (lambda: nn.Lookup(4, 1, values=[[1.0]]), "values must be a tensor"),
        (lambda: nn.Lookup(4, 3)(torch.ones(2, 5)), r"state has shape \(2, 5\)"),
        (lambda: nn.Lookup(4, [[1.0] * 4]), "patterns must be a tensor"),
        (lambda: nn.Lookup(4, 3, values=torch.ones(2, 2)), r"values has shape \(2, 2\)"),
        (lambda: nn.Lookup.from_memory(hf.DenseMemory([[1, -1]])), "not DenseMemory"),
        (lambda: nn.Pooling(4, 2, beta=[1, 2, 3]), "beta= has 3 numbers"),
        (lambda: nn.Pooling(4, beta=torch.nn.Parameter(torch.ones(1))), "learn_beta=True"),
        (lambda: nn.Pooling(4, 3, project=False), "heads=3 must divide"),
        (lambda: nn.Pooling(4, project=False, out_dim=2), "leave them out"),
        (lambda: nn.Pooling(4, dropout=2), "dropout= must be"),
        (lambda: nn.Pooling(4, num_heads=2), "num_heads= is not an option here"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(hf.InputError, match=message):
        call()


@pytest.mark.parametrize("width", [1, 2])
def test_the_norm_does_not_erase_a_narrow_input(width):
    rising = torch.rand(9, 1, width).cumsum(-1)
    assert nn.Pooling(width)(rising).std(0).min() > 0.01
    lookup = nn.Lookup(40, 9, values=rising[:, 0], out_dim=1, beta=4)
    assert lookup(torch.randn(20, 40)).std() > 0.01


@pytest.mark.parametrize(
    "make", [lambda: nn.Association(8), lambda: nn.Pooling(8), lambda: nn.Lookup(8, 255)]
)
def test_the_defaults_learn_which_bags_hold_a_chosen_byte(make):
    pytest.importorskip("sklearn")
    from benchmarks.bags import accuracy

    assert accuracy(make, seed=100, epochs=60) > 0.9


@pytest.mark.parametrize(
    "options",
    [
        {"steps": 2, "separation": "sparsemax"},
        {"steps": 3, "separation": "sparsemax", "similarity": "cosine"},
        {"steps": 3, "separation": "entmax15", "similarity": "euclidean"},
    ],
    ids=lambda o: "-".join(map(str, o.values())),
)
def test_several_sparse_steps_learn_digits(options):
    pixels, classes = pytest.importorskip("sklearn.datasets").load_digits(return_X_y=True)
    pixels, classes = torch.tensor(pixels / 16).float(), torch.tensor(classes)
    train, test = torch.randperm(len(pixels)).split(1400)
    layer = nn.Lookup(64, 64, out_dim=10, **options)
    optimiser = torch.optim.Adam(layer.parameters(), 3e-3)
    for batch in train[torch.randint(len(train), (250, 64))]:
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(layer(pixels[batch]), classes[batch]).backward()
        optimiser.step()
    assert (layer(pixels[test]).argmax(1) == classes[test]).float().mean() > 0.9


@pytest.mark.parametrize("separation", naive.SEPARATIONS)
@pytest.mark.parametrize("similarity", naive.SIMILARITIES)
@pytest.mark.parametrize("dim", [64, 400])
def test_after_two_steps_no_pattern_starts_with_all_the_weight(dim, similarity, separation):
    layer = nn.Lookup(dim, 64, steps=2, similarity=similarity, separation=separation)
    assert layer.weights(torch.randn(50, dim)).amax(-1).max() < 0.9
