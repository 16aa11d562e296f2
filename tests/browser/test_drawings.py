"""Freehand letters and images, lined up and judged."""

import re

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect
from using import (
    LETTERS,
    PHONE,
    drop,
    inked,
    load,
    names,
    naming,
    press,
    recall,
    settled,
    shades,
    store,
    stroke,
)

import hopfield as hf

FREEHAND = {
    "Z": [[(2, 6), (3, 25), (28, 6), (29, 25)]],
    "N": [[(22, 11), (9, 11), (22, 20), (9, 20)]],
    "T": [[(3, 11), (3, 28)], [(3, 20), (22, 19)]],
}


def draw(page, letter):
    press(page, "Clear")
    for places in FREEHAND[letter]:
        stroke(page, *places)


@pytest.mark.parametrize("letter", FREEHAND, ids=["larger", "smaller", "off centre"])
def test_a_freehand_letter_is_lined_up_and_then_recalled(page, letter):
    draw(page, letter)
    drawn, stored = inked(page), LETTERS[ord(letter) - ord("A")]
    press(page, "Step forward")
    settled(page).to_have_text("Lined up")
    assert (inked(page) & ~stored).sum() < (drawn & ~stored).sum()
    page.locator("#scrubber").press("End")
    settled(page).to_have_text(f"Similar to {letter}")
    assert np.array_equal(inked(page), stored)


def test_the_pen_is_as_wide_as_a_letters_strokes(page):
    press(page, "Clear")
    stroke(page, (4, 10), (27, 10))
    assert inked(page)[20].sum() == 4


def test_lining_up_can_be_switched_off(page):
    draw(page, "T")
    page.get_by_role("switch").uncheck()
    recall(page).not_to_have_text(naming("T"))
    assert "undid" not in page.locator("#detail").inner_text()


def test_an_empty_board_is_not_recognised_and_the_verdict_is_whole(visit):
    page = visit(**PHONE)
    press(page, "Clear")
    recall(page).to_have_text("Not recognised")
    expect(page.locator("#detail")).to_contain_text("Draw something")
    expect(page.locator("#verdict")).to_be_in_viewport(ratio=0.99)
    assert page.locator("#detail").evaluate("(text) => text.scrollHeight <= text.clientHeight")


def test_a_tie_names_the_rival(page, tmp_path):
    patterns = np.array([[1, 1, 1, 1, 1, 1], [1, 1, 1, -1, -1, -1]])
    hf.DenseMemory(patterns, ["full", "half"]).save(path := tmp_path / "tie.npz")
    drop(page, path)
    names(page).to_have_count(2)
    press(page, "full, stable", "Hide half")
    recall(page).to_have_text(re.compile("full, or half|half, or full"))


@pytest.mark.parametrize("model", ["hopfield", "modern"])
def test_a_wide_line_drawing_keeps_its_lines_and_its_shape(page, tmp_path, model):
    paper = Image.new("L", (1000, 500), 255)
    ImageDraw.Draw(paper).ellipse((270, 20, 730, 480), outline=0, width=3)
    ImageDraw.Draw(paper).ellipse((470, 220, 530, 280), fill=0)
    paper.save(path := tmp_path / "ring.jpg")
    page.get_by_label("Model").select_option(model)
    load(page, path)
    ink = inked(page)
    assert ink.any(axis=0).sum() == ink.any(axis=1).sum() == 16


def test_the_modern_model_keeps_a_photographs_shades_in_the_dark_too(visit, tmp_path):
    page = visit(color_scheme="dark")
    photograph = np.add.outer(np.arange(32) * 3, np.arange(32) * 5).astype(np.uint8)
    Image.fromarray(photograph).save(path := tmp_path / "dusk.png")
    page.get_by_label("Model").select_option("modern")
    load(page, path)
    store(page, "dusk")
    press(page, "Add noise")
    recall(page).to_have_text(naming("dusk"))
    assert shades(page) == pytest.approx(photograph, abs=2)
