"""Spike times, in each layout, against bins counted in whole milliseconds."""

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from boltzscape.errors import InputError, TooLargeError
from boltzscape.io.options import ReadOptions
from boltzscape.io.samples import load_matching, load_samples, read_samples

RNG = np.random.default_rng(0)
TICKS = {
    name: np.sort(RNG.choice(3000, n, replace=False))
    for name, n in [("n1", 300), ("n2", 40), ("n10", 90)]
}
TRAINS = {name: ticks / 1000 for name, ticks in TICKS.items()}
EVENTS = pd.DataFrame([(n, t) for n, ts in TRAINS.items() for t in ts], columns=["unit", "time"])
N_BINS = max(ticks.max() for ticks in TICKS.values()) // 20 + 1
SPINS = [[1 if k in ticks // 20 else -1 for ticks in TICKS.values()] for k in range(N_BINS)]
CELLS = np.array(list(TRAINS.values()), object)


def save_v73(path):
    with h5py.File(path, "w") as file:
        links = [file.create_dataset(f"#refs#/{n}", data=t[None]).ref for n, t in TRAINS.items()]
        file.create_dataset("times", data=[links], dtype=h5py.ref_dtype)
        file["times"].attrs["MATLAB_class"] = np.bytes_("cell")


SAVERS = {
    "events.csv": lambda path: EVENTS.sort_values("time").to_csv(path),
    "totals.csv": lambda path: path.write_text(
        EVENTS.to_csv(index=False) + f"Total,{EVENTS.time.sum()}"
    ),
    "events.parquet": EVENTS.to_parquet,
    "pairs.txt": lambda path: path.write_text("".join(f"{t} {n[1:]}\n" for n, t in EVENTS.values)),
    "pairs.npy": lambda path: np.save(path, [(int(n[1:]), t) for n, t in EVENTS.values]),
    "columns.csv": lambda path: pd.DataFrame({n: pd.Series(t) for n, t in TRAINS.items()}).to_csv(
        path
    ),
    "lines.txt": lambda path: path.write_text("\n".join(" ".join(map(str, t)) for t in CELLS)),
    "named.csv": lambda path: path.write_text(
        "\n".join(",".join([n, *map(str, t)]) for n, t in TRAINS.items())
    ),
    "arrays.npz": lambda path: np.savez(path, **TRAINS),
    "cells.mat": lambda path: savemat(path, {"times": CELLS}),
    "v73.mat": save_v73,
}


@pytest.mark.parametrize("name", SAVERS)
def test_files(tmp_path, name):
    SAVERS[name](tmp_path / name)
    samples = load_samples(tmp_path / name, ReadOptions(bin_width="0.02"))
    assert samples.spins.tolist() == SPINS
    assert (samples.order, samples.coding.bin_width) == ("series", 0.02)
    assert load_matching(tmp_path / name, samples.names, samples.coding).spins.tolist() == SPINS
    with pytest.raises(InputError):
        read_samples(tmp_path / name)


@pytest.mark.parametrize("source", [TRAINS, EVENTS, CELLS, [t.astype("f4") for t in CELLS]])
def test_objects(source):
    np.testing.assert_array_equal(read_samples(source, bin_width=0.02), SPINS)


def test_trials_share_one_window():
    events = pd.DataFrame({"trial": [2, 1, 1], "cell": list("aab"), "t": [0.1, 0.0, 0.25]})
    samples = load_samples(events, ReadOptions(bin_width=0.1))
    assert (samples.spins > 0).T.tolist() == [[1, 0, 0, 0, 1, 0], [0, 0, 1, 0, 0, 0]]
    assert (samples.groups.tolist(), samples.order) == ([0, 0, 0, 1, 1, 1], "trials")


def test_a_silent_unit_keeps_its_place(saved):
    path = saved("0.1 0.2 0.3 0.31\n\n0.0 0.3\n", "lines.txt")
    assert (read_samples(path, bin_width=0.1) > 0).sum().tolist() == [3, 0, 2]


def test_the_window():
    late = {name: times + 5000 for name, times in TRAINS.items()}
    with pytest.raises(InputError, match="start"):
        read_samples(late, bin_width=0.02)
    frame = read_samples(late, bin_width=0.02, start=5000.2, stop=5001.01)
    np.testing.assert_array_equal(frame, SPINS[10:50])
    with pytest.raises(TooLargeError, match="bin_width"):
        read_samples(TRAINS, bin_width=1e-12, start=0)


def test_doubtful_layouts_are_refused():
    with pytest.raises(InputError, match="ambiguous"):
        read_samples(np.array([[1, 20], [2, 20], [1, 31], [2, 7]]), bin_width=5)
    with pytest.raises(InputError, match="binary already"):
        read_samples(np.eye(5), bin_width=0.1)
