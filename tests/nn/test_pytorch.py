"""The layers behave as PyTorch's own do."""

import copy
import io
import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch.export import Dim
from torch.func import functional_call, grad, vmap

from hopfield import nn
from tests.nn import ranks
from tests.nn.naive import assert_same, shaken

LAYERS = {
    "association": lambda **o: nn.Association(8, 2, steps=2, learn_beta=True, **o),
    "pooling": lambda **o: nn.Pooling(8, 2, 2, beta=[0.2, 0.5], **o),
    "lookup": lambda **o: nn.Lookup(8, 5, 2, similarity="euclidean", **o),
    "sparse pooling": lambda **o: nn.Pooling(8, 2, separation="sparsemax", **o),
    "sparse association": lambda **o: nn.Association(8, 2, separation="entmax15", **o),
}
each_layer = pytest.mark.parametrize("make", LAYERS.values(), ids=LAYERS)
# PyTorch's fused attention has no batching rule on the CPU, and says so.
pytestmark = pytest.mark.filterwarnings("ignore:There is a performance drop")


class Everything(torch.nn.Module):
    """One model with every layer and function, since tracing is slow."""

    def __init__(self):
        super().__init__()
        self.layers = torch.nn.ModuleList(make() for make in LAYERS.values())

    def forward(self, rows, mask):
        return (
            *(
                layer(rows, mask=None if isinstance(layer, nn.Lookup) else mask)
                for layer in self.layers
            ),
            self.layers[0](rows, is_causal=True),
            nn.retrieve(rows, rows.flip(2), beta=2.0, similarity="cosine", mask=mask),
            nn.retrieve(rows, rows[0], beta=0.5, similarity="manhattan"),
            nn.retrieve(rows, rows, beta=0.5, similarity="euclidean", mask=mask),
            nn.energy(rows, rows.flip(2), beta=2.0, mask=mask),
        )


def sample(device, batch=3, size=5, dtype=torch.float32):
    """Rows and a mask, with the first bag empty."""
    lengths = torch.linspace(0, size, batch, device=device)[:, None]
    rows = torch.randn(batch, size, 8, device=device, dtype=dtype)
    return rows, torch.arange(size, device=device) >= lengths


@each_layer
def test_gradcheck(make, device):
    layer = make(device=device, dtype=torch.float64)
    rows, mask = sample(device, dtype=torch.float64)
    names, parameters = zip(*layer.named_parameters(), strict=True)

    def call(rows, *parameters):
        return functional_call(
            layer, dict(zip(names, parameters, strict=True)), rows, {"mask": mask}
        )

    assert torch.autograd.gradcheck(call, (rows.requires_grad_(), *parameters), fast_mode=True)


def test_compile(device):
    # Inductor's C++ takes minutes to build; `aot_eager` traces the same two graphs.
    backend = "inductor" if device.type == "cuda" else "aot_eager"
    model = Everything().to(device)
    compiled = torch.compile(model, fullgraph=True, backend=backend)
    for shape in (3, 5), (4, 7):
        inputs, results = sample(device, *shape), []
        for call in compiled, model:
            outputs = call(*inputs)
            loss = sum(output.square().mean() for output in outputs)
            results.append((outputs, torch.autograd.grad(loss, list(model.parameters()))))
        torch.testing.assert_close(*results, rtol=1e-4, atol=1e-4)


def exported(model, device, strict=False):
    free = {0: Dim("batch"), 1: Dim("size")}
    return torch.export.export(model, sample(device), dynamic_shapes=(free, free), strict=strict)


@pytest.mark.parametrize("strict", [False, True])
def test_export_with_free_sizes(strict, device):
    model = Everything().to(device).eval()
    program = exported(model, device, strict).module()
    for shape in (4, 40), (2, 2), (2, 300):
        inputs = sample(device, *shape)
        torch.testing.assert_close(program(*inputs), model(*inputs), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    "make", [lambda: nn.Association(32, 4), lambda: nn.Lookup(32, 20), lambda: nn.Pooling(32, 4)]
)
def test_a_strict_export_of_the_defaults_takes_any_size(make):
    layer, free = make(), [{0: Dim("batch"), 1: Dim("size")}]
    program = torch.export.export(layer, (torch.randn(3, 5, 32),), dynamic_shapes=free, strict=True)
    for rows in torch.randn(2, 2, 32), torch.randn(7, 200, 32):
        torch.testing.assert_close(program.module()(rows), layer(rows))


