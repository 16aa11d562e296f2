"""`from_hflayers`, against hopfield-layers itself where that is installed."""

import pickle

import pytest
import torch

import hopfield as hf
from hopfield import nn
from tests.nn.naive import assert_same, shaken

hflayers = pytest.importorskip("hflayers")

KINDS = {
    "Hopfield": {},
    "HopfieldPooling": {"quantity": 2},
    "HopfieldLayer": {"quantity": 5},
}
ROLES = ("stored_pattern", "state_pattern", "pattern_projection")
NO_GAINS = {f"normalize_{role}_affine": False for role in ROLES}
NO_NORMS = NO_GAINS | {f"normalize_{role}": False for role in ROLES}
STATIC = {f"{role}_as_static": True for role in ROLES} | {"num_heads": 1}
SETTINGS = {
    "defaults": {"num_heads": 1},
    "heads": {"scaling": 0.7, "dropout": 0.5},
    "sizes": {"hidden_size": 3, "pattern_size": 5, "output_size": 7},
    "two steps": {"update_steps_max": 1},
    "steps": {"update_steps_max": 3, "scaling": 0.5},
    "early stop": {"update_steps_max": 12, "update_steps_eps": 0.05},
    "no gains": NO_GAINS,
    "no norms": NO_NORMS | {"input_bias": False},
    "no bias": {"input_bias": False, "association_activation": "tanh"},
    "no output": {"disable_out_projection": True},
    "head norm": {
        "hidden_size": 4,
        "normalize_hopfield_space": True,
        "normalize_hopfield_space_affine": True,
    },
    "connected": {"pattern_projection_as_connected": True},
    "connected static": {
        "pattern_projection_as_connected": True,
        "pattern_projection_as_static": True,
        "disable_out_projection": True,
    },
    "plain retrieval": NO_NORMS | STATIC | {"disable_out_projection": True, "scaling": 2.0},
    **{f"static {role}": {f"{role}_as_static": True, "num_heads": 1} for role in ROLES},
}


def original(kind, device="cpu", **options):
    options = {"input_size": 8, "num_heads": 2} | KINDS[kind] | options
    return getattr(hflayers, kind)(**options).to(device).double().eval()


def assert_converts(theirs, given, *masks):
    ours = nn.from_hflayers(theirs)
    inputs = [t.requires_grad_() for t in (given if isinstance(given, tuple) else [given])]
    assert list(ours.state_dict()) == list(theirs.state_dict())
    assert_same(*(layer.get_association_matrix(given, *masks) for layer in (ours, theirs)))
    by = [[*inputs, *(p for p in m.parameters() if p.requires_grad)] for m in (ours, theirs)]
    assert_same(ours(given, *masks), theirs(given, *masks), *by)


@pytest.mark.parametrize("options", SETTINGS.values(), ids=SETTINGS)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("is_masked", [False, True])
def test_outputs_and_gradients_agree(kind, options, is_masked, device, randn):
    padding, pairs = randn(3, 5) > 0.5, randn(2 if kind == "HopfieldPooling" else 5, 5)
    padding[:, 0] = False
    theirs = shaken(original(kind, device, **options))
    assert_converts(theirs, randn(3, 5, 8), *(padding, pairs) * is_masked)


@pytest.mark.parametrize("kind", KINDS)
def test_sets_of_one_row_and_of_many(kind, device, randn):
    for shape in (1, 1, 8), (2, 40, 8):
        assert_converts(shaken(original(kind, device)), randn(*shape))


@pytest.mark.parametrize("steps", [0, 1, 4])
@pytest.mark.parametrize("kind", KINDS)
def test_an_untrained_layer(kind, steps, device, randn):
    theirs, rows = original(kind, device, update_steps_max=steps), randn(3, 9, 8).requires_grad_()
    assert_same(nn.from_hflayers(theirs)(rows), theirs(rows), [rows])


@pytest.mark.parametrize("kind", KINDS)
def test_what_the_original_shares_stays_shared(kind, device, randn):
    theirs = original(kind, device)
    inner = getattr(theirs, "hopfield", theirs)
    inner.norm_state_pattern = inner.norm_stored_pattern
    inner.norm_pattern_projection.bias = inner.norm_stored_pattern.weight
    assert_converts(shaken(theirs), randn(3, 5, 8))


