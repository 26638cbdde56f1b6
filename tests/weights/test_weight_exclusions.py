"""Designs whose methods take no sampling weights."""

import pytest

import planlock

WEIGHTED_DATA = {"file": "data.csv", "id": "id", "weight": "weight"}


@pytest.mark.parametrize(
    ("sections", "key"),
    [
        ({"arms": {"column": "arm", "test": "new", "control": "old"}}, "arms"),
        ({"data": WEIGHTED_DATA | {"cluster": "case", "reader": "reader"}}, "data.reader"),
        ({"reference": {"column": "truth", "classes": ["a", "b", "c"]}}, "reference.classes"),
    ],
)
def test_weights_are_refused_with_the_key_of_the_design(study, sections, key):
    study.write_files(**{"data": WEIGHTED_DATA} | sections)
    with pytest.raises(planlock.ProtocolError) as error_info:
        planlock.lock(study.protocol)
    assert str(error_info.value).count(f"`weight` cannot be combined with `{key}`.") == 1
