"""The scikit-learn transformer."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import hopfield as hf
from benchmarks.harness import random_patterns
from hopfield.integrations.sklearn import HopfieldDenoiser


@pytest.mark.parametrize("model", ["modern", "auto"])
def test_it_passes_scikit_learns_checks(model):
    results = check_estimator(HopfieldDenoiser(model), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30


@pytest.mark.parametrize("model", ["modern", "dense", "hopfield"])
def test_it_restores_noisy_and_incomplete_rows(model):
    rows = random_patterns(8, 200)
    denoiser = HopfieldDenoiser(model, random_state=0).fit(rows)
    assert denoiser.memory_.model == model
    assert np.array_equal(denoiser.transform(hf.corrupt(rows, 0.1, 0.3, rng=0)), rows)


def test_it_fills_in_its_own_incomplete_rows_in_a_pipeline():
    rows = [[1, 10], [5, 50], [4.5, np.nan]]
    pipeline = make_pipeline(StandardScaler(), HopfieldDenoiser(clamp=True))
    filled = pipeline[0].inverse_transform(pipeline.fit_transform(rows))
    assert filled[2] == pytest.approx([4.5, 50])
