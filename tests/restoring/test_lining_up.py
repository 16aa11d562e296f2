"""Recall from real damage, through each memory."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageDraw
from scipy import ndimage

import hopfield as hf
from benchmarks import damage_kinds as kinds
from hopfield.memory.kinds import KINDS
from hopfield.restoring.poses import Poses, points_of, sampled

LETTERS, NAMES = hf.letters(32)
SHIFTED = np.roll(LETTERS, (2, -3), axis=(1, 2))
CODES = np.random.default_rng(0).choice([-1, 1], (26, 64))
EVERY_KIND = kinds.DAMAGE | kinds.LOOKS | kinds.FRAMES
OFF = {"align": False, "reject": False}


@pytest.fixture(scope="module")
def photographs():
    return kinds.tiles(130, 40, 56)


def build(name, **options):
    model = KINDS[name]
    return model.build(*(LETTERS, CODES)[: 1 + (model.holds == "pairs")], NAMES, **options)


def test_sampling_is_bilinear():
    picture, turn, shift = np.random.default_rng(0).random((9, 12), np.float32), 0.9 + 0.1j, 0.4j
    points = points_of(9, 12)[2:-2, 2:-2]
    ours = sampled(picture[None, ..., None], Poses(np.array([turn]), np.array([shift])), points)
    moved = (turn * points + shift).ravel()
    naive = ndimage.map_coordinates(picture, [moved.imag + 4, moved.real + 5.5], order=1)
    assert_allclose(ours[0, 0], naive, atol=1e-6)


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_damaged_photographs_come_back(photographs, kind):
    rng = np.random.default_rng(0)
    probes = np.array([EVERY_KIND[kind](picture, rng) for picture in photographs[:20]])
    out = hf.store(photographs[:100]).recall(probes)
    right = out.index == np.arange(20)
    # In so small a picture, a rival can fit the tear better than the pattern fits the rest.
    assert right.mean() >= (0.7 if kind == "Photographed" else 0.9)
    assert "stored" not in out.match[~right]
    assert_array_equal(out.states[right], photographs[:20][right])


@pytest.mark.parametrize("count", [1, 5, 100])
def test_strangers_static_and_blanks_are_turned_away(photographs, count):
    memory = hf.store(photographs[:count])
    assert np.mean(memory.recall(photographs[100:]).match == "stored") <= 0.05
    static = np.random.default_rng(0).integers(256, size=photographs[:10].shape).astype(float)
    static[:4] = np.reshape([0, 128, 255, np.nan], (4, 1, 1, 1))
    assert "stored" not in memory.recall(static).match


@pytest.mark.parametrize("name", ["hopfield", "dense", "modern", "continuous", "bam", "hetero"])
def test_every_memory_lines_up_and_rejects(name):
    memory = build(name)
    out = memory.recall(SHIFTED, rng=0)
    assert list(out.label) == NAMES
    assert {each.shift for each in out.alignment} == {(2, -3)}
    assert_allclose(out.distance, 0, atol=1e-3)
    static = np.random.default_rng(0).random((20, 32, 32)) < 0.5
    assert "stored" not in memory.recall([*static, static[0] * False], rng=0).match
    assert not any(memory.recall(hf.corrupt(LETTERS, 0.05, rng=0), rng=0).alignment)


@pytest.mark.parametrize(
    ("name", "built", "asked"),
    [
        ("hopfield", {"rule": "projection"}, {}),
        ("hopfield", {}, {"update": "graded"}),
        ("dense", {"degree": "exp"}, {}),
        ("dense", {}, {"order": range(1024)}),
        ("modern", {"similarity": "euclidean"}, {}),
        ("modern", {}, {"beta": 10}),
        ("continuous", {"gain": 10}, {}),
        ("bam", {"rule": "projection"}, {}),
        ("hetero", {}, {"update": "async"}),
    ],
)
def test_a_model_from_the_literature_is_left_alone(name, built, asked, tmp_path):
    build(name, **built).save(tmp_path / "memory.npz")
    memory = hf.load(tmp_path / "memory.npz")
    out, plain = (memory.recall(SHIFTED[:6], rng=0, **asked, **off) for off in ({}, OFF))
    assert_array_equal(out.states, plain.states)
    assert_array_equal(out.match, plain.match)
    assert list(memory.recall(SHIFTED[:6], rng=0, align=True, **asked).label) == NAMES[:6]


def test_the_alignment_says_what_was_undone(photographs):
    turned = ndimage.rotate(photographs[3], 5, reshape=False, order=1, mode="nearest")
    probe = ndimage.shift(turned * 0.5 + 40, (-2, 3, 0), order=1, mode="nearest")
    out = hf.store(photographs).recall(probe)
    assert out.index == 3
    assert_allclose([*out.alignment.shift, *out.alignment[1:4]], [-2, 3, 5, 1, 0.5], atol=0.11)
    assert "a shift of 2 up and 3 right, a turn of 5 degrees" in out.verdict()


@pytest.mark.parametrize("name", ["hopfield", "modern", "continuous", "bam"])
def test_a_record_shows_the_probe_and_then_the_probe_as_lined_up(name):
    memory = build(name)
    out = memory.recall(SHIFTED[0], record=True, rng=0)
    assert len(out.trajectory) == out.sweeps + 2
    assert_array_equal(out.trajectory[0] > 0, SHIFTED[0])
    assert (np.ma.filled(out.trajectory[1], 0) > 0).tolist() == LETTERS[0].tolist()
    assert all(len(layer) == len(out.trajectory) for layer in out.layers.values())


def test_a_bam_lines_up_its_outputs_too():
    out = hf.BAM(CODES, LETTERS, NAMES).recall(outputs=SHIFTED, rng=0)
    assert list(out.label) == NAMES


def test_the_result_is_the_same_on_any_number_of_threads():
    memory, probes = build("hopfield"), hf.corrupt(SHIFTED, 0.1, rng=0)
    one, three = (memory.recall(probes, rng=0, threads=threads) for threads in (1, 3))
    assert [out.verdict() for out in one] == [out.verdict() for out in three]
    assert np.mean(one.index == np.arange(26)) > 0.85


def test_a_large_picture_is_searched_through_a_reduced_copy():
    pictures = kinds.tiles(6, 128, 160).repeat(3, axis=1).repeat(3, axis=2)
    probe = kinds.tear(np.roll(pictures[4], 20, axis=1), np.random.default_rng(0), 0.2)
    out = hf.store(pictures).recall(probe)
    assert out.index == 4
    assert_allclose(out.alignment.shift, (0, 20), atol=1)


def test_copies_and_near_copies_are_not_rivals(photographs):
    twins = np.concatenate([photographs[:5], photographs[:1], photographs[:1] ^ 1])
    assert hf.store(twins).recall(np.roll(twins[0], 3, axis=0)).index in (0, 5, 6)


def test_pictures_in_other_units_are_recalled_or_refused(photographs):
    noise = np.random.default_rng(0).normal(0, 0.02, photographs[:10].shape)
    for patterns, probes in [
        (photographs.astype(float), photographs[:10] / 255 + noise),
        (photographs * np.uint16(257), photographs[:10]),
    ]:
        out = hf.store(patterns).recall(probes)
        assert_array_equal(out.index, np.arange(10))


@pytest.mark.parametrize("size", [8, 10, 16])
@pytest.mark.parametrize("model", ["auto", "hopfield", "dense", "modern"])
def test_a_stored_pattern_recalls_as_itself(size, model):
    letters = hf.letters(size)[0]
    memory = hf.store(letters, model=model)
    assert_array_equal(memory.recall(letters, rng=0).states, letters)
    assert memory.stable.all()


def test_every_digit_is_a_fixed_point(mnist):
    assert hf.store(mnist[0] > 127).stable.all()


def test_a_bam_does_not_give_another_pair():
    letters = hf.letters(16)[0]
    sources = np.arange(520) % 26
    probes = hf.corrupt(letters[sources], 0.3, rng=0)
    apart = (probes[:, None] != letters).sum(axis=(2, 3))
    plain = (apart <= apart[np.arange(520), sources, None] + 2).sum(axis=1) == 1
    index = hf.BAM(letters, CODES).recall(probes[plain], rng=0).index
    assert np.mean((index >= 0) & (index != sources[plain])) <= 0.01
    alone = hf.BAM(letters, CODES).recall(probes[plain], rng=0, **OFF).index
    assert np.mean(index == sources[plain]) >= np.mean(alone == sources[plain]) - 0.01
    lightly = hf.BAM(letters, CODES).recall(hf.corrupt(letters[sources], 0.1, rng=0), rng=0)
    assert np.mean(lightly.index == sources) >= 0.93


def test_store_tries_missing_ink():
    rng = np.random.default_rng(0)
    patterns = rng.random((200, 1000)).argsort(axis=1) < 20
    cues = patterns & (patterns.cumsum(axis=1) % 2 == 0)
    assert_array_equal(hf.store(patterns).recall(cues, rng=0).index, np.arange(200))


@pytest.mark.parametrize("binary", [False, True])
def test_search_is_the_naive_ranking(binary):
    rng = np.random.default_rng(0)
    patterns = rng.random((300, 80))
    patterns = (patterns > 0.5) * 1.0 if binary else patterns
    probes = hf.corrupt(patterns[:40], 0.2, 0.3, rng=0)
    squares = np.nanmean((probes[:, None] - patterns) ** 2, axis=2)
    naive = squares if binary else np.sqrt(squares)
    memory = hf.store(patterns, np.arange(300) + 0.5)
    found = memory.search(probes, 4)
    assert_array_equal(found.index, naive.argsort(axis=1, kind="stable")[:, :4])
    assert_allclose(found.distance, np.sort(naive)[:, :4])
    assert_array_equal(found.label, found.index + 0.5)
    assert_allclose(memory.recall(probes, rng=0).distance, found.distance[:, 0])
    assert memory.search(probes[0], 999).index.shape == (300,)


def test_search_lines_up_first(photographs):
    memory, probes = hf.store(photographs), np.roll(photographs[:10], 4, axis=2)
    found = memory.search(probes)
    assert_array_equal(found.index[:, 0], np.arange(10))
    assert (found.distance[:, 0] < memory.search(probes, align=False).distance[:, 0] / 10).all()


def test_manhattan_is_the_naive_update():
    rng = np.random.default_rng(0)
    patterns, probes = rng.random((30, 7)) * 100, rng.random((5, 7)) * 100
    costs = abs(probes[:, None] - patterns).sum(axis=2)
    weights = np.exp(-0.02 * costs)
    memory = hf.ModernHopfield(patterns, similarity="manhattan")
    step = memory.recall(probes, beta=0.02, max_sweeps=1).states
    assert_allclose(step, weights @ patterns / weights.sum(axis=1, keepdims=True))
    assert_allclose(memory.energy(probes, beta=0.02), -np.log(weights.mean(axis=1)) / 0.02)
    assert_array_equal(memory.recall(probes).index, costs.argmin(axis=1))


def pages(count, changing_lines, seed=0):
    """Pages of text, 400 x 300, which differ in their last few lines."""
    rng, drawn = np.random.default_rng(seed), []
    words = lambda: "".join(rng.choice(list("abcdefghkmnopqrstuvwxyz    "), 44))  # noqa: E731
    shared = [words() for _ in range(24 - changing_lines)]
    for _ in range(count):
        page = Image.new("L", (300, 400), 255)
        lines = shared + [words() for _ in range(changing_lines)]
        for number, line in enumerate(lines):
            ImageDraw.Draw(page).text((15, 15 + 15 * number), line, 0, font_size=12)
        drawn.append(page)
    return np.array(drawn)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("changing_lines", [1, 24])
def test_pages_of_text_are_told_apart_by_their_details(binary, changing_lines):
    drawn = pages(9, changing_lines)
    drawn = drawn < 160 if binary else drawn
    memory = hf.store(drawn[:6], model="dense" if binary else "auto")
    for shift in [(1, 1), (3, 2), (7, -5)]:
        assert_array_equal(memory.recall(np.roll(drawn[:6], shift, (1, 2)), rng=0).index, range(6))
    assert "stored" not in memory.recall(drawn[6:], rng=0).match


@pytest.mark.parametrize("scale", [1e-100, 1e100])
def test_lining_up_works_at_any_scale(photographs, scale):
    patterns = photographs[:6] * scale
    assert_array_equal(hf.store(patterns).recall(np.roll(patterns, 3, axis=1)).index, range(6))


@pytest.mark.parametrize("count", [1, 26])
@pytest.mark.parametrize("model", ["hopfield", "dense"])
def test_an_inverse_is_never_taken_for_a_damaged_copy(model, count):
    letters = np.roll(LETTERS, -8, axis=0)[:count]
    out = hf.store(letters, model=model, shape=(32, 32)).recall(~letters, rng=0)
    assert set(out.match) <= {"inverse" if model == "hopfield" else "unfamiliar"}


@pytest.mark.parametrize("grey", [False, True])
def test_signs_in_the_same_font_are_strangers_to_a_modern_memory(grey):
    letters, signs = hf.letters(96)[0], kinds.signs(96)
    letters, signs = (each.reshape(-1, 48, 2, 48, 2).mean(axis=(2, 4)) for each in (letters, signs))
    letters, signs = (235 - 200 * each if grey else each > 0.5 for each in (letters, signs))
    assert np.mean(hf.ModernHopfield(letters).recall(signs).match == "stored") <= 0.06


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("hidden", [0, 0.2])
def test_a_large_textured_picture_with_a_near_copy_and_unknown_cells(hidden):
    rng = np.random.default_rng(0)
    pictures = ndimage.gaussian_filter(rng.normal(size=(4, 200, 200)), (0, 2, 2))
    pictures[1] = pictures[0]
    pictures[1, 80:105, 80:105] *= -1
    probe = hf.corrupt(0.6 * np.roll(pictures[1:2], (2, 3), axis=(1, 2)), hide=hidden, rng=0)[0]
    out = hf.store(pictures).recall(probe)
    assert out.index == 1
    assert out.alignment.contrast == pytest.approx(0.6, abs=0.02)


@pytest.mark.parametrize(("count", "noise"), [(280, 0.2), (150, 0.3), (40, 0.4)])
def test_scattered_noise_is_the_networks_job(count, noise):
    patterns = hf.random_patterns(count, 400, rng=0)
    probes = hf.corrupt(patterns, noise, rng=0)
    rows = hf.Hopfield(patterns).recall(probes, rng=0)
    pictures = hf.Hopfield(patterns, shape=(20, 20)).recall(probes, rng=0)
    assert_array_equal(pictures.states, rows.states)


@pytest.mark.parametrize(("size", "count"), [(16, 26), (24, 18), (24, 26), (32, 26)])
def test_store_loses_no_heavily_noised_letter_to_the_pairwise_network(size, count):
    letters, sources = hf.letters(size)[0][:count], np.arange(1040) % count
    probes = hf.corrupt(letters[sources], 0.3, rng=1)
    nearest = (probes[:, None] != letters).sum(axis=(2, 3)).argmin(axis=1)
    found = hf.store(letters).recall(probes, reject=False, rng=0).index
    assert np.mean(found == sources) >= np.mean(nearest == sources) - 0.01
