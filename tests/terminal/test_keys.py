import pytest
from hypothesis import given
from hypothesis import strategies as st

from clivet.errors import UsageError
from clivet.terminal import keys
from clivet.terminal.submission import Submission


@given(st.text(st.sampled_from("aé漢😀\n"), max_size=300))
def test_chunks_are_full_and_hold_whole_characters(text):
    pieces = list(keys.chunks(text))
    assert "".join(pieces) == text
    assert all(0 < len(piece.encode()) <= 96 for piece in pieces)
    assert all(len(piece.encode()) > 92 for piece in pieces[:-1])


def test_a_surrogate_pair_stays_together_at_the_edge_of_a_chunk():
    text = keys.typable("a" * 94 + "\ud83d\ude00")
    assert [stroke.text for stroke in keys.paced(text)] == ["a" * 94, "😀"]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (" \n", "blank"),
        ("a\x1b[201~\r/exit", "cannot be typed"),
        ("half \ud83d", "cannot be typed"),
        ("\n /always-approve on", "as a command"),
        ("!rm x", "as a command"),
        ("a" * 100_001, "limited to"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_what_would_not_arrive_as_text_is_refused(text, why):
    with pytest.raises(UsageError, match=why):
        keys.typable(text)


def test_keys_go_by_name_in_any_spelling():
    assert [keys.key(name) for name in ("Ctrl+C", "ESC", "a+B")] == ["\x03", "\x1b", "a+B"]


@pytest.mark.parametrize(
    ("logged", "changes"),
    [
        ("a\tb\r\nc ", []),
        ("a    b\r\nc ", ["tabs became spaces"]),
        ("a\tb\nc", ["line ends became LF", "outer white space was trimmed"]),
        ("<x>a\tb\r\nc </x>", ["text was added around it"]),
        ("ab\r\nc ", ["tabs became spaces", "white space changed"]),
    ],
)
def test_a_submission_names_what_the_interface_changed(logged, changes):
    submission = Submission.among("a\tb\r\nc ", ["other", logged])
    assert (submission.confirmed, submission.changes) == (True, changes)


@pytest.mark.parametrize("log", [[], ["first li"], ["first line", "first line"]])
def test_a_prompt_that_is_missing_cut_or_doubled_is_not_confirmed(log):
    assert not Submission.among("first line", log).confirmed
