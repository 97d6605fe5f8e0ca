import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.errors import InputError
from studio.task.json_text import JsonText

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
    max_leaves=8,
)
styles = st.sampled_from([{}, {"indent": 2}, {"indent": "\t"}, {"indent": 4, "ensure_ascii": False}])


@given(values, st.lists(values, max_size=3), values, styles)
def test_appending_and_removing_gives_the_same_text(other, items, added, style):
    text = json.dumps({"other": other, "items": items, "last": 1.50}, **style)
    longer = JsonText(text, "f").append(["items"], added)
    assert longer.value == {"other": other, "items": [*items, added], "last": 1.5}
    assert longer.remove(["items", len(items)]).text == text


@given(st.dictionaries(st.text(max_size=2), values, max_size=4), st.text(max_size=2), values, styles)
def test_setting_a_key_changes_only_that_key(data, key, value, style):
    assert JsonText(json.dumps(data, **style), "f").set([key], value).value == data | {key: value}


def test_odd_formatting_around_an_edit_stays():
    text = '{ "a" :1e3,\n\n   "b": "\\u00e9" , "c":[ 1 ,2 ] }'
    assert JsonText(text, "f").set(["c", 1], 3).text == text.replace(",2", ",3")


@pytest.mark.parametrize(
    ("text", "line"), [('{\n"a": 1,\n}', 3), ("[" * 100_000, 1), ("", 1)], ids=["comma", "deep", "empty"]
)
def test_bad_json_names_its_line(text, line):
    with pytest.raises(InputError) as raised:
        JsonText(text, "f.json")
    assert (raised.value.file, raised.value.line) == ("f.json", line)
