"""Says about how many tokens a live run will need, before it spends any."""

import sys
from collections.abc import Iterable

import pytest

from clivet import clis
from clivet.options import DEFAULT_TOKEN_BUDGET
from clivet.plugin.cell import CELL, Cell

_REQUESTS_PER_TRIAL = 4  # The mean of the bundled claims, with the scripted model.


def create(config: pytest.Config) -> Forecast:
    return Forecast()


class Forecast:
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        config, option = session.config, session.config.option
        # Under pytest-xdist every worker collects, and the controller does not.
        if getattr(config, "workerinput", {}).get("workerid", "gw0") != "gw0":
            return
        cells = [item.stash[CELL] for item in session.items if CELL in item.stash]
        if not cells:
            return
        tokens = _tokens(cells, option.clivet_repeat or 1, not option.clivet_no_controls)
        budget = option.clivet_token_budget or DEFAULT_TOKEN_BUDGET
        line = f"clivet: about {round(tokens, -4):,} tokens needed, of a budget of {budget:,}"
        if tokens > budget:
            line += "; to finish, raise --token-budget, or run again with --missing"
        print(line, file=sys.stderr, flush=True)


def _tokens(cells: Iterable[Cell], repeat: int, controls: bool) -> int:
    total = 0
    for cell in cells:
        plan = cell.plan(repeat, controls)
        trials = len(plan.points) * (plan.repeat + len(plan.controls))
        total += trials * _REQUESTS_PER_TRIAL * clis.dialect(cell.subject.cli).request_tokens
    return total
