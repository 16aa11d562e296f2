"""The sequence memory against naive twins, and with what users bring."""

import pickle
from pathlib import Path

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import hopfield as hf
from benchmarks.harness import random_patterns
from benchmarks.sequences import exact_share

LETTERS, NAMES = hf.letters(24)
WORDS = st.lists(st.text("ABC", min_size=1, max_size=7), min_size=1, max_size=3)


def frames_of(word):
    return LETTERS[[NAMES.index(letter) for letter in word]]


def film_of(*words, **options):
    return hf.SequenceMemory(list(map(frames_of, words)), list(map(list, words)), **options)


def spelled(out):
    return "".join(out.labels)


def naive_futures(words, clip, cyclic, steps):
    """What follows each place at which the clip ends."""
    futures = set()
    for word in words:
        text = word * 100 if cyclic else word + word[-1] * 100
        for end in range(len(clip), len(text) // 2 if cyclic else len(word) + 1):
            if text[end - len(clip) : end] == clip:
                futures.add(text[end : end + steps])
    return futures


@given(words=WORDS, cyclic=st.booleans(), end=st.integers(1, 7), length=st.integers(1, 4))
def test_the_default_plays_what_followed_the_clip(words, cyclic, end, length):
    clip = words[-1][:end][-length:]
    out = film_of(*words, cyclic=cyclic).recall(frames_of(clip), 20, clip=True)
    futures = naive_futures(words, clip, cyclic, 20)
    assert spelled(out) in futures
    assert out.ambiguous == (len(futures) > 1)
    assert_array_equal(out.frames, frames_of(spelled(out)))


@given(
    seed=st.integers(0, 2**32),
    size=st.integers(3, 140),
    lengths=st.lists(st.integers(2, 9), min_size=1, max_size=3),
    cyclic=st.booleans(),
)
def test_hebbs_rule_is_the_textbooks_network(seed, size, lengths, cyclic):
    parts = [random_patterns(count, size, seed + at) for at, count in enumerate(lengths)]
    weights = sum(
        np.outer(part[(t + 1) % len(part)], part[t].astype(int))
        for part in parts
        for t in range(len(part) - (not cyclic))
    )
    film = hf.SequenceMemory(parts, rule=hf.rules.Hebb("none"), cyclic=cyclic, shape=size)
    assert_array_equal(film.weights, weights)
    states = random_patterns(5, size, seed)
    out = film.recall(states, 6)
    for step in range(6):
        fields = states @ weights.T
        states = np.where(fields == 0, states, np.sign(fields))
        assert_array_equal(out.frames[:, step], states)
        same = (states[:, None] == film.patterns).all(axis=2)
        found = out.indices[:, step]
        assert_array_equal(np.where(found < 0, ~same.any(axis=1), same[range(5), found]), True)


def test_hebbs_sums_do_not_overflow():
    frames = np.tile(random_patterns(2, 1024), (100, 1))
    out = hf.SequenceMemory(frames, rule="hebb", cyclic=True).recall(frames[0], 4)
    assert_array_equal(out.frames, frames[1:5])
    assert out.indices.tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("load", "low", "high"), [(0.02, 1, 1), (0.22, 0.92, 0.97), (0.33, -1, 0.2)]
)
def test_hebbs_run_is_judged_by_the_frame_that_was_due(load, low, high):
    frames = random_patterns(round(2000 * load), 2000)
    out = hf.SequenceMemory(frames, rule="hebb", cyclic=True).recall(frames[3], 100)
    assert low <= out.overlap <= high
    assert_allclose(out.overlap, (out.frames[-1] * frames[103 % len(frames)]).mean())
    assert (out.match, out.status) == ("stored" if low == 1 else "spurious", "limit")


def test_it_replays_150_digits_from_any_one_with_noise(mnist):
    assert exact_share(mnist[0][:150] > 127, runs=600) >= 0.98


