"""A stand-in agent, for timings and faults that a real CLI cannot be made to show.

Each line of a message is an order. The turn ends after the last one, unless one kept it open.
"""

import json
import os
import sys

in_turn = deaf = False


def emit(signal, *fields):
    print(json.dumps({"signal": signal, "fields": fields}), flush=True)


def end(text, status="completed", idle=True):
    global in_turn
    in_turn = False
    emit("TurnEnded", status, text, "m1", "low", text if status == "failed" else None)
    if idle:
        emit("Idle")


def obey(text):
    global deaf
    answer, stays_open = text, False
    for line in text.splitlines():
        order, _, rest = line.partition(" ")
        if order == "say":
            answer, stays_open = json.loads(rest) if rest.startswith('"') else rest, False
        elif order == "environment":
            answer = json.dumps({name: os.environ.get(name) for name in rest.split()})
        elif order == "emit":
            emit(*json.loads(rest))
        elif order in ("hold", "deaf"):
            stays_open, deaf = True, order == "deaf"
        elif order == "need":
            stays_open = True
            emit("ApprovalAsked", "native-1", "shell", rest)
        elif order == "fail":
            end(rest, "failed")
            return
        elif order == "linger":
            emit("Background", ["a long job"])
            end(answer, idle=False)
            return
        elif order == "exit":
            print("the last words", file=sys.stderr, flush=True)
            sys.exit(int(rest))
    if not stays_open:
        end(answer)


for raw in sys.stdin:
    request = json.loads(raw)
    params = request["params"]
    if request["method"] == "decide":
        end("allowed" if params["allow"] else f"denied: {params['reason']}")
        continue
    if request["method"] == "open" and params["model"] == "hangs":
        continue
    print(json.dumps({"id": request["id"], "result": {"joined": in_turn}}), flush=True)
    if request["method"] == "open":
        emit("SessionOpened", params["session"] or os.urandom(8).hex())
    elif not deaf:
        if not in_turn:
            in_turn = True
            emit("TurnStarted")
        emit("MessageRead", params["message"])
        obey(params["text"])
