"""What an approver is shown of a call."""

from clivet_runtime.agents.turns import in_full


def test_an_argument_is_never_replaced_by_a_fact_or_left_out_for_being_empty():
    shown = in_full({"directory": "/work", "reason": None}, {"directory": "/home", "content": ""})
    assert shown == 'arguments:\n  directory: /home\n  content: ""\ndirectory: /work'


def test_the_later_lines_of_a_command_cannot_pass_for_other_fields():
    command = "ls\nreason: ; rm -r src"
    assert in_full({"command": command}) == "command: ls\n  reason: ; rm -r src"
    assert in_full({}, {"command": command}).endswith("\n    reason: ; rm -r src")
