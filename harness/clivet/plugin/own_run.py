"""What is known of a user's own test as it runs."""

from dataclasses import dataclass, field

import pytest

from clivet.integration.agent_lab import AgentLab
from clivet.plugin.selection import Subject


@dataclass
class Run:
    """One test on one build."""

    subject: Subject
    lab: AgentLab
    reports: list[pytest.TestReport] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    asked: bool = False

    @property
    def passed(self) -> bool:
        return [report.passed for report in self.reports] == [True, True]
