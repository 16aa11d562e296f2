"""The lecture's examples, and what the page explains."""
# ruff: noqa: RUF001  (the page writes a true minus sign)

import itertools
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from using import (
    DESKTOP,
    LETTERS,
    PHONE,
    centre_of,
    create,
    download,
    drop,
    inked,
    load,
    names,
    open_example,
    press,
    recall,
    settled,
    shades,
    store,
)

import hopfield as hf


def test_an_empty_memory_of_three_units_is_filled_and_kept(page, tmp_path):
    create(page, 1, 2)
    expect(page.get_by_role("alert")).to_contain_text("3 cells at least")
    press(page, "Close")
    create(page, 1, 3)
    expect(page.locator("#summary")).to_have_text("untitled · 0 patterns of 1 x 3 units")
    page.locator("#board").click()
    store(page, "middle")
    page.reload()
    names(page).to_have_text(["middle"])
    assert hf.load(download(page, tmp_path)).patterns.tolist() == [[[-1, 1, -1]]]

    open_example(page, "5 x 5 letters")
    expect(page.locator("#stability")).to_have_text("3 of 3 stable")
    recall(page).to_have_text("Recalled T")
    open_example(page, "untitled")
    names(page).to_have_text(["middle"])
    page.on("dialog", lambda question: question.accept())
    press(page, "Open…", "Delete untitled")
    names(page).to_have_count(26)


def test_a_pattern_file_and_a_memory_file_open_from_the_page(page, tmp_path):
    (path := tmp_path / "notes.txt").write_text("some words\nand no patterns")
    press(page, "Open…")
    page.locator("#file").set_input_files(path)
    expect(page.get_by_role("alert")).to_contain_text("notes.txt")
    (path := tmp_path / "bars.csv").write_text("left,1,-1,1,-1,1,-1\ntop,1,1,1,-1,-1,-1")
    page.locator("#file").set_input_files(path)
    names(page).to_have_text(["left", "top"])

    hf.DenseMemory(LETTERS[:2], ["a", "b"]).save(path := tmp_path / "two.npz")
    drop(page, path)
    names(page).to_have_text(["a", "b"])
    expect(page.locator("#edited")).to_be_hidden()
    press(page, "Remove")
    page.reload()
    names(page).to_have_text(["b"])
    expect(page.locator("#edited")).to_be_visible()
    press(page, "Undo")
    expect(page.locator("#edited")).to_be_hidden()


def test_three_units_are_worked_by_hand(page):
    open_example(page, "Three units")
    first_row = expect(page.locator("#numbers tr").nth(1).locator("td"))
    first_row.to_have_text(["0", "−0.67", "0.67"])
    page.get_by_label("Hebb's scale").select_option("none")
    first_row.to_have_text(["0", "−2", "2"])
    expect(page.locator("#links text")).to_have_text(["−2", "2", "−2"])
    expect(page.locator("#formula")).to_have_text("Hebb: Σ xᵢxⱼ")

    press(page, "+++", "Update unit 0")
    expect(page.locator("#sums p")).to_have_text(
        "h0 = (−2)(1) + (2)(1) = 0, a tie, so unit 0 stays on"
    )
    press(page, "Update unit 1")
    expect(page.locator("#sums p")).to_have_text("h1 = (−2)(1) + (−2)(1) = −4, so unit 1 turns off")
    expect(page.locator("#detail")).to_contain_text("this is a")
    expect(page.locator(".here")).to_have_text("+−+")
    expect(page.locator(".fixed")).to_have_text(["−+−", "+−+"])
    expect(page.locator("#path path")).to_have_count(1)
    press(page, "Undo")
    assert inked(page, 1, 3).all()

    page.get_by_label("Dynamics").select_option("sync")
    press(page, "Step forward")
    expect(page.locator("#sums p")).to_have_count(3)


