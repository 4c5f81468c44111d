"""Each term of a check on the real CLIs, both where it must hold and where it must not."""

import sys

import pytest

from tests.scenario.project import Project

# A check whose id starts with `not-` must come out false, and any other true.
TERMS = """
    claim: x
    tokens: [one, two, secret]
    vars:
      shell: {claude: Bash, codex: exec_command, grok: run_terminal_command}
    files: {in.txt: "{{ secret }}", kept/a: a, script: a}
    mcp: {lab: {tools: {echo: {read_only: true}}}}
    model:
      - {when: Look it up, read: in.txt}
      - {when: Echo it, mcp: {server: lab, tool: echo, arguments: {n: 1.0, loud: False}}}
    steps:
      - spawn: {name: c, tier: full, effort: low, prompt: "Please run `echo {{ one }}`."}
      - wait: c
      - send: {to: c, text: "Please run `chmod +x script; echo {{ two }}; exit 3`."}
      - wait: c
      - send: {to: c, text: Look it up.}
      - wait: c
      - send: {to: c, text: Echo it.}
      - wait: c
    expect:
      - {id: second, log: {task: c, kind: user, contains: "{{ two }}", turn: 2, count: 1}}
      - {id: not-turn, log: {task: c, contains: "{{ two }}", turn: 1}}
      - {id: not-count, log: {task: c, kind: user, count: 3}}
      - {id: after, log: {task: c, after: second, lacks: "{{ one }}"}}
      - {id: not-after, log: {task: c, after: second, contains: "{{ one }}"}}
      - {id: status, log: {task: c, tool: "{{ shell }}", status: failed, count: 1}}
      - {id: not-status, log: {task: c, status: aborted}}
      - {id: tool, log: {task: c, kind: tool_call, tool: echo, count: 1}}
      - {id: not-tool, log: {task: c, tool: cho}}
      - {id: model, log: {task: c, kind: assistant, model: "{{ models[0] }}"}}
      - {id: not-model, log: {task: c, model: "{{ models[1] }}"}}
      - {id: effort, clis: [claude, codex], log: {task: c, effort: low}}
      - {id: not-effort, clis: [claude, codex], log: {task: c, effort: high}}
      - {id: read, log: {task: c, kind: tool_result, contains: "{{ secret }}"}}
      - {id: asked, request: {effort: low, tools: {has: "{{ shell }}"}, count: 8}}
      - {id: not-asked, request: {effort: high}}
      - {id: not-lacking, request: {tools: {lacks: "{{ shell }}"}}}
      - {id: types, file: {path: ~/mcp-lab.log, contains: ['"n": 1', '"loud": false']}}
      - {id: same, file: {path: kept, changed: false}}
      - {id: not-same, file: {path: script, changed: false}}
"""

HELD = """
    claim: A check that names no task waits for the work, but not for what is held up.
    timeout: 1h
    matrix: {role: [task, host]}
    steps:
      - spawn:
          name: c
          as: "{{ role }}"
          tier: full
          prompt: Please run `{{ gate('one') }}; sleep 0.3; touch made; {{ gate('two') }}`.
      - reach: one
      - release: one
    expect:
      - {id: passed, gate: {name: one, passed: true}}
      - {id: made, file: {path: made}}
"""

PRINTED = """
    claim: A template waits for the output of a command in the background.
    steps:
      - run: {name: cli, argv: "{{ cli }} --version"}
      - run: {name: a, argv: [sh, -c, "sleep 0.3; echo up; exec sleep 600"], background: true}
      - run: {name: b, argv: [echo, "<{{ outputs.a }}>"]}
    expect: {id: printed, output: {of: b, contains: <up>}}
"""


def run(folder, cli, **scenarios):
    project = Project(folder, {f"scenarios/{name}.yaml": text for name, text in scenarios.items()})
    _, output = project.run("clivet", "run", f"--cli={cli}")
    return project.results(), output


def test_checks_come_out_as_their_ids_say(tmp_path, pinned, each_cli):
    pinned(each_cli)
    results, output = run(tmp_path, each_cli, terms=TERMS, held=HELD, printed=PRINTED)
    outcomes = {name: result.outcome for name, result in results.items()}
    assert outcomes == {"terms": "fails", "held": "unproven", "printed": "unproven"}, output
    checks = results["terms"].checks
    assert [c.id for c in checks if c.passed == c.id.startswith("not-")] == [], output


def test_what_was_not_put_to_the_test_is_an_error(tmp_path, pinned):
    pinned("grok")
    results, output = run(
        tmp_path,
        "grok",
        unlogged="""
            claim: x
            steps: {spawn: {name: c, effort: low, prompt: Hello.}}
            expect: {log: {task: c, effort: low}}
        """,
        resumed="""
            claim: x
            steps:
              - run: {name: first, argv: grok -p Hello.}
              - run: {name: second, argv: grok --continue -p Again.}
            expect: {request: {task: second, contains: Again.}}
        """,
        ungiven="""
            claim: x
            vars: {script: touch a}
            steps: {run: {name: r, argv: [sh, -c, "grok --version; {{ script }}"]}}
            expect: [{id: made, file: {path: a}}, {given: true, output: {of: r, exit: 0}}]
            controls: {set: {script: exit 1}, breaks: made}
        """,
    )
    assert {result.outcome for result in results.values()} == {"error"}, output
    assert "no log event of c gives its effort" in results["unlogged"].reason
    assert "finds no session that it started" in results["resumed"].reason
    assert "a precondition is false" in results["ungiven"].reason


