"""Values to spins, options, and the record of what was done."""

import json
from dataclasses import fields

import numpy as np
import pytest
import yaml

from boltzscape.errors import InputError
from boltzscape.io.coding import Coding
from boltzscape.io.options import ReadOptions
from boltzscape.io.samples import load_samples, read_samples

NAN = np.nan


@pytest.mark.parametrize(
    ("rows", "message", "options", "spins"),
    [
        (
            "1,2\n9,1\n2,2",
            "'b' holds 2",
            {"yes": "1", "no": 2, "missing": [9]},
            [1, -1, NAN, 1, -1, -1],
        ),
        ("1,\n,\n,1", "'b' holds blank", {"no": "blank"}, [1, -1, -1, -1, -1, 1]),
        ("1,\n1,1", "'b' holds blank", {"missing": ""}, [1, NAN, 1, 1]),
        ("1,0\n-1,1\n-1,-1", "'b' holds 0", {"missing": 0}, [1, NAN, -1, 1, -1, -1]),
        ("1,0\n-1,0\n0,1", "'a' holds -1", {"missing": "-1"}, [1, -1, NAN, -1, -1, 1]),
        (
            "0,1\n3,0\n9,1",
            "'a' holds 3",
            {"threshold": "1", "missing": 9},
            [-1, -1, 1, -1, NAN, -1],
        ),
        ("Yea,nay\nNay,yea", "'a' holds 'Yea'", {"yes": "yea", "no": "nay"}, [1, -1, -1, 1]),
        ("yes,1\n0,0\nno,1", "'a' holds 0", {"yes": "yes,1", "no": "no,0"}, [1, 1, -1, -1, -1, 1]),
    ],
)
def test_other_codings_are_refused_until_named(saved, rows, message, options, spins):
    path = saved("a,b\n" + rows)
    with pytest.raises(InputError, match=rf"row \d.*column {message}"):
        read_samples(path)
    np.testing.assert_array_equal(read_samples(path, **options).to_numpy().ravel(), spins)


def test_named_values_leave_no_room_for_standard_ones():
    with pytest.raises(InputError, match="holds 0"):
        read_samples([[1, 2], [0, 1]], yes=1, no=2)


def test_the_record(saved):
    path = saved("id,site,a,b,c\n7,y2,Yes,No,\n8,y10,?,Yes,\n9,y2,No,No,\n")
    samples = load_samples(path, ReadOptions(group="site"))
    assert samples.spins.dtype == np.int8
    assert not samples.spins.flags.writeable
    assert samples.spins.tolist() == [[1, -1], [0, 1], [-1, -1]]
    assert samples.groups.tolist() == [0, 1, 0]
    assert (samples.names, samples.missing, samples.order) == (("a", "b"), (1, 0), None)
    assert [name for name, _ in samples.dropped] == ["id", "site", "c"]
    assert Coding.from_json(json.loads(json.dumps(samples.coding.to_json()))) == samples.coding
    summary = " ".join(samples.summary())
    for part in ("2 groups", "+1 = 'Yes'; -1 = 'No'; missing = '?'", "'c' (empty)", "1 ('a' 1)"):
        assert part in summary


def test_a_threshold_does_not_make_identifiers_units():
    rng = np.random.default_rng(0)
    levels = rng.normal(size=(30, 2))
    frame = read_samples(np.column_stack([0.02 * np.arange(30), levels]), threshold=0)
    np.testing.assert_array_equal(frame, np.sign(levels))
    with pytest.raises(InputError, match="identifier"):
        read_samples(np.column_stack([rng.permutation(30), levels]), threshold=0)


def test_options_from_yaml():
    options = ReadOptions.of(yaml.safe_load("{yes: yes, no: [no, 2], unit_axis: 1, header: no}"))
    assert "yes" in options.yes
    assert {"no", 2} <= set(options.no)
    assert (options.unit_axis, options.header) == ((1,), 0)
    assert ReadOptions(**vars(options)) == options
    assert all(option.metadata["help"] for option in fields(ReadOptions))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"treshold": 1}, "no option 'treshold'"),
        ({"threshold": "high"}, "takes a number"),
        ({"threshold": 1, "yes": 1}, "not both"),
        ({"yes": 1, "missing": "1.0"}, "in both"),
        ({"bin_width": 0}, "above 0"),
        ({"start": 0}, "bin_width"),
        ({"variable": "x"}, "does not apply"),
        ({"columns": "v7"}, "names 'v7'"),
        ({"columns": "0,0"}, "Duplicate"),
        ({"unit_axis": 2}, "no axis 2"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(InputError, match=message):
        read_samples(np.eye(3), **options)
