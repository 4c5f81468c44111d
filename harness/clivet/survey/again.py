"""Plays the one situation that shows a finding, to see it again or in other versions."""

from clivet import builds
from clivet.survey.keeping import fresh
from clivet_reports.surveys import Finding, Survey
from clivet_reports.surveys.changes import Difference, differences, situation_of


class Repeat:
    def __init__(self, finding: Finding, old: Survey, new: Survey) -> None:
        self._cli, self._key = old.cli, finding.items[0].key
        self.situation = situation_of(finding.items[0].situations[0])
        self._sought = next(each for each in differences(old, new)[0] if self._is_about(each))

    def play(self, version: str) -> Survey:
        return fresh(builds.Spec(self._cli, version), [self.situation], quiet=True)

    def shows(self, old: Survey, new: Survey) -> bool | str:
        """Whether the finding lies between two surveys, or why they cannot tell."""
        found, gaps = differences(old, new)
        if any(self._is_about(each) and self._is_like(each) for each in found):
            return True
        own = [gap.reason for gap in gaps if gap.situation == self.situation]
        was_played = not new.situations[self.situation].error
        return own[0] if own and not (was_played and self._sought.topic == "ending") else False

    def _is_about(self, each: Difference) -> bool:
        return each.key == self._key and self.situation in map(situation_of, each.scenes)

    def _is_like(self, each: Difference) -> bool:
        """A header can gain several values, each in a version of its own."""
        sought = self._sought
        return sought.change != "grown" or not {*each.after}.isdisjoint(sought.after)
