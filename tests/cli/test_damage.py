"""Real damage and strangers, from the shell."""

import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import hopfield as hf
from hopfield.cli.demo import postcard, worn

CARDS = np.array([postcard(seed) for seed in range(6)])
LETTERS, NAMES = hf.letters(32)
STRANGER = LETTERS[23]


@pytest.fixture
def album(tmp_path):
    """Five postcards in m.npz; in `in`, a worn one, and a stranger as a larger JPEG."""
    hf.ModernHopfield(CARDS[:5], ["a", "b", "c", "d\x1b[2J", "e"]).save(tmp_path / "m.npz")
    (tmp_path / "in").mkdir()
    Image.fromarray(worn(CARDS[3])).save(tmp_path / "in" / "1.png")
    Image.fromarray(CARDS[5]).resize((144, 144)).save(tmp_path / "in" / "2.jpg")


def objects(done):
    return [json.loads(line, parse_constant=pytest.fail) for line in done.stdout.splitlines()]


def test_a_copy_is_restored_and_a_stranger_is_written_as_it_came(cli, album, tmp_path):
    done = cli("recall", "m.npz", "in", "-o", "out")
    copy, stranger = done.stdout.splitlines()
    assert copy.startswith(r"1.png: d\x1b[2J, after undoing a shift of 4 down and 6 right")
    assert "(distance " in copy
    assert stranger.startswith("2.jpg: unfamiliar")
    assert "1 unfamiliar probe as it came" in done.stderr
    assert_array_equal(Image.open(tmp_path / "out" / "1.png"), CARDS[3])
    assert (tmp_path / "out" / "2.jpg").read_bytes() == (tmp_path / "in" / "2.jpg").read_bytes()
    (tmp_path / "out" / "2.jpg").write_text("mine")
    assert "--force" in cli("recall", "m.npz", "in", "-o", "out", ok=False).stderr


def test_json_tells_what_was_undone_and_why_not(cli, album):
    copy, stranger = objects(cli("recall", "m.npz", "in", "--json", "--trace"))
    assert copy["alignment"]["shift"] == pytest.approx([4, 6], abs=0.5)
    assert (copy["reason"], stranger["alignment"], stranger["label"]) == (None, None, None)
    assert stranger["reason"]
    assert stranger["distance"] > copy["distance"]
    plain = objects(cli("recall", "m.npz", "in", "--json", "--no-align", "--no-reject"))
    assert [(run["match"], run["alignment"]) for run in plain] == [("stored", None)] * 2


def test_json_has_no_nan(cli, album):
    (run,) = objects(cli("recall", "m.npz", "in/1.png", "--hide", 1, "--json", "--trace"))
    assert run["distance"] is None


def test_a_trace_starts_from_the_probe_as_lined_up(cli, tmp_path):
    net, probe = hf.Hopfield(LETTERS, NAMES), np.roll(LETTERS[0], 3, axis=1)
    net.save(tmp_path / "m.npz")
    hf.write_patterns(tmp_path / "a.png", probe)
    lines = cli("recall", "m.npz", "a.png", "--trace", "--seed", 0).stdout.splitlines()
    assert lines[0].startswith("lined up, outside the descent: undid a shift of 3 right")
    energy = net.recall(probe, record=True, rng=0).energies[1]
    assert [float(cell) for cell in lines[2].split()] == pytest.approx([0, energy], rel=1e-5)


@pytest.mark.parametrize("kind", [hf.Hopfield, hf.DenseMemory, hf.ModernHopfield])
def test_a_stranger_among_rows_keeps_its_cells(cli, tmp_path, kind):
    kind(LETTERS[:5] * 2 - 1).save(tmp_path / "m.npz")
    probes = np.array([LETTERS[0], STRANGER])
    np.save(tmp_path / "x.npy", probes * 2 - 1)
    hf.write_patterns(tmp_path / "x.tif", probes)
    for name in ("x.npy", "x.tif"):
        assert "as it came" in cli("recall", "m.npz", name, "-o", f"o{name}", "--seed", 0).stderr
        assert_array_equal(hf.read_patterns(tmp_path / f"o{name}").values > 0, probes)


def test_a_state_that_is_no_stored_pattern_is_written_with_a_notice(cli, tmp_path):
    patterns = hf.random_patterns(3, 200, rng=0)
    hf.Hopfield(patterns, rule="hebb").save(tmp_path / "m.npz")
    np.save(tmp_path / "x.npy", [patterns[0], -patterns[1], np.sign(patterns.sum(axis=0))])
    np.save(tmp_path / "stored.npy", patterns)
    assert "2 probes ended on no stored" in cli("recall", "m.npz", "x.npy", "-o", "o.npy").stderr
    assert_array_equal(np.load(tmp_path / "o.npy"), np.load(tmp_path / "x.npy"))
    assert "no stored" not in cli("recall", "m.npz", "stored.npy", "-o", "o.npy").stderr


def test_a_slash_makes_a_folder_of_any_name(cli, tmp_path):
    hf.HeteroMemory(LETTERS[:2], LETTERS[2:4], ["a", "b"]).save(tmp_path / "m.npz")
    cli("info", "m.npz", "--patterns", "in.1/")
    cli("recall", "m.npz", "in.1", "-o", "out.1/")
    assert sorted(path.name for path in (tmp_path / "out.1").iterdir()) == ["a.png", "b.png"]


