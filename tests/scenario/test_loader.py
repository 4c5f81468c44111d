"""A broken scenario is refused with every mistake, and a sound one means what was typed."""

import json
import textwrap

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from clivet import locations, sniff
from clivet.claims.document import Document, InvalidScenario, typed
from clivet.scenario.language.checks import RequestCheck
from clivet.scenario.language.loader import load
from clivet.scenario.language.schema import McpServer, Run
from clivet.scenario.language.script import Values
from clivet.scenario.language.templates import render

SOUND = """\
claim: A steer arrives.
tokens: [mark]
vars: {tier: full}
steps:
  - spawn: {name: child, tier: "{{ tier }}", prompt: "Please run `{{ gate('work') }}`."}
  - reach: work
  - id: steer
    send: {to: child, text: "{{ mark }}"}
  - release: work
expect:
  - id: read
    log: {task: child, kind: user, contains: "{{ mark }}"}
controls:
  - {without: steer, breaks: read}
"""


@pytest.fixture
def save(tmp_path):
    def save(content, name="s.yaml"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def refusal(save):
    def refusal(content):
        with pytest.raises(InvalidScenario) as caught:
            load(save(content), "s.yaml")
        return str(caught.value).replace("s.yaml:", "").splitlines()

    return refusal


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("claim:", "clam:", '1:1: unknown key "clam"; did you mean "claim"?'),
        ("steps:", "Steps:", '4:1: unknown key "Steps"; did you mean "steps"?'),
        ("prompt:", "promt:", '5:46: unknown key "promt"; did you mean "prompt"?'),
        ("reach:", "raech:", '6:5: unknown key "raech"; did you mean "reach"?'),
        ("kind: user", "kind: usr", '12:30: kind cannot be "usr"; did you mean "user"?'),
        ("kind: user", "count: two", '12:31: expected a whole number for count; got "two"'),
        ("vars:", "tokens: []\nvars:", '3:1: duplicate key "tokens" (first on line 2)'),
        (
            'text: "{{ mark }}"',
            'text: "{{ mrk }}"',
            '8:29: undefined name "mrk"; did you mean "mark"?',
        ),
        (
            'text: "{{ mark }}"',
            "text: {{ mark }}",
            "8:30: expected a key; text that starts with {{",
        ),
        ('text: "{{ mark }}"', 'text: "{{ mark"', "8:29: not a valid template"),
        (
            'text: "{{ mark }}"',
            'text: "{{ tasks.kid.id }}"',
            '8:29: no earlier spawn step is named "kid"',
        ),
        (
            'text: "{{ mark }}"',
            'text: "{{ tasks.child.pid }}"',
            '8:29: there is no field "pid"',
        ),
        (
            "to: child",
            "to: chld",
            '8:11: no earlier spawn or run step is named "chld"; did you mean',
        ),
        ("task: child", "task: child/0", '12:17: "child/0" is not a task'),
        ("release: work", "release: wrk", '9:14: no template makes the gate "wrk"; did you mean'),
        ("release: work", "keys: {to: child, press: esc}", "9:5: the dispatch route cannot keys"),
        (
            "release: work",
            "{wait: child, cancel: child}",
            "9:5: a step takes one of wait and cancel",
        ),
        ("without: steer", "without: stear", '14:15: no step has the id "stear"; did you mean'),
        ("breaks: read", "breaks: raed", '14:30: no check has the id "raed"; did you mean "read"?'),
        ("without: steer", "set: {teir: read}", '14:18: no var is named "teir"; did you mean'),
        ("without: steer", "set: {tier: most}", '5:32: tier cannot be "most"'),
        ("without: steer, ", "", "14:5: a control needs one of without, set, replace"),
        (
            'contains: "{{ mark }}"',
            "after: other",
            '12:43: no earlier log check has the id "other"',
        ),
        ("vars: {tier: full}", "vars: {tier: full, cli: x}", '3:20: the name "cli" is taken'),
        ("vars:", "clis: [clade]\nvars:", '3:8: unknown CLI "clade"; did you mean "claude"?'),
        ("vars:", "files: {../out: x}\nvars:", '3:9: "../out" is outside the lab'),
        ("vars:", "files: {a: {from: gone}}\nvars:", '3:12: no file "gone"'),
        ("vars:", "files: {a: !!binary eA==}\nvars:", "3:12: YAML tags such as"),
        (
            "vars:",
            'model: [{say: "{{ mark }}"}]\nvars:',
            '3:15: model cannot name the token "mark"',
        ),
        (
            "vars:",
            'model: [{when: "{{ mark }}", say: x}]\nvars:',
            "3:16: model cannot name the token",
        ),
        (
            "vars: {tier: full}",
            'vars: {tier: full, v: "{{ mark | reverse }}"}\nmodel: [{say: "{{ v }}"}]',
            '4:15: model cannot name "v", which holds a token',
        ),
        ("vars:", 'model: [{when: "(", say: x}]\nvars:', "3:16: not a regular expression"),
        (
            "vars:",
            "modes: live\nmodel: [{fail: 400}]\nvars:",
            "4:10: fail needs the scripted model",
        ),
        (
            "vars:",
            "known: [{cli: grok, fails: raed, why: x}]\nvars:",
            '3:28: no check has the id "raed"',
        ),
        (
            "vars:",
            "known: [{cli: grok, versions: newer, fails: read, why: x}]\nvars:",
            '3:31: "newer" is not a range of versions',
        ),
        ("spawn:", "spwn:", '5:5: unknown key "spwn"; did you mean "spawn"?'),
        ("kind: user", "matches: ", "12:24: matches has no value"),
        ("vars:", "model:\n  say: x\n  when: #12\nvars:", "5:3: when has no value"),
        ("kind: user", r'matches: "\bword"', r"12:33: in double quotes, \b is a backspace"),
        ("kind: user", "kind: user, tool: Bash", "12:10: only tool_call and tool_result events"),
        ("kind: user", "kind: tool_call, status: failed", "12:10: only tool_result and turn_end"),
        ("breaks: read", "breaks: steer", '14:30: "steer" cannot fail'),
        ("prompt:", "as: host, timeout: 5, prompt:", "5:56: only a task that dispatch starts"),
        (
            '"{{ mark }}"}\n  - release: work',
            "x, tier: read}\n  - release: work\nvia: terminal",
            "8:32: the terminal route cannot change a tier",
        ),
        (
            "release: work",
            "keys: {to: child/1, press: esc}\nvia: terminal",
            "9:5: child/1 has no terminal",
        ),
        ("controls:", "---\ncontrols:", "14:1: a second document"),
    ],
)
def test_one_mistake_gives_one_message_at_its_place(refusal, old, new, message):
    [line] = refusal(SOUND.replace(old, new))
    assert line.startswith(message)


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ("  - reach", "\t- reach", "not tabs"),
        ("claim: ", "claim:\xa0", "no-break space"),
        ("claim:", "```yaml\nclaim:", "Markdown fence"),
        ("A steer arrives.", "Steers: they arrive.", "in quotes"),
        ("A steer arrives.", "`send` works.", "in quotes"),
    ],
)
def test_a_syntax_error_names_its_likely_cause(refusal, old, new, hint):
    [line] = refusal(SOUND.replace(old, new))
    assert hint in line


