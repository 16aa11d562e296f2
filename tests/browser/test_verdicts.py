"""What the page says of a recall, and what the tools act on after it."""

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from using import LETTERS, download, inked, load, naming, press, recall, scribble, store, stroke

import hopfield as hf

NOT_STORED = "Your drawing is not one of the stored patterns"


def draw_a_t(page):
    press(page, "Clear")
    stroke(page, (3, 11), (3, 28))
    stroke(page, (3, 20), (22, 19))


def test_the_three_verdicts_have_three_colours_beside_the_probe_and_its_result(page):
    colours = set()
    for prepare, headline in (
        (lambda page: None, "Recalled A"),
        (draw_a_t, "Similar to T"),
        (scribble, "Not recognised"),
    ):
        prepare(page)
        probe = inked(page)
        plain = page.locator("#headline").evaluate("(text) => getComputedStyle(text).color")
        recall(page).to_have_text(headline)
        assert np.array_equal(inked(page, picture="#before"), probe)
        assert np.array_equal(inked(page, picture="#after"), inked(page))
        colours.add(page.locator("#headline").evaluate("(text) => getComputedStyle(text).color"))
    assert len(colours - {plain}) == 3
    expect(page.locator("#detail")).to_contain_text(NOT_STORED)


@pytest.mark.parametrize("draw", [scribble, draw_a_t])
def test_the_pen_and_store_go_on_with_the_drawing_and_not_the_guess(page, tmp_path, draw):
    draw(page)
    drawn = inked(page)
    recall(page)
    assert (inked(page) != drawn).sum() > 100
    stroke(page, (30, 1))
    touched = inked(page)
    assert np.array_equal(touched[:28], drawn[:28])
    recall(page).not_to_contain_text("Recalled")
    store(page, "mine")
    assert np.array_equal(hf.load(download(page, tmp_path)).patterns[-1], touched)


def test_the_pen_goes_on_with_a_pattern_that_was_recalled(page):
    recall(page).to_have_text("Recalled A")
    stroke(page, (30, 1))
    assert np.array_equal(inked(page)[:28], LETTERS[0][:28])


@pytest.mark.parametrize("lining_up", [True, False])
def test_a_scribble_is_not_called_an_inverse(page, lining_up):
    page.get_by_role("switch").set_checked(lining_up)
    press(page, "Clear")
    stroke(page, *((row, 30 if row % 4 == 1 else 1) for row in range(1, 32, 2)))
    drawn = inked(page)
    recall(page).not_to_contain_text("inverse")
    expect(page.locator("#detail")).to_contain_text(NOT_STORED)
    stroke(page, (31, 16))
    assert np.array_equal(inked(page)[:28], drawn[:28])


def test_a_copy_that_is_lost_is_not_called_a_stranger(page, tmp_path):
    Image.fromarray(~LETTERS[10]).save(path := tmp_path / "kay.png")
    page.get_by_label("Rule").select_option("hebb")
    load(page, path)
    recall(page).not_to_have_text(naming("K"))
    expect(page.locator("#detail")).to_contain_text("It started from K")


def test_damage_that_leads_to_another_letter_says_where_it_started(page):
    press(page, "E, stable")
    noisy = hf.corrupt(LETTERS[25], noise=0.25, rng=0).ravel()
    cells = page.evaluate(
        "(on) => btoa(on.map((is) => (is ? '\xff' : '\x01')).join(''))", noisy.tolist()
    )
    page.route("**/api/noise?*", lambda sent: sent.fulfill(json={"cells": cells}), times=1)
    press(page, "Add noise")
    recall(page).to_have_text("Z, not E")
    expect(page.locator("#detail")).to_contain_text("It started from E")
    press(page, "Add noise")
    recall(page).to_have_text(naming("Z"))
