"""`hf.read_probes` brings files to the form that a memory recalls."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import hopfield as hf

LETTERS, NAMES = hf.letters(32)


def test_a_stained_colour_scan_becomes_ink_of_the_stored_size(tmp_path):
    paper = np.linspace(150, 230, 32)[:, None] * [1, 0.95, 0.8]
    scan = np.where(LETTERS[3, ..., None], 30, paper).astype(np.uint8)
    Image.fromarray(scan).resize((64, 96), Image.Resampling.NEAREST).save(tmp_path / "a.png")
    memory = hf.Hopfield(LETTERS)
    read = hf.read_probes(tmp_path / "a.png", memory, resize=memory.shape)
    assert_array_equal(read.values, LETTERS[3:4])


def test_each_side_of_a_pair_has_its_own_shape(tmp_path):
    (tmp_path / "y.txt").write_text("1 -1 ? -1")
    bam = hf.BAM(LETTERS[:2], [[[1, -1], [1, -1]], [[1, 1], [-1, -1]]])
    read = hf.read_probes(tmp_path / "y.txt", bam, reverse=True)
    assert bam.recall(outputs=read.values).index.tolist() == [0]


@pytest.mark.parametrize("shape", [(6, 6), (6, 6, 3)])
@pytest.mark.parametrize(("colour", "level"), [("white", 250), ("black", 4)])
def test_only_pixels_of_the_unknown_colour_are_unknown(tmp_path, shape, colour, level):
    photos = np.random.default_rng(0).integers(20, 230, size=(2, *shape), dtype=np.uint8)
    torn = photos[0].copy()
    torn[:2] = level
    if len(shape) == 3:
        torn[2, :, 0] = level
    Image.fromarray(torn).save(tmp_path / "a.png")
    (probe,) = hf.read_probes(tmp_path / "a.png", hf.store(photos), unknown=colour).values
    assert np.isnan(probe[:2]).all()
    assert_array_equal(probe[2:], torn[2:])


def test_a_torn_photograph_comes_back_from_the_shell(cli, tmp_path):
    photos = np.random.default_rng(0).integers(60, size=(2, 20, 20, 3), dtype=np.uint8)
    photos[1] += 100
    hf.store(photos).save(tmp_path / "m.npz")
    torn = photos[0].copy()
    torn[:8] = 255
    Image.fromarray(torn).save(tmp_path / "torn.png")
    cli("recall", "m.npz", "torn.png", "--unknown", "White", "-o", "out")
    assert_array_equal(Image.open(tmp_path / "out" / "torn.png"), photos[0])


@pytest.mark.parametrize(
    ("memory", "probe", "zero"),
    [
        (hf.ModernHopfield([[1.0, 1, 2], [5, 9, 9]]), "5,0,0", "unknown"),
        (
            hf.ContinuousHopfield([[1, 1, -1, -1, 1, 1], [1, -1, 1, -1, 1, -1]]),
            "1,0,1,0,1,0",
            "off",
        ),
    ],
)
def test_zero_reaches_a_memory_of_real_values(cli, tmp_path, memory, probe, zero):
    memory.save(tmp_path / "m.npz")
    (tmp_path / "x.csv").write_text(probe)
    assert "pattern 1" in cli("recall", "m.npz", "x.csv", "--zero", zero).stdout


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"unknown": "white"}, "grey or colour"),
        ({"unknown": "pink"}, "'white', 'black'"),
        ({"zero": "off", "memory": hf.ModernHopfield(LETTERS)}, "its recall"),
        ({"reverse": True}, "pairs"),
        ({"memory": (32, 32)}, "the memory"),
    ],
)
def test_a_mistake_names_its_fix(tmp_path, options, fix):
    hf.write_patterns(tmp_path / "a.png", LETTERS[:1])
    with pytest.raises(hf.InputError, match=fix):
        hf.read_probes(tmp_path / "a.png", **{"memory": hf.Hopfield(LETTERS), **options})
