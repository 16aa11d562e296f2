"""Image files: what reaches the board, and what a download then holds."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from playwright.sync_api import expect
from using import LETTERS, download, drop, inked, load, names, naming, press, recall, shades, store

import hopfield as hf


def hopfield(*arguments):
    command = [sys.executable, "-m", "hopfield", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def photograph(width, height, mode="L"):
    blots = np.random.default_rng(0).integers(0, 256, (6, 6, 3), np.uint8)
    return Image.fromarray(blots).resize((width, height), Image.Resampling.BICUBIC).convert(mode)


def ring(paper):
    """A line a seventh of a cell wide, as a camera sees it."""
    picture = Image.new("RGB", (640, 640), paper)
    ImageDraw.Draw(picture).ellipse((90, 90, 550, 550), outline=(30, 30, 30), width=3)
    grain = np.random.default_rng(0).normal(0, 4, (640, 640, 1))
    blurred = np.array(picture.filter(ImageFilter.GaussianBlur(0.7)))
    return Image.fromarray((blurred + grain).clip(0, 255).astype(np.uint8))


def assert_is_the_ring(ink):
    radii = np.hypot(*(np.argwhere(ink) - 15.5).T)
    assert len(radii) > 2 * np.pi * 11.5 / np.sqrt(2)
    assert abs(radii - 11.5).max() < 1


@pytest.mark.parametrize("size", [(200, 200), (300, 170)], ids=["square", "oblong"])
def test_a_stored_photograph_downloads_as_the_command_would_store_it(page, tmp_path, size):
    files = [tmp_path / f"{chr(65 + at)}.png" for at in range(26)]
    for letter, path in zip(LETTERS, files, strict=True):
        Image.fromarray(~letter).save(path)
    photograph(*size).save(path := tmp_path / "photo.jpg")
    hopfield("store", *files, path, "--resize", "32x32", "-o", stored := tmp_path / "stored.npz")

    page.get_by_label("Model").select_option("modern")
    load(page, path)
    store(page, "photo")
    shown = shades(page)
    got, wanted = hf.load(saved := download(page, tmp_path)), hf.load(stored)
    assert (got.model, got.labels, got.settings) == (wanted.model, wanted.labels, wanted.settings)
    assert got.patterns.dtype == wanted.patterns.dtype
    # The board has 255 levels, so two of a picture's 256 share one.
    assert np.array_equal(got.patterns, np.where(wanted.patterns == 127, 128, wanted.patterns))
    assert "photo.jpg: photo" in hopfield("recall", saved, path, "--resize", "32x32")
    press(page, "K, stable", "Add noise")
    recall(page).to_have_text(naming("K"))
    assert np.array_equal(inked(page), LETTERS[10])

    with page.expect_navigation():
        drop(page, saved)
    names(page).to_have_count(27)
    press(page, "K, stable")
    assert np.array_equal(inked(page), LETTERS[10])
    load(page, path)
    recall(page).to_have_text("Recalled photo")
    assert shades(page) == pytest.approx(shown, abs=1)


def test_a_binary_model_takes_a_photograph_as_the_library_binarizes_it(page, tmp_path):
    photograph(300, 170, "RGB").save(path := tmp_path / "photo.jpg")
    load(page, path)
    wanted = hf.read_patterns(path, resize=(32, 32), binarize=True).values[0]
    assert np.array_equal(inked(page), wanted)


@pytest.mark.parametrize("model", ["hopfield", "modern"])
def test_thin_lines_on_grey_paper_are_ink(page, tmp_path, model):
    ring((170, 170, 170)).save(path := tmp_path / "ring.jpg")
    page.get_by_label("Model").select_option(model)
    load(page, path)
    store(page, "ring")
    stored = hf.load(download(page, tmp_path)).patterns[-1]
    assert_is_the_ring(stored)
    assert np.array_equal(stored, hf.read_patterns(path, resize=(32, 32), binarize=True).values[0])


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_thin_lines_show_in_a_memory_of_photographs(page, tmp_path, mode):
    hf.store([np.array(photograph(32, 32, mode))], ["one"]).save(memory := tmp_path / "one.npz")
    drop(page, memory)
    names(page).to_have_text(["one"])
    ring((230, 220, 190)).save(path := tmp_path / "ring.jpg")
    load(page, path)
    assert_is_the_ring(inked(page))


@pytest.mark.parametrize("suffix", ["png", "gif", "webp"])
def test_a_white_drawing_on_a_transparent_ground_is_ink(page, tmp_path, suffix):
    pixels = np.full((32, 32, 4), 255, np.uint8) * LETTERS[10][..., None]
    Image.fromarray(pixels).save(path := tmp_path / f"white.{suffix}", lossless=True)
    load(page, path)
    assert np.array_equal(inked(page), LETTERS[10])


def test_a_picture_from_the_menu_is_offered_to_the_board(page, tmp_path):
    Image.fromarray(~LETTERS[10]).resize((96, 96)).save(path := tmp_path / "kay.png")
    press(page, "Open…")
    page.locator("#file").set_input_files(path)
    press(page, "Put it on the board")
    expect(page.get_by_label("Name for the new pattern")).to_have_value("kay")
    assert np.array_equal(inked(page), LETTERS[10])
    press(page, "Open…")
    page.locator("#file").set_input_files(path)
    press(page, "Make it a memory")
    names(page).to_have_text(["kay"])


@pytest.mark.parametrize(
    "text",
    ["1,0,1,0,7\n0,1,1,0,9\n1,1,0,0,4", "0,1,2,3\n5,8,9,4\n7,3,2,6", "1,0,1,1\n0,1,1,0\n" * 2],
    ids=["labels", "header", "shape"],
)
def test_a_file_that_needs_an_option_is_told_in_words(page, tmp_path, text):
    (path := tmp_path / "table.csv").write_text(text)
    with pytest.raises(hf.InputError, match="="):
        hf.read_patterns(path)
    press(page, "Open…")
    page.locator("#file").set_input_files(path)
    expect(alert := page.get_by_role("alert")).to_contain_text("“hopfield store” has an option")
    assert alert.inner_text().startswith("table.csv")
    assert "=" not in alert.inner_text()
