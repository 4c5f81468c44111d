"""The ways in which a scenario's steps reach a CLI."""

lazy from clivet.scenario.routes.dispatch import DispatchRoute
lazy from clivet.scenario.routes.route import Route
lazy from clivet.scenario.routes.terminal import TerminalRoute


def route_class(via: str) -> type[Route]:
    return TerminalRoute if via == "terminal" else DispatchRoute
