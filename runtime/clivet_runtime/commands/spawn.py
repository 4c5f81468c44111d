"""Start a task and return its id at once. Collect its result with `wait`, then `inbox`.

The task sees nothing of your conversation, so put all that it needs in TEXT.
"""

lazy import argparse
lazy import shlex

from clivet_runtime import render
from clivet_runtime.commands import common, prompt
lazy from clivet_runtime import replies


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_agent(parser)
    prompt.add_text(parser)
    parser.add_argument(
        "--tier",
        type=str.lower,
        help="read: changes nothing; work (default): edits under the CLI's own safety checks; "
        "full: no checks",
    )
    parser.add_argument("--model", help="one from `dispatch models AGENT`")
    parser.add_argument("--effort", type=str.lower, help="one that the model lists")
    parser.add_argument("--cwd", help="the directory to work in (default: this one)")
    parser.add_argument("--name", help="a name to use in place of the id")
    parser.add_argument(
        "--timeout", type=common.duration, help="interrupt each run after this long, such as 10m"
    )
    parser.add_argument(
        "--sandbox", action="store_true", help="keep its file changes apart until `dispatch land`"
    )
    parser.add_argument(
        "--max-tokens", metavar="N", type=common.tokens, help="stop it and its children at N tokens"
    )
    parser.add_argument("--schema", metavar="FILE", help="a JSON Schema that each answer must fit")
    prompt.add_attach(parser)
    parser.add_argument("--instructions", metavar="TEXT", help="add this to its system prompt")
    parser.add_argument("--fork", metavar="SESSION", help="start from a copy of a session or task")
    parser.add_argument(
        "--flags", metavar="ARGS", action="extend", type=_split, help="pass these to the CLI"
    )


def _split(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error).lower()) from None


def options(args: argparse.Namespace) -> replies.Options:
    return {
        "tier": args.tier,
        "model": args.model,
        "effort": args.effort,
        "cwd": args.cwd,
        "name": args.name,
        "timeout": args.timeout,
        "sandbox": args.sandbox,
        "max_tokens": args.max_tokens,
        "schema": None if args.schema is None else prompt.read_file(args.schema),
        "attach": args.attach or (),
        "instructions": args.instructions,
        "fork": args.fork,
        "flags": args.flags or (),
    }


def run(args: argparse.Namespace) -> int:
    chosen = options(args)
    receipt = common.client(args).spawn(args.agent, prompt.read_text(args), **chosen)
    common.show(args, receipt, render.spawned(receipt))
    return 0
