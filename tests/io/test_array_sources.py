"""Arrays, frames, and the files that hold them."""

import os
from itertools import permutations
from pathlib import Path

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from scipy.io import savemat

from boltzscape.errors import InputError, TooLargeError
from boltzscape.io.options import ReadOptions
from boltzscape.io.samples import load_samples, read_samples

BITS = np.random.default_rng(0).integers(0, 2, (30, 4))
SPINS = 2 * BITS - 1
FRAME = pd.DataFrame(BITS, columns=list("abcd"))
SOURCES = [
    *(BITS.astype(kind) for kind in (bool, "u1", "i1", ">i4", "u8", "f2", float, str, object)),
    np.asfortranarray(SPINS),
    BITS.tolist(),
    ["".join(map(str, row)) for row in BITS],
    sparse.csr_matrix(BITS),
    sparse.coo_array(BITS),
    *(FRAME.astype(kind) for kind in (bool, "Int8", "boolean", "category", str, "Sparse[int]")),
    FRAME.assign(when=pd.date_range("2024-01-01", periods=30)),
    FRAME.to_records(index=False),
    FRAME.to_dict("list"),
    pa.table(FRAME),
]


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: type(source).__name__)
def test_objects_in_memory(source):
    np.testing.assert_array_equal(read_samples(source), SPINS)


def test_missing_cells():
    gaps = np.eye(30, 4, dtype=bool)
    expected = np.where(gaps, np.nan, SPINS)
    masked = [FRAME.astype(kind).mask(gaps) for kind in ("Int8", "boolean", object)]
    for source in (expected, np.ma.array(BITS, mask=gaps), *masked):
        np.testing.assert_array_equal(read_samples(source), expected)


@pytest.mark.parametrize("stray", [-2, 254, 256, 257, 65537, 0.5, 1e30, np.inf])
def test_no_stray_number_wraps_round_to_an_answer(stray):
    values = BITS.astype(type(stray))
    values[5, 2] = stray
    with pytest.raises(InputError, match=r"row 5 .*column 'v2'"):
        read_samples(values)


