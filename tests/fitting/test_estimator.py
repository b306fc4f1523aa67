"""The scikit-learn estimator, inside scikit-learn's own tools."""

import naive
import numpy as np
import pandas as pd
import pytest

import boltzscape as bs

pytest.importorskip("sklearn")

from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer

from boltzscape.fitting.estimator import BoltzmannMachine

X = (bs.sample(bs.Machine.random(7, 2, 2.5, fields=True, seed=4), 1500, seed=0) + 1) // 2


def test_scores_are_normalised_log_probabilities():
    model = BoltzmannMachine(2).fit(pd.DataFrame(X, columns=list("abcdefg")))
    states = pd.DataFrame(naive.states(7), columns=list("abcdefg"))
    np.testing.assert_allclose(model.score_samples(states), naive.log_prob(model.machine_, states))
    assert model.machine_ == bs.fit(X, 2).machine
    assert set(np.unique(model.sample(50))) == {0, 1}
    with pytest.raises(NotFittedError):
        BoltzmannMachine().score_samples(X)


def test_a_grid_search_over_a_pipeline_finds_the_teachers_size():
    pipeline = make_pipeline(Binarizer(threshold=0.5), BoltzmannMachine(penalty=1, n_starts=2))
    search = GridSearchCV(pipeline, {"boltzmannmachine__n_hidden": [0, 1, 2]}, cv=3)
    assert search.fit(0.8 * X + 0.1).best_params_ == {"boltzmannmachine__n_hidden": 2}


def test_hidden_activations_feed_a_classifier():
    labels = np.random.default_rng(0).integers(2, size=400)
    rows = np.random.default_rng(1).random((400, 8)) < 0.15 + 0.7 * labels[:, None]
    pipeline = make_pipeline(BoltzmannMachine(1), LogisticRegression()).fit(rows, labels)
    assert pipeline.score(rows, labels) > 0.95
    assert list(pipeline[0].get_feature_names_out()) == ["boltzmannmachine0"]