def test_every_mistake_is_reported_at_once(refusal):
    broken = SOUND.replace("prompt:", "promt:").replace("kind: user", "kind: usr")
    broken = broken.replace("without: steer", "without: nothing") + "timeout: soon\nlimit: x\n"
    assert [line.split(":")[0] for line in refusal(broken)] == ["5", "12", "14", "15", "16"]


@pytest.mark.parametrize(
    "key", ["tokens", "vars", "steps", "expect", "controls", "spawn", "name", "send", "log"]
)
def test_a_misspelt_key_hides_no_other_mistake(refusal, key):
    broken = SOUND.replace("to: child", "to: chld").replace("kind: user", "kind: usr")
    broken = broken.replace("without: steer", "without: stear")
    others = [message.partition(" ")[2] for message in refusal(broken)]
    messages = [line.partition(" ")[2] for line in refusal(broken.replace(key, key[:-1] + "x"))]
    assert len(others) == 3
    assert sorted(messages) == sorted(
        [*others, f'unknown key "{key[:-1]}x"; did you mean "{key}"?']
    )


@pytest.mark.parametrize("expect", ["", "expect: [{given: true, file: {path: a}}]"])
def test_a_scenario_must_check_something(refusal, expect):
    [line] = refusal(f"claim: x\nsteps: [{{spawn: {{name: a, prompt: b}}}}, {{wait: a}}]\n{expect}")
    assert "nothing is checked" in line


