"""Small screens, the keyboard, and controls that say what they are waiting for."""

import numpy as np
import pytest
from playwright.sync_api import expect
from using import DESKTOP, LETTERS, PHONE, inked, naming, press, recall, settled

import hopfield as hf

FIRST_SCREEN = "#board", "#noise", "#play", "#verdict", "#raise"


def assert_on_screen(page, *parts):
    for part in parts:
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_a_phone_needs_no_scrolling(visit):
    page = visit(**PHONE)
    press(page, "Patterns")
    assert_on_screen(page, "#gallery")
    press(page, "Z, stable", "Add noise")
    recall(page).to_have_text(naming("Z"))
    assert page.evaluate("scrollY") == 0
    assert_on_screen(page, *FIRST_SCREEN)


def test_a_phone_held_sideways_scrolls_beside_the_board(visit):
    page = visit(**PHONE | {"viewport": {"width": 667, "height": 375}})
    assert_on_screen(page, *FIRST_SCREEN)
    before, browser = inked(page), page.context.new_cdp_session(page)
    for kind, y in ("touchStart", 200), ("touchMove", 120), ("touchMove", 40):
        browser.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 500, "y": y}]}
        )
    browser.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#open")).not_to_be_in_viewport()
    assert np.array_equal(inked(page), before)
    assert_on_screen(page, "#board")


def test_all_letters_show_and_patterns_below_are_counted(visit, tmp_path):
    page = visit(**DESKTOP)
    assert_on_screen(page, "#gallery li:last-child")
    expect(page.locator("#more")).to_be_hidden()
    hf.DenseMemory(np.concatenate([LETTERS, ~LETTERS])).save(path := tmp_path / "more.npz")
    page.locator("#file").set_input_files(path)
    press(page, "24 more ↓")
    assert_on_screen(page, "#gallery li:last-child canvas")
    expect(page.locator("#more")).to_be_hidden()


def test_a_few_keys_pick_damage_and_recall(page):
    expect(page.locator(".tile[tabindex='0']")).to_have_count(1)
    for key in "p", "End", *["ArrowLeft"] * 8, "Enter", "n", "r":
        page.keyboard.press(key)
    settled(page).to_have_text(naming("R"))
    for key in "Control+z", "Control+z":
        page.keyboard.press(key)
    assert np.array_equal(inked(page), LETTERS[17])
    page.keyboard.press("Control+Shift+Z")
    assert not np.array_equal(inked(page), LETTERS[17])
    page.keyboard.press("?")
    expect(page.locator("#shortcuts")).to_contain_text("Add noise")


def test_shortcuts_work_on_a_list_and_leave_its_setting(page):
    page.get_by_label("Rule").press("h")
    page.get_by_label("Dynamics").press("r")
    expect(page.locator("#headline")).to_have_text("Recalled A")
    assert not inked(page, picture="#before")[16:].any()
    expect(page.get_by_label("Rule")).to_have_value("default")
    expect(page.get_by_label("Dynamics")).to_have_value("graded")


@pytest.mark.parametrize("sheet", ["Patterns", "Open…", "Help"])
def test_a_tap_beside_a_sheet_reaches_nothing_behind_it(visit, sheet):
    page = visit(**PHONE)
    press(page, "Invert")
    before = inked(page)
    for behind in "#reset", "#board":
        box = page.locator(behind).bounding_box()
        if not page.locator("dialog[open]").count():
            press(page, sheet)
        page.touchscreen.tap(box["x"] + 4, box["y"] + 4)
        expect(page.locator("#lower")).to_be_hidden()
    assert np.array_equal(inked(page), before)


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_players_buttons_stay_put_as_the_verdict_wraps(visit, screen):
    page = visit(**screen)
    before = page.locator(".transport").bounding_box()
    page.get_by_label("Name of the selected pattern").fill("a long name " * 12)
    recall(page).to_contain_text("Recalled a long name")
    page.evaluate("scrollTo(0, 0)")
    assert page.locator(".transport").bounding_box() == before


def test_each_greyed_control_says_why(page):
    page.get_by_label("Model").select_option("modern")
    expect(page.get_by_label("Temperature")).to_be_disabled()
    page.get_by_label("Temperature").click(force=True)
    expect(page.get_by_role("alert")).to_have_text("This model has no temperature.")
    press(page, "Remove all")
    expect(page.locator("#play")).to_be_disabled()
    reasons = page.locator(":disabled:not(option)").evaluate_all(
        "(all) => all.map(({ title }) => title)"
    )
    assert len(reasons) > 10
    assert all(reason.endswith(".") for reason in reasons)
