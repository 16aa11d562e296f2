"""Opening a memory file, and downloading it with or without edits."""

import numpy as np
import pytest

import hopfield as hf
from benchmarks.harness import random_patterns
from hopfield.memory.contents import contents_of

SIGNS = random_patterns(4, 60).reshape(4, 6, 10)
GREYS = np.random.default_rng(0).normal(size=(4, 6, 10))
LABELS = [2**60 + 1, 1.0, None, "<b>x</b>"]

MEMORIES = {
    "default": lambda x=SIGNS, y=LABELS: hf.Hopfield(x > 0, y),
    "every setting": lambda x=SIGNS, y=LABELS: hf.Hopfield(
        (x > 0) * np.uint8(255),
        y,
        rule=hf.rules.Hebb(scale="none"),
        units="binary",
        tie="up",
        thresholds=np.arange(60),
        external_input=0.5,
    ),
    "covariance": lambda x=SIGNS, y=LABELS: hf.Hopfield(x, y, rule="covariance", thresholds=0.1),
    "trained": lambda x=SIGNS, y=LABELS: hf.Hopfield(x, y, rule=hf.rules.Margin(tolerance=0.2)),
    "flat": lambda x=SIGNS, y=LABELS: hf.Hopfield(x.reshape(len(x), -1), y),
    "continuous": lambda x=SIGNS, y=LABELS: hf.ContinuousHopfield(
        x, y, rule="hebb", activation="logistic", tau=2.0, external_input=0.25
    ),
    "dense": lambda x=SIGNS, y=LABELS: hf.DenseMemory(x, y, degree=3),
    "default dense": lambda x=SIGNS, y=LABELS: hf.DenseMemory(x, y),
    "published dense": lambda x=SIGNS, y=LABELS: hf.DenseMemory(x, y, degree="exp"),
    "default continuous": lambda x=SIGNS, y=LABELS: hf.ContinuousHopfield(x, y),
    "default modern": lambda x=SIGNS, y=LABELS: hf.ModernHopfield(x, y),
    "published modern": lambda x=SIGNS, y=LABELS: hf.ModernHopfield(x, y, separation="softmax"),
    "modern": lambda x=SIGNS, y=LABELS: hf.ModernHopfield(x, y, beta=2.0, similarity="dot"),
}


def assert_same(got, expected):
    assert repr(got.labels) == repr(expected.labels)
    np.testing.assert_equal(*(contents_of(each.kind, each.snapshot) for each in (got, expected)))
    assert got.count == 0 or got.patterns.dtype == expected.patterns.dtype


@pytest.mark.parametrize("make", MEMORIES.values(), ids=MEMORIES)
def test_a_download_loses_nothing(opened, tmp_path, make):
    page = opened(make())
    given = (tmp_path / "given.npz").read_bytes()
    assert_same(page.download(), make())

    drawn = np.where(GREYS[0] > 0, 1, -1).astype(np.int8)
    edited = page.download(patterns=[0, 1, 3, page.picture(drawn)], names=[None, None, "", "new"])
    assert_same(edited, make(np.array([*SIGNS[[0, 1, 3]], drawn]), [*LABELS[:2], None, "new"]))
    assert (tmp_path / "given.npz").read_bytes() == given
    assert_same(page.download(), make())


def test_the_download_has_the_chosen_model_and_rule(alphabet):
    assert alphabet.download(rule="storkey").settings["rule"] == "storkey"
    dense = alphabet.download(model="dense", patterns=[25, 0])
    assert (dense.model, dense.labels) == ("dense", ["Z", "A"])


@pytest.mark.parametrize("model", ["hopfield", "dense", "modern", "continuous", "sequence"])
def test_columns_keep_their_names_under_any_model(opened, model):
    names = [f"trait {at}" for at in range(60)]
    page = opened(hf.Hopfield(dict(zip(names, SIGNS.reshape(4, 60).T, strict=True))))
    assert page.download(model=model, patterns=[2, 0]).columns == names


@pytest.mark.parametrize("scale", [None, "none"])
def test_measurements_keep_their_scale(opened, scale):
    table = {"age": [3.0, 40.0, 71.0], "pay": [0.0, 52_000.0, 18_000.0]}
    shorter = {name: column[1:] for name, column in table.items()}
    edited = opened(hf.ModernHopfield(table, scale=scale)).download(patterns=[1, 2])
    assert_same(edited, hf.ModernHopfield(shorter, scale=scale))


@pytest.mark.parametrize("shape", [(6, 10), (4, 5, 3), (60,)])
def test_real_values_stay_exact_though_the_page_shows_255_levels(opened, shape):
    page = opened(hf.ModernHopfield(vectors := GREYS.reshape(4, *shape)))
    assert list(page.opening["models"]) == ["modern"]
    assert page.ask("recall")["result"]["nearest"] == 0
    assert np.array_equal(page.download(patterns=[3, 1]).patterns, vectors[[3, 1]])


def test_a_users_rule_can_be_renamed_but_not_learned_again(opened):
    net = hf.Hopfield(SIGNS, rule=lambda x: x.T @ x)
    page = opened(net)
    renamed = page.download(names=list("abcd"))
    assert renamed.labels == list("abcd")
    assert np.array_equal(renamed.weights, net.weights)
    assert "pick another rule" in page.refusal("network", patterns=[0, 1])
    assert page.ask("network", patterns=[0, 1], rule="hebb")["stable"] == [True, True]


def test_a_network_from_weights_opens_and_takes_no_patterns(opened):
    net = hf.Hopfield.from_weights([[0, 1], [1, 0]], thresholds=[0.5, 0.5], units="binary")
    page = opened(net)
    assert page.ask("recall", probe=page.picture([1, 1]))["result"]["status"] == "fixed_point"
    assert_same(page.download(), net)
    assert "at most 0" in page.refusal("network", patterns=[page.picture([1, 1])])


def test_work_on_one_memory_is_not_filed_under_another(opened):
    keys = [opened(hf.Hopfield(patterns)).opening["key"] for patterns in (SIGNS, SIGNS, -SIGNS)]
    assert keys[0] == keys[1] != keys[2]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: hf.BAM(SIGNS, SIGNS[::-1]), "cannot show a BAM"),
        (lambda: hf.Hopfield(random_patterns(2, 16385)), "up to 16,384 cells"),
        (lambda: hf.DenseMemory(random_patterns(1001, 64)), "up to 1,000 patterns"),
        (lambda: hf.DenseMemory(random_patterns(129, 16384)), "up to 128 patterns"),
    ],
)
def test_what_the_page_cannot_show_is_refused(opened, make, reason):
    with pytest.raises(hf.InputError, match=rf"given\.npz: .*{reason}.*hopfield recall"):
        opened(make())


@pytest.mark.parametrize("rule", ["default", "hebb"])
def test_sequences_keep_their_frames_through_edits_and_play_on(opened, rule):
    frames = hf.random_patterns(7, (16, 16), rng=0)
    page = opened(hf.SequenceMemory([frames[:3], frames[3:6]], cyclic=True))
    work = {"patterns": [0, 2, 3, 4, 5, page.picture(frames[6])], "rule": rule}
    edited = page.download(**work)
    assert edited.cyclic
    np.testing.assert_equal(edited.sequences, [frames[[0, 2]], frames[3:]])
    film = page.ask("recall", probe=page.picture(frames[4]), **work)
    assert film["frames"] == [page.picture(frames[at]) for at in (4, 5, 6, 3, 4)]
    assert film["energies"] is None
    assert page.ask("network", **work)["has_weights"] == (rule == "hebb")