def test_a_control_may_not_change_its_own_check(refusal):
    changed = SOUND.replace('contains: "{{ mark }}"', 'contains: "{{ tier }}"')
    [line] = refusal(changed.replace("without: steer", "set: {tier: read}"))
    assert line.startswith('14:5: this control changes the check "read" itself')


@pytest.mark.parametrize(
    "checks",
    [
        '[{id: a, log: {task: one, contains: "{{ v }}"}}, {id: b, log: {task: one, after: a}}]',
        '[{id: b, log: {task: one, contains: "{{ outputs[v] }}"}}]',
        '[{id: b, log: {task: one, contains: "{{ tasks[v].session }}"}}]',
    ],
    ids=["after", "outputs", "tasks"],
)
def test_nor_may_it_change_what_its_check_is_made_from(refusal, checks):
    [line] = refusal(
        "claim: x\nvars: {v: one}\ncontrols: {set: {v: two}, breaks: b}\n"
        f"steps: [run: {{name: one, argv: ls}}, run: {{name: two, argv: ls}}]\nexpect: {checks}"
    )
    assert 'this control changes the check "b" itself' in line


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SOUND + "#" * (1 << 20), "over 1 MiB"),
        ("claim: " + "[" * 400_000, "nested more than 64 levels"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "once aliases are expanded",
        ),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(80)),
            "nested more than 64 levels",
        ),
        ("claim: &loop [*loop]", "names no finished anchor"),
        ("", "expected a mapping"),
        ("claim: caf\xe9 au lait\n".encode("latin-1"), "save the file as UTF-8"),
    ],
    ids=["size", "depth", "aliases", "alias-depth", "loop", "empty", "latin-1"],
)
def test_what_is_past_a_limit_is_refused(refusal, content, message):
    [line] = refusal(content)
    assert message in line


@pytest.mark.parametrize(
    "content",
    [
        SOUND.encode("utf-8-sig"),
        SOUND.encode("utf-16"),
        SOUND.replace("\n", "\r\n"),
        f"# A comment.\n\n---\n{SOUND}\n\n...\n",
        textwrap.indent(SOUND, "  "),
        json.dumps(yaml.safe_load(SOUND)),
        SOUND.replace("A steer arrives.", "Other words.") + "limits: Few.\n",
        SOUND + "known: [{cli: grok, versions: 1.0.5, fails: read, why: It drops it.}]\n",
    ],
    ids=["bom", "utf-16", "crlf", "markers", "indented", "json", "wording", "known"],
)
def test_the_same_scenario_saved_another_way_has_the_same_digest(save, content):
    assert sniff.is_scenario(save(content, "t.YML"))
    assert load(save(content, "t.YML")).digest == load(save(SOUND)).digest


def test_the_digest_follows_what_is_run(save):
    with_file = SOUND + "files: {a.txt: {from: data.txt}}\n"
    save("one\n", "data.txt")
    first = load(save(with_file)).digest
    save("one\r\n", "data.txt")
    assert load(save(with_file)).digest == first
    save("two\n", "data.txt")
    digests = {first, load(save(with_file)).digest, load(save(SOUND)).digest}
    assert len(digests | {load(save(SOUND.replace("full", "work"))).digest}) == 4


