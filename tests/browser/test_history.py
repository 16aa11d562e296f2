"""Work is not lost: to Undo, a reload, another tab, a restart or a slow answer."""

import json
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect
from serving import playing
from using import (
    LETTERS,
    Held,
    create,
    inked,
    names,
    naming,
    open_example,
    press,
    recall,
    second_tab,
    settled,
    store,
    stroke,
)

RING = [(16 + 9 * np.cos(turn), 16 + 8 * np.sin(turn)) for turn in np.linspace(0, 2 * np.pi, 13)]


def test_a_stroke_a_recall_and_a_setting_are_one_step_each(page):
    press(page, "Clear")
    stroke(page, *RING)
    drawn = inked(page)
    recall(page)
    recalled, verdict = inked(page), page.locator("#verdict").inner_text()
    assert not np.array_equal(drawn, recalled)
    page.get_by_label("Temperature").hover()
    page.mouse.down()
    page.get_by_label("Temperature").hover(position={"x": 30, "y": 10})
    page.mouse.up()

    press(page, "Undo")
    expect(page.get_by_label("Temperature")).to_have_value("0")
    assert np.array_equal(inked(page), recalled)
    for button, board in (
        ("Undo", drawn),
        ("Undo", drawn & False),
        ("Redo", drawn),
        ("Redo", recalled),
    ):
        press(page, button)
        assert np.array_equal(inked(page), board)
    assert page.locator("#verdict").inner_text() == verdict


def test_what_changes_nothing_is_no_step(page):
    press(page, "Clear", "Clear")
    page.get_by_label("Eraser").check()
    stroke(page, *RING)
    press(page, "Undo")
    expect(page.locator("#undo")).to_be_disabled()


def test_the_history_outlasts_a_reload_and_its_tab(page):
    store(page, "mine")
    press(page, "Start over")
    page.reload()
    names(page).to_have_count(26)
    press(page, "Undo")
    names(page).to_have_count(27)
    address, context = page.url, page.context
    page.close()
    (page := context.new_page()).goto(address)
    settled(page)
    press(page, "Redo")
    names(page).to_have_count(26)


def test_tabs_leave_each_others_work_alone(page):
    press(page, "Remove all")
    store(page, "first")
    other = second_tab(page)
    expect(other.locator("#undo")).to_be_disabled()
    press(other, "Clear")
    stroke(other, *RING)
    store(other, "second")
    drawn = inked(other)
    press(page, "Undo")
    for tab in page, other:
        names(tab).to_have_text(["second"])
    other.reload()
    assert np.array_equal(inked(other), drawn)
    expect(other.get_by_label("Name of the selected pattern")).to_have_value("second")

    other.get_by_label("Name of the selected pattern").fill("renamed")
    press(page, "Redo")
    names(other).to_have_text(["first", "renamed"])


def test_a_tab_that_has_only_looked_keeps_its_board(page):
    press(page, "K, stable")
    other = second_tab(page)
    press(page, "Clear")
    other.reload()
    assert np.array_equal(inked(other), LETTERS[10])


def reopened(tab):
    address, context = tab.url, tab.context
    tab.close()
    (tab := context.new_page()).goto(address)
    settled(tab)
    return tab


def test_a_closed_tabs_drawing_comes_back_whatever_another_did(page):
    other = second_tab(page)
    press(other, "Clear")
    stroke(other, *RING)
    drawn = inked(other)
    press(page, "Add noise")
    settled(page)
    other = reopened(other)
    assert np.array_equal(inked(other), drawn)
    press(other, "Invert")
    page.close()
    other = reopened(other)
    assert np.array_equal(inked(other), ~drawn)
    press(other, "Undo")
    assert np.array_equal(inked(other), drawn)


@pytest.mark.parametrize(("button", "left"), [("Start over", 26), ("Remove all", 0)])
def test_another_tabs_patterns_are_not_removed_unasked(page, button, left):
    other, questions = second_tab(page), []
    store(other, "theirs")
    names(page).to_have_count(27)
    page.once("dialog", lambda asked: (questions.append(asked.message), asked.dismiss()))
    press(page, button)
    assert questions == ["Also remove 1 pattern stored in another tab?"]
    names(page).to_have_count(27)
    page.once("dialog", lambda asked: asked.accept())
    press(page, button)
    names(other).to_have_count(left)


def test_work_on_a_memory_that_another_tab_deleted_brings_it_back(page):
    with page.expect_navigation():
        create(page, 32, 32)
    settled(page)
    other = second_tab(page)
    page.on("dialog", lambda question: question.accept())
    press(page, "Open…", "Delete untitled")
    names(page).to_have_count(26)
    expect(other.get_by_role("alert")).to_contain_text("deleted this memory")
    stroke(other, *RING)
    store(other, "ring")
    names(reopened(other)).to_have_text(["ring"])
    press(page, "Open…")
    expect(page.locator("#own b")).to_have_text(["untitled"])


