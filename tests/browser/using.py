"""What a user does on the page, and sees there."""

import re

import numpy as np
from playwright.sync_api import expect

from hopfield.patterns.samples import letters

LETTERS = letters()[0]
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


def press(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).click()


def settled(page):
    """The headline, once nothing is awaited."""
    expect(page.locator("#verdict")).to_have_attribute("aria-busy", "false")
    return expect(page.locator("#headline"))


def recall(page):
    """Start a recall, and scrub to its end."""
    press(page, "Recall")
    settled(page)
    page.locator("#scrubber").press("End")
    return settled(page)


def naming(name):
    """A headline after random noise, which leaves a few copies in a hundred only "similar"."""
    return re.compile(f"^(Recalled|Similar to) {name}$")


def store(page, name):
    page.get_by_label("Name for the new pattern").fill(name)
    press(page, "Store")


def names(page):
    return expect(page.locator(".name"))


def download(page, folder):
    with page.expect_download() as started:
        press(page, "Download the memory file")
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def open_example(page, title):
    press(page, "Open…")
    with page.expect_navigation():
        page.get_by_role("link", name=title).click()
    settled(page).to_have_text("Ready to recall")


def create(page, rows, columns):
    press(page, "Open…")
    page.get_by_label("Rows").fill(str(rows))
    page.get_by_label("Columns").fill(str(columns))
    press(page, "Create")


def second_tab(page):
    other = page.context.new_page()
    other.goto(page.url)
    settled(other)
    return other


def centre_of(page, row, column, picture="#board", side=32):
    box = page.locator(picture).bounding_box()
    across, down = (column + 0.5) / side, (row + 0.5) / side
    return box["x"] + box["width"] * across, box["y"] + box["height"] * down


def stroke(page, first, *others):
    """Draw through these (row, column) with the mouse."""
    page.mouse.move(*centre_of(page, *first))
    page.mouse.down()
    for place in others:
        page.mouse.move(*centre_of(page, *place))
    page.mouse.up()


def scribble(page):
    press(page, "Clear")
    stroke(page, (4, 4), (4, 27), (11, 4), (11, 27), (19, 4), (19, 27), (27, 4), (27, 27), (4, 9))


def shades(page, rows=32, columns=32, picture="#board"):
    """The red in each cell of a canvas."""
    script = """(board, [rows, columns]) => {
        const { width, height } = board;
        const { data } = board.getContext("2d").getImageData(0, 0, width, height);
        const at = (index) => Math.floor(((index + 0.5) * width) / columns);
        const red = (_, i) => data[4 * (at((i / columns) | 0) * width + at(i % columns))];
        return Array.from({ length: rows * columns }, red);
    }"""
    return np.reshape(page.locator(picture).evaluate(script, [rows, columns]), (rows, columns))


def inked(page, *shape, picture="#board"):
    """The cells that the board shows as dark, once nothing is awaited."""
    settled(page)
    return shades(page, *shape, picture=picture) < 100


def drop(page, path):
    """Drag a file from the disk onto the board, through the browser's own handling of input."""
    x, y = centre_of(page, 16, 16)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    browser = page.context.new_cdp_session(page)
    for kind in "dragEnter", "dragOver", "drop":
        browser.send("Input.dispatchDragEvent", {"type": kind, "x": x, "y": y, "data": data})


def load(page, path):
    """Drop an image, and wait until it is on the board."""
    drop(page, path)
    expect(page.get_by_label("Name for the new pattern")).to_have_value(path.stem)


class Held:
    """Keeps the page's requests to one route waiting."""

    def __init__(self, page, name):
        self._page, self._address, self._routes = page, f"**/api/{name}?*", []
        page.route(self._address, lambda route: self._routes.append(route))

    def release(self):
        """Let the first through, and wait until the page has its answer."""
        while not self._routes:
            self._page.wait_for_timeout(10)
        with self._page.expect_request_finished(lambda sent: sent == self._routes[0].request):
            self._routes[0].continue_()
        self._page.unroute(self._address)
        self._page.wait_for_timeout(200)
