"""Sets of real pictures, and the kinds of damage that real copies have.

The photographs and faces are those that scikit-image and scikit-learn ship, and the digits MNIST's.
"""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy import ndimage

PHOTOGRAPHS = [
    "astronaut",
    "chelsea",
    "coffee",
    "hubble_deep_field",
    "immunohistochemistry",
    "rocket",
]
SIGNS = "&%#@?*+=<>{}~$^2347"
STROKES = {
    "A": "094089 2666",
    "B": "0009 006072635404548688796909",
    "C": "81603011030618396988",
    "D": "0009 0040718386784909",
    "E": "80000989 0464",
    "F": "800009 0464",
    "G": "816030110306183969888555",
    "H": "0009 8089 0484",
    "I": "4049",
    "J": "606759392817",
    "K": "0009 700579",
    "L": "101979",
    "M": "0900469099",
    "N": "09008980",
    "O": "30110306183959788683715030",
    "P": "09006082846505",
    "Q": "30110306183959788683715030 5699",
    "R": "09006082846505 4589",
    "S": "715030111334557678593918",
    "T": "0080 4049",
    "U": "0006183959788680",
    "V": "004980",
    "W": "0029437990",
    "X": "0089 8009",
    "Y": "004580 4549",
    "Z": "00800989",
}
"""Each stroke is a run of points, and each point a digit across and a digit down."""


def tiles(count, height=64, width=64):
    """Tiles in colour, in a fixed random order. None overlap, and none is flat."""
    from skimage import data
    from sklearn.datasets import load_sample_images

    whole = [getattr(data, name)() for name in PHOTOGRAPHS] + load_sample_images().images
    whole += [data.stereo_motorcycle()[0], data.retina()] if count > 400 else []
    cut = [
        picture[top : top + height, left : left + width]
        for picture in whole
        for top in range(0, picture.shape[0] - height + 1, height)
        for left in range(0, picture.shape[1] - width + 1, width)
    ]
    cut = np.array(
        [tile for tile in cut if tile.mean(axis=2).std() > (10 if count <= 400 else 2.5)]
    )
    return np.random.default_rng(0).permutation(cut)[:count]


def faces():
    from skimage import data

    return np.rint(data.lfw_subset()[:100] * 255).astype(np.uint8)


