"""Reading users' files, beside the bare library calls that read only clean ones."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

import hopfield as hf
from benchmarks import harness
from benchmarks.harness import best_time, duration, table


def report() -> str:
    digits, classes = harness.mnist()
    with tempfile.TemporaryDirectory() as scratch:
        rows = [*_tables(Path(scratch), digits, classes), *_folders(Path(scratch), digits)]
    return (
        table(["Files", "`read_patterns`", "Bare call", "Its time", "Ratio"], rows)
        + "\n\nThe ratio is our time over the bare call's. Both sides run on one thread, on files "
        "in the page cache. `loadtxt` is told the separator and returns floats; "
        "the Pillow loop opens each file in sorted order and stacks the arrays."
    )


def _tables(folder, digits, classes):
    rows = np.column_stack([classes, digits.reshape(len(digits), -1)])
    lines = "".join(",".join(map(str, row)) + "\n" for row in rows[:3000].tolist())
    reals = np.random.default_rng(0).normal(size=(5000, 256))
    path = folder / "table.csv"
    for name, write in [
        ("CSV, 60,000 x 785 grey levels", lambda: path.write_text(lines * 20)),
        ("CSV, 6,000 x 785", lambda: path.write_text(lines * 2)),
        ("CSV, 5,000 x 256 reals", lambda: np.savetxt(path, reals, "%.6f", ",")),
        ("CSV, 200,000 x 8 bits", lambda: np.savetxt(path, _bits(200_000, 8), "%d", ",")),
        ("CSV, 10 x 100 bits", lambda: np.savetxt(path, _bits(10, 100), "%d", ",")),
    ]:
        write()
        yield _row(name, path, "`numpy.loadtxt`", lambda: np.loadtxt(path, delimiter=","))


def _folders(scratch, digits):
    from skimage.data import astronaut

    photo = Image.fromarray(astronaut())
    drawings = [Image.fromarray(np.where(one > 127, 0, 255).astype(np.uint8)) for one in digits]
    scans = [one.resize((512, 512), 0).filter(ImageFilter.BoxBlur(1)) for one in drawings[:100]]
    for number, (name, pictures, suffix) in enumerate(
        [
            ("5,000 grey PNGs, 28 x 28", map(Image.fromarray, digits), "png"),
            ("500 grey PNGs, 28 x 28", map(Image.fromarray, digits[:500]), "png"),
            ("5,000 black-and-white PNGs, 28 x 28", drawings, "png"),
            ("100 colour JPEGs, 512 x 512", map(photo.rotate, range(100)), "jpg"),
            ("100 scanned JPEGs, 512 x 512", [scan.convert("RGB") for scan in scans], "jpg"),
        ]
    ):
        folder = scratch / str(number)
        folder.mkdir()
        for at, picture in enumerate(pictures):
            picture.save(folder / f"{at}.{suffix}")
        yield _row(name, folder, "Pillow loop", lambda at=folder: _pillow_loop(at))


def _bits(count, size):
    return harness.random_patterns(count, size) > 0


def _pillow_loop(folder):
    return np.stack([np.asarray(Image.open(path)) for path in sorted(folder.iterdir())])


def _row(name, path, peer, bare):
    ours, theirs = best_time(lambda: hf.read_patterns(path), budget=1), best_time(bare, budget=1)
    return [name, duration(ours), peer, duration(theirs), f"{ours / theirs:.2f}x"]
