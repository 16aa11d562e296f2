"""Pictures that were flipped, framed, drawn again or seen from elsewhere, against known poses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageDraw

import hopfield as hf
from benchmarks import damage_kinds as kinds
from hopfield.restoring import keypoints, outlines, recognition


@pytest.fixture(scope="module")
def photographs():
    return kinds.tiles(12, 160, 160)


@pytest.mark.parametrize("quarters", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_flips_and_quarter_turns_are_found_and_said(photographs, quarters, mirrored):
    picture = photographs[3, :, :: -1 if mirrored else 1]
    out = hf.store(photographs).recall(np.rot90(picture, quarters) // 2)
    assert (out.index, out.match, out.alignment.mirrored) == (3, "stored", mirrored)
    assert abs((out.alignment.degrees - 90 * quarters + 180) % 360 - 180) < 1


def test_a_border_is_found_as_a_zoom(photographs):
    smaller = np.asarray(Image.fromarray(photographs[5]).resize((120, 120)))
    out = hf.store(photographs).recall(np.pad(smaller, [(20, 20), (20, 20), (0, 0)]))
    assert out.index == 5
    assert_allclose([*out.alignment.shift, out.alignment.zoom * 20], [0, 0, 15], atol=0.6)


def test_the_box_is_the_naive_one():
    picture = np.zeros((30, 40, 1), np.float32)
    picture[4:14, 10:36] = 1
    assert_allclose(outlines.cut_out(picture, 0)[0], [(23 - 20, 9 - 15), (26, 10)])


def test_freehand_letters_are_named_at_any_size_and_place():
    rng, wanted = np.random.default_rng(1), np.tile(list(kinds.STROKES), 4)
    out = hf.store(*hf.letters(32)).recall([kinds.freehand(each, rng) for each in wanted], rng=0)
    assert np.mean(out.label == wanted) >= 0.88


def test_scribbles_and_static_are_seldom_named():
    rng, memory = np.random.default_rng(5), hf.store(*hf.letters(32))
    scribbles = [kinds.drawn(path, rng) for path in rng.uniform(2, 30, (60, 1, 9, 2))]
    for probes in scribbles, rng.random((40, 32, 32)) < 0.5:
        out = memory.recall(probes, rng=0)
        assert np.mean(out.index >= 0) <= 0.1
        assert "stored" not in out.match


def test_only_solid_strokes_on_paper_are_a_drawing(photographs):
    letter, rng = hf.letters(32)[0][0, ..., None].astype(np.float32), np.random.default_rng(0)
    static = np.pad(rng.random((30, 30, 1)) < 0.1, [(1, 1), (1, 1), (0, 0)]).astype(np.float32)
    shaded = (
        letter
        * rng.random(letter.shape, np.float32) ** 0.1
        * np.linspace(0, 1, 32)[:, None, None] ** 2
    )
    pictures = letter, static, shaded, photographs[0] / np.float32(255)
    assert [outlines.is_drawing(each) for each in pictures] == [True, False, False, False]


def test_a_binary_picture_is_read_without_its_blots_and_without_its_specks():
    letter = hf.letters(48)[0][8, ..., None].astype(np.float32)
    assert len(list(recognition._readings(letter, 1))) == 1
    blotted = letter.copy()
    blotted[10:30, :16] = 1
    assert np.isnan(next(recognition._readings(blotted, 1))[12:28, 2:14]).all()
    specks = np.random.default_rng(0).random(letter.shape) < 0.1
    *_, cleaned = recognition._readings(abs(letter - specks), 1)
    assert np.mean(cleaned != letter) < 0.03


def test_keypoints_find_a_known_crop_and_turn(photographs):
    memory, image = hf.store(photographs[:8], align="keypoints"), Image.fromarray(photographs[2])
    turned = memory.recall(np.asarray(image.rotate(130, Image.BICUBIC)))
    assert (turned.index, round(turned.alignment.degrees)) == (2, 130)
    cropped = memory.recall(np.asarray(image.crop((40, 40, 120, 120)).resize((160, 160))))
    assert (cropped.index, round(cropped.alignment.zoom, 1)) == (2, 2)
    plain = memory.recall(photographs[8:], align=True)
    assert memory.recall(photographs[8:]).verdict() == plain.verdict()


def test_keypoints_find_a_picture_on_a_page_that_has_stronger_ones(photographs):
    memory, page = (
        hf.store(photographs[:8], align="keypoints"),
        Image.new("RGB", (160, 160), "white"),
    )
    for top in range(0, 160, 12):
        ImageDraw.Draw(page).text((2, top), "the quick brown fox jumps over a lazy dog", "black")
    page.paste(Image.fromarray(photographs[2]).resize((96, 96)), (30, 40))
    out = memory.recall(np.asarray(page))
    assert (out.index, round(out.alignment.zoom, 1)) == (2, 0.6)


@pytest.mark.parametrize(("scale", "offset"), [(1e-100, 0), (1e100, 0), (1.0, 1e10)])
def test_keypoints_are_found_in_any_units(photographs, scale, offset):
    turned = np.asarray(Image.fromarray(photographs[2]).rotate(130, Image.BICUBIC))
    memory = hf.store(photographs[:4] * scale + offset, align="keypoints")
    assert round(memory.recall(turned * scale + offset).alignment.degrees) == 130


def test_keypoints_are_saved_and_follow_add_and_forget(photographs, tmp_path, monkeypatch):
    memory = hf.store(photographs[:5], align="keypoints")
    probes = np.array(
        [Image.fromarray(each).rotate(130, Image.BICUBIC) for each in photographs[:6]]
    )
    memory.recall(probes[0])
    memory.add(photographs[5])
    memory.forget(0)
    memory.save(tmp_path / "memory.npz")
    expected, calls, detected = memory.recall(probes), [], keypoints._detected
    assert np.count_nonzero(expected.index == np.arange(-1, 5)) >= 5
    monkeypatch.setattr(keypoints, "_detected", lambda each: calls.append(1) or detected(each))
    assert_array_equal(hf.load(tmp_path / "memory.npz").recall(probes).index, expected.index)
    assert len(calls) == len(probes)


def test_with_keypoints_a_folder_of_mixed_proportions_is_read(photographs, tmp_path):
    for name, box in {"a.png": (0, 20, 160, 120), "b.png": (30, 0, 140, 160)}.items():
        Image.fromarray(photographs[2]).crop(box).save(tmp_path / name)
    memory = hf.store(photographs[:8], align="keypoints")
    assert memory.recall(hf.read_probes(tmp_path, memory).values).index.tolist() == [2, 2]
