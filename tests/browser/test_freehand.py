"""Letters drawn on the board come back, at any size and place.

The strokes are scripted, in a box from 0 to 8 each way, and each point is moved a little at random.
"""

import itertools

import numpy as np
import pytest
from using import press, recall, stroke

STROKES = {
    "A": "80 04 88, 52 56",
    "B": "80 00 05 17 36 44 40, 44 58 78 85 80",
    "C": "18 05 03 11 30 50 71 83 85 78",
    "D": "80 00 04 27 48 67 84 80",
    "E": "08 00 80 88, 40 46",
    "F": "08 00 80, 40 46",
    "G": "17 05 03 11 30 50 71 83 85 78 48 45",
    "H": "00 80, 08 88, 40 48",
    "I": "04 84",
    "J": "07 67 85 83 61",
    "K": "00 80, 07 50, 33 88",
    "L": "00 80 88",
    "M": "80 00 74 08 88",
    "N": "80 00 88 08",
    "O": "04 11 30 50 71 84 77 58 38 17 04",
    "P": "80 00 05 18 38 55 50",
    "Q": "04 11 30 50 71 74 67 48 38 17 04, 55 88",
    "R": "80 00 05 17 37 45 40, 44 88",
    "S": "17 05 03 11 31 44 57 77 85 83 70",
    "T": "00 08, 04 84",
    "U": "00 50 71 84 77 58 08",
    "V": "00 84 08",
    "W": "00 82 14 86 08",
    "X": "00 88, 08 80",
    "Y": "00 44 08, 44 84",
    "Z": "00 08 80 88",
}
# The least and the most rows between a letter's top and its bottom, and what draws it.
HANDS = {
    "small": (14, 17, "mouse"),
    "as stored": (18, 24, "mouse"),
    "filling the board": (28, 30, "mouse"),
    "by keyboard": (14, 28, "keys"),
}


def lines_of(letter, least, most, random):
    height = random.integers(least, most + 1)
    sides = np.array(
        [height, min(height * random.uniform(0.7, 1) * (1.2 if letter in "MW" else 1), 30)]
    )
    corner = random.uniform(0, 31 - sides)
    for line in STROKES[letter].split(","):
        points = np.array([list(point) for point in line.split()], float) / 8
        points += random.normal(0, 0.02, points.shape)
        yield (corner + points * sides).round().clip(0, 31).astype(int)


class Keyboard:
    """The board's cursor, which goes along a line a cell at a time."""

    def __init__(self, page):
        self._page, self._place = page, np.array([16, 12])

    def draw(self, first, *others):
        self._page.locator("#board").focus()
        self._go_to(first)
        self._page.keyboard.down("Shift")
        for place in others:
            self._go_to(place)
        self._page.keyboard.up("Shift")

    def _go_to(self, end):
        path = np.linspace(self._place, end, abs(end - self._place).max() + 1).round()
        for here, there in itertools.pairwise(path):
            for step, keys in zip(there - here, [("Up", "Down"), ("Left", "Right")], strict=True):
                if step:
                    self._page.keyboard.press(f"Arrow{keys[int(step > 0)]}")
        self._place = end


@pytest.mark.parametrize("hand", HANDS)
def test_nine_letters_in_ten_come_back(page, hand):
    (least, most, tool), random, missed = HANDS[hand], np.random.default_rng(0), {}
    draw = Keyboard(page).draw if tool == "keys" else lambda *places: stroke(page, *places)
    for letter in STROKES:
        press(page, "Clear")
        for places in lines_of(letter, least, most, random):
            draw(*places)
        recall(page)
        headline = page.locator("#headline").inner_text()
        if headline not in (f"Recalled {letter}", f"Similar to {letter}"):
            missed[letter] = headline
    assert len(missed) <= 0.1 * len(STROKES), missed
