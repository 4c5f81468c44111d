"""How checks match, and what they show."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clivet.scenario.run import wording
from clivet.scenario.run.fields import has_fields

RECORD = {"a.b": 1, "flag": True, "message": {"content": [{"type": "text"}, {"type": "tool_use"}]}}


@pytest.mark.parametrize(
    ("wanted", "fits"),
    [
        ({"a.b": 1}, True),
        ({"message.content.type": "tool_use"}, True),
        ({"message": {"content": [{"type": "tool_use"}, {"type": "text"}]}}, True),
        ({"message.content.type": "image"}, False),
        ({"flag": 1}, False),
        ({"a.b": "1"}, False),
        ({"absent": None}, False),
        ({"flag.inner": True}, False),
    ],
)
def test_raw_matches_the_fields_that_it_lists(wanted, fits):
    assert has_fields(wanted, RECORD) == fits


@given(st.integers(1, 80))
def test_clipped_text_holds_a_whole_path_or_none_of_it(limit):
    path = "/home/someone/.cache/lab"
    shown = wording.quoted(f'{{"cwd":"{path}/work","more":1}} and {path} again', limit)
    assert "/h" not in shown.replace(path, "")