def test_tools_answers_for_those_behind_a_search(tmp_path, pinned, each_cli):
    pinned(each_cli)
    tools = """
        claim: x
        restore: tool-search
        mcp: {lab: {tools: [wipe]}}
        steps: {spawn: {name: c, tier: full, prompt: Hello.}}
        expect:
          - {id: has, request: {task: c, tools: {has: wipe, lacks: wipe_all}}}
          - {id: not-lacks, request: {tools: {lacks: wipe}}}
          - {id: not-has, request: {tools: {has: wipe_all}}}
    """
    results, output = run(tmp_path, each_cli, tools=tools)
    checks = {check.id: check.passed for check in results["tools"].checks}
    wanted = {"has": True, "not-lacks": False, "not-has": False, "no-leftovers": True}
    assert checks == wanted, output


@pytest.mark.skipif(sys.platform != "linux", reason="needs cp, and sockets that name their owner")
def test_a_verdict_is_about_what_really_ran(tmp_path, pinned):
    build = pinned("grok")
    results, output = run(
        tmp_path,
        "grok",
        nothing="""
            claim: x
            steps: {run: {name: r, argv: echo grok}}
            expect: {output: {of: r, contains: grok}}
        """,
        unprepared="""
            claim: x
            steps: [{run: {name: setup, argv: cp a b}}, {spawn: {name: c, prompt: p}}, {wait: c}]
            expect: {file: {path: b}}
        """,
        patched=f"""
            claim: x
            timeout: 5m
            steps:
              - run: {{name: c, argv: [sh, -c, "cp {build.executable} own; echo >> own"]}}
              - run: {{name: sdk, argv: ./own -p Hello.}}
            expect: {{request: {{contains: Hello.}}}}
        """,
        direct="""
            claim: x
            steps:
              - run: {name: r, argv: [sh, -c, "grok -p Hello.; ls $DISPATCH_HOME; true"]}
            expect: [{request: {contains: Hello.}}, {output: {of: r, contains: No such file}}]
        """,
        inherited="""
            claim: x
            env: {COLOUR: plum}
            restore: updates
            steps:
              spawn: {name: c, tier: full, prompt: "Please run `env | grep -e COLOUR -e UPDATER`."}
            expect: {log: {task: c, kind: tool_result, contains: plum, lacks: AUTOUPDATER}}
        """,
    )
    for name, why in [
        ("nothing", "grok never ran"),
        ("unprepared", "the step setup exited 1"),
        ("patched", "which is not the build of grok"),
    ]:
        assert (results[name].outcome, why in results[name].reason) == ("error", True), output
    direct, inherited = results["direct"], results["inherited"]
    assert (direct.outcome, direct.via) == ("unproven", "command"), output
    assert (inherited.outcome, inherited.via) == ("unproven", "dispatch"), output
    assert {*direct.switched_off} - {*inherited.switched_off} == {"updates"}


def test_replies_and_checks_take_names_and_paths_as_the_scenario_has_them(
    tmp_path, pinned, each_cli
):
    pinned(each_cli)
    names = """
        claim: x
        vars: {tool: {claude: get.the-word, codex: get.the-word, grok: get-the-word}}
        home: {in.txt: plover}
        mcp: {my-lab: {tools: {"{{ tool }}": {read_only: true}}}}
        model:
          - {when: Begin, read: ~/in.txt}
          - {when: plover, mcp: {server: my-lab, tool: "{{ tool }}"}}
          - {when: word ran with, write: {path: ~/out.txt, content: wren}}
        steps: {spawn: {name: c, tier: full, prompt: Begin.}}
        expect:
          - log: {task: c, kind: tool_result, tool: "{{ tool }}", status: completed}
          - file: {path: ~/out.txt, contains: wren}
    """
    results, output = run(tmp_path, each_cli, names=names)
    assert results["names"].outcome == "unproven", output


def test_nothing_is_waited_for_that_no_verdict_needs(tmp_path, pinned):
    pinned("claude")
    endless = """
        claim: Under the control, the command of the second check never exits.
        vars: {script: touch made}
        steps:
          - run: {name: cli, argv: "{{ cli }} --version"}
          - run: {name: a, argv: [sh, -c, "{{ script }}"], background: true}
          - run: {name: b, argv: [echo, "{{ outputs.a }}"]}
        expect:
          - {id: made, file: {path: made}}
          - output: {of: a, exit: 0}
          - {given: true, output: {of: b, exit: 0}}
        controls: {set: {script: echo up; exec sleep 600}, breaks: made}
    """
    unended = """
        claim: Output that a check has seen needs no line end.
        steps:
          - run: {name: cli, argv: "{{ cli }} --version"}
          - run: {name: a, argv: [sh, -c, "printf 8080; exec sleep 600"], background: true}
          - expect: {output: {of: a, contains: "8080"}}
          - run: {name: b, argv: [echo, "<{{ outputs.a }}>"]}
        expect: {output: {of: b, contains: <8080>}}
    """
    results, output = run(tmp_path, "claude", endless=endless, unended=unended)
    assert (results["endless"].outcome, results["unended"].outcome) == ("holds", "unproven"), output


def test_a_probe_can_hold_twice_and_take_its_matrix_from_a_range(tmp_path, pinned, each_cli):
    pinned(each_cli)
    probe = """
        import pytest

        @pytest.mark.claim("p", "x", matrix={"times": range(2, 3)})
        def test_it(raw, lab, check, times=0):
            cli = raw()
            for _ in range(times):
                cli.hold()
                check("held", lab.gate("work").waiting)
                cli.release()
    """
    project = Project(tmp_path, {"probes/test_p.py": probe})
    _, output = project.run("clivet", "run", f"--cli={each_cli}")
    assert [check.passed for check in project.results()["p"].checks] == [True, True], output
