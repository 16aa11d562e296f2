"""The single steps of lining up and judging, each against a naive twin or a known answer."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import hopfield as hf
from hopfield.core.runs import MATCHES, STORED
from hopfield.restoring import alignment, evidence, outlines, poses, verdict
from hopfield.restoring.likelihood import cell_evidence
from hopfield.restoring.shortlist import Thumbnails

TEXTURE = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(48, 48)), 2)
TEXTURE = ((TEXTURE - TEXTURE.min()) / np.ptp(TEXTURE)).astype(np.float32)[..., None]
AS_THEY_ARE = SimpleNamespace(shaded=np.asarray)


@pytest.mark.parametrize(
    ("reject", "expected"),
    [
        (True, "stored stored similar unfamiliar"),
        (0.05, "stored stored unfamiliar unfamiliar"),
        (0.01, "stored unfamiliar unfamiliar unfamiliar"),
    ],
)
def test_verdicts_follow_the_level_and_the_doubt(reject, expected):
    match, doubt = np.full(4, STORED), np.array([0, 0, 0, verdict.CHANCE])
    verdict.give_verdicts(match, doubt, np.array([0.01, 0.05, 0.06, 0]), reject)
    assert MATCHES[match].tolist() == expected.split()


def test_one_near_copy_does_not_swamp_the_strangers():
    assert verdict.Strangers.of(np.array([1.0] * 99 + [1e6])).total == 101


def test_most_patterns_are_sampled_and_their_count_seldom_changes():
    counts = np.arange(1, 5000)
    sampled = np.array([verdict.sampled_count(count) for count in counts.tolist()])
    assert ((0.8 * counts <= sampled) & (sampled <= counts)).all()
    assert len(set(sampled[64:])) < 30


def test_patchiness_is_the_correlation_of_neighbouring_errors():
    errors = ndimage.uniform_filter1d(np.random.default_rng(0).normal(size=10_000), 2)
    steps, correlation = np.diff(errors), np.corrcoef(errors[1:], errors[:-1])[0, 1]
    sums = np.array([len(steps), steps @ steps, 0, 0])
    found = evidence._patchiness.py_func(sums, 1.0, errors.var(), 0.0)
    assert found == pytest.approx((correlation - 0.01) ** 2 * len(steps), rel=0.01)


def test_a_known_pose_is_refined_from_none():
    known = poses.Poses(np.array([1.03 * np.exp(0.04j)]), np.array([1.2 - 0.7j]))
    probe = poses.sampled(TEXTURE[None], known, poses.points_of(48, 48)).reshape(48, 48, 1)
    slopes = poses.slopes_of(0.5 * probe + 0.2), poses.slopes_of(TEXTURE[None])
    found = poses.refined(*slopes, poses.UNMOVED)
    assert_allclose(found.turn, known.turn, atol=0.005)
    assert_allclose(found.shift, known.shift, atol=0.1)


def test_smoothing_is_a_gaussian_over_the_known_cells():
    plane = TEXTURE[..., 0].copy()
    plane[::5, ::3] = np.nan
    total, known = (
        ndimage.gaussian_filter(each, 1.5, mode="constant", truncate=5)
        for each in (np.nan_to_num(plane), 1.0 * ~np.isnan(plane))
    )
    assert_allclose(poses.smoothed(plane, 1.5), total / known, atol=1e-4)


def test_a_reduced_cell_is_the_mean_of_its_known_cells():
    pictures = np.random.default_rng(0).random((2, 100, 100))
    thumbnails = Thumbnails(hf.ModernHopfield(pictures).stored, verdict.Kept())
    pictures[:, ::4, ::3] = np.nan
    naive = np.nanmean(pictures.reshape(2, 50, 2, 50, 2), axis=(2, 4))
    assert_allclose(thumbnails.pooled(pictures)[..., 0], naive)


@pytest.mark.parametrize("way", range(8))
def test_a_flipped_square_is_the_one_seen_through_its_view(way):
    box = np.array([(0, 0), (48, 48)])
    view = outlines.view_between(box, outlines.FLIPS[way], box)
    seen = outlines.seen_through(view, TEXTURE, is_binary=False)
    assert_allclose(seen[..., 0], outlines.flipped(TEXTURE[..., 0])[way])


def test_cells_bear_out_a_relit_pattern_but_not_in_a_tear_nor_for_a_negative():
    cells, bends = TEXTURE.ravel(), poses.bends_at(poses.points_of(48, 48), 48, 48)
    probe = 0.1 + 0.6 * cells * (1 + 0.8 * bends[0])
    probe[:400] = 0.9
    views = np.array([[each, 0 * each] for each in (cells, cells[::-1], 1 - cells)])
    weights = np.ones_like(cells)
    found, intact = cell_evidence(probe, weights, views, bends)
    own, other, negative = found.sum(axis=1)
    assert own > 5 * max(other, negative, 1)
    assert intact[0, :400].mean() < 0.1 < 0.9 < intact[0, 400:].mean()
    assert own > 1.2 * cell_evidence(probe, weights, views, bends[:0])[0][0].sum()


def test_near_copies_are_told_apart_by_their_detail_or_not_at_all():
    first, second, neither = (np.zeros((20, 20, 1)) for _ in range(3))
    first[10:], second[10:], second[:4], neither[10:], neither[:2] = 1, 1, 1, 1, 1
    copies = {0: first, 1: second, 2: second + 0.01}
    told = [alignment._told_apart(each, copies, AS_THEY_ARE) for each in (first, second, neither)]
    assert [list(each) for each in told] == [[0], [1, 2], []]


@pytest.mark.parametrize("is_binary", [False, True])
def test_a_tear_is_marked_and_scattered_noise_is_not(is_binary):
    rng, pattern = np.random.default_rng(0), np.zeros((40, 40, 1))
    noisy = rng.random(pattern.shape) < 0.1 if is_binary else rng.uniform(-0.2, 0.2, pattern.shape)
    assert alignment._mark_damage(noisy * 1.0, pattern, AS_THEY_ARE, is_binary) == 0
    torn = pattern.copy()
    torn[:10] = 1
    expected = torn == 1
    assert alignment._mark_damage(torn, pattern, AS_THEY_ARE, is_binary) == 0.25
    assert_array_equal(np.isnan(torn), expected)