def test_the_menu_marks_the_examples_that_hold_work(page):
    marked = expect(page.locator("#examples li:has(.badge:visible) b"))
    open_example(page, "5 x 5 letters")
    store(page, "mine")
    open_example(page, "Three units")
    press(page, "Open…")
    marked.to_have_text(["5 x 5 letters"])
    press(page, "Close", "Remove all", "Open…")
    marked.to_have_text(["Three units", "5 x 5 letters"])
    press(page, "Close", "Start over", "Open…")
    marked.to_have_text(["5 x 5 letters"])


@pytest.mark.parametrize("by", ["Undo", "another rule"])
def test_a_slow_rule_is_abandoned(page, by):
    expect(page.locator("#stability")).to_have_text("26 of 26 stable")
    page.route("**/api/network?*", lambda never_answered: None, times=1)
    with page.expect_request("**/api/network?*"):
        page.get_by_label("Rule").select_option("unlearning")
    expect(page.locator("#detail")).to_contain_text("To stop it")
    if by == "Undo":
        press(page, "Undo")
    else:
        page.get_by_label("Rule").select_option("projection")
    recall(page).to_have_text("Recalled A")


def test_a_double_click_creates_one_memory(page):
    press(page, "Open…")
    with page.expect_navigation():
        page.get_by_role("button", name="Create").dblclick(delay=5)
    settled(page)
    press(page, "Open…")
    expect(page.locator("#own b")).to_have_text(["untitled"])


def test_undo_by_key_follows_a_choice_from_a_list(page):
    page.get_by_label("Model").select_option("dense")
    page.get_by_label("Model").press("Control+z")
    expect(page.get_by_label("Model")).to_have_value("hopfield")


def test_work_from_version_0_1_opens(page):
    cells = page.evaluate("btoa('\\xff'.repeat(512) + '\\x01'.repeat(512))")
    patterns = [{"origin": 25}, {"origin": 1, "name": "bee"}, {"cells": cells, "name": "top"}]
    work = {"patterns": patterns, "selected": 2, "probe": cells, "model": "hopfield"}
    work |= {"rule": "storkey", "update": "sync", "heat": 0}
    page.evaluate(
        "(text) => localStorage.setItem('hopfield 9e900b25cca8f860', text)", json.dumps(work)
    )
    page = second_tab(page)
    names(page).to_have_text(["Z", "bee", "top"])
    assert inked(page).sum(axis=1).tolist() == [32] * 16 + [0] * 16
    for label, value in ("Rule", "storkey"), ("Dynamics", "sync"), ("Name of the selected", "top"):
        expect(page.get_by_label(label)).to_have_value(value)
    press(page, "Remove", "Undo")
    names(page).to_have_text(["Z", "bee", "top"])


def test_work_outlasts_a_restart_and_the_old_token_does_not(browser):
    with browser.new_context() as context:
        page = context.new_page()
        with playing() as first:
            page.goto(first)
            settled(page)
            store(page, "mine")
            names(page).to_have_count(27)
        with playing(port=urlsplit(first).port) as second:
            (opened := context.new_page()).goto(second)
            expect(opened.locator("#undo")).to_be_enabled()
            assert page.reload().status == 403
            expect(page.locator("body")).to_contain_text("printed")
            page.goto(second)
            names(page).to_have_count(27)


def test_slow_noise_leaves_a_later_pick_alone(page):
    noise = Held(page, "noise")
    press(page, "Add noise", "K, stable")
    noise.release()
    assert np.array_equal(inked(page), LETTERS[10])


def test_a_recall_waits_for_slow_noise_and_says_so(page):
    noise = Held(page, "noise")
    press(page, "K, stable", "Add noise", "Recall")
    expect(page.locator("#headline")).to_have_text("Working…")
    noise.release()
    settled(page).to_have_text(naming("K"))
    press(page, "Undo")
    assert (inked(page) != LETTERS[10]).sum() == 205


@pytest.mark.parametrize("route", ["network", "recall"])
def test_a_failed_request_is_told_and_can_be_tried_again(page, route):
    page.route(f"**/api/{route}?*", lambda sent: sent.abort(), times=1)
    page.get_by_label("Rule").select_option("projection")
    if route == "recall":
        press(page, "Recall")
    expect(page.locator("#detail")).to_contain_text("did not answer")
    recall(page).to_have_text("Recalled A")


def test_a_double_click_acts_once(page):
    page.locator("#play").dblclick(delay=100)
    expect(page.locator("#headline")).to_have_text("Recalled A")
    press(page, "Invert")
    page.get_by_role("button", name="Store", exact=True).dblclick()
    names(page).to_have_count(27)


def test_a_name_is_kept_as_it_is_typed_and_is_one_step(page):
    page.get_by_label("Name of the selected pattern").press_sequentially("a b")
    typed = page.get_by_label("Name of the selected pattern").input_value()
    page.reload()
    expect(page.locator(".name").first).to_have_text(typed)
    press(page, "Undo")
    expect(page.locator(".name").first).to_have_text("A")
    expect(page.locator("#undo")).to_be_disabled()
