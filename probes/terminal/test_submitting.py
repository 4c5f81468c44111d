"""Which ways of typing get a prompt into the log."""

import pytest

from clivet.terminal import keys
from clivet.terminal.session import Terminal

LINES = "\n".join(
    f"{number}: 第{number}行 😀 <a b='c'> C:\\dir and some more words" for number in range(15)
)


@pytest.mark.claim(
    "paste-swallows-enter",
    "A long line written at once is taken for a paste, so its Enter does not submit it.",
    clis=["claude"],
    via="terminal",
    limits="Depends on the line and its Enter being read together.",
    controls=[{"set": {"together": False}, "breaks": "swallowed"}],
)
def test_paste_swallows_enter(lab, check, deadline, together=True):
    line = "word " * 126 + "end"
    with Terminal(lab, "claude", deadline) as terminal:
        terminal.open().submit("Hello.")
        terminal.settle()
        if together:
            terminal.type([keys.Stroke(line + keys.ENTER)])
            terminal.until(lambda: "word end" in " ".join(terminal.screen().split()), "the line")
        else:
            terminal.submit(line)
            terminal.settle()
        # Had the line been submitted, what is typed next would be a prompt of its own.
        terminal.submit("sequel")
        terminal.settle()
        prompts = [text[-20:] for text in terminal.log.prompts()[1:]]
    check("swallowed", len(prompts) == 1 and "end" in prompts[0], f"the prompts end in {prompts}")


@pytest.mark.claim(
    "chunked-input",
    "Paced chunks of at most 96 UTF-8 bytes submit a long prompt of many lines intact.",
    clis=["claude"],
    via="terminal",
    controls=[{"set": {"lost": 1}, "breaks": "intact"}],
)
def test_chunked_input(lab, check, deadline, lost=0):
    strokes = keys.paced(LINES)
    check.given(len(LINES) >= 633, "the prompt is long")
    with Terminal(lab, "claude", deadline) as terminal:
        terminal.open().submit(LINES[-20:], strokes[lost:])
        terminal.settle()
        prompts = terminal.log.prompts()
    check("intact", prompts == [LINES], f"the log has {prompts!r:.300}")


@pytest.mark.claim(
    "submit-confirmed-by-log",
    "A prompt counts as submitted only when a new user record appears in the session log; "
    "otherwise it is reported as unconfirmed.",
    via="terminal",
    controls=[{"set": {"early": True}, "breaks": "unconfirmed"}],
)
def test_submit_confirmed_by_log(lab, build, check, deadline, early=False):
    text = "The same words twice."
    with Terminal(lab, build.cli, deadline) as terminal:
        terminal.open().submit(text)
        terminal.settle()
        if early:
            terminal.submit(text)
            terminal.settle()
        terminal.press(keys.paste(text))
        # Both the screen and an older record hold the words by now.
        before = terminal.confirmation(text, since=1)
        check("unconfirmed", not before.confirmed, "it was confirmed before Enter was pressed")
        after = terminal.submit(text, strokes=[])
        terminal.settle()
        check("confirmed", after.confirmed, f"the log has it {len(after.logged)} times")
        check("once", terminal.log.prompts() == [text] * 2, f"the log has {terminal.log.prompts()}")
