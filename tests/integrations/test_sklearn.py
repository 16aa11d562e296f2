"""The scikit-learn estimators."""

from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.impute import KNNImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import hopfield as hf
from benchmarks import tables
from benchmarks.harness import random_patterns
from hopfield.integrations.sklearn import HopfieldClassifier, HopfieldDenoiser, HopfieldImputer

ESTIMATORS = [HopfieldDenoiser(), HopfieldDenoiser("auto"), HopfieldImputer(), HopfieldClassifier()]
ESTIMATORS += [HopfieldImputer(add_indicator=True)]
KINDS = ["modern", "dense", "hopfield", "continuous"]
nan = np.nan


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_each_passes_scikit_learns_checks(estimator):
    results = estimator_checks.check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30


@pytest.mark.parametrize("model", ["modern", "dense", "hopfield"])
def test_the_denoiser_restores_noisy_and_incomplete_rows(model):
    rows = random_patterns(8, 200)
    denoiser = HopfieldDenoiser(model, random_state=0).fit(rows)
    assert denoiser.memory_.model == model
    assert np.array_equal(denoiser.transform(hf.corrupt(rows, 0.1, 0.3, rng=0)), rows)


def test_the_denoiser_fills_in_its_own_incomplete_rows_in_a_pipeline():
    rows = [[1, 10], [5, 50], [4.5, np.nan]]
    pipeline = make_pipeline(StandardScaler(), HopfieldDenoiser(clamp=True))
    filled = pipeline[0].inverse_transform(pipeline.fit_transform(rows))
    assert filled[2] == pytest.approx([4.5, 50])


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_each_keeps_and_checks_the_names_of_columns(estimator):
    name = type(estimator).__name__
    estimator_checks.check_dataframe_column_names_consistency(name, estimator)
    if hasattr(estimator, "transform"):
        estimator_checks.check_transformer_get_feature_names_out_pandas(name, estimator)
        estimator_checks.check_set_output_transform_pandas(name, estimator)
        estimator_checks.check_global_output_transform_pandas(name, estimator)


@pytest.mark.parametrize("dtype", [np.uint8, int, np.float32, float])
@pytest.mark.parametrize("options", [None, {"beta": 0.01}])
@pytest.mark.parametrize("rows", [[[1, 20, 30], [200, 250, 90]], [[0, 255, 0], [255, 0, 255]]])
def test_a_clamped_cell_never_changes(rows, options, dtype):
    denoiser = HopfieldDenoiser(options=options, clamp=True).fit(np.array(rows, dtype))
    for probe in ([1.4, nan, 300], [0.1, 0.7, nan], [1, 0, nan], [-1, 1, nan]):
        filled, known = denoiser.transform([probe])[0], ~np.isnan(probe)
        assert np.array_equal(filled[known], np.array(probe)[known])
        assert np.isfinite(filled).all()


@pytest.mark.parametrize("model", KINDS)
@pytest.mark.parametrize("coding", [(-1, 1), (0, 1), (0, 255)])
@pytest.mark.parametrize("seed", [0, None])
def test_a_denoised_row_does_not_depend_on_its_batch(model, coding, seed):
    random = np.random.default_rng(0)
    rows = np.where(random_patterns(6, 24) > 0, coding[1], coding[0])
    probes = random.choice([*coding, nan], (30, 24))
    probes[0], probes[1], probes[2] = *coding, nan
    if model in ("modern", "continuous"):
        probes[3], probes[4] = random.uniform(*coding, 24), random.choice([0, 1], 24)
    if model == "modern":
        probes[5], probes[6] = random.choice([-1, 1], 24), random.choice([0, 255], 24)
    options = {"rule": "hebb"} if model == "hopfield" else None
    denoiser = HopfieldDenoiser(model, options=options, random_state=seed).fit(rows)
    alone = np.vstack([denoiser.transform([probe]) for probe in probes])
    for order in (np.arange(30), random.permutation(30), np.arange(7, 30)):
        # The continuous network's products are in float32, which BLAS rounds by their size.
        rounding = 1e-6 * coding[1] * (model == "continuous")
        np.testing.assert_allclose(denoiser.transform(probes[order]), alone[order], 1e-12, rounding)


