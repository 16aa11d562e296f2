"""An empty memory on the command line."""

import numpy as np
import pytest
from PIL import Image

import hopfield as hf


@pytest.mark.parametrize("kind", [hf.Hopfield, hf.ModernHopfield])
def test_an_empty_memory_is_no_network_from_weights(cli, tmp_path, kind):
    kind([[1, -1, 1]], ["a"]).save(tmp_path / "m.npz")
    said = cli("forget", "m.npz", "a").stdout
    assert said == "m.npz: forgot 1; now 0 patterns of 3; the memory is empty\n"
    for command, *options in (["check"], ["info", "--patterns", "a.csv"], ["forget", "a"]):
        assert "empty" in cli(command, "m.npz", *options, ok=False).stderr
    (tmp_path / "b.csv").write_text("b,1,1,-1")
    assert "unfamiliar" in cli("recall", "m.npz", "b.csv").stdout
    cli("add", "m.npz", "b.csv")
    assert hf.load(tmp_path / "m.npz").labels == ["b"]


def test_an_emptied_memory_takes_pictures_of_any_depth(cli, tmp_path):
    deep = np.array([[0, 9, 500], [1, 2, 3]], np.uint16)
    Image.fromarray(deep).save(tmp_path / "deep.png")
    hf.ModernHopfield(deep[None].astype(np.uint8)).save(tmp_path / "m.npz")
    assert "16 bits" in cli("add", "m.npz", "deep.png", ok=False).stderr
    cli("forget", "m.npz", "--index", "0")
    cli("add", "m.npz", "deep.png")
    assert hf.load(tmp_path / "m.npz").patterns.tolist() == [deep.tolist()]
