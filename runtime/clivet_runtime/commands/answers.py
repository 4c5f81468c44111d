"""List the questions that this task has asked, and any answers."""

import argparse

from clivet_runtime import render
from clivet_runtime.commands import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    questions = common.client(args).answers()
    common.show_each(args, questions, render.answers(questions))
    return 0
