"""When a busy host hears that a background command has ended."""

import contextlib

import pytest

from clivet.model import Rule, Shell

ENDED = ("system/task_notification", "task_completed")


@pytest.mark.claim(
    "background-while-busy",
    "Claude hears of a finished background command within the turn; Grok only after it.",
    clis=["claude", "grok"],
    topic="hosts",
    controls=[
        {"clis": ["claude"], "set": {"ends": "after"}, "breaks": "when"},
        {"clis": ["grok"], "set": {"steer": True}, "breaks": "when"},
    ],
)
def test_while_busy(lab, raw, check, deadline, ends="during", steer=False):
    job = lab.gate("job")
    lab.model.rules.append(Rule(Shell(job.command, background=True), when="Start the job"))
    host = raw()
    host.turn("Start the job.")
    host.hold()
    if ends == "during":
        job.release(deadline.left())
        host.wait(*ENDED)
    if steer:
        host.steer("The job has completed.")
    before = len(lab.model.requests)
    host.release()
    job.release(deadline.left())

    def told(request):
        return any("completed" in text for _, text in request.news)

    # The first request after the tool call is the running turn's only one.
    after_tool = next(r for r in lab.model.requests[before:] if r.kind == "main")
    within = {"claude": True, "grok": False}[host.cli]
    check("when", told(after_tool) == within, f"told within the turn: {told(after_tool)}")
    with contextlib.suppress(TimeoutError):
        deadline.until(lambda: any(map(told, lab.model.requests[before:])), "the notice")
    check("heard", any(map(told, lab.model.requests[before:])), "the model was never told")
