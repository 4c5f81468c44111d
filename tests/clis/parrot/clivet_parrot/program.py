"""`parrot PROMPT` asks the model once, prints the answer and logs both."""

import json
import os
import sys
import urllib.request
import uuid
from pathlib import Path


def main():
    if sys.argv[1] == "--version":
        return print("parrot 1.0.0")
    session, prompt = uuid.uuid4().hex, sys.argv[1]
    body = {"model": "polly", "messages": [{"role": "user", "content": prompt}]}
    url = f"{os.environ['PARROT_URL']}/v1/messages"
    request = urllib.request.Request(url, json.dumps(body).encode(), {"session": session})
    with urllib.request.urlopen(request) as response:
        answer = json.load(response)["content"][0]["text"]
    (home := Path.home() / ".parrot").mkdir(exist_ok=True)
    events = {"user": prompt, "assistant": answer, "turn_end": ""}
    lines = (json.dumps({"kind": kind, "text": text}) + "\n" for kind, text in events.items())
    (home / f"{session}.jsonl").write_text("".join(lines), encoding="utf-8")
    return print(answer)
