"""Image files and folders of them."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageFilter
from skimage import data

import hopfield as hf
from hopfield.files.images.resizing import resized_ink

INK = np.kron([[1, 1, 1, 0], [1, 0, 0, 0], [1, 1, 0, 0]], np.ones((22, 22))) > 0


def picture(ink=0, paper=255, dtype=np.uint8):
    return Image.fromarray(np.array([paper, ink], dtype)[INK * 1])


def read(image, path, binarize=False, **options):
    image.save(path, **options)
    return hf.read_patterns(path, binarize=binarize).values[0]


def png(width, height, depth, colour_type, rows):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = struct.pack(">2I5B", width, height, depth, colour_type, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )


@pytest.mark.parametrize(
    ("image", "name", "options"),
    [
        *((picture().convert("1"), f"a.{suffix}", {}) for suffix in ("png", "pbm", "bmp", "tif")),
        (picture(90, 110), "a.png", {}),
        (picture(1000, 60000, np.uint16), "a.png", {}),
        (picture((0, 0, 200), (255, 255, 0)), "a.png", {}),
        (picture((0, 0, 200), (255, 255, 0)).quantize(2), "a.gif", {}),
        (picture((0, 0, 0, 255), (0, 0, 0, 0)), "a.png", {}),
        (picture(50, 0), "a.png", {"transparency": 0}),
        (picture(), "a.jpg", {"format": "PNG"}),
        *(
            (picture().convert("1"), "a.tif", {"compression": name})
            for name in ("group4", "tiff_lzw", "packbits")
        ),
        (picture((0, 0, 200), (255, 255, 0)).quantize(2), "a.tif", {}),
        (picture((0, 0, 200), (255, 255, 0)).convert("CMYK"), "a.tif", {}),
    ],
)
def test_ink_is_on(tmp_path, image, name, options):
    np.testing.assert_array_equal(read(image, tmp_path / name, **options), INK)


@pytest.mark.parametrize(
    ("image", "name", "options"),
    [
        (picture(), "a.jpg", {"quality": 30}),
        (picture((20, 20, 120), (250, 245, 225)), "a.jpg", {}),
        (picture().convert("RGB"), "a.tif", {"compression": "jpeg"}),
    ],
)
def test_a_jpeg_of_a_drawing_is_ink_on_request(tmp_path, image, name, options):
    np.testing.assert_array_equal(read(image, tmp_path / name, True, **options), INK)


def test_a_scan_keeps_its_levels_unless_ink_is_asked_for(tmp_path):
    page = np.asarray(picture(40, 225).filter(ImageFilter.GaussianBlur(1))) - np.linspace(0, 25, 88)
    grainy = np.random.default_rng(0).normal(page, 6).clip(0, 255).astype(np.uint8)
    np.testing.assert_array_equal(read(Image.fromarray(grainy), tmp_path / "scan.png"), grainy)
    values = read(Image.fromarray(grainy), tmp_path / "scan.png", binarize=True)
    assert values.dtype == bool and (values != INK).mean() < 0.01


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif"])
def test_exif_turns_a_picture_upright(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    lying = picture().transpose(Image.Transpose.ROTATE_90)
    np.testing.assert_array_equal(read(lying, tmp_path / name, True, exif=exif), INK)


def test_levels_and_colours_lose_nothing(tmp_path, mnist):
    deep = np.random.default_rng(0).integers(2**16, size=(5, 4), dtype=np.uint16)
    three = np.array([[0, 128, 255]] * 3, np.uint8)
    photos = [data.camera()[::4, ::4], data.coins()[::2, ::2], data.astronaut()[::8, ::8]]
    for levels in (deep, three, *photos, *mnist[0][:30], *(255 - mnist[0][:30])):
        np.testing.assert_array_equal(read(Image.fromarray(levels), tmp_path / "a.png"), levels)


@pytest.mark.parametrize(("colour_type", "channels"), [(2, 3), (6, 4), (4, 2)])
def test_16_bit_colour_keeps_its_low_bytes(saved, colour_type, channels):
    levels = np.random.default_rng(0).integers(2**16, size=(3, 4, channels)).astype(">u2")
    colours = 1 if channels == 2 else 3
    levels[..., colours:] = 65535
    path = saved(png(4, 3, 16, colour_type, [row.tobytes() for row in levels]), "deep.png")
    np.testing.assert_array_equal(hf.read_patterns(path).values[0], levels[..., :colours].squeeze())


def test_folder_in_natural_order_naming_what_it_skips(tmp_path, caplog):
    for name in ("10.png", "2.png", "B.png", "a2.png", "a.png", ".hidden.png"):
        picture().save(tmp_path / name)
    (tmp_path / "notes.txt").write_text("1 0 1")
    (tmp_path / "more").mkdir()
    assert hf.read_patterns(tmp_path).labels == ["2", "10", "a", "a2", "B"]
    assert "notes.txt" in caplog.text and "more" in caplog.text and "hidden" not in caplog.text


def test_one_photograph_keeps_the_whole_folder_in_colour(tmp_path):
    picture().save(tmp_path / "a.png")
    Image.fromarray(data.astronaut()[:66, :88]).save(tmp_path / "b.png")
    values = hf.read_patterns(tmp_path).values
    np.testing.assert_array_equal(values[0], np.asarray(picture().convert("RGB")))
    np.testing.assert_array_equal(hf.read_patterns(tmp_path, binarize=True).values[0], INK)


def test_a_blank_page_is_a_drawing_and_a_swatch_is_not(tmp_path):
    assert not read(Image.new("L", (88, 66), 255), tmp_path / "blank.png").any()
    assert read(Image.new("RGB", (3, 3), (9, 99, 9)), tmp_path / "swatch.png").shape == (3, 3, 3)


def test_mixed_sizes_need_resize(tmp_path):
    picture().save(tmp_path / "large.png")
    picture().resize((8, 6), Image.Resampling.NEAREST).save(tmp_path / "small.png")
    with pytest.raises(hf.InputError, match=r"large.png is 66 x 88, .*small.png is 6 x 8.*resize="):
        hf.read_patterns(tmp_path)
    np.testing.assert_array_equal(
        hf.read_patterns(tmp_path, resize=(3, 4)).values, [INK[::22, ::22]] * 2
    )


def test_a_picture_that_is_made_small_keeps_its_thin_lines(tmp_path):
    page = np.full((200, 200), 255, np.uint8)
    page[:, 104] = 0
    Image.fromarray(page).save(tmp_path / "a.png")
    (ink,) = hf.read_patterns(tmp_path / "a.png", resize=(10, 10)).values
    assert ink.sum(axis=0).tolist() == [0] * 5 + [10] + [0] * 4


@pytest.mark.parametrize("side", [9000, 12_000, 2**30])
def test_a_huge_claim_is_refused(saved, side):
    with pytest.raises(hf.LimitError, match=r"huge\.png"):
        hf.read_patterns(saved(png(side, side, 8, 0, [b"0"]), "huge.png"))


def test_a_faulty_colour_profile_is_passed_over_in_silence(tmp_path):
    picture().resize((4, 3), 0).save(tmp_path / "a.png", icc_profile=b"junk" * 50)
    script = "import hopfield as hf; hf.read_patterns('a.png')"
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")


def test_a_cut_picture_is_an_error_even_in_a_folder(tmp_path):
    Image.fromarray(data.camera()).save(tmp_path / "a.png")
    (tmp_path / "b.png").write_bytes((tmp_path / "a.png").read_bytes()[:5000])
    with pytest.raises(hf.InputError, match=r"b\.png: the picture is damaged"):
        hf.read_patterns(tmp_path)


DEEP = np.random.default_rng(0).integers(2**16, size=(5, 6, 3), dtype=np.uint16)
GREY = DEEP[..., 0]


@pytest.mark.parametrize(
    ("held", "options", "levels"),
    [
        (DEEP, {"photometric": "rgb", "compression": "lzw", "byteorder": ">"}, DEEP),
        (np.moveaxis(DEEP, 2, 0), {"photometric": "rgb", "planarconfig": "separate"}, DEEP),
        (~GREY, {"photometric": "miniswhite"}, GREY),
        (GREY.astype(np.int8), {}, GREY.astype(np.int8)),
        (GREY / 7, {}, GREY / 7),
        (np.dstack([GREY, GREY | 65535]), {"extrasamples": ["unassalpha"]}, GREY),
    ],
)
def test_tiff_keeps_its_levels(tmp_path, held, options, levels):
    tifffile.imwrite(tmp_path / "a.tif", held, **options)
    np.testing.assert_array_equal(hf.read_patterns(tmp_path / "a.tif").values, [levels])


@pytest.mark.parametrize("turn", range(1, 9))
def test_tiff_turns_as_png_does(tmp_path, turn):
    exif = Image.Exif()
    exif[0x0112] = turn
    tifffile.imwrite(tmp_path / "a.tif", GREY, extratags=[(0x0112, "H", 1, turn)])
    upright = read(Image.fromarray(GREY), tmp_path / "a.png", exif=exif)
    np.testing.assert_array_equal(hf.read_patterns(tmp_path / "a.tif").values, [upright])


@pytest.mark.parametrize("suffix", ["png", "webp", "gif", "tif", "pbm"])
def test_every_frame_is_a_pattern_and_is_written_back(tmp_path, suffix):
    frames, path = [INK, INK[::-1], ~INK], tmp_path / f"a.{suffix}"
    first, *others = images = [Image.fromarray(~frame).convert("L") for frame in frames]
    with path.open("w+b") as file:
        for image in images if suffix == "pbm" else []:
            image.convert("1").save(file, "PPM")
        if suffix != "pbm":
            first.save(file, save_all=True, append_images=others, lossless=True)
    found = hf.read_patterns(path)
    np.testing.assert_array_equal(found.values, frames)
    written = hf.write_patterns(tmp_path / "out", found.values, like=found)
    np.testing.assert_array_equal(hf.read_patterns(written).values, frames)


@pytest.mark.parametrize(
    ("contents", "values"),
    [
        (b"P1 # P1\n3 1\n101\nP1 3 1 0 1 # x\n1", [[[1, 0, 1]], [[0, 1, 1]]]),
        (b"P2\r\n3 1\r\n15\r\n0 1 15\r\n", [[[0, 17, 255]]]),
        (b"P6 6 5 65535\n" + DEEP.astype(">u2").tobytes(), [DEEP]),
    ],
)
def test_netpbm(saved, contents, values):
    np.testing.assert_array_equal(hf.read_patterns(saved(contents, "a.pnm")).values, values)


@pytest.mark.parametrize("name", ["b.png", "b.heic"])
def test_a_folder_of_pictures_never_falls_back_on_other_files(saved, tmp_path, name):
    saved("1 0 1|0 1 1", "notes.txt")
    saved(b"\0\1\2", name)
    with pytest.raises(hf.InputError, match=f"{name}: cannot be read as a picture"):
        hf.read_patterns(tmp_path)


@pytest.mark.parametrize("ink", [0, 255])
def test_thin_lines_survive_beside_solid_ink(tmp_path, ink):
    page = np.full((200, 200), 255 - ink, np.uint8)
    page[:, 104] = page[20:80, 40:100] = ink
    Image.fromarray(page).save(tmp_path / "a.png")
    (small,) = hf.read_patterns(tmp_path / "a.png", resize=(10, 10)).values ^ bool(ink)
    assert small.sum(axis=0).tolist() == [0, 0, 3, 3, 3, 10, 0, 0, 0, 0]


@pytest.mark.parametrize("scale", [2, 4, 12])
@pytest.mark.parametrize("share", [0.01, 0.05, 0.2])
def test_specks_are_no_thin_lines(scale, share):
    letter = hf.letters(32)[0][0] > 0
    large = letter.repeat(scale, 0).repeat(scale, 1)
    specks = np.random.default_rng(0).random(large.shape) < share
    allowed = 0.01 if scale > 2 else 0.01 + share
    assert (resized_ink(large ^ specks, (32, 32)) != letter).mean() < allowed


def test_a_tiff_that_has_lost_its_last_page_is_an_error(saved, tmp_path):
    (path,) = hf.write_patterns(tmp_path / "a.tif", [INK, ~INK])
    with tifffile.TiffFile(path) as whole:
        end = whole.pages[1].offset
    with pytest.raises(hf.InputError, match="damaged"):
        hf.read_patterns(saved(path.read_bytes()[:end], "b.tif"))


@pytest.mark.parametrize("mode", ["LA", "RGBA"])
def test_a_white_drawing_on_a_transparent_ground_is_ink(tmp_path, mode):
    ink = hf.letters(16)[0][0]
    levels = np.dstack([np.full(ink.shape, 255), 255 * ink]).astype(np.uint8)
    Image.fromarray(levels).convert(mode).save(tmp_path / "a.png")
    assert np.array_equal(hf.read_patterns(tmp_path / "a.png").values[0], ink)
