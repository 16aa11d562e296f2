"""What the page is shown agrees with the library, and with the formulas."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy import sparse

import hopfield as hf
from benchmarks.harness import random_patterns
from hopfield.dynamics.plan import UPDATES
from hopfield.patterns.samples import letters
from hopfield.playground.bounds import MAX_SWEEPS
from hopfield.playground.frames import MAX_FRAMES

SIGNS = letters()[0].reshape(26, -1) * 2 - 1


def test_the_first_click_recalls_a_damaged_letter(alphabet):
    film = alphabet.ask("recall")
    assert film["frames"][0] == alphabet.opening["probe"] != alphabet.picture(SIGNS[0])
    assert film["frames"][-1] == alphabet.picture(SIGNS[0])
    assert (film["result"]["match"], film["result"]["nearest"]) == ("stored", 0)


@pytest.mark.parametrize(
    ("model", "rule", "stable"),
    [
        ("hopfield", "default", 26),
        ("hopfield", "hebb", 0),
        ("dense", None, 26),
        ("modern", None, 26),
    ],
)
def test_hebbs_rule_fails_on_the_alphabet_and_the_others_do_not(alphabet, model, rule, stable):
    assert sum(alphabet.ask("network", model=model, rule=rule)["stable"]) == stable


@pytest.mark.parametrize("rule", hf.rules.RULES)
@pytest.mark.parametrize("kind", [hf.Hopfield, hf.ContinuousHopfield])
def test_each_rule_is_the_librarys(alphabet, kind, rule):
    stable = alphabet.ask("network", model=kind.kind.name, rule=rule)["stable"]
    assert stable == kind(SIGNS, rule=rule).stable.tolist()


@pytest.mark.parametrize("update", UPDATES)
def test_each_frame_has_its_own_energy_and_overlaps(alphabet, update):
    probe = alphabet.cells(alphabet.opening["probe"]).astype(int)
    probe[-300:] = 0
    film = alphabet.ask("recall", rule="hebb", update=update, probe=alphabet.picture(probe))
    states = np.nan_to_num([alphabet.cells(frame) for frame in film["frames"]])
    weights = (SIGNS.T @ SIGNS - 26 * np.eye(1024)) / 1024
    assert np.array_equal(states[0], probe)
    assert states[-1].all()
    assert len(states) <= MAX_FRAMES
    assert film["energies"] == pytest.approx(-np.vecdot(states @ weights, states) / 2)
    assert film["overlaps"] == pytest.approx(states @ SIGNS.T / 1024, abs=6e-4)


@pytest.mark.parametrize("model", ["dense", "modern"])
def test_the_other_models_complete_half_a_letter(alphabet, model):
    probe = alphabet.picture(np.where(np.arange(1024) < 512, SIGNS[22], 0))
    film = alphabet.ask("recall", model=model, probe=probe)
    assert (film["frames"][0], film["frames"][-1]) == (probe, alphabet.picture(SIGNS[22]))
    assert film["overlaps"][-1][22] == 1
    assert alphabet.ask("measure", model=model, probe=probe)["frames"] == [probe]
    assert "no weights" in alphabet.refusal("matrix", model=model)


@pytest.mark.parametrize("activation", ["tanh", "logistic"])
def test_continuous_units_fade_into_a_letter(opened, activation):
    page = opened(hf.ContinuousHopfield(letters()[0], activation=activation))
    film = page.ask("recall")
    states = np.array([page.cells(frame) for frame in film["frames"]])
    assert film["frames"][0] == page.opening["probe"]
    assert (abs(states) < 0.5).any()
    assert np.array_equal(np.sign(states[-1]), SIGNS[0])
    assert film["result"]["status"] == "fixed_point"
    assert film["overlaps"][-1][0] == pytest.approx((states[-1] * SIGNS[0]).mean(), abs=0.01)
    assert page.ask("matrix")["side"] == 1024


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_a_photograph_keeps_its_shades_in_a_memory_of_photographs(opened, mode):
    shape = (6, 10, 3) if mode == "RGB" else (6, 10)
    photographs = np.random.default_rng(0).integers(20, 230, (2, *shape), np.uint8)
    page = opened(hf.ModernHopfield(photographs))
    Image.fromarray(photographs[1]).save(file := io.BytesIO(), "PNG")
    cells = page.upload("picture", file.getvalue()).json()["cells"]
    assert cells == page.opening["patterns"][1]["cells"]


@pytest.mark.parametrize("model", ["hopfield", "continuous", "dense", "modern", "sequence"])
@pytest.mark.parametrize("align", [False, True])
@pytest.mark.parametrize("cell", [0, -1, 1], ids=["hidden", "blank", "full"])
def test_a_board_that_says_nothing_is_still_answered_in_valid_json(alphabet, model, align, cell):
    for route in "measure", "recall":
        film = alphabet.ask(route, model=model, align=align, probe=alphabet.picture([cell] * 1024))
        assert np.isfinite(film["energies"] or 0).all()
        assert np.isfinite(film["overlaps"]).all()


def test_units_that_take_turns_flip_one_a_frame(alphabet):
    probe = SIGNS[2] * np.where(np.arange(1024) % 100, 1, -1)
    film = alphabet.ask("recall", update="async", probe=alphabet.picture(probe))
    states = np.array([alphabet.cells(frame) for frame in film["frames"]])
    assert np.count_nonzero(np.diff(states, axis=0), axis=1).tolist() == [1] * 11


def test_a_probe_is_measured_without_moving(alphabet):
    still = alphabet.ask("measure", probe=alphabet.picture(-SIGNS[3]))
    assert still["overlaps"][0][3] == -1
    assert still["energies"] == pytest.approx([hf.Hopfield(SIGNS).energy(-SIGNS[3])])


@pytest.mark.parametrize(
    "make", [hf.Hopfield, hf.DenseMemory, lambda x: hf.Hopfield(x, rule="hebb")]
)
def test_the_temperature_runs_from_holding_a_pattern_to_melting_it(opened, make):
    page = opened(make(patterns := random_patterns(3, 1024)))
    hottest, probe = page.ask("network")["hottest"], page.picture(patterns[0])
    cold, hot = (page.ask("recall", probe=probe, temperature=t) for t in (hottest / 40, hottest))
    assert cold["overlaps"][-1][0] > 0.95
    assert hot["overlaps"][-1][0] < 0.6


def test_a_network_that_never_settles_is_stopped(opened):
    page = opened(hf.Hopfield.from_weights(-np.eye(4)))
    film = page.ask("recall")
    assert (film["result"]["status"], film["sweeps"][-1]) == ("limit", MAX_SWEEPS)
    assert film["overlaps"] is None
    assert page.ask("recall", update="sync")["result"]["status"] == "cycle"


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_weights_are_shown_as_to_by_from(opened, form):
    weights = np.array([[0, 2, -4], [1, 0, 0], [0, 3, 0]])
    page = opened(hf.Hopfield.from_weights(form(weights)))
    for shown, true in (page.ask("matrix"), weights), (page.ask("unit", unit=1), weights[:, 1]):
        assert page.cells(shown["levels"]) * shown["reach"] == pytest.approx(true.ravel(), abs=0.02)


def test_a_large_matrix_is_sampled_across_the_picture(opened):
    patterns = random_patterns(3, 128 * 128)
    page = opened(hf.Hopfield(patterns, rule="hebb", shape=(128, 128)))
    shown = page.ask("matrix")
    sample = patterns[:, :: shown["stride"]]
    true = (sample.T @ sample) / 3 - np.eye(shown["side"])
    assert shown["stride"] % 2 == 1
    assert page.cells(shown["levels"]) * shown["reach"] == pytest.approx(true.ravel(), abs=0.01)


def test_noise_flips_its_share_even_of_a_blank_board_in_0_and_255(opened):
    page = opened(hf.Hopfield(letters(10)[0][:3] * np.uint8(255)))
    noisy = page.ask("noise", probe=page.picture(np.full(100, -1)), share=0.3)
    assert np.count_nonzero(page.cells(noisy["cells"]) == 1) == 30


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_dark_ink_in_an_image_becomes_on(alphabet, kind):
    paper = Image.fromarray(~letters()[0][10]).convert("RGB").resize((256, 256), 0)
    paper.save(file := io.BytesIO(), kind)
    cells = alphabet.upload("picture", file.getvalue()).json()["cells"]
    assert np.array_equal(alphabet.cells(cells), SIGNS[10])


def test_a_wide_drawing_keeps_its_proportions(alphabet):
    paper = np.ones((100, 400), bool)
    paper[:, 150:250] = False
    Image.fromarray(paper).save(file := io.BytesIO(), "PNG")
    cells = alphabet.cells(alphabet.upload("picture", file.getvalue()).json()["cells"])
    assert np.array_equal(cells.reshape(32, 32) > 0, np.pad(np.ones((8, 8), bool), 12))


def test_the_modern_model_keeps_a_photographs_shades_among_letters(alphabet):
    photograph = np.random.default_rng(0).integers(0, 256, (32, 32), np.uint8)
    Image.fromarray(photograph).save(file := io.BytesIO(), "PNG")
    cells = alphabet.upload("picture", file.getvalue(), model="modern").json()["cells"]
    work = {"model": "modern", "patterns": [0, 1, cells]}
    noisy = alphabet.ask("noise", probe=cells, share=0.2, **work)["cells"]
    assert alphabet.ask("recall", probe=noisy, **work)["frames"][-1] == cells
    levels = alphabet.download(**work).patterns
    assert np.array_equal(levels[:2], 255 * ~letters()[0][:2])
    assert levels[2] == pytest.approx(photograph.astype(int), abs=1)
    assert alphabet.download(patterns=[0, 1, cells]).patterns.dtype == bool


def test_a_seed_gives_the_same_film_again(alphabet):
    films = [alphabet.ask("recall", update="async", seed=seed)["frames"] for seed in (1, 1, 2)]
    assert films[0] == films[1] != films[2]


def test_a_tie_names_the_rival_and_not_a_copy(opened):
    page = opened(hf.Hopfield([[1, 1, 1, 1, 1, 1]] * 2 + [[1, 1, 1, -1, -1, -1]], rule="hebb"))
    result = page.ask("recall", probe=page.picture([1, 1, 1, 0, 0, 0]))["result"]
    assert (result["nearest"], result["rival"]) == (0, 2)


@pytest.mark.parametrize(
    "work",
    [{}, {"update": "async"}, *({"model": name} for name in ("dense", "modern", "continuous"))],
)
def test_lining_up_is_a_runs_first_step(alphabet, work):
    probe = alphabet.picture(np.roll(SIGNS[17].reshape(32, 32), 4, axis=1))
    film = alphabet.ask("recall", probe=probe, align=True, **work)
    assert film["frames"][0] == probe
    assert film["sweeps"][:2] == [0, 0]
    assert film["overlaps"][1][17] > 0.8 > film["overlaps"][0][17]
    assert (film["result"]["nearest"], film["result"]["undone"]) == (17, "a shift of 4 right")
    assert alphabet.ask("recall", probe=probe, align=False, **work)["result"]["undone"] is None
