"""The real CLIs, signed in with made-up tokens, as the sandbox lends them."""

import base64
import json
import time

import pytest

from clivet_runtime.sandbox import Sandbox, unavailable

LATER = int(time.time()) + 86_400
REFRESH = "made-up-refresh-token"


def jwt(**claims):
    body = base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
    return f"e30.{body}.c2ln"


ACCESS = jwt(exp=LATER)


def claude(lab):
    del lab.env["ANTHROPIC_API_KEY"]
    tokens = {"accessToken": ACCESS, "refreshToken": REFRESH, "expiresAt": LATER * 1000}
    sign_in = {"claudeAiOauth": tokens | {"scopes": ["user:inference"]}}
    return lab.write("~/.claude/.credentials.json", sign_in), ["-p", "Hello."]


def codex(lab):
    provider = {"name": "own", "base_url": f"{lab.model.url('codex')}/v1"}
    providers = {"own": provider | {"requires_openai_auth": True}}
    config = {"model_provider": "own", "model_providers": providers}
    lab.write("~/.codex/config.toml", config | {"chatgpt_base_url": lab.model.origin})
    tokens = {"id_token": jwt(), "access_token": ACCESS, "refresh_token": REFRESH}
    sign_in = {"tokens": tokens, "last_refresh": time.strftime("%Y-%m-%dT%H:%M:%SZ")}
    return lab.write("~/.codex/auth.json", sign_in), ["exec", "Hello."]


def grok(lab):
    del lab.env["XAI_API_KEY"], lab.env["GROK_MODELS_BASE_URL"]
    lab.env |= {"GROK_OIDC_ISSUER": lab.model.origin, "GROK_OIDC_CLIENT_ID": "lab"}
    entry = {
        "key": ACCESS,
        "refresh_token": REFRESH,
        "auth_mode": "oidc",
        "user_id": "lab",
        "create_time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "expires_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(LATER)),
    }
    return lab.write("~/.grok/auth.json", {f"{lab.model.origin}::lab": entry}), ["-p", "Hello."]


@pytest.mark.parametrize("sign_in", [claude, codex, grok])
def test_a_cli_works_with_its_access_token_alone(make_lab, sign_in):
    cli = sign_in.__name__
    lab = make_lab(cli)
    if reason := unavailable(lab.env):
        pytest.skip(reason)
    file, arguments = sign_in(lab)
    before, box = file.read_bytes(), Sandbox(lab.root / "sandbox")
    argv = [str(lab.builds[cli].executable), *arguments]
    done = lab.run(*box.prepare(cli, argv, cwd=lab.workspace, env=lab.env))
    assert done.returncode == 0, done.stdout + done.stderr
    request = next(each for each in lab.model.requests if each.kind == "main")
    assert request.headers["authorization"] == f"Bearer {ACCESS}"
    assert REFRESH not in box.kept(file).read_text(encoding="utf-8")
    assert file.read_bytes() == before