def test_a_stranger_gets_no_pair_s_output(cli, tmp_path):
    hf.HeteroMemory(LETTERS[:4], np.eye(4, dtype=bool)).save(tmp_path / "m.npz")
    np.save(tmp_path / "x.npy", [LETTERS[1], STRANGER])
    assert "unknown cells" in cli("recall", "m.npz", "x.npy", "-o", "o.npy", "--seed", 0).stderr
    assert_array_equal(np.load(tmp_path / "o.npy"), [[0, 1, 0, 0], [np.nan] * 4])


@pytest.mark.parametrize("name", ["mask.png", "large.jpg", "mask.npy", "small.csv"])
def test_a_mask_marks_the_unknown_cells(cli, album, tmp_path, name):
    side = {"large.jpg": 192, "small.csv": 12}.get(name, 96)
    marks = np.zeros((side, side), np.uint8)
    marks[side // 3 :] = 1
    if name.endswith(".npy"):
        np.save(tmp_path / name, marks)
    elif name.endswith(".csv"):
        np.savetxt(tmp_path / name, marks, "%d", ",")
    else:
        Image.fromarray(255 * marks).save(tmp_path / name)
    Image.fromarray(np.vstack([CARDS[0, :32], CARDS[1, 32:]])).save(tmp_path / "x.png")
    done = cli("recall", "m.npz", "x.png", "--mask", name, "--json", "-o", "o.png")
    assert [(run["label"], run["distance"]) for run in objects(done)] == [("a", 0)]
    assert "66.7%" in done.stderr
    assert_array_equal(Image.open(tmp_path / "o.png"), CARDS[0])


@pytest.mark.parametrize(
    ("levels", "more", "fix"),
    [
        (255 * np.eye(40, 96), [], "those proportions"),
        (np.full((96, 96), 255), [], "no cell is known"),
        (np.full((96, 96), 128), [], "black and white"),
        (255 * np.eye(96), ["-o", "mask.png"], "input"),
    ],
)
def test_a_bad_mask_names_its_fix(cli, album, tmp_path, levels, more, fix):
    Image.fromarray(levels.astype(np.uint8)).save(tmp_path / "mask.png")
    assert fix in cli("recall", "m.npz", "in/1.png", "--mask", "mask.png", *more, ok=False).stderr


def test_the_modern_network_s_settings(cli, tmp_path):
    hf.write_patterns(tmp_path / "cards", CARDS)
    settings = {"beta": 0.5, "similarity": "manhattan", "separation": "sparsemax"}
    cli("store", "cards", "-o", "m.npz", *(f"--{name}={each}" for name, each in settings.items()))
    assert hf.load(tmp_path / "m.npz").settings.items() >= settings.items()
    (run,) = objects(cli("recall", "m.npz", "cards/1.png", "--beta", 2, "--json"))
    assert (run["beta"], run["index"]) == (2, 0)


def test_add_refuses_to_lose_depth(cli, tmp_path):
    greys = CARDS[..., 1]
    hf.ModernHopfield(greys[:2]).save(tmp_path / "m.npz")
    Image.fromarray(greys[2] * np.uint16(256)).save(tmp_path / "deep.png")
    Image.fromarray(greys[2] * np.uint16(257)).save(tmp_path / "widened.png")
    assert "deep.png: has 16 bits" in cli("add", "m.npz", "deep.png", ok=False).stderr
    cli("add", "m.npz", "widened.png")
    assert_array_equal(hf.load(tmp_path / "m.npz").patterns, greys[:3])


@pytest.mark.parametrize(
    ("cell", "flags"), [("", []), ("0", ["--zero", "unknown"]), ("9", ["--mask", "mask.csv"])]
)
def test_a_new_row_keeps_its_known_cells_and_its_label(cli, tmp_path, cell, flags):
    (tmp_path / "pets.csv").write_text("height,weight,class\n20,4,cat\n60,30,dog\n")
    (tmp_path / "mask.csv").write_text("height,weight\n0,1\n")
    (tmp_path / "x.csv").write_text(f"height,weight,class\n55,{cell},wolf\n5500,3000,whale\n")
    cli("store", "pets.csv", "-o", "m.npz")
    done = cli("recall", "m.npz", "x.csv", "-o", "o.csv", *flags)
    assert "2 probes: 1 similar, 1 unfamiliar" in done.stderr
    assert (tmp_path / "o.csv").read_text().split()[1:] == ["55,30,wolf", "5500,3000,whale"]


def test_a_similar_picture_is_replaced_unless_strict(cli, tmp_path):
    hf.Hopfield(LETTERS[:17], NAMES[:17]).save(tmp_path / "m.npz")
    hf.write_patterns(tmp_path / "r.png", LETTERS[17])
    for flags, line, written in ([], "similar to P", 15), (["--strict"], "unfamiliar", 17):
        done = cli("recall", "m.npz", "r.png", "-o", f"{written}.png", "--seed", 0, *flags)
        assert done.stdout.startswith(f"r.png: {line}")
        assert ("--no-reject" in done.stdout) == bool(flags)
        assert_array_equal(
            hf.read_patterns(tmp_path / f"{written}.png").values[0], LETTERS[written]
        )
