"""Tables: columns are kept and matched by name, and their units do not matter."""

import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_wine

import hopfield as hf
from hopfield.memory.kinds import KINDS

PETS = pandas.DataFrame({"height": [20, 60], "weight": [4, 30], "kind": ["cat", "dog"]})
RANDOM = np.random.default_rng(0)
WIDE = pandas.DataFrame(RANDOM.normal(5, 1, (60, 80))).rename(
    columns=lambda at: f"{chr(97 + at // 9)}{chr(97 + at % 9)}"
)
UNITS = 10.0 ** RANDOM.integers(-4, 5, 80)


@pytest.mark.parametrize("model", KINDS.values(), ids=KINDS)
def test_every_memory_keeps_its_columns_and_matches_by_them(model, tmp_path):
    bits = (WIDE[:5] > 5).set_axis(list("vwxyz"))

    def sides(rows):
        return (
            (rows, bits.loc[rows.index].add_prefix("out ")) if model.holds == "pairs" else (rows,)
        )

    memory = model.build(*sides(bits[:3]))
    memory.add(*sides(bits[3:].iloc[:, ::-1]))
    memory.forget(label="v")
    memory.save(tmp_path / "m.npz")
    memory = hf.load(tmp_path / "m.npz")
    assert memory.columns == list(bits)
    assert_array_equal(memory.patterns, bits[1:])
    probes = bits[1:].iloc[:, :5:-1].rename(columns=lambda name: f" {name.upper()}").assign(x="?")
    assert list(memory.recall(probes, rng=0).label) == list("wxyz")
    assert memory.search(probes.iloc[1], k=1).label == "x"
    assert memory.overlaps(states=probes).argmax(axis=1).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "table", [PETS, PETS.set_index("kind"), PETS.convert_dtypes(), PETS.to_dict("list")]
)
def test_labels_come_from_a_column_of_text_or_an_index_of_names(table):
    memory = hf.store(table)
    assert (memory.columns, memory.labels) == (["height", "weight"], ["cat", "dog"])
    memory.add({"kind": "pony", "Weight": 200, "height": 120})
    assert memory.recall({"weight": 29}).states.tolist() == [60, 30]
    assert memory.recall(pandas.Series({"weight": pandas.NA, "height": 110})).label == "pony"


def test_misfits_are_refused_by_name():
    memory = hf.store(PETS)
    with pytest.raises(hf.InputError, match=r"'age'.*none of 'height', 'weight'"):
        memory.recall({"age": 3, "legs": 4})
    with pytest.raises(hf.InputError, match="no column 'weight'"):
        memory.add({"height": 3})
    with pytest.raises(hf.InputError, match="two columns"):
        memory.recall({"height": 3, "Height": 4})
    with pytest.raises(hf.InputError, match=r"row 2: found 'x' .* column 'a'"):
        hf.store({"a": [1, 2, "x"], "b": [1, 2, 3]})


def test_wine_with_its_columns_shuffled():
    wine = load_wine(as_frame=True).frame
    out = hf.store(wine).recall(wine.sample(frac=1, axis=1, random_state=0))
    assert_array_equal(out.states, wine.drop(columns="target"))
    assert_array_equal(out.label, wine["target"])


@pytest.mark.parametrize("options", [{}, {"beta": 0.05}, {"clamp": True}])
def test_units_and_constant_columns_do_not_matter(options):
    random = np.random.default_rng(1)
    noisy, strangers = WIDE[:20] + random.normal(0, 0.3, (20, 80)), WIDE[20:40] * 0
    probes = pandas.concat([noisy, strangers + random.normal(5, 1, (20, 80))])
    probes = probes.mask(random.random(probes.shape) < 0.1)
    metres, other = hf.store(WIDE), hf.store((WIDE * UNITS + 7).assign(constant=1e9))
    converted = (probes * UNITS + 7).assign(constant=3.0)
    first, second = metres.recall(probes, **options), other.recall(converted, **options)
    assert_array_equal(first.match, second.match)
    assert_array_equal(first.nearest, second.nearest)
    assert_allclose(first.states, (second.states[:, :80] - 7) / UNITS, rtol=1e-5)
    assert_allclose(metres.energy(probes, beta=1), other.energy(converted, beta=1))
    assert_allclose(metres.search(probes).distance, other.search(converted).distance)
    if not options:
        assert set(first.match[:20]) == {"stored"}
        assert np.mean(first.match[20:] == "unfamiliar") >= 0.95
        assert_array_equal(second.states[:20], other.patterns[:20])
    if "clamp" in options:
        known = converted.notna().to_numpy()
        assert_array_equal(second.states[known], converted.to_numpy()[known])


def test_a_recorded_run_is_in_the_columns_own_units():
    run = hf.store(PETS).recall({"height": 55.5, "weight": 29}, record=True).trajectory
    assert (run[0].tolist(), run[-1].tolist()) == ([55.5, 29], [60, 30])
    assert hf.store(PETS[:1]).recall({"height": 21}).states.tolist() == [20, 4]


def test_pixels_arrays_and_the_published_network_are_not_scaled():
    digits = load_digits(as_frame=True).data[:50]
    assert hf.store(digits).scale == hf.store(digits.iloc[:, :20]).scale == "none"
    assert hf.store(WIDE.to_numpy()).scale == hf.store(WIDE, beta=1).scale == "none"
    assert hf.store(WIDE, scale="none").scale == "none"
    assert hf.store(WIDE.to_numpy(), scale="columns").scale == "columns"


def test_a_mask_is_matched_by_name():
    memory = hf.store(pandas.DataFrame({"a": [1.0, 5, 9], "b": [10.0, 50, 90], "c": [3.0, 2, 7]}))
    for mask in {"c": False, "b": False, "a": True}, {"a": True}:
        assert memory.recall({"a": 1.5, "b": 11, "c": 3}, clamp=mask).states.tolist() == [
            1.5,
            10,
            3,
        ]