def test_a_weight_is_read_and_a_unit_updated_in_a_larger_network(page):
    open_example(page, "5 x 5 letters")
    page.get_by_label("Hebb's scale").select_option("none")
    expect(page.locator("#formula")).to_have_text("Hebb: Σ xᵢxⱼ")
    page.mouse.move(*centre_of(page, 4, 1, "#matrix", 25))
    expect(page.locator("#weight")).to_have_text("To unit 4 from unit 1: 1")
    expect(page.locator("#unit-caption")).to_have_text("row 0, col 1")
    page.locator("#unit-numbers td").nth(2).hover()
    expect(page.locator("#weight")).to_have_text("To unit 2 from unit 1: 3")

    press(page, "T, stable")
    page.mouse.click(*centre_of(page, 0, 1, side=5))
    page.get_by_label("Update", exact=True).check()
    page.mouse.click(*centre_of(page, 0, 1, side=5))
    settled(page).to_have_text("Unit 1 turns on")


def test_the_page_says_why_hebbs_rule_fails(page):
    page.get_by_label("Rule").select_option("Hebb")
    cause = hf.check(hf.Hopfield(LETTERS, rule="hebb"), probes=1, sample=1).advice[0]
    expect(page.locator("#cause")).to_have_text(cause)
    press(page, "Overlaps…")
    page.locator("#pairs canvas").wait_for()
    page.mouse.move(*centre_of(page, 14, 16, "#pairs canvas", 26))
    overlap = 2 * (LETTERS[14] == LETTERS[16]).mean() - 1
    expect(page.locator("#pair")).to_have_text(f"O and Q: {overlap:.2f}")


def test_a_colour_means_one_sign_in_the_bars_and_the_weights(page):
    open_example(page, "Three units")
    press(page, "a, stable")
    for bar, link in (0, "positive"), (1, "negative"):
        colour = page.locator(f"#links .{link}").first.evaluate("(l) => getComputedStyle(l).stroke")
        for part in page.locator(".meter i").nth(bar), page.locator(f".swatch.{link}"):
            expect(part).to_have_css("background-color", colour)


def test_each_step_of_the_default_dynamics_changes_the_board(page):
    press(page, "Q, stable", "Hide half", "Add noise", "Step forward")
    settled(page)
    boards = []
    for frame in range(int(page.locator("#scrubber").get_attribute("max")) + 1):
        page.locator("#scrubber").fill(str(frame))
        boards.append(shades(page))
    assert len(boards) > 1
    assert not any(np.array_equal(*pair) for pair in itertools.pairwise(boards))


def test_a_sequence_plays_on_from_a_damaged_frame(page):
    open_example(page, "A sequence")
    press(page, "SE, stable")
    following = inked(page, 16, 16)
    press(page, "E, stable", "Add noise")
    recall(page).to_have_text("Played on from E")
    page.locator("#scrubber").fill(str(int(page.locator("#scrubber").get_attribute("max")) - 7))
    assert np.array_equal(inked(page, 16, 16), following)
    expect(page.locator("#energy")).to_be_hidden()


def test_a_state_with_a_hidden_unit_is_not_at_rest(page):
    open_example(page, "Three units")
    press(page, "b, stable", "Hide half", "Update unit 0")
    settled(page).to_have_text("Unit 0 stays off")
    expect(page.locator("#detail")).to_contain_text("Click another unit")


def test_the_updated_unit_of_25_shows_its_weights_and_its_whole_sum(page):
    open_example(page, "5 x 5 letters")
    page.get_by_label("Hebb's scale").select_option("none")
    press(page, "T, stable")
    page.get_by_label("Update", exact=True).check()
    page.mouse.click(*centre_of(page, 0, 2, side=5))
    page.mouse.move(0, 0)
    expect(page.locator("#sums p")).to_contain_text("so unit 2 stays on")
    terms = re.findall(
        r"\((\S+)\)\((\S+)\)", page.locator("#sums p").inner_text().replace("−", "-")
    )
    assert len(terms) == 24
    assert page.locator("#sums b").inner_text() == str(sum(int(a) * int(b) for a, b in terms))
    weights = [weight.replace("-", "−") for weight, _ in terms]
    expect(page.locator("#unit-numbers td")).to_have_text([*weights[:2], "0", *weights[2:]])

    page.get_by_label("Hebb's scale").select_option("neurons")
    press(page, "L, stable", "Step forward")
    expect(page.locator("#sums p")).to_contain_text("0.04")
    unit = int(page.locator("#sums sub").inner_text())
    expect(page.locator("#unit-caption")).to_have_text(f"row {unit // 5}, col {unit % 5}")
    assert page.locator("#sums div").evaluate("(sum) => sum.scrollHeight <= sum.clientHeight")


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_numbers_of_nine_units_keep_to_their_cells(visit, tmp_path, screen):
    hf.Hopfield(hf.random_patterns(3, (3, 3), rng=1), rule="storkey").save(
        path := tmp_path / "9.npz"
    )
    drop(page := visit(**screen), path)
    expect(cells := page.locator("#numbers td[class]")).to_have_count(81)
    assert max(map(len, cells.all_inner_texts())) >= 5
    assert cells.evaluate_all("(all) => all.every((cell) => cell.scrollWidth <= cell.clientWidth)")