@pytest.mark.parametrize("similarity", ["dot", "euclidean", "cosine", "manhattan"])
def test_one_dynamic_graph_serves_every_size(similarity, monkeypatch):
    def job(state, stored):
        return nn.retrieve(state, stored, beta=0.5, similarity=similarity, separation="sparsemax")

    graphs = []
    torch.compiler.reset()
    monkeypatch.setattr("hopfield.nn.update.SCORES_AT_ONCE", 500)
    compiled = torch.compile(
        job, fullgraph=True, dynamic=True, backend=lambda graph, _: graphs.append(graph) or graph
    )
    for count, patterns in (3, 5), (40, 7), (90, 60), (2, 300):
        inputs = torch.randn(count, 8), torch.randn(patterns, 8)
        torch.testing.assert_close(compiled(*inputs), job(*inputs))
    assert len(graphs) == 1


def test_onnx(tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    model, inputs = Everything().eval(), sample("cpu", 4, 40)
    torch.onnx.export(exported(model, "cpu"), f=tmp_path / "model.onnx", verbose=False)
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    found = session.run(None, {"rows": inputs[0].numpy(), "mask": inputs[1].numpy()})
    torch.testing.assert_close(
        tuple(map(torch.tensor, found)), model(*inputs), rtol=1e-4, atol=1e-4
    )


@each_layer
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_vmap_gives_each_samples_output_and_gradient(make, dtype, device):
    layer, (rows, mask) = make(device=device, dtype=dtype), sample(device, dtype=dtype)
    parameters = dict(layer.named_parameters())

    def output(parameters, rows, mask):
        return functional_call(layer, parameters, rows[None], {"mask": mask[None]})[0]

    def loss(*arguments):
        return output(*arguments).square().mean()

    found = vmap(output, (None, 0, 0))(parameters, rows, mask)
    torch.testing.assert_close(found, layer(rows, mask=mask))
    slopes = vmap(grad(loss), (None, 0, 0))(parameters, rows, mask)
    expected = torch.autograd.grad(loss(parameters, rows[1], mask[1]), list(parameters.values()))
    torch.testing.assert_close(tuple(slope[1] for slope in slopes.values()), expected)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_autocast(dtype, device):
    model, inputs = Everything().to(device), sample(device)
    with torch.autocast(device.type, dtype):
        found = model(*inputs)
    assert {output.dtype for output in found[: len(LAYERS)]} == {dtype}
    torch.testing.assert_close(found, model(*inputs), rtol=0.05, atol=0.08, check_dtype=False)
    sum(output.float().mean() for output in found).backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


@each_layer
def test_state_dict_copies_and_the_meta_device(make, device):
    layer, (rows, _) = shaken(make(device=device)), sample(device)
    fresh = make(device="meta").to_empty(device=device)
    fresh.reset_parameters()
    torch.testing.assert_close(fresh.beta, make(device=device).beta)
    assert fresh(rows).isfinite().all()
    fresh.load_state_dict(layer.state_dict())
    torch.save(layer, file := io.BytesIO())
    loaded = torch.load(io.BytesIO(file.getvalue()), weights_only=False)
    for twin in fresh, loaded, copy.deepcopy(layer):
        assert torch.equal(twin(rows), layer(rows))


@pytest.mark.parametrize("similarity", ["dot", "cosine"])
def test_weights_that_were_saved_with_no_beta_keep_that_of_one_step(similarity):
    options = {"steps": 2, "separation": "sparsemax", "similarity": similarity}
    beta = nn.Association(32, similarity=similarity).beta
    old = torch.nn.Sequential(nn.Association(32, beta=beta, **options))
    new, rows = torch.nn.Sequential(nn.Association(32, **options)), torch.randn(2, 5, 32)
    start, expected = copy.deepcopy(new.state_dict()), new(rows)
    new.load_state_dict(old.state_dict())
    torch.testing.assert_close(new(rows), old(rows))
    new.load_state_dict(start)
    assert torch.equal(new(rows), expected)


def twin_of(attention):
    """An `Association` with the weights of a fresh `MultiheadAttention`, whose biases are 0."""
    weight = attention.in_proj_weight
    layer = nn.Association(8, 2, head_dim=4, beta=0.5, norm=False, widen=False).to(weight)
    projections = layer.query_proj, layer.key_proj, layer.value_proj, layer.out_proj
    for ours, theirs in zip(
        projections, [*weight.chunk(3), attention.out_proj.weight], strict=True
    ):
        ours.weight.data.copy_(theirs)
    return layer


@pytest.mark.filterwarnings("ignore:.*nested")
@pytest.mark.parametrize("mode", ["train", "eval", "no_grad"])
def test_as_the_attention_of_pytorchs_transformer(mode, device, randn):
    theirs = torch.nn.Transformer(8, 2, 2, 2, 16, 0.0, batch_first=True).to(device).double()
    ours = copy.deepcopy(theirs)
    for block in [*ours.encoder.layers, *ours.decoder.layers]:
        block.self_attn = twin_of(block.self_attn)
    for block in ours.decoder.layers:
        block.multihead_attn = twin_of(block.multihead_attn)
    source, target, padding = randn(2, 5, 8), randn(2, 4, 8), sample(device)[1][1:]
    masks = {
        "src_key_padding_mask": padding,
        "memory_key_padding_mask": padding,
        "tgt_mask": theirs.generate_square_subsequent_mask(4, device, torch.float64),
    }
    with torch.set_grad_enabled(mode != "no_grad"):
        found = ours.train(mode == "train")(source, target, **masks)
    assert_same(found, theirs(source, target, **masks))


@pytest.mark.filterwarnings("ignore:.*nested")
@pytest.mark.parametrize("place", [0, 1, 2])
def test_in_only_one_layer_of_an_encoder(place, device):
    block = torch.nn.TransformerEncoderLayer(8, 2, 16, batch_first=True, device=device)
    theirs = torch.nn.TransformerEncoder(block, 3).eval()
    ours, (rows, padding) = copy.deepcopy(theirs), sample(device, 4)
    ours.layers[place].self_attn = twin_of(ours.layers[place].self_attn)
    with torch.no_grad():
        found = [model(rows, src_key_padding_mask=padding)[~padding] for model in (ours, theirs)]
    torch.testing.assert_close(*found)


@pytest.mark.filterwarnings("ignore:.*nested")
@pytest.mark.parametrize("place", [0, 1])
def test_in_an_encoder_with_no_projections(place):
    block = torch.nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
    encoder, (rows, padding) = torch.nn.TransformerEncoder(block, 2).eval(), sample("cpu", 4)
    encoder.layers[place].self_attn = nn.Association(8, 2, project=False)
    expected = encoder(rows, src_key_padding_mask=padding)
    with torch.no_grad():
        found = encoder(rows, src_key_padding_mask=padding)
    torch.testing.assert_close(found[~padding], expected[~padding])


@pytest.mark.skipif(sys.platform != "linux", reason="it names Linux's loopback interface")
def test_two_processes_train_as_one_does(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    command = [sys.executable, Path(__file__).with_name("ranks.py"), tmp_path]
    processes = [subprocess.Popen([*command, str(rank)]) for rank in range(2)]
    try:
        assert [process.wait(120) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()
    start, expected = ranks.Model().state_dict(), ranks.trained(ranks.Model(), slice(None))
    assert not any(
        torch.equal(start[name], expected[name]) for name in start if "fixed" not in name
    )
    for rank in range(2):
        assert_same(torch.load(tmp_path / f"{rank}.pt"), expected)


def test_nothing_private_to_pytorch_is_used():
    source = "".join(path.read_text() for path in Path(nn.__file__).parent.glob("*.py"))
    used = set(re.findall(r"\.(_[a-zA-Z]\w*)", source))
    assert not used & {*dir(torch), *dir(torch.Tensor), *dir(torch.nn.Linear(1, 1))}


def test_multihead_attentions_own_call(device, randn):
    theirs = torch.nn.MultiheadAttention(8, 2, batch_first=True, device=device).double()
    inputs = randn(3, 4, 8), randn(3, 5, 8), randn(3, 5, 8)
    options = {"attn_mask": randn(6, 4, 5), "key_padding_mask": randn(3, 5), "need_weights": True}
    assert_same(twin_of(theirs)(*inputs, **options), theirs(*inputs, **options))
