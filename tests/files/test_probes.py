"""Probes, which are fitted to a memory."""

import numpy as np
import pytest
from PIL import Image

import hopfield as hf
from hopfield.patterns.coding import Coding

BIPOLAR, BITS = Coding(-1, 1, "int8"), Coding(0, 1, "bool")


def fitted(path, shape, binary, dtype=float, **options):
    """The probes for a memory of that shape: a binary one in that coding, or one of levels."""
    cells = np.arange(2 * np.prod(shape)).reshape(2, *shape)
    if binary:
        memory = hf.Hopfield(np.where(cells % 2, 1, binary.off).astype(binary.dtype), rule="hebb")
    else:
        memory = hf.ModernHopfield(cells.astype(dtype))
    return hf.read_probes(path, memory, **options)


def signs(path, shape=(2, 3), coding=BITS, **options):
    probes = fitted(path, shape, coding, **options).values
    return coding.read_probes(probes).reshape(len(probes), -1).tolist()


@pytest.mark.parametrize("shape", [(2, 3), (6,)])
@pytest.mark.parametrize(
    "text",
    [
        "#.#|???",
        "101|???",
        "# #|???",
        "1,0,1,,,",
        "1;-1;1;?;?;?",
        "1,0,1|,,",
        "A,1,0,1,,,",
        "X,.,X|?,?,?",
    ],
)
def test_every_format_gives_the_same_probe(saved, text, shape):
    assert signs(saved(text), shape) == [[1, -1, 1, 0, 0, 0]]


def test_a_probe_may_be_wholly_unknown(saved):
    assert signs(saved("???|???")) == [[0] * 6]


def test_empty_cells_at_the_start_are_unknown(saved):
    assert signs(saved(",,1,0,1,1")) == [[0, 0, 1, -1, 1, 1]]


def test_zero_follows_the_memory_unless_it_is_drawn(saved):
    assert signs(saved("101|001"), coding=BIPOLAR) == [[1, -1, 1, -1, -1, 1]]
    assert signs(saved("1,0,1,-1,0,1"), coding=BIPOLAR) == [[1, 0, 1, -1, 0, 1]]
    assert signs(saved("1,0,1,0,0,1"), coding=BIPOLAR, zero="off") == [[1, -1, 1, -1, -1, 1]]
    assert signs(saved("1,0,1,0,0,1"), zero="unknown") == [[1, 0, 1, 0, 0, 1]]
    with pytest.raises(hf.InputError, match=r"patterns\.txt has 0 but no -1.*zero="):
        signs(saved("1,0,1,0,0,1"), coding=BIPOLAR)


def test_files_of_different_codings_join(saved):
    paths = [saved("#.#|..?", "a.txt"), saved("255,0,255,0,0,0", "b.csv")]
    assert signs(paths) == [[1, -1, 1, -1, -1, 0], [1, -1, 1, -1, -1, -1]]


def test_a_picture_takes_the_memorys_channels_and_depth(tmp_path):
    grey = np.array([[0, 255, 0], [255, 255, 0]], np.uint8)
    Image.fromarray(grey).save(tmp_path / "a.png")
    Image.new("RGB", (3, 2), (255, 0, 0)).save(tmp_path / "red.png")
    assert signs(tmp_path / "a.png") == [[1, -1, 1, -1, -1, 1]]
    deep = fitted(tmp_path / "a.png", (2, 3, 3), binary=None, dtype=np.uint16).values
    np.testing.assert_array_equal(deep[0], np.stack([grey * np.uint16(257)] * 3, 2))
    assert fitted(tmp_path / "red.png", (6,), binary=None).values.tolist() == [[76] * 6]


def test_a_real_valued_memory_of_bools_takes_ink(tmp_path):
    (path,) = hf.write_patterns(tmp_path / "a.png", [[[1, 0, 0]]])
    assert fitted(path, (3,), binary=None, dtype="bool").values.tolist() == [[1, 0, 0]]
    assert hf.read_patterns(path, keep_levels=True).values.tolist() == [[[0, 255, 255]]]