def save_v73(path, arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in arrays.items():
            file.create_dataset(name, data=array.T).attrs["MATLAB_class"] = np.bytes_("double")


SAVERS = {
    "x.npy": lambda path, arrays: np.save(path, arrays["x"]),
    "x.npz": lambda path, arrays: np.savez(path, **arrays),
    "x.mat": savemat,
    "struct.mat": lambda path, arrays: savemat(path, {"data": arrays, "note": "text"}),
    "v73.mat": save_v73,
}


@pytest.mark.parametrize("name", SAVERS)
def test_any_axis_order_gives_rows_trial_by_trial(tmp_path, name):
    cube = SPINS.reshape(5, 6, 4)
    for order in permutations(range(3)):
        SAVERS[name](tmp_path / name, {"x": cube.transpose(order), "rate": np.ones((1, 1))})
        options = ReadOptions(trial_axis=order.index(0), unit_axis=order.index(2))
        samples = load_samples(tmp_path / name, options)
        np.testing.assert_array_equal(samples.spins, SPINS)
        assert samples.groups.tolist() == [row // 6 for row in range(30)]
        assert samples.order == "trials"
    for options in ({}, {"unit_axis": 0}, {"unit_axis": 0, "trial_axis": 0}):
        with pytest.raises(InputError, match="ambiguous"):
            read_samples(tmp_path / name, **options)


@pytest.mark.parametrize("name", ["x.npz", "x.mat", "v73.mat"])
def test_variable_and_orientation_are_not_guessed(tmp_path, name):
    SAVERS[name](tmp_path / name, {"x": BITS.T, "y": BITS})
    with pytest.raises(InputError, match=r"'x' \(4, 30\), 'y' \(30, 4\)"):
        read_samples(tmp_path / name)
    with pytest.raises(InputError, match="transposed"):
        read_samples(tmp_path / name, variable="x")
    np.testing.assert_array_equal(read_samples(tmp_path / name, variable="x", unit_axis=0), SPINS)


def test_sparse_files(tmp_path):
    matrix = sparse.csc_array(BITS.astype(float))
    sparse.save_npz(tmp_path / "x.npz", matrix)
    savemat(tmp_path / "x.mat", {"x": matrix})
    with h5py.File(tmp_path / "v73.mat", "w") as file:
        group = file.create_group("x")
        group.attrs["MATLAB_sparse"] = 30
        group.update(data=matrix.data, ir=matrix.indices, jc=matrix.indptr)
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(read_samples(path), SPINS)
    with pytest.raises(TooLargeError):
        read_samples(sparse.coo_array((10**8, 100)))


def test_parquet_with_an_index(tmp_path):
    FRAME.set_axis(BITS[:, 0]).to_parquet(tmp_path / "x.parquet")
    np.testing.assert_array_equal(read_samples(tmp_path / "x.parquet"), SPINS)


@pytest.mark.parametrize("name", ["x.npy", "x.npz"])
def test_pickles_are_not_loaded(tmp_path, name):
    SAVERS[name](tmp_path / name, {"x": BITS.astype(object)})
    with pytest.raises(InputError, match="pickled"):
        read_samples(tmp_path / name)


@pytest.mark.parametrize("suffix", ["npy", "npz", "mat", "xlsx", "parquet", "xls", "csv.gz"])
def test_damaged_files(saved, suffix):
    with pytest.raises(InputError, match=f"x.{suffix}"):
        read_samples(saved("not what it seems", f"x.{suffix}"))


def test_workbooks(tmp_path):
    path = tmp_path / "x.xlsx"
    book = openpyxl.Workbook()
    book.create_sheet("Read me").append(["One row for each member"])
    sheet = book.create_sheet("votes")
    for row in (["Votes"], [], [None, "id", 1, 2, 3, 4]):
        sheet.append(row)
    for i, row in enumerate(BITS.astype(bool).tolist()):
        sheet.append([None, f"p{i}", *row])
    sheet.append([None, "Total", *BITS.sum(axis=0).tolist()])
    book.save(path)
    frame = read_samples(path)
    assert list(frame.columns) == list("1234")
    np.testing.assert_array_equal(frame, SPINS)

    for row in BITS:
        book.active.append(["".join(map(str, row))])
    sheet["C5"] = "=1-1"
    book.save(path)
    with pytest.raises(InputError, match="'Sheet', 'votes'"):
        read_samples(path)
    np.testing.assert_array_equal(read_samples(path, variable="Sheet"), SPINS)
    with pytest.raises(InputError, match="Row 5 has the formula"):
        read_samples(path, variable="votes")


@pytest.mark.skipif("BOLTZSCAPE_DATA" not in os.environ, reason="BOLTZSCAPE_DATA is not set")
@pytest.mark.parametrize(
    ("name", "options", "shape"),
    [
        ("nltcs.train.data", {}, (16181, 16)),
        ("nltcs.valid.data", {}, (2157, 16)),
        ("nltcs.test.data", {}, (3236, 16)),
        ("mushrooms.train.data", {}, (2000, 112)),
        ("mushrooms.valid.data", {}, (500, 112)),
        ("mushrooms.test.data", {}, (5624, 112)),
        ("scotus.dat", {}, (895, 9)),
        ("retina.mat", {"trial_axis": 0, "unit_axis": 1}, (297 * 953, 160)),
        ("spikes15_v73.mat", {"unit_axis": 0}, (40000, 15)),
        ("mnist.npz", {"variable": "x_test", "unit_axis": "1,2", "threshold": 127}, (10000, 784)),
        ("olivettifaces.mat", {"unit_axis": 0, "threshold": 127}, (400, 4096)),
    ],
)
def test_published_files(name, options, shape):
    path = Path(os.environ["BOLTZSCAPE_DATA"], name)
    spins = load_samples(path, ReadOptions(**options)).spins
    assert spins.shape == shape
    assert spins.all()
    if not options:
        assert (spins > 0).ravel().tolist() == [c == "1" for c in path.read_text() if c in "01"]