@pytest.mark.parametrize("text", ["no", "on", "0.170", "1:30", "010", "1e3", "~", "2024-01-02"])
def test_text_is_not_retyped(save, text):
    scenario = load(save(SOUND.replace("full}", f"full, v: {text}}}") + f"limits: {text}\n"))
    assert scenario.header.limits == text
    assert typed(scenario.scripts["claude"][0].variables["v"].data) == text


def first_context(script):
    return script.context(Values(dict.fromkeys(script.header.tokens, "t"), (), str, str, str))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("false", False), ("False", False), ("TRUE", True), ("1.0", 1.0), ("0.00001", 1e-5)],
        *[("1.10", "1.10"), ("no", "no")],
    ],
)
def test_a_var_prints_as_typed_and_reaches_a_program_with_its_type(save, text, value):
    [script] = load(save(SOUND.replace("full}", f"full, v: {text}}}"))).scripts["grok"]
    uses = ["<{{ v }}>", "{{ v }}", "{{ true if v else false }}"]
    filled = typed(render(uses, first_context(script), ()))
    assert json.dumps(filled) == json.dumps([f"<{text}>", value, bool(value)])


def test_a_list_of_one_can_be_its_item_everywhere():
    assert Run(name="r", argv="ls 'a b'").argv == ["ls", "a b"]
    assert list(McpServer(tools="jot").tools) == ["jot"]


def test_a_step_whose_checks_are_all_for_other_clis_is_left_out(save):
    step = "  - expect: {clis: codex, file: {path: a}}\n  - release"
    scripts = load(save(SOUND.replace("  - release", step))).scripts
    assert [cli for cli, [script] in scripts.items() if len(script.steps) == 5] == ["codex"]


@pytest.mark.parametrize("change", ["{tier: {Grok: read}}", "{GROK: {tier: read}}"])
def test_a_control_sets_a_value_for_each_cli_as_vars_does(save, change):
    scenario = load(save(SOUND.replace("without: steer", f"set: {change}")))
    [control] = scenario.header.controls
    tiers = {cli: first_context(s.under(control))["tier"] for cli, [s] in scenario.scripts.items()}
    assert tiers == {"claude": "full", "codex": "full", "grok": "read"}


def test_a_server_can_have_the_name_of_a_cli(save):
    scripts = load(save(SOUND + "mcp: {codex: {command: codex mcp-server}}")).scripts
    assert [list(script.section("mcp")) for [script] in scripts.values()] == [["codex"]] * 3


def test_words_may_be_in_any_letter_case(save):
    header = load(save(SOUND.replace("full", "Full") + "clis: Codex\nmodes: [LIVE]\n")).header
    assert (header.clis, header.modes) == (["codex"], ["live"])
    assert RequestCheck(effort="Low").effort == "low"


def test_values_can_be_given_for_each_cli_in_either_order(save):
    per_cli = "vars: {tier: full, grok: {tier: work}, shell: {claude: Bash, codex: exec}}"
    scripts = load(save(SOUND.replace("vars: {tier: full}", per_cli))).scripts
    assert {cli: {k: v.data for k, v in s.variables.items()} for cli, [s] in scripts.items()} == {
        "claude": {"tier": "full", "shell": "Bash"},
        "codex": {"tier": "full", "shell": "exec"},
        "grok": {"tier": "work"},
    }


def test_a_lab_gets_the_clis_that_the_matrix_names(save):
    crossed = SOUND.replace("name: child,", 'name: child, agent: "{{ other }}",')
    others = load(save(crossed + "clis: grok\nmatrix: {other: [codex, grok]}\n")).others
    assert others == {("grok", "other=codex"): {"codex"}, ("grok", "other=grok"): set()}