@pytest.mark.parametrize("steps", [0, 3])
def test_float16_scores_do_not_overflow(steps, device, randn):
    theirs = original("Hopfield", device, update_steps_max=steps, **SETTINGS["plain retrieval"])
    ours, rows = nn.from_hflayers(theirs).half(), randn(2, 5, 8).half() * 300
    assert ours(rows).isfinite().all()
    assert ours.get_association_matrix(rows).isfinite().all()


@pytest.mark.parametrize("batch_first", [True, False])
def test_three_inputs_of_three_widths(batch_first, device, randn):
    sizes = {"stored_pattern_size": 6, "pattern_projection_size": 4, "batch_first": batch_first}
    given = randn(3, 5, 6), randn(3, 2, 8), randn(3, 5, 4)
    given = given if batch_first else tuple(rows.transpose(0, 1) for rows in given)
    assert_converts(shaken(original("Hopfield", device, **sizes)), given, None, randn(6, 2, 5))
    lookup = original("HopfieldLayer", device, lookup_weights_as_separated=True, **sizes)
    lookup.target_weights.requires_grad_(False)
    assert_converts(shaken(lookup), given[1])


def test_pooling_with_static_queries_and_separate_values(device, randn):
    options = {"state_pattern_as_static": True, "hidden_size": 8, "pattern_projection_size": 3}
    theirs = shaken(original("HopfieldPooling", device, **options))
    assert_converts(theirs, (randn(3, 5, 8), randn(3, 5, 3)))


@pytest.mark.parametrize("options", SETTINGS.values(), ids=SETTINGS)
def test_a_tiny_set_with_itself(options, device, randn):
    assert_converts(shaken(original("Hopfield", device, **options)), randn(2, 2, 8))


@pytest.mark.parametrize("kind", KINDS)
def test_the_sizes_carry_over(kind):
    theirs = original(kind, **SETTINGS["sizes"])
    ours = nn.from_hflayers(theirs)
    assert (ours.input_size, ours.hidden_size, ours.output_size) == (8, 3, theirs.output_size)


@pytest.mark.parametrize(
    ("shapes", "name"),
    [
        ([(2, 5, 8), (2, 3, 8), (2, 4, 8)], "pattern_projection"),
        ([(2, 5, 8), (3, 3, 8), (2, 5, 8)], "stored_pattern"),
    ],
)
def test_inputs_that_do_not_fit_are_named(shapes, name):
    with pytest.raises(hf.InputError, match=f"{name} has shape"):
        nn.from_hflayers(original("Hopfield"))(tuple(torch.ones(s).double() for s in shapes))


def test_the_twin_stands_alone_and_compiles():
    theirs = shaken(original("HopfieldPooling", update_steps_max=3))
    ours, bags = nn.from_hflayers(theirs), torch.randn(2, 5, 8).double()
    assert b"hflayers" not in pickle.dumps(ours)
    assert not {p.data_ptr() for p in ours.parameters()} & {
        p.data_ptr() for p in theirs.parameters()
    }
    assert_same(torch.compile(ours, fullgraph=True, backend="eager")(bags), theirs(bags))
    assert_same(torch.export.export(ours, (bags,)).module()(bags), theirs(bags))
    assert ours(bags, torch.ones(2, 5, dtype=torch.bool)).isfinite().all()


@pytest.mark.parametrize(
    ("kind", "setting", "value"),
    [
        *(("Hopfield", f"{role}_as_static", True) for role in ROLES),
        ("Hopfield", "scaling", torch.tensor([1.0, 2.0])),
        ("Hopfield", "scaling", torch.ones(2, requires_grad=True)),
        ("Hopfield", "concat_bias_pattern", True),
        ("Hopfield", "add_zero_association", True),
        ("Hopfield", "update_steps_max", None),
        ("Hopfield", "update_steps_max", torch.tensor([1, 2])),
        ("Hopfield", "update_steps_eps", torch.tensor([0.1, 0.2])),
        ("HopfieldPooling", "batch_first", False),
    ],
)
def test_a_setting_is_refused_by_name(kind, setting, value):
    with pytest.raises(hf.InputError, match=setting):
        nn.from_hflayers(original(kind, **{setting: value}))
