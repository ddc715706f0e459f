"""Saved fits that were edited or cut short."""

import json
from functools import reduce
from operator import getitem

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

import mcgurk
from mcgurk import DataError

FILES = {path.stem: path.read_bytes() for path in sorted((ROOT / "tests" / "fixtures").glob("*.json"))}
FILES = {name: content for name, content in FILES.items() if not name.endswith(".tables")}
# Variables and reading options may be text or numbers.
FREE_FORM = {"participant_variables", "stimulus_variables", "reading_options"}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("edited") / "fit.json"


def load_edited(path, name, keys, change):
    document = json.loads(FILES[name])
    parent = reduce(getitem, keys[:-1], document)
    parent[keys[-1]] = change(parent[keys[-1]])
    path.write_text(json.dumps(document))
    return mcgurk.load(path)


def places(value, keys=()):
    """Every place in a document, with the first and last entry of each list."""
    inner = (
        list(value)
        if isinstance(value, dict)
        else {0, len(value) - 1}
        if isinstance(value, list) and value
        else []
    )
    for key in inner:
        yield (*keys, key), value[key]
        yield from places(value[key], (*keys, key))


PLACES = [(name, *place) for name, content in FILES.items() for place in places(json.loads(content))]
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


def kind_of(value):
    return float if type(value) is int else type(value)


@settings(max_examples=600)
@given(place=st.sampled_from(PLACES), value=json_values)
def test_any_edit_is_refused_or_leaves_a_fit_that_works(path, place, value):
    name, keys, original = place
    try:
        fit = load_edited(path, name, keys, lambda _: value)
    except DataError as error:
        assert "fit.json" in str(error)
        return
    assert kind_of(value) == kind_of(original) or None in (value, original) or FREE_FORM & set(keys)
    assert (fit.noise > 0).all() and np.isfinite(fit.predicted).all()
    assert repr(fit) and all(fit.notes) and len(fit.data.answers) and fit.to_json()


@pytest.mark.parametrize("name", ["format-1-condition", "format-2-condition", "format-2-variables"])
def test_a_wrong_type_nan_or_a_wrong_length_anywhere_is_refused(path, name):
    for keys, original in places(json.loads(FILES[name])):
        wrong = [[[[["x"]]]], float("nan")]
        if not FREE_FORM & set(keys[:-1]):
            wrong.append(1 if isinstance(original, str | bool) else "1")
        if isinstance(original, list) and original and "reading_options" not in keys:
            wrong += [original[:-1], original + original[-1:]]
        for value in wrong:
            with pytest.raises(DataError, match=r"fit\.json"):
                load_edited(path, name, keys, lambda _, value=value: value)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("keys", "change", "message"),
    [
        (("data", "participants", 0), lambda old: [old], r"Expected `str`, got `array`.*participants\[0\]"),
        (("data", "participants", 0), lambda _: "p2", "'participants' has the same name twice"),
        (("estimates", "noise", 3), lambda old: -old, r"noise\[3\]"),
        (("estimates", "threshold"), lambda old: old[1:], "'threshold' has 9 entries for 10 participants"),
        (("hierarchical", "shared", "covariance"), lambda old: [row[1:] for row in old[1:]], "not 11 × 11"),
        (("hierarchical", "shared", "covariance", 0, 0), lambda old: -old, "negative variance"),
        (("hierarchical", "shared", "stimuli"), lambda old: old[::-1], "stimuli are not those"),
        (("settings", "method"), lambda _: "least-squares", "does not go with"),
        (("format_version",), lambda _: 0, "no format 0"),
    ],
)
def test_the_error_names_the_fault(path, version, keys, change, message):
    with pytest.raises(DataError, match=message):
        load_edited(path, f"format-{version}-lapses", keys, change)


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        (("data", "cells", "fused"), [11] * 42, "outside 0 to 1"),
        (("data", "cells", "trials"), [11] * 42, "do not add up"),
        (("data", "cells", "stimulus", 0), 3, "past the last"),
        (("data", "cells", "levels", "visit", 0), 1, "repeated"),
        (("data", "reading_options", "rule"), "mine", "no scoring rule"),
        (("hierarchical", "shared", "named", "log_dispersion", 0), 1000, "outside"),
    ],
)
def test_cells_and_parameters_must_be_possible(path, keys, value, message):
    with pytest.raises(DataError, match=message):
        load_edited(path, "format-2-condition", keys, lambda _: value)


def test_files_that_are_cut_short_or_no_json(path):
    whole = FILES["format-2-lapses"]
    for content in [
        *(whole[: len(whole) * part // 5] for part in range(5)),
        b"[]",
        b"\xff\xfe\x00",
        b"[" * 10**5,
    ]:
        path.write_bytes(content)
        with pytest.raises(DataError, match=r"fit\.json"):
            mcgurk.load(path)


def test_an_editor_may_indent_sort_keys_and_add_a_byte_order_mark(path):
    path.write_bytes(FILES["format-2-lapses"])
    expected = mcgurk.load(path).population
    path.write_text(json.dumps(json.loads(path.read_bytes()), indent=2, sort_keys=True), encoding="utf-8-sig")
    assert mcgurk.load(path).population.equals(expected)
