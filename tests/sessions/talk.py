"""Just enough of each CLI's protocol to make it write a log, with none of the runtime's help."""

import itertools
import json
import subprocess
import threading
import uuid

_PATIENCE_SECONDS = 60


class Pipe:
    def __init__(self, lab, cli, *arguments):
        self.lab = lab
        self.ids = itertools.count(1)
        self.backlog = []
        self.process = subprocess.Popen(
            [lab.executable(cli), *arguments],
            cwd=lab.workspace,
            env=lab.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.terminate()

    def send(self, **message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def until(self, wanted):
        """Take the oldest message that `wanted` accepts."""
        for message in self.backlog:
            if wanted(message):
                self.backlog.remove(message)
                return message
        watchdog = threading.Timer(_PATIENCE_SECONDS, self.process.kill)
        watchdog.start()
        try:
            for message in map(json.loads, self.process.stdout):
                if wanted(message):
                    return message
                self.backlog.append(message)
        finally:
            watchdog.cancel()
        raise EOFError(f"the CLI ended after {str(self.backlog[-3:])[-2000:]}")

    def ask(self, method, **params):
        request = next(self.ids)
        self.send(jsonrpc="2.0", id=request, method=method, params=params)
        return request

    def answer(self, request):
        return self.until(lambda message: message.get("id") == request and "method" not in message)

    def call(self, method, **params):
        reply = self.answer(self.ask(method, **params))
        assert "result" in reply, reply
        return reply["result"]

    def turn(self, text):
        self.begin(text)
        self.finish()


class Claude(Pipe):
    def __init__(self, lab, resume=None):
        self.id = resume or str(uuid.uuid4())
        streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        session = ["--resume" if resume else "--session-id", self.id]
        super().__init__(lab, "claude", "-p", *streams, *session, "--dangerously-skip-permissions")

    def begin(self, text):
        message = {"role": "user", "content": [{"type": "text", "text": text}]}
        self.send(type="user", uuid=str(uuid.uuid4()), message=message)

    def finish(self):
        self.until(lambda message: message["type"] == "result")

    def steer(self, text):
        self.begin(text)
        self.control("get_settings")

    def interrupt(self):
        self.control("interrupt")

    def switch(self, model):
        self.control("set_model", model=model)

    def rename(self, name):
        self.turn(f"/rename {name}")

    def compact(self):
        self.turn("/compact")

    def control(self, subtype, **fields):
        self.send(type="control_request", request_id="r", request={"subtype": subtype, **fields})
        self.until(lambda message: message["type"] == "control_response")


class Codex(Pipe):
    def __init__(self, lab, resume=None, **options):
        super().__init__(lab, "codex", "app-server")
        client = {"name": "recorder", "version": "1"}
        self.call("initialize", clientInfo=client, capabilities={"experimentalApi": True})
        self.send(method="initialized")
        options |= {"sandbox": "danger-full-access", "approvalPolicy": "never"}
        method, target = ("thread/resume", {"threadId": resume}) if resume else ("thread/start", {})
        self.id = self.call(method, **target, **options)["thread"]["id"]
        self.settings = {}

    def thread(self, method, **params):
        return self.call(method, threadId=self.id, **params)

    def begin(self, text):
        started = self.thread("turn/start", input=[{"type": "text", "text": text}], **self.settings)
        self.turn_id = started["turn"]["id"]

    def finish(self):
        self.until(
            lambda m: m.get("method") == "turn/completed" and m["params"]["threadId"] == self.id
        )

    def steer(self, text):
        self.thread(
            "turn/steer", expectedTurnId=self.turn_id, input=[{"type": "text", "text": text}]
        )

    def interrupt(self):
        self.thread("turn/interrupt", turnId=self.turn_id)

    def switch(self, model):
        self.settings = {"model": model, "effort": "low"}

    def rename(self, name):
        self.thread("thread/name/set", name=name)

    def compact(self):
        self.thread("thread/compact/start")
        self.finish()


class Grok(Pipe):
    def __init__(self, lab, resume=None):
        super().__init__(lab, "grok", "agent", "--no-leader", "stdio")
        self.call("initialize", protocolVersion=1, clientCapabilities={})
        options = {"cwd": str(lab.workspace), "mcpServers": [], "_meta": {"yoloMode": True}}
        if resume:
            self.call("session/load", sessionId=resume, **options)
        self.id = resume or self.call("session/new", **options)["sessionId"]

    def begin(self, text):
        prompt = [{"type": "text", "text": text}]
        self.request = self.ask("session/prompt", sessionId=self.id, prompt=prompt)

    def finish(self):
        self.until(
            lambda m: (
                (params := m.get("params", {})).get("sessionId") == self.id
                and params.get("update", {}).get("sessionUpdate") == "turn_completed"
                and not params.get("_meta", {}).get("isReplay")
            )
        )

    def steer(self, text):
        self.call("_x.ai/interject", sessionId=self.id, text=text)

    def interrupt(self):
        self.send(jsonrpc="2.0", method="session/cancel", params={"sessionId": self.id})

    def switch(self, model):
        self.call("session/set_model", sessionId=self.id, modelId=model)

    def rename(self, name):
        self.call(
            "_x.ai/session/rename", sessionId=self.id, title=name, cwd=str(self.lab.workspace)
        )

    def compact(self):
        self.turn("/compact")


TALKERS = {"claude": Claude, "codex": Codex, "grok": Grok}
