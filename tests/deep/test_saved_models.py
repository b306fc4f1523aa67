"""Saved models: round trips, refusals, and files from earlier releases."""

import dataclasses
import json
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest

from boltzscape.deep.autoencoder import Autoencoder
from boltzscape.deep.classifier import Classifier
from boltzscape.deep.stack import Stack
from boltzscape.errors import InputError
from boltzscape.io.models import load_metadata, load_model, save_model
from boltzscape.models.harmonium import Harmonium
from boltzscape.models.machine import Layout
from boltzscape.models.third_order import ThirdOrder
from boltzscape.models.units import BINARY, GAUSSIAN, Units

# Written once by each format version, and never again: users have such files.
STORED = Path(__file__).parent / "stored"
METADATA = {"units": ["α", "b"], "errors": [0.1, float("inf")], "coding": {"yes": 1, "no": None}}


def ramp(*shape):
    return (np.arange(np.prod(shape), dtype="f4").reshape(shape) - 2) / 8


def machine(*layout):
    layout = Layout.of(*layout)
    return layout.machine(np.arange(layout.n_parameters) / 7)


STACK = Stack(
    (
        Harmonium(ramp(4, 3), ramp(4), ramp(3), Units("rate", 5), BINARY),
        Harmonium(ramp(3, 2), ramp(3), ramp(2), BINARY, GAUSSIAN),
    )
)
MODELS = {
    "rbm": machine(3, 2, "rbm", False),
    "full": machine(3, 2, "full", True),
    "ising": machine(3, 0, "ising", True),
    "harmonium": STACK.layers[0],
    "stack": STACK,
    "autoencoder": Autoencoder.unroll(STACK),
    "classifier": Classifier.on(STACK, 3),
    "third_order": ThirdOrder(machine(3, 1, "rbm", True), [[0, 1, 2], [0, 1, 3]], [0.5, -2]),
}


def contents(value):
    if dataclasses.is_dataclass(value):
        return type(value), [contents(getattr(value, f.name)) for f in dataclasses.fields(value)]
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tolist()
    return [contents(item) for item in value] if isinstance(value, tuple) else value


@pytest.mark.parametrize("name", MODELS)
def test_a_model_returns_whole_and_saves_to_the_same_bytes(tmp_path, name):
    first, second = tmp_path / "new" / "first", tmp_path / "second"
    save_model(first, MODELS[name], METADATA)
    assert contents(load_model(first)) == contents(MODELS[name])
    save_model(str(second), load_model(first), load_metadata(first))
    assert first.read_bytes() == second.read_bytes()
    assert {entry.date_time[0] for entry in zipfile.ZipFile(first).infolist()} == {1980}


@pytest.mark.parametrize("name", MODELS)
def test_files_of_format_version_1_still_open(name):
    path = STORED / f"v1_{name}.npz"
    assert contents(load_model(path)) == contents(MODELS[name])
    assert load_metadata(path) == METADATA


def test_numpy_reads_the_arrays():
    with np.load(STORED / "v1_rbm.npz") as file:
        np.testing.assert_array_equal(file["model.J"], MODELS["rbm"].J)


def test_metadata_takes_numpy_values_and_refuses_what_would_not_return(tmp_path):
    path = tmp_path / "model"
    for metadata in ({"a": {1: 2}}, {"a": Path()}, {"a": np.array([1j])}, [1]):
        with pytest.raises(InputError, match="metadata"):
            save_model(path, STACK, metadata)
    assert not list(tmp_path.iterdir())
    save_model(path, STACK, {"a": np.array([[-np.inf, 0.1]]), "b": np.int8(3), "c": np.nan})
    a, b, c = load_metadata(path).values()
    assert a == [[-np.inf, 0.1]] and b == 3 and np.isnan(c)


def test_nothing_is_overwritten_unasked_or_by_a_failed_save(tmp_path):
    path = tmp_path / "model"
    save_model(path, MODELS["rbm"])
    with pytest.raises(InputError, match="overwrite=True"):
        save_model(path, STACK)
    with pytest.raises(InputError, match="Cannot save a dict"):
        save_model(path, {}, overwrite=True)
    with pytest.raises(InputError, match="is a folder"):
        save_model(tmp_path, STACK, overwrite=True)
    with pytest.raises(InputError, match="Cannot write"):
        save_model(path / "below", STACK)
    assert load_model(path) == MODELS["rbm"] and load_metadata(path) == {}
    save_model(path, MODELS["full"], overwrite=True)
    assert load_model(path) == MODELS["full"] and list(tmp_path.iterdir()) == [path]


def test_no_damaged_byte_gives_a_wrong_model_or_a_raw_error(tmp_path):
    content, path = (STORED / "v1_rbm.npz").read_bytes(), tmp_path / "model"
    refused = 0
    for k in range(len(content)):
        path.write_bytes(content[:k] + bytes([content[k] ^ 0x0C]) + content[k + 1 :])
        try:
            assert (load_model(path), load_metadata(path)) == (MODELS["rbm"], METADATA)
        except InputError:
            refused += 1
    assert refused > len(content) / 2
    for broken in (b"", content[:-30], b"1,0,1\n"):
        path.write_bytes(broken)
        with pytest.raises(InputError, match="damaged, or is not a saved model"):
            load_model(path)
    with pytest.raises(InputError, match="Cannot read"):
        load_model(tmp_path / "absent")


@pytest.mark.parametrize(
    ("edit", "array", "message"),
    [
        (lambda h: h.update(version=2), None, "version 2.*Upgrade"),
        (lambda h: h["model"].update(kind="later"), None, "'later'.*Upgrade"),
        (lambda h: h["model"]["fields"].update(g=1), None, "'g'.*Upgrade"),
        (lambda h: h.pop("model"), None, "damaged"),
        (lambda h: None, np.array([[np.nan]]), "damaged.*not finite"),
        (lambda h: None, np.array([[{}]]), "damaged.*allow_pickle"),
    ],
)
def test_newer_or_edited_files_are_named(tmp_path, edit, array, message):
    with zipfile.ZipFile(STORED / "v1_rbm.npz") as archive:
        header = json.loads(archive.read("header.json"))
    edit(header)
    stream = BytesIO()
    np.save(stream, MODELS["rbm"].J if array is None else array)
    with zipfile.ZipFile(tmp_path / "model", "w") as archive:
        archive.writestr("header.json", json.dumps(header))
        archive.writestr("model.J.npy", stream.getvalue())
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "model")