def signs(size):
    """Signs in the alphabet's font, as bools."""
    side, pictures = size * 8, []
    for sign in SIGNS:
        canvas, font = Image.new("L", (side, side)), ImageFont.load_default(side * 0.92)
        place = side / 2, side * 0.81
        ImageDraw.Draw(canvas).text(place, sign, 255, font, "ms", stroke_width=side // 40)
        pictures.append(np.asarray(canvas.reduce(8)) > 127)
    return np.array(pictures)


def freehand(letter, rng, side=32):
    """A capital in a shaky hand, of any size, slant, place and pen."""
    scale = rng.uniform(0.5, 0.95) * side / 9 * np.array([rng.uniform(0.7, 1), 1])
    corner, slant = rng.uniform(0, side - 9 * scale), rng.normal(0, 0.06)
    strokes = [np.reshape([*map(int, each)], (-1, 2)) for each in STROKES[letter].split()]
    strokes = [each + rng.normal(0, 0.25, each.shape) for each in strokes]
    return drawn(
        [(each + slant * each[:, ::-1] * [1, 0]) * scale + corner for each in strokes], rng
    )


def drawn(strokes, rng, side=32):
    board, width = Image.new("1", (side, side)), int(rng.integers(2, 4))
    for stroke in strokes:
        ImageDraw.Draw(board).line(stroke.ravel().tolist(), 1, width, "curve")
    return np.asarray(board)


def on_paper(ink):
    """Black ink on white, as a scanner would give it."""
    return np.where(ink, 0, 255).astype(np.uint8)


def tear(picture, rng, share=0.3, colour=None):
    colour = colour or [(255, 255, 255), (245, 235, 205), (160, 160, 160)][rng.integers(3)]
    height, width = picture.shape[:2]
    stretch = rng.uniform(0.75, 1.33)
    rows, columns = round(height * share**0.5 * stretch), round(width * share**0.5 / stretch)
    top, left = rng.integers(height - rows + 1), rng.integers(width - columns + 1)
    torn = picture.copy()
    torn[top : top + rows, left : left + columns] = colour if picture.ndim == 3 else colour[1]
    return torn


def black_half(picture, rng):
    halved = picture.copy()
    halved[len(picture) // 2 :] = 0
    return halved


def scribble(picture, rng):
    image, (height, width) = Image.fromarray(picture), picture.shape[:2]
    turns = [(x, rng.uniform(0, 0.4) + 0.6 * (i % 2)) for i, x in enumerate(np.linspace(0, 1, 5))]
    red = (255, 0, 0) if picture.ndim == 3 else 76
    points = [(x * width, y * height) for x, y in turns]
    ImageDraw.Draw(image).line(points, red, max(1, round(min(height, width) / 16)))
    return np.asarray(image)


def light(picture, rng):
    contrast = rng.uniform(0.5, 0.8)
    shades = (picture / 255) ** rng.uniform(0.7, 1.4)
    return _levels(255 * (contrast * shades + rng.uniform(0, 1 - contrast)))


def grain(picture, rng, deviation=50):
    return _levels(picture + rng.normal(0, deviation, picture.shape))


def specks(picture, rng):
    redrawn = rng.integers(0, 256, picture.shape, np.uint8)
    return np.where(rng.random(picture.shape) < 0.4, redrawn, picture)


def blurred_jpeg(picture, rng):
    blurred = Image.fromarray(picture).filter(ImageFilter.GaussianBlur(min(picture.shape[:2]) / 50))
    blurred.save(file := io.BytesIO(), "jpeg", quality=20)
    return np.asarray(Image.open(file))


def moved(picture, rng, shift=0.08, degrees=0, zoom=0):
    """Shifted in any direction, turned either way, and larger or smaller."""
    heading, turn = rng.uniform(0, 2 * np.pi), np.radians(degrees) * rng.choice([-1, 1])
    sides = np.array(picture.shape[:2])
    matrix = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    matrix /= 1 + zoom * rng.choice([-1, 1])
    centre = (sides - 1) / 2
    offset = centre - matrix @ (centre + shift * sides * [np.sin(heading), np.cos(heading)])
    planes = np.atleast_3d(picture).astype(float).transpose(2, 0, 1)
    planes = [ndimage.affine_transform(p, matrix, offset, order=1, mode="nearest") for p in planes]
    return _levels(np.stack(planes, axis=2)).reshape(picture.shape)


def askew(picture, rng):
    return moved(picture, rng, 0.04, 6, 0.06)


def photographed(picture, rng):
    return grain(light(tear(moved(picture, rng, 0.02, 3, 0.03), rng, 0.1), rng), rng, 8)


DAMAGE = {
    "Tear": tear,
    "Black half": black_half,
    "Scribble": scribble,
    "Light": light,
    "Grain": grain,
    "Specks": specks,
    "Blurred JPEG": blurred_jpeg,
    "Shifted": moved,
    "Askew": askew,
    "Photographed": photographed,
}


def toned(picture, rng, colour=(1, 1, 1)):
    grey = picture @ [0.299, 0.587, 0.114] if picture.ndim == 3 else picture
    return _levels(grey[..., None] * colour if picture.ndim == 3 else grey * np.mean(colour))


def sepia(picture, rng):
    return grain(_levels(30 + 0.85 * toned(picture, rng, (1, 0.85, 0.6))), rng, 3)


def tinted(picture, rng):
    channels = picture.shape[2:]
    return _levels(picture * rng.uniform(0.5, 1, channels) + rng.uniform(0, 50, channels))


def unevenly_lit(picture, rng):
    """Half as bright, or less, far from a lamp."""
    rows, columns = np.meshgrid(*(np.linspace(0, 1, side) for side in picture.shape[1::-1]))
    gain = 1 / (1 + 1.5 * ((rows - rng.random()) ** 2 + (columns - rng.random()) ** 2))
    return grain(_levels((picture.T * gain.T).T), rng, 3)


def flipped(picture, rng):
    return grain(np.flip(picture, rng.integers(2)), rng, 3)


def quarter_turn(picture, rng):
    turned = Image.fromarray(np.rot90(picture, rng.integers(1, 4)))
    return grain(np.asarray(turned.resize(picture.shape[1::-1], Image.BICUBIC)), rng, 3)


def bordered(picture, rng):
    """A black, white or grey frame, or bars on two sides, and then the old size."""
    shares = rng.uniform(0.05, 0.2) * np.array([(1, 1), (1, 0), (0, 1)][rng.integers(3)])
    margins = [(each, each) for each in (shares * picture.shape[:2]).round().astype(int)]
    wider = np.pad(
        picture, [*margins, (0, 0)][: picture.ndim], constant_values=rng.choice([0, 128, 255])
    )
    return np.asarray(Image.fromarray(wider).resize(picture.shape[1::-1], Image.LANCZOS))


def warped(picture, corners):
    """What lies within these four corners, which are shares of the sides, over the whole frame."""
    from skimage import transform

    frame, sides = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]), picture.shape[1::-1]
    view = transform.estimate_transform("projective", frame * sides, corners(frame) * sides)
    return _levels(transform.warp(picture, view, order=3, cval=128, preserve_range=True))


def cropped(picture, rng):
    """To between half and three quarters of each side."""
    share = rng.uniform(0.5, 0.75)
    return warped(picture, lambda frame: frame * share + rng.uniform(0, 1 - share, 2))


def any_turn(picture, rng):
    return np.asarray(Image.fromarray(picture).rotate(rng.uniform(15, 345), Image.BICUBIC))


def screenshot(picture, rng):
    """At 60% of its size, among lines of text."""
    size = np.array(picture.shape[1::-1])
    page = Image.new("RGB" if picture.ndim == 3 else "L", tuple(size), "white")
    for top in range(0, size[1], 14):
        words = "".join(rng.choice(list("abcdefghkmnoprstu    "), size[0] // 5))
        ImageDraw.Draw(page).text((3, top), words, "black")
    smaller = Image.fromarray(picture).resize(tuple(size * 6 // 10), Image.LANCZOS)
    page.paste(smaller, tuple(rng.integers(size * 4 // 10)))
    return np.asarray(page)


def from_aside(picture, rng):
    return light(warped(picture, lambda frame: frame + rng.uniform(-0.2, 0.2, (4, 2))), rng)


LOOKS = {"Grey": toned, "Tinted": tinted, "Sepia": sepia, "Unevenly lit": unevenly_lit}
FRAMES = {"Flipped": flipped, "Quarter turn": quarter_turn, "Bordered": bordered}
VIEWS = {
    "Cropped": cropped,
    "Any turn": any_turn,
    "Screenshot": screenshot,
    "From aside": from_aside,
}
SET_ASIDE = "Scribble", "Blurred JPEG", "Askew", "Sepia", "Quarter turn"
"""The kinds on which no method was chosen."""


def _levels(values):
    return np.rint(values).clip(0, 255).astype(np.uint8)