@pytest.mark.parametrize("model", KINDS)
def test_denoised_rows_are_in_the_coding_of_the_training_rows(model):
    rows = 255 * (random_patterns(4, 100) > 0)
    denoiser = HopfieldDenoiser(model, clamp=True).fit(rows)
    assert denoiser.transform(hf.corrupt(rows, hide=0.3, rng=0)) == pytest.approx(rows, abs=25)


@pytest.mark.parametrize(("model", "cell"), [("hopfield", 0), ("dense", 255), ("continuous", 2)])
def test_a_binary_denoiser_refuses_another_coding(model, cell):
    denoiser = HopfieldDenoiser(model).fit([[1, -1, 1, -1], [1, 1, -1, -1]])
    with pytest.raises(hf.InputError, match=rf"X\[0, 1\] is {cell}.*takes -1 (or|to) 1"):
        denoiser.transform([[1, cell, 1, 1]])


@pytest.mark.parametrize("new_rows", [False, True])
def test_the_imputer_errs_less_than_nearest_neighbours(new_rows):
    ratios = []
    for name in tables.IMPUTED:
        rows = tables.load(name)[0]
        seeds = range(1 if name == "digits" else tables.SEEDS)
        errors = [tables.imputing_errors(rows, seed, new_rows) for seed in seeds]
        ratios.append(np.divide(*np.mean(errors, axis=0)))
    assert np.mean(ratios) < 1
    assert max(ratios) < 1.03


def test_the_classifier_is_as_accurate_as_nearest_neighbours():
    found = [
        tables.accuracies(*tables.load(name), 0, name == "MNIST") for name in tables.CLASSIFIED
    ]
    ours, _, theirs, _ = np.mean(found, axis=0)
    assert ours >= theirs


@pytest.mark.parametrize("size", [1e-200, 1e-3, 1e200])
def test_a_columns_unit_and_zero_do_not_matter(size):
    rows, classes = tables.load("wine")
    rows = tables.with_holes(rows, 0)
    units = np.resize([size, -1000, 1], rows.shape[1])
    other = (rows + 273) * units
    filled = HopfieldImputer().fit_transform(other) / units - 273
    assert filled == pytest.approx(HopfieldImputer().fit_transform(rows))
    first, second = (
        HopfieldClassifier().fit(table[::2], classes[::2]).predict_proba(table[1::2])
        for table in (rows, other)
    )
    assert first == pytest.approx(second, abs=1e-8)


@pytest.mark.filterwarnings("ignore:X has no known cell")
def test_constant_and_empty_columns_change_nothing_else():
    rows, classes = tables.load("iris")
    rows = tables.with_holes(rows, 0)
    wider = np.column_stack([rows, np.resize([0.3, nan, 0.1 + 0.2], 150), np.full(150, nan)])
    imputer = HopfieldImputer().fit(wider)
    filled = imputer.transform(wider)
    assert filled[:, :4] == pytest.approx(HopfieldImputer().fit_transform(rows))
    assert filled[:, 4:] == pytest.approx(np.tile([0.3, 0], (150, 1)))
    assert imputer.transform([[*rows[0], 7, 8]])[0] == pytest.approx([*filled[0, :4], 7, 8])
    first, second = (HopfieldClassifier().fit(X, classes).predict_proba(X) for X in (rows, wider))
    assert first == pytest.approx(second)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([[nan, nan]], [0, 0]),
        ([[1, nan]], [1, 0]),
        ([[1, 2], [1, 2]], [1, 2]),
        ([[1, nan], [3, nan], [nan, 4], [nan, 8], [nan, nan]], [2, 6]),
    ],
)
@pytest.mark.filterwarnings("ignore:X has no known cell")
def test_with_nothing_to_go_by_the_answer_is_the_mean(rows, expected):
    assert HopfieldImputer().fit(rows).transform([[nan, nan]])[0] == pytest.approx(expected)
    classes = np.arange(len(rows)) % 2
    shares = HopfieldClassifier().fit(rows, classes).predict_proba([[nan, nan]])[0]
    assert shares == pytest.approx(np.bincount(classes) / len(rows))


