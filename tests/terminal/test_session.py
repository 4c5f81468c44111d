"""The terminal against the real CLIs. The catalogue's `terminal` topic shows the rest."""

import json

import pytest

from clivet.deadline import Deadline
from clivet.errors import CliError, NotRun
from clivet.model import Rule
from clivet.model.replies import Hold
from clivet.scenario.routes.route import Start
from clivet.scenario.routes.terminal import TerminalRoute
from clivet.terminal import keys
from clivet.terminal.session import Terminal


def test_awkward_text_arrives_once_and_what_changed_is_reported(make_lab, each_cli):
    lab = make_lab(each_cli)
    text = "a\tb\r\n漢😀 <x/> @file\n\n/not-a-command\n!nor this\nC:\\"
    with Terminal(lab, each_cli, Deadline(60)) as terminal:
        submission = terminal.open().submit(text)
        assert terminal.settle() == [submission]
        assert [each.split() for each in terminal.log.prompts()] == [text.split()]
    assert submission.confirmed
    assert (
        set(submission.changes)
        == {
            "claude": {"line ends became LF", "tabs became spaces"},
            "codex": {"line ends became LF"},
            "grok": {"tabs became spaces", "text was added around it"},
        }[each_cli]
    )
    assert lab.leftovers() == []


def test_a_last_word_that_could_be_completed_arrives_as_typed(make_lab, each_cli):
    lab, texts = make_lab(each_cli), ["Hello.", "Read @no", "Print $im"]
    lab.write("notes.txt", "")
    with Terminal(lab, each_cli, Deadline(60)) as terminal:
        for text in texts:
            terminal.open().submit(text)
            terminal.settle()
        assert terminal.log.prompts() == texts


def test_an_interrupt_before_any_output_leaves_the_session_usable(make_lab, each_cli):
    lab = make_lab(each_cli, rules=[Rule(Hold("model"), when=r"withdraw-me(?![\s\S]*second)")])
    with Terminal(lab, each_cli, Deadline(60)) as terminal:
        terminal.open().submit("withdraw-me")
        lab.gate("model").reach()
        terminal.cancel()
        terminal.settle()
        terminal.submit("second")
        terminal.settle()
        assert terminal.log.prompts()[-1] == "second"
        assert terminal.log.read().events[-1].status == "completed"


def test_a_cancel_with_a_message_still_queued_leaves_a_clean_box(make_lab, each_cli):
    lab = make_lab(each_cli)
    with Terminal(lab, each_cli, Deadline(60)) as terminal:
        terminal.open().submit(f"Please run `{lab.gate('work').command}`.")
        lab.gate("work").reach()
        assert not terminal.submit("queued").confirmed
        terminal.cancel()
        assert not lab.gate("work").waiting
        terminal.submit("next")
        terminal.settle()
        assert terminal.log.prompts()[-1] == "next"


def test_an_interrupt_gets_past_a_pop_up(make_lab):
    lab = make_lab("codex")
    with Terminal(lab, "codex", Deadline(60)) as terminal:
        terminal.open().submit(f"Please run `{lab.gate('work').command}`.")
        lab.gate("work").reach()
        terminal.press("/")
        terminal.until(lambda: "/model" in terminal.screen(), "the pop-up")
        terminal.interrupt()
        assert terminal.log.read().events[-1].status == "aborted"


def test_attaching_again_arms_no_gate_and_keeps_the_settings(make_lab):
    lab = make_lab("claude")
    try:
        terminal = Terminal(lab, "claude", Deadline(60), sandbox=True)
    except NotRun as reason:
        pytest.skip(str(reason))
    with terminal:
        pid, gate = terminal.open().console.pid, terminal.launcher.gate
        shared = lab.write("~/.claude/settings.json", {"env": {"LATER": "1"}})
        own = terminal.launcher.sandbox.kept(shared)
        assert (terminal.open().console.pid, gate.token_file.exists()) == (pid, False)
        assert "env" not in json.loads(own.read_bytes())
        terminal.start()
        assert (terminal.unarmed, gate.token_file.exists()) == (None, True)
        assert json.loads(own.read_bytes())["env"] == {"LATER": "1"}


def test_a_mangled_prompt_is_an_error(make_lab):
    lab = make_lab("grok")
    with Terminal(lab, "grok", Deadline(60)) as terminal:
        terminal.open()
        with pytest.raises(CliError, match="logged another text than the prompt: 'half'"):
            terminal.submit("half and half", [keys.Stroke(keys.paste("half"))])


def test_a_cli_that_exits_is_reported_with_its_last_words_and_a_recording(make_lab):
    lab = make_lab("codex")
    lab.path("~/.codex/config.toml").write_text("model = 1\n", encoding="utf-8")
    route = TerminalRoute(lab, Deadline(60))
    with pytest.raises(CliError, match=r"codex exited while .* expected a string"):
        route.spawn(Start("main", "codex", "Hello."))
    *screen, recording = route.explain()
    route.close()
    assert "expected a string" in "".join(screen)
    cast = lab.root / recording.partition("play ")[2]
    assert json.loads(cast.read_text(encoding="utf-8").splitlines()[0])["version"] == 2
    cast.unlink()


def test_a_crash_is_told_from_a_false_check(make_lab):
    route = TerminalRoute(make_lab("claude"), Deadline(60))
    try:
        route.spawn(Start("main", "claude", "Hello.", tier="full"))
        route.check_alive("main")
        route._terminals["main"].console.close()
        with pytest.raises(CliError, match="nothing asked it to"):
            route.check_alive("main")
    finally:
        route.close()


def test_a_wait_covers_a_prompt_that_keys_sent(make_lab, each_cli):
    lab = make_lab(each_cli)
    route = TerminalRoute(lab, Deadline(60))
    try:
        route.spawn(Start("main", each_cli, f"Please run `{lab.gate('work').command}`.", "full"))
        lab.gate("work").reach()
        assert route.at_work()
        lab.gate("work").release()
        route.wait("main")
        route.keys("main", ["Please run `touch typed.txt`.", "enter"])
        route.wait("main")
        assert (lab.path("typed.txt").exists(), route.at_work()) == (True, False)
    finally:
        route.close()
