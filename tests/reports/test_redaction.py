import base64
import json
import shlex
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clivet_reports.redaction import Secrets

VALUE = "made up/\"Zq9'x7Lm2-Pv4Rt8"


@pytest.mark.parametrize(
    "claim",
    [
        {"env": {"ANYTHING": VALUE}},
        {"env": {"claude": {"ANYTHING": VALUE}}},
        {"env": {"ANYTHING": "x{{ plain }}"}, "vars": {"plain": VALUE}},
        {"env": {"MY_KEY": "{{ one }}"}, "vars": {"one": "{{ two }}", "two": VALUE}},
        {"mcp": {"mine": {"command": "x", "env": {"ANYTHING": VALUE}}}},
        {"mcp": {"mine": {"headers": {"X-Mine": VALUE}}}},
        {"vars": {"dbPassword": VALUE}},
        {"vars": {"api_key": {"codex": VALUE}}},
        {"matrix": {"token": ["other", VALUE]}},
        {"controls": [{"set": {"secret": VALUE}}]},
        {"home": {".mine.json": {"auth": {"value": VALUE}}}},
        {"steps": [{"run": {"argv": ["deploy", "--password", VALUE]}}]},
    ],
)
def test_a_value_is_hidden_wherever_it_was_given_and_however_it_is_quoted(claim):
    hide = Secrets.declared_in(claim).hide
    encoded = base64.b64encode(VALUE.encode()).decode()
    for text in (VALUE, json.dumps(VALUE), repr(VALUE), shlex.quote(VALUE), quote(VALUE, "")):
        assert "Pv4Rt8" not in hide(f"before {text} after")
        assert hide(f"before {text} after").startswith("before ")
    assert encoded[:12] not in hide(encoded)


@pytest.mark.parametrize(
    "text",
    [
        "Authorization: Bearer S3CRET-value",
        '{"authorization": "Basic S3CRETvalue=="}',
        '{\\"x-api-key\\": \\"S3CRET-value\\"}',
        "Set-Cookie: id=S3CRET; Path=/",
        "export DEPLOY_KEY=S3CRET-value",
        "password: 'a S3CRET'",
        "deploy --auth-token S3CRET-value",
        "https://host/?access_token=S3CRET-value&x=1",
        "postgres://me:S3CRET@db/x",
        "sk-ant-S3CRET" + "a" * 20,
        "ghp_S3CRET" + "a" * 30,
        "eyJhbGciOiJIUzI1.eyJS3CRETaaaa.abc",
        "-----BEGIN RSA PRIVATE KEY-----\nS3CRET",
    ],
)
def test_output_is_hidden_by_its_look(text):
    hidden = Secrets().hide(text)
    assert "S3CRET" not in hidden and "[secret]" in hidden
    assert Secrets().hide(hidden) == hidden


def test_ordinary_text_stays():
    claim = {
        "env": {"DEBUG": "1", "USE_KEY": "true", "MY_PASS": "test"},
        "vars": {"p": "Hello you"},
    }
    text = 'Hello you: 1 true latest "input_tokens": 123456, the key: something, token: tok-12ab34'
    assert Secrets.declared_in(claim).hide(text) == text


@settings(max_examples=60)
@given(st.text("abcdefgh", min_size=20, max_size=90), st.data())
def test_what_clipping_leaves_of_a_secret_is_hidden(value, data):
    start = data.draw(st.integers(0, len(value) - 18))
    part = value[start : data.draw(st.integers(start + 18, len(value)))]
    hidden = Secrets.named_in({"MY_KEY": value}).hide(f"<{part}>")
    assert "[MY_KEY]" in hidden
    assert not any(value[at : at + 18] in hidden for at in range(len(value) - 17))