def test_a_frame_that_occurs_twice_needs_the_one_before():
    film = film_of("ABCBD")
    assert film.recall(LETTERS[1]).ambiguous
    assert spelled(film.recall(LETTERS[0])) == "BCBD"
    clips = hf.corrupt(np.stack([frames_of("AB"), frames_of("CB"), frames_of("XB")]), 0.1, rng=0)
    out = film.recall(clips, 1, clip=True)
    assert (out.index.tolist(), out.ambiguous.tolist()) == ([1, 3, 1], [False, False, True])


def test_a_frame_may_repeat_at_once():
    film = film_of("XAAB")
    assert spelled(film.recall(frames_of("X")[0])) == "AAB"
    assert spelled(film.recall(frames_of("AA"), clip=True)) == "B"


def test_a_sequence_stays_on_its_last_frame():
    film = film_of("ABC", "DE")
    out = film.recall(frames_of("ACD"), 3)
    assert out.indices.tolist() == [[1, 2, 2], [2, 2, 2], [4, 4, 4]]
    assert (out.length.tolist(), out.sequence.tolist()) == ([2, 0, 1], [0, 0, 1])
    assert film.recall(LETTERS[2]).frames.shape == (0, 24, 24)
    assert out[1].verdict() == "C, which ends its sequence"


def test_a_damaged_cue_is_lined_up_and_a_stranger_plays_nothing():
    film = film_of("ABCDE")
    out = film.recall(np.roll(LETTERS[1], 3, axis=1))
    assert (spelled(out), out.alignment.shift) == ("CDE", (0, 3))
    out = film.recall(hf.random_patterns(1, (24, 24), rng=0)[0], 2)
    assert (out.match, out.indices.tolist(), out.length) == ("unfamiliar", [-1, -1], 0)
    assert not out.frames.any()


def test_adding_starts_a_sequence_unless_it_is_one_frame():
    film = film_of("AB")
    film.add(frames_of("CD"), "second")
    film.add(LETTERS[4], "second")
    film.add(frames_of("FG"), extend=True)
    assert [len(frames) for frames in film.sequences] == [2, 5]
    film.forget(label="second")
    film.forget([0, 1])
    assert_array_equal(film.sequences, [frames_of("FG")])


@pytest.mark.parametrize("rule", [None, "hebb"])
def test_its_order_is_saved(rule, tmp_path):
    film = film_of("AB", "CDE", rule=rule, cyclic=True)
    film.save(tmp_path / "film.npz")
    loaded = hf.load(tmp_path / "film.npz")
    assert repr(loaded) == repr(film)
    assert_array_equal(loaded.recall(LETTERS[:5], 4).frames, film.recall(LETTERS[:5], 4).frames)


@pytest.mark.parametrize(
    ("frames", "options", "lengths", "shape"),
    [
        (list(LETTERS[:3]), {}, [3], (24, 24)),
        ([LETTERS[:3], LETTERS[3:6]], {}, [3, 3], (24, 24)),
        (np.stack([LETTERS[:3], LETTERS[3:6]]), {"shape": (24, 24)}, [3, 3], (24, 24)),
        ([random_patterns(5, 100), random_patterns(5, 100, 1)], {}, [5, 5], (100,)),
        ([random_patterns(5, 6), random_patterns(4, 6, 1)], {}, [5, 4], (6,)),
        ([[1, 0, 1], [0, 1, 1]], {}, [2], (3,)),
    ],
)
def test_a_list_may_hold_frames_or_sequences(frames, options, lengths, shape):
    film = hf.SequenceMemory(frames, **options)
    assert ([len(part) for part in film.sequences], film.shape) == (lengths, shape)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hf.SequenceMemory([]), "no frames"),
        (lambda: hf.SequenceMemory(LETTERS * 0.7), "binarize="),
        (lambda: hf.SequenceMemory(LETTERS, rule="storkey"), "hebb"),
        (lambda: hf.SequenceMemory([LETTERS, LETTERS[:, :9]]), "one shape"),
        (lambda: hf.SequenceMemory([random_patterns(10, 30)] * 2), "shape="),
        (lambda: film_of("AB").recall(LETTERS[0], 0), "steps="),
        (lambda: film_of("AB").recall(LETTERS[:2, :9], clip=True), "no clip"),
        (lambda: film_of("AB", rule="hebb").recall(LETTERS[:2], clip=True), "one frame at a time"),
        (lambda: film_of("AB").energy(LETTERS[0]), "no energy"),
    ],
)
def test_bad_input_names_the_fix(call, message):
    with pytest.raises(hf.InputError, match=message):
        call()


