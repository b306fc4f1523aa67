"""A fit and its machine read rows by name and by their own value mapping, in every call."""

import pickle

import naive
import numpy as np
import pandas as pd
import pytest

import boltzscape as bs

ROWS = bs.sample(bs.Machine.random(5, 1, 2.0, fields=True, seed=2), 500, seed=0)
NAMES = list("abcde")
CALLS = [
    bs.log_prob,
    bs.hidden_activations,
    bs.conditional_probabilities,
    bs.complete,
    bs.gradient,
    bs.hessian,
    lambda model, rows: bs.score(model, rows).values,
    lambda model, rows: bs.learn(model, rows, max_steps=1).machine.parameters,
]


def table(yes, no):
    return pd.DataFrame(np.where(ROWS > 0, yes, no), columns=NAMES)


def bare(fit):
    return bs.Machine(fit.machine.J, f=fit.machine.f, b=fit.machine.b)


@pytest.mark.parametrize(
    ("yes", "no", "options"),
    [
        ("yes", "no", {}),
        (1, 2, {"yes": 1, "no": 2}),
        (0, 1, {"yes": 0, "no": 1}),
        (-1, 1, {"yes": -1, "no": 1}),
        (5, 2, {"threshold": 3}),
    ],
)
def test_every_call_finds_its_columns_and_maps_their_values(yes, no, options):
    data = table(yes, no)
    fit, turned = bs.fit(data, 1, penalty=1, n_starts=1, **options), data[NAMES[::-1]]
    for call in CALLS:
        expected = call(bare(fit), ROWS)
        for model in (fit, fit.machine):
            for rows in (turned, turned.assign(other=7), bs.read_samples(turned, **options)):
                np.testing.assert_allclose(call(model, rows), expected, atol=1e-12)
    expected = naive.log_prob(fit.machine, ROWS)
    np.testing.assert_allclose(bs.log_prob(fit, data.to_numpy()), expected)
    np.testing.assert_allclose(bs.log_prob(fit, turned.iloc[3]), expected[3:4])
    np.testing.assert_allclose(bs.log_prob(fit, turned.iloc[3].to_dict()), expected[3:4])
    with pytest.raises(bs.InputError, match="Missing columns"):
        bs.log_prob(fit.machine, data.drop(columns="c"))


def test_a_bare_array_of_spins_goes_by_position():
    fit = bs.fit(table(1, 2), 1, penalty=1, n_starts=1, yes=1, no=2)
    drawn = bs.sample(fit, 50, seed=0)
    for rows in (drawn, drawn > 0, (drawn + 1) // 2):
        np.testing.assert_allclose(bs.log_prob(fit, rows), naive.log_prob(fit.machine, drawn))


def test_the_names_outlive_saving_pickling_and_matching(tmp_path):
    fit, turned = bs.fit(table("y", "n"), 1, penalty=1, n_starts=1), table("y", "n")[NAMES[::-1]]
    fit.save(tmp_path / "fit")
    bs.save_model(tmp_path / "machine", fit.machine)
    for model in (
        bs.load_fit(tmp_path / "fit").machine,
        bs.load_model(tmp_path / "fit"),
        bs.load_model(tmp_path / "machine"),
        pickle.loads(pickle.dumps(fit.machine)),
        bs.match(fit, fit),
    ):
        np.testing.assert_allclose(bs.log_prob(model, turned), naive.log_prob(fit.machine, ROWS))


def test_a_rows_meaning_does_not_depend_on_the_rows_beside_it():
    flipped = bs.fit(ROWS > 0, 1, penalty=1, n_starts=1, yes=False, no=True)
    assert bs.log_prob(flipped, ROWS > 0).mean() == pytest.approx(flipped.log_likelihood)
    assert bs.score(flipped, ROWS > 0).mean == pytest.approx(flipped.log_likelihood)
    scale = bs.fit(table(5, 2), 1, penalty=1, n_starts=1, threshold=3)
    twos = bs.fit(table(2, 1), 1, penalty=1, n_starts=1, yes=2, no=1)
    for fit, rows in [(scale, [[1, 1, 0, 1, 0]]), (twos, [[1, 1, -1, 1, np.nan]])]:
        with pytest.raises(bs.InputError, match="unnamed"):
            bs.log_prob(fit, rows)
        assert np.isfinite(bs.log_prob(fit.machine.unnamed(), rows))