def test_the_imputer_changes_neither_known_cells_nor_its_input():
    rows = tables.with_holes(tables.load("wine")[0], 0)
    imputer = HopfieldImputer().fit(rows[:100].astype(np.float32))
    rows[100, :2] = 1e308, nan
    before, filled, known = rows.copy(), imputer.transform(rows), ~np.isnan(rows)
    assert np.array_equal(rows, before, equal_nan=True)
    assert np.array_equal(filled[known], rows[known])
    assert np.isfinite(filled).all()
    assert np.vstack([imputer.transform([row]) for row in rows]) == pytest.approx(filled)


def test_masked_cells_and_pandas_missing_values_are_holes():
    rows = np.array([[1, 10], [2, nan], [3, 30], [nan, 40]])
    expected = HopfieldImputer().fit_transform(rows)
    masked = np.ma.masked_equal(np.nan_to_num(rows).astype(int), 0)
    assert np.array_equal(HopfieldImputer().fit_transform(masked), expected)
    frame = pd.DataFrame(rows, list("wxyz"), ["age", "mass"]).astype("Int64")
    filled = HopfieldImputer().set_output(transform="pandas").fit_transform(frame)
    assert filled.equals(pd.DataFrame(expected, frame.index, frame.columns))


@pytest.mark.parametrize("estimator", [HopfieldImputer, HopfieldClassifier])
def test_options_are_used_or_refused_by_name(estimator):
    rows, classes = tables.load("iris")
    fitted = estimator(beta=3, scale="range").fit(rows, classes)
    assert (fitted.beta_, fitted.scale_) == (3, "range")
    for name, value in {"beta": 0, "scale": "metres", "threads": 0}.items():
        with pytest.raises(hf.InputError, match=f"{name}="):
            estimator(**{name: value}).fit(rows, classes)


def test_the_indicator_is_that_of_scikit_learns_imputers():
    table = pd.DataFrame({"a": [1, nan, 3, 4], "b": [1.0, 2, 3, 4], "c": [nan, 5, 6, nan]})
    new = pd.DataFrame({"a": [2, nan], "b": [nan, 2], "c": [nan, 5]})
    ours, theirs = (
        kind(add_indicator=True).set_output(transform="pandas").fit(table).transform(new)
        for kind in (HopfieldImputer, KNNImputer)
    )
    assert list(ours) == list(theirs)
    pd.testing.assert_frame_equal(ours.iloc[:, 3:], theirs.iloc[:, 3:])
    assert np.array_equal(ours.iloc[:, :3], HopfieldImputer().fit(table).transform(new))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("cells", [[datetime(2024, 1, day) for day in (1, 2, 3)], list("xyz")])
def test_a_column_of_dates_or_text_is_refused_by_name(frame, cells):
    with pytest.raises(hf.InputError, match="the column 'when' holds text or dates"):
        HopfieldImputer().fit(frame({"a": [1, nan, 3.0][::-1], "when": cells}))


def test_a_column_with_no_known_cell_gets_a_warning():
    with pytest.warns(UserWarning, match="no known cell in wind"):
        HopfieldImputer().fit(pd.DataFrame({"rain": [1, 2, 3], "wind": nan}))


def test_a_real_valued_denoiser_recodes_no_row_that_looks_binary():
    colours = [[255, 0, 0], [0, 255, 0], [0, 0, 0], [255, 255, 255]]
    denoiser = HopfieldDenoiser().fit(colours)
    for rows in ([[1, 1, 1]], [[1, 1, 1], [200, 3, 3]]):
        assert denoiser.transform(rows)[0].round().tolist() == [0, 0, 0]