@pytest.mark.parametrize(("largest", "tiny"), [(0, 5.55e-17), (1, 5.55e-17), (9000, 1.82e-12)])
def test_rounding_is_not_a_weight(page, tmp_path, largest, tiny):
    weights = [[0, largest, tiny], [largest, 0, -tiny], [tiny, -tiny, 0]]
    hf.Hopfield.from_weights(weights).save(path := tmp_path / "tiny.npz")
    drop(page, path)
    shown = f"{largest:,}"
    expect(page.locator("#numbers td[class]")).to_have_text(["0", shown, "0", shown, *"00000"])
    expect(page.locator("#links path")).to_have_count(min(largest, 1))
    press(page, "Update unit 2")
    expect(page.locator("#sums p")).to_contain_text("(0)")
    assert "E−" not in page.locator("main").inner_text()


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_first_visit_says_what_the_page_is_and_explains_its_words(visit, screen):
    page = visit(**screen)
    expect(page.locator("#intro")).to_have_text(
        re.compile("memorised 26 letters.*repairs a damaged one")
    )
    expect(page.locator("#intro")).to_be_in_viewport(ratio=0.99)
    press(page, "Help")
    for word in "Unit", "Field", "Sweep", "Energy", "Overlap", "Fixed point":
        expect(page.locator(f"#words dt:text-is('{word}') + dd")).to_be_visible()
    press(page, "Close")
    recall(page)
    for chart, curve in ("#energy", "the board"), ("#overlap", "A"):
        for part in ".about", ".top", ".bottom", ".time", ".end":
            expect(page.locator(f"{chart} {part}")).to_be_visible()
        expect(page.locator(f"{chart} .legend")).to_contain_text(curve)
    for figure in page.locator("#weights figure:visible").all():
        expect(figure.locator(".about")).to_be_visible()
        expect(figure.locator(".scale")).to_contain_text("0.0")


def test_the_energy_starts_after_lining_up_and_only_falls(page, tmp_path):
    page.get_by_label("Dynamics").select_option("async")
    probe = hf.corrupt(np.roll(LETTERS[17], 4, axis=1), noise=0.05, rng=0)
    Image.fromarray(~probe).save(path := tmp_path / "moved.png")
    load(page, path)
    recall(page).to_contain_text("R")
    path = page.locator("#energy .leader").get_attribute("d")
    across, down = np.array(re.findall(r"[ML](\S+) ([^L]+)", path), float).T
    assert across[0] == 1 / int(page.locator("#scrubber").get_attribute("max"))
    expect(page.locator("#energy .legend")).to_have_text("the board, once lined up")
    assert len(down) > 2
    assert (np.diff(down) >= 0).all()


@pytest.mark.parametrize("update", ["graded", "async", "sync"])
def test_the_verdict_the_slider_and_the_axis_count_the_same_sweeps(page, update):
    page.get_by_label("Dynamics").select_option(update)
    recall(page).to_have_text("Recalled A")
    sweeps = page.locator("#clock").inner_text().split()[1]
    expect(page.locator("#detail")).to_contain_text(f"after {sweeps} sweep")
    expect(page.locator("#energy .end")).to_have_text(f"sweep {sweeps}")
