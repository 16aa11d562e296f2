"""The main paths again in Firefox, which Playwright drives only in a build of its own."""

# ruff: noqa: RUF001  (the page writes a true minus sign)

import shutil

import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait
from using import LETTERS

import hopfield as hf

FIREFOX, DRIVER = shutil.which("firefox"), shutil.which("geckodriver")
pytestmark = pytest.mark.skipif(not (FIREFOX and DRIVER), reason="needs firefox and geckodriver")

# The next request to a route waits for `release()`, or fails.
INTERCEPT = """const [route, fails] = arguments, real = fetch;
window.fetch = async (address, options) => {
    if (!address.includes(route)) return real(address, options);
    window.fetch = real;
    if (fails) throw new TypeError("NetworkError");
    await new Promise((resolve) => (window.release = resolve));
    return real(address, options);
};"""

# WebDriver cannot drag from the desktop, so the file is chosen from the disk and then dropped.
FILE_FIELD = """const input = Object.assign(document.createElement("input"), { type: "file" });
input.onchange = () => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(input.files[0]);
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
};
return document.body.appendChild(input);"""


class Firefox(webdriver.Firefox):
    def part(self, selector):
        return self.find_element("css selector", selector)

    def press(self, *selectors):
        for selector in selectors:
            self.part(selector).click()

    def shows(self, selector, text):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        WebDriverWait(self, 60, 0.1).until(
            lambda _: text in self.execute_script(script, selector), f"no {text!r} in {selector}"
        )

    def drop(self, path):
        self.execute_script(FILE_FIELD).send_keys(str(path))


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    with Firefox(options, webdriver.FirefoxService(DRIVER)) as driver:
        driver.set_window_size(1280, 900)
        yield driver


@pytest.fixture
def page(firefox, alphabet):
    firefox.get(alphabet)
    firefox.shows("#stability", "stable")
    firefox.execute_script("window.confirm = () => true")
    firefox.press("#reset")
    firefox.shows("#headline", "Ready to recall")
    return firefox


def test_a_drawing_is_recalled_undone_and_kept(page):
    page.press("#clear")
    pen = ActionChains(page, duration=0).move_to_element_with_offset(page.part("#board"), -95, -130)
    pen.click_and_hold().move_by_offset(95, 260).move_by_offset(95, -260).release().perform()
    page.press("#play")
    page.shows("#headline", "Similar to V")
    page.press("#undo", "#store button", "#reset")
    page.refresh()
    page.shows("#stability", "26 of 26")
    page.press("#undo")
    page.shows("#stability", "27 of 27")


def test_undo_leaves_another_tabs_pattern(page):
    first, address = page.current_window_handle, page.current_url
    page.press("#remove")
    page.switch_to.new_window("tab")
    page.get(address)
    page.shows("#stability", "25 of 25")
    page.press("#store button")
    page.shows("#stability", "26 of 26")
    page.close()
    page.switch_to.window(first)
    page.press("#undo")
    page.shows("#stability", "27 of 27")


def test_slow_and_failing_requests(page):
    page.execute_script(INTERCEPT, "noise", False)
    ActionChains(page).send_keys("p", Keys.END, Keys.ENTER, "nr").perform()
    page.shows("#headline", "Working")
    page.execute_script("release()")
    page.shows("#headline", " Z")
    page.execute_script(INTERCEPT, "recall", True)
    page.press("#play")
    page.shows("#headline", "No answer")
    page.press("#step", "#play")
    page.shows("#headline", " Z")


def test_files_are_dropped(page, tmp_path):
    Image.fromarray(~LETTERS[10]).resize((128, 128)).save(path := tmp_path / "kay.png")
    page.drop(path)
    page.shows("#overlap .reading", "1.00 with K")
    hf.Hopfield(LETTERS[:2]).save(path := tmp_path / "two.npz")
    page.drop(path)
    page.shows("#summary", "two · 2 patterns")


def test_three_units_are_worked_by_hand(page):
    page.press("#open", "#examples a")
    page.shows("#states", "+++")
    Select(page.part("#scale")).select_by_value("none")
    page.shows("#numbers", "−2")
    page.shows("#moves", "−6")
    page.press("[aria-label='+++'] text", "[aria-label='Update unit 1'] text")
    page.shows("#sums", "= −4, so unit 1 turns off")
    page.press("#redo")
    page.shows("#notice", "nothing to redo")