@pytest.mark.parametrize("rule", [None, "hebb"])
def test_too_many_steps_are_refused_at_once(rule):
    with pytest.raises(hf.LimitError, match="steps="):
        _ = film_of("AB", rule=rule).recall(LETTERS[0], 10**10).frames


def test_a_saved_memory_opens():
    film = hf.load(Path(__file__).parents[1] / "saved" / "format-2" / "several-sequences.npz")
    assert film.settings == {
        "rule": "default",
        "align": True,
        "reject": True,
        "cyclic": True,
        "shape": (3,),
    }
    assert [part.tolist() for part in film.sequences] == [[[1, 1, 0], [0, 1, 1]], [[1, 0, 1]]]
    assert film.recall([0, 1, 1], 2).labels.tolist() == ["a", "b"]


def test_the_rows_of_a_table_keep_their_names():
    film = hf.SequenceMemory(pandas.DataFrame({"red": [1, 0, 0], "green": [0, 0, 1]}))
    assert film.recall({"green": 0, "red": 1}).frames.tolist() == [[0, 0], [0, 1]]


def test_the_experiments_find_hebbs_capacity():
    run = hf.experiments.capacity(600, [0.15, 0.4], model="sequence", trials=3, max_sweeps=50)
    assert run.table["retrieved"].tolist() == [1, 0]


def test_check_advises_the_default_for_frames_that_are_alike():
    assert not hf.check(film_of("ABCBD")).overloaded
    advice = hf.check(film_of("ABCDEF", rule="hebb")).advice
    assert "hf.SequenceMemory" in advice[-1]


def test_the_commands_store_and_play_gifs_and_folders(cli, tmp_path):
    pictures = [Image.fromarray(np.uint8(~frame) * 200 + 20) for frame in frames_of("ABCBD")]
    pictures[0].save(tmp_path / "word.gif", save_all=True, append_images=pictures[1:])
    (tmp_path / "takes").mkdir()
    for folder, word in {"2": "HIJ", "10": "MN"}.items():
        hf.write_patterns(tmp_path / "takes" / folder, frames_of(word), list(word))
    hf.write_patterns(tmp_path / "cue", frames_of("CB"), ["1", "2"])
    assert "in 2 sequences" in cli("store", "takes", "--cyclic", "-o", "m.npz").stdout
    assert "10 frames of 24 x 24 in 3 sequences" in cli("add", "m.npz", "word.gif").stdout
    said = cli("recall", "m.npz", "cue", "--clip", "--steps", 2, "-o", "next").stdout
    assert said == "2.png: word, then 2 frames -> #9, #5\n"
    assert_array_equal(hf.read_patterns(tmp_path / "next").values, frames_of("DA"))
    cli("recall", "m.npz", "takes/2/H.png", "--steps", 41, "--gif", "played.gif")
    with Image.open(tmp_path / "played.gif") as played:
        assert played.n_frames == 42


def test_a_pickle_keeps_only_the_frames_that_it_plays_and_each_of_them_once():
    frames = hf.random_patterns(400, 256, rng=0)
    out = hf.SequenceMemory(frames, range(400)).recall(frames[100:])
    again = pickle.loads(packed := pickle.dumps(out))
    assert len(packed) < 2e6 and len(again._kept[1]) == 299
    for part in 298, slice(200, 210):
        assert_array_equal(again[part].frames, out[part].frames)
        assert_array_equal(again[part].labels, out[part].labels)
