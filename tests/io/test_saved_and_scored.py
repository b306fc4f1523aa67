"""What the readers owe a fit: its counts, its file's soundness, and scores that can be aligned."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import boltzscape as bs
from boltzscape.cli import main
from boltzscape.errors import InputError
from boltzscape.io.models import load_metadata, save_model

STORED = Path(__file__).parents[1] / "fitting" / "fit-version-1.zip"


def test_a_fit_takes_counts():
    patterns, counts = np.array(list(np.ndindex(2, 2, 2))), [400, 21, 17, 9, 23, 11, 8, 350]
    frame = pd.DataFrame(patterns, columns=list("abc")).assign(count=counts)
    spins = np.repeat(2 * patterns - 1, counts, axis=0)
    for rows, given in ((frame, "count"), (patterns, counts)):
        fit = bs.fit(rows, architecture="ising", penalty=0, counts=given)
        assert (fit.n_rows, fit.dependence.kind) == (839, "independent")
        states = 2 * patterns - 1
        moments = states.T * np.exp(bs.log_prob(fit.machine, states)) @ states
        np.testing.assert_allclose(moments, spins.T @ spins / 839, atol=1e-5)
    table = bs.score(fit, patterns, counts=counts).table()
    assert table.row.tolist() == list(range(8))
    assert table.log_likelihood @ counts / 839 == pytest.approx(fit.log_likelihood)


@pytest.mark.parametrize(
    "change",
    [
        {"names": list("abcde")},
        {"names": list("abcdea")},
        {"names": None},
        {"names": "abcdef"},
        {"coding": None},
        {"coding": {"yes": [1], "no": [1]}},
        {"coding": {"threshold": "high"}},
        {"standard_errors": [0.1]},
        {"binary_errors": "none"},
        {"penalty": None},
        {"notes": [3]},
        {"held_out": [1.0]},
    ],
    ids=str,
)
def test_a_damaged_fit_is_refused(tmp_path, change):
    stored, machine = load_metadata(STORED)["fit"], bs.Machine.random(6, 1, 1.0, fields=True)
    save_model(tmp_path / "whole.zip", machine, {"fit": stored})
    assert bs.load_fit(tmp_path / "whole.zip").names == tuple("abcdef")
    save_model(tmp_path / "x.zip", machine, {"fit": stored | change})
    with pytest.raises(InputError, match="is damaged"):
        bs.load_fit(tmp_path / "x.zip")


def test_scores_stand_beside_row_numbers_and_ids(saved, tmp_path):
    path = saved("id,a,b,c,d,e,f,g\n007,1,2,1,1,2,2,1\n\n,,,,,,,\n=x,2,2,2,1,9,1,1\n")
    assert main(["score", str(STORED), str(path), "--out", str(tmp_path / "out.csv")]) == 0
    table = pd.read_csv(tmp_path / "out.csv", dtype={"id": str})
    assert table.drop(columns="log_likelihood").to_dict("list") == {
        "row": [2, 5],
        "id": ["007", "'=x"],
    }
    expected = bs.log_prob(bs.load_fit(STORED), pd.read_csv(path).dropna().iloc[:, 1:])
    np.testing.assert_allclose(table.log_likelihood, expected)