def test_misfits_name_the_file_and_the_fix(saved, tmp_path):
    Image.new("L", (2, 3)).save(tmp_path / "a.png")
    with pytest.raises(hf.InputError, match=r"a\.png: a probe is 3 x 2.*resize="):
        signs(tmp_path / "a.png")
    assert signs(tmp_path / "a.png", resize=(2, 3)) == [[1] * 6]
    with pytest.raises(hf.InputError, match="line 1: this row has 5 cells"):
        signs(saved("1,0,1,1,0"))
    with pytest.raises(hf.InputError, match="binarize="):
        signs(saved("9,200,130,0,127,255"))
    assert signs(saved("9,200,130,0,127,255"), binarize=True) == [[-1, 1, 1, -1, -1, 1]]


LETTERS = hf.letters(32)[0] > 0
Y, X = np.indices((32, 32)) / 32
NOWHERE, TEAR = X < 0, X + Y < 0.77


@pytest.mark.parametrize(
    ("ink", "paper", "grain", "hidden", "cover"),
    [
        (0, np.where(X < 0.5, 130, 255), 0, NOWHERE, 0),
        (0, np.where(np.hypot(X - 0.4, Y - 0.6) < 0.3, 130, 255), 0, NOWHERE, 0),
        (25, np.where(abs(Y - 0.5) < 0.15, 130, 240), 6, NOWHERE, 0),
        (20, 90 + 160 * X, 0, NOWHERE, 0),
        *((30, 225, 4, TEAR, cover) for cover in (255, (250, 240, 210), 128)),
        (150, 200, 3, TEAR, 255),
        (40, 215, 4, X < 0.5, 0),
        (0, 255, 0, abs(np.sin(9 * X) / 3 + 0.5 - Y) < 0.05, (255, 0, 0)),
        (190, 235, 3, NOWHERE, 0),
        (0, 255, 20, NOWHERE, 0),
    ],
)
def test_ink_stays_ink_on_any_paper(tmp_path, ink, paper, grain, hidden, cover):
    pages = np.random.default_rng(0).normal(np.where(LETTERS, ink, paper), grain).clip(0, 255)
    pages = np.where(hidden[..., None], np.broadcast_to(cover, 3), pages[..., None])
    for at, page in enumerate(pages):
        Image.fromarray(page.astype(np.uint8)).save(tmp_path / f"{at}.png")
    read = fitted(tmp_path, (32, 32), binary=BITS).values
    np.testing.assert_array_equal(read[:, ~hidden], LETTERS[:, ~hidden])


@pytest.mark.parametrize("size", [(32, 24), (96, 72), (97, 71), (320, 240)])
@pytest.mark.parametrize("binary", [BITS, None])
def test_a_picture_of_the_memorys_proportions_is_scaled(tmp_path, caplog, size, binary):
    letter = LETTERS[0, ::2, 4:28:2]
    Image.fromarray(~letter).resize(size[::-1]).save(tmp_path / "a.png")
    with caplog.at_level("INFO", "hopfield"):
        (read,) = fitted(tmp_path / "a.png", (16, 12), binary=binary).values
    np.testing.assert_array_equal(read if binary else read < 128, letter)
    assert "scaled 1 picture to the memory's 16 x 12" in caplog.text


@pytest.mark.parametrize("binary", [BITS, None])
def test_a_picture_of_any_proportions_may_be_centred(tmp_path, binary):
    wide = np.full((8, 32, 3), (250, 240, 200), np.uint8)
    wide[2:6, 4:12] = wide[0, :2] = 20, 20, 90
    Image.fromarray(wide).save(tmp_path / "a.png")
    Image.fromarray(wide.swapaxes(0, 1)[::2, ::2]).save(tmp_path / "b.png")
    shape = (16, 16) if binary else (16, 16, 3)
    with pytest.raises(hf.InputError, match="resize="):
        fitted(tmp_path, shape, binary=binary)
    first, second = fitted(tmp_path, shape, binary=binary, align="keypoints").values
    ink, paper = (True, False) if binary else (wide[2, 4], wide[7, 7])
    for picture in (first, second.swapaxes(0, 1)):
        assert (picture[:6] == paper).all() and (picture[10:] == paper).all()
        assert (picture[7:9, 2:6] == ink).all() and (picture[6:10, 6:] == paper).all()