@pytest.mark.parametrize(
    ("versions", "covered"),
    [
        ("0.170.0", ["0.170.0"]),
        ("0.170", ["0.170.0"]),
        ("0.9.0..0.170.0", ["0.17.0", "0.170.0"]),
        ('">=0.170"', ["0.170.0", "0.171.0"]),
        ("[0.17.0, 0.171.0..]", ["0.17.0", "0.171.0"]),
    ],
)
def test_known_covers_the_versions_that_it_names(save, versions, covered):
    entry = f"known: [{{cli: codex, versions: {versions}, fails: read, why: x, platform: linux}}]"
    [known] = load(save(SOUND + entry)).header.known
    tried = ["0.17.0", "0.170.0", "0.171.0"]
    assert [v for v in tried if known.covers("codex", v, "linux", "live", "dispatch")] == covered
    assert not known.covers("codex", covered[0], "macos", "live", "dispatch")


@given(st.from_regex(r"[-+.:_0-9a-zA-Z]{1,12}", fullmatch=True))
def test_a_scalar_prints_back_as_it_was_typed(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "scalar.yaml"
    path.write_bytes(f"key: {text}\n".encode())
    try:
        value = typed(Document(path, "").data["key"], keep_spelling=True)
    except InvalidScenario:
        return
    assert (value if isinstance(value, str) else json.dumps(value)) == text


def _places(value, place=()):
    yield place
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from _places(value[key], (*place, key))


BUNDLED = [
    locations.catalogue() / "scenarios" / f"{name}.yaml"
    for name in ("lifecycle/resume", "permissions/read-mcp-filter", "approvals/approval-read-first")
]
JUNK = [None, "", "x", "{{ 1 }}", "{{ [] }}", "{{ gate(1) }}", 7, [], {}, [[]], ["x"], {"x": {}}]


@settings(max_examples=150)
@given(st.sampled_from(BUNDLED), st.sampled_from(JUNK), st.integers(0, 10_000))
def test_any_value_in_any_place_is_taken_or_refused_cleanly(tmp_path_factory, file, junk, pick):
    data = typed(Document(file, "").data)
    places = list(_places(data))[1:]
    *way, last = places[pick % len(places)]
    holder = data
    for key in way:
        holder = holder[key]
    holder[last] = junk
    path = tmp_path_factory.getbasetemp() / "mutant.yaml"
    path.write_bytes(json.dumps(data, ensure_ascii=False).encode())
    try:
        load(path, "mutant.yaml")
    except InvalidScenario as error:
        assert str(error).startswith("mutant.yaml:")


@pytest.mark.parametrize(
    "text", ["steps:\n  - script: make\n", "jobs:\n  a:\n    steps: []\n    expect: []\n", "- a\n"]
)
def test_other_yaml_files_are_not_scenarios(save, text):
    assert not sniff.is_scenario(save(text))


@pytest.mark.parametrize(
    ("step", "name"),
    [
        ("approve: child", "child"),
        ("deny: child", "child"),
        ("release: work", "TASK"),
        ("run: {name: r, argv: [touch, a], background: true}", "r"),
    ],
)
@pytest.mark.parametrize("check", ["file: {path: a, exists: false}", "request: {count: 0}"])
def test_a_check_cannot_look_while_the_last_step_is_at_work(refusal, step, name, check):
    start = SOUND.partition("  - id: steer")[0]
    assert refusal(f"{start}  - {step}\nexpect: [{{{check}}}]\n") == [
        f'7:5: the checks would not wait for {name}; add the step "wait: {name}"'
    ]


@pytest.mark.parametrize(
    "template",
    ["{{ [].append(1) }}", "{{ 1 | nope if mark }}", "{{ gate }}", "stop {{ tasks.child }}"],
)
def test_a_template_that_jinja_refuses_to_run_is_a_mistake(refusal, template):
    [message] = refusal(SOUND.replace('text: "{{ mark }}"', f'text: "{template}"'))
    assert message.startswith("8:29: the template cannot be filled in")
