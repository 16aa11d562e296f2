"""Image files and folders of them."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageFilter
from skimage import data

import hopfield as hf
from hopfield.files.reading import read_picture

INK = np.kron([[1, 1, 1, 0], [1, 0, 0, 0], [1, 1, 0, 0]], np.ones((22, 22))) > 0


def picture(ink=0, paper=255, dtype=np.uint8):
    return Image.fromarray(np.array([paper, ink], dtype)[INK * 1])


def read(image, path, **options):
    image.save(path, **options)
    return hf.read_patterns(path).values[0]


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
        (picture(), "a.jpg", {"quality": 30}),
        (picture((20, 20, 120), (250, 245, 225)), "a.jpg", {}),
    ],
)
def test_ink_is_on(tmp_path, image, name, options):
    np.testing.assert_array_equal(read(image, tmp_path / name, **options), INK)


def test_a_scan_is_black_and_white(tmp_path):
    page = np.asarray(picture(40, 225).filter(ImageFilter.GaussianBlur(1))) - np.linspace(0, 25, 88)
    grainy = np.random.default_rng(0).normal(page, 6).clip(0, 255).astype(np.uint8)
    values = read(Image.fromarray(grainy), tmp_path / "scan.png")
    assert values.dtype == bool and (values != INK).mean() < 0.01


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif"])
def test_exif_turns_a_picture_upright(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    lying = picture().transpose(Image.Transpose.ROTATE_90)
    np.testing.assert_array_equal(read(lying, tmp_path / name, exif=exif), INK)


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


def test_a_dropped_picture_keeps_its_thin_lines():
    file, page = io.BytesIO(), np.full((200, 200), 255, np.uint8)
    page[:, 104] = 0
    Image.fromarray(page).save(file, "PNG")
    assert read_picture(file.getvalue(), (10, 10)).sum(axis=0).tolist() == [0] * 5 + [10] + [0] * 4


@pytest.mark.parametrize("side", [9000, 12_000, 2**30])
def test_a_huge_claim_is_refused(saved, side):
    with pytest.raises(hf.LimitError, match=r"huge\.png"):
        hf.read_patterns(saved(png(side, side, 8, 0, [b"0"]), "huge.png"))


def test_a_cut_picture_is_an_error_even_in_a_folder(tmp_path):
    Image.fromarray(data.camera()).save(tmp_path / "a.png")
    (tmp_path / "b.png").write_bytes((tmp_path / "a.png").read_bytes()[:5000])
    with pytest.raises(hf.InputError, match=r"b\.png: the picture is damaged"):
        hf.read_patterns(tmp_path)
