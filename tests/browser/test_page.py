"""The playground, used as a lecturer would use it."""

import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from using import (
    LETTERS,
    PHONE,
    centre_of,
    download,
    drop,
    inked,
    press,
    recall,
    second_tab,
    store,
    stroke,
)

import hopfield as hf


def test_the_first_click_plays_a_recall(visit):
    page = visit()
    assert not np.array_equal(inked(page), LETTERS[0])
    press(page, "Recall")
    expect(page.locator("#headline")).to_have_text("Recalled A")
    expect(page.locator("#overlap .reading")).to_have_text("1.00 with A")
    assert np.array_equal(inked(page), LETTERS[0])


def test_pause_step_and_scrub_move_the_curves(page):
    scrubber, energy = page.locator("#scrubber"), page.locator("#energy .reading")
    expect(energy).not_to_be_empty()
    at_first = energy.inner_text()
    page.get_by_label("Dynamics").select_option("Asynchronous")
    press(page, "Recall", "Pause")
    expect(page.locator("#headline")).to_have_text("Paused")
    frame = int(scrubber.input_value())
    press(page, "Step forward", "Step forward", "Step back")
    expect(scrubber).to_have_value(str(frame + 1))
    expect(energy).not_to_have_text(at_first)
    scrubber.fill("0")
    expect(energy).to_have_text(at_first)
    expect(page.locator("#overlap .reading")).to_have_text("0.60 with A")


def test_damage_is_repaired_and_the_result_is_named(page):
    press(page, "W, stable", "Add noise")
    expect(page.locator("#overlap .reading")).to_have_text("0.60 with W")
    press(page, "Hide half")
    assert not inked(page)[16:].any()
    store(page, "half")
    expect(page.get_by_role("alert")).to_contain_text("hidden cells")
    press(page, "W, stable", "Hide half")
    recall(page).to_have_text("Recalled W")
    press(page, "Invert")
    recall(page).to_have_text("The inverse of W")


def test_hebbs_rule_fails_where_the_others_succeed(page):
    stability = expect(page.locator("#stability"))
    stability.to_have_text("26 of 26 stable")
    page.get_by_label("Rule").select_option("Hebb")
    stability.to_have_text("0 of 26 stable")
    recall(page).to_have_text("A spurious state")
    for model in "dense", "modern":
        page.get_by_label("Model").select_option(model)
        stability.to_have_text("26 of 26 stable")
        expect(page.locator("#no-weights")).to_be_visible()
        recall(page).to_have_text("Recalled A")


def test_heat_shakes_a_pattern_and_then_melts_it(page):
    page.get_by_label("Temperature").fill("0.25")
    expect(page.get_by_label("Dynamics")).to_have_value("async")
    recall(page).to_contain_text("Hovering near")
    page.get_by_label("Temperature").fill("1")
    recall(page).to_have_text("Wandering")


def test_a_drawing_is_stored_named_kept_and_downloaded(page, tmp_path):
    press(page, "Remove all", "Clear")
    expect(page.locator("#detail")).to_contain_text("Nothing is stored")
    stroke(page, (5, 4), (5, 27))
    bar = np.zeros((32, 32), bool)
    bar[4:8, 4:29] = bar[5:7, 3:30] = True
    store(page, "bar")
    markup = "<img src=x onerror=alert(1)>"
    page.get_by_label("Name of the selected pattern").fill(markup)
    press(page, "Invert")
    store(page, "spare")
    press(page, "Remove")

    page.reload()
    expect(page.locator(".name")).to_have_text([markup])
    assert np.array_equal(inked(page), ~bar)
    recall(page).to_have_text(f"The inverse of {markup}")
    path = download(page, tmp_path)
    assert np.array_equal(hf.load(path).patterns, [bar])
    assert markup in subprocess.getoutput(f"{sys.executable} -m hopfield info {path} --json")

    press(page, "Start over")
    expect(page.locator(".tile")).to_have_count(26)
    press(page, "Undo")
    expect(page.locator(".tile")).to_have_count(1)


def test_the_keyboard_draws_and_a_second_tab_follows(page):
    other = second_tab(page)
    press(page, "Clear")
    for key in "Space", "Shift+ArrowRight", *["ArrowDown"] * 8, "Space":
        page.locator("#board").press(key)
    assert inked(page).sum(axis=1)[15:27].tolist() == [3, 5, 5, 3, 0, 0, 0, 0, 2, 4, 4, 2]
    store(page, "dots")
    expect(other.locator(".name").last).to_have_text("dots")


def test_an_image_is_dropped_and_a_bad_one_is_explained(page, tmp_path):
    (path := tmp_path / "notes.png").write_text("not a picture")
    drop(page, path)
    expect(page.get_by_role("alert")).to_contain_text("image")
    Image.fromarray(~LETTERS[10]).resize((128, 128)).save(path := tmp_path / "kay.png")
    drop(page, path)
    expect(page.get_by_label("Name for the new pattern")).to_have_value("kay")
    assert np.array_equal(inked(page), LETTERS[10])


def test_hovering_shows_a_units_weights(page):
    expect(page.locator("#matrix-caption")).to_contain_text("1024")
    pictures = []
    for row, column in (8, 10), (20, 21):
        page.mouse.move(*centre_of(page, row, column))
        expect(page.locator("#unit-caption")).to_have_text(f"row {row}, col {column}")
        pictures.append(page.locator("#unit").evaluate("(canvas) => canvas.toDataURL()"))
    assert pictures[0] != pictures[1]


def test_a_finger_draws_on_a_phone(visit):
    page = visit(**PHONE)
    press(page, "Clear")
    page.locator("#board").scroll_into_view_if_needed()
    page.touchscreen.tap(*centre_of(page, 10, 20))
    assert np.argwhere(inked(page)).mean(axis=0).tolist() == [10.5, 20.5]


def test_the_page_fits_each_screen(page):
    for width, height in (320, 640), (820, 1180), (1024, 768), (1280, 720), (1920, 1080):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        if width > height:
            assert page.evaluate("document.documentElement.scrollHeight") == height


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_theme_follows_the_system_until_it_is_switched(visit, scheme):
    page = visit(color_scheme=scheme)
    before = inked(page)
    assert (before.mean() < 0.5) == (scheme == "light")
    press(page, "Switch between light and dark")
    assert np.array_equal(inked(page), ~before)


def test_a_file_opens_with_its_own_rule_and_is_not_changed(visit, tmp_path):
    patterns = np.random.default_rng(0).choice([-1, 1], (3, 32, 32))
    hf.Hopfield(patterns, [7, 8, 9], rule="hebb").save(path := tmp_path / "mine.npz")
    given = path.read_bytes()
    page = visit(path)
    expect(page.get_by_label("Rule")).to_have_value("hebb")
    Image.fromarray(patterns.sum(axis=0) < 0).save(blend := tmp_path / "blend.png")
    drop(page, blend)
    expect(page.locator("#overlap .reading")).to_have_text(re.compile(r"0\.[45]"))
    recall(page).to_have_text("A mixture")
    press(page, "8, stable", "Remove")
    assert hf.load(download(page, tmp_path)).labels == [7, 9]
    assert path.read_bytes() == given
