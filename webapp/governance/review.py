"""The review queue: open findings as cards, the marked list and the kept one."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from webapp.errors import Refused
from webapp.governance.decide import Pair
from webapp.governance.standing import Standing, Survey, Target
from webapp.governance.workspace import Workspace
from webapp.model import UNDATED, Finding, Mark, Memory, Verdict, digest, dismissal


def finding_key(standing: Standing, finding: Finding) -> str:
    """Names a finding as it was shown, so that a click on a stale page matches nothing."""
    return digest(standing.store.uid, finding.old.id, finding.new.id, finding.texts)


@dataclass(frozen=True)
class Card:
    """One finding, or a chain or set of copies that ends in one memory."""

    standing: Standing
    findings: Sequence[Finding]
    """The one nearest the survivor comes last."""

    @cached_property
    def key(self) -> str:
        return digest(*(finding_key(self.standing, finding) for finding in self.findings))

    @property
    def is_copies(self) -> bool:
        return len({text for f in self.findings for text in (f.old.text, f.new.text)}) == 1

    @property
    def score(self) -> float:
        return min(finding.score for finding in self.findings)


def cards(survey: Survey) -> list[Card]:
    """Conflicts last; else faded memories first, stale facts before copies, then the surest and oldest."""
    found = [
        Card(standing, group) for standing in survey.standings for group in _groups(standing.listed_findings)
    ]

    def place(card: Card) -> tuple[bool, bool, bool, float, datetime]:
        last = card.findings[-1]
        is_conflict, is_copy = last.verdict is Verdict.CONFLICT, last.verdict is Verdict.DUPLICATE
        sureness = round(min(card.score, 0.99), 2)
        return (
            is_conflict,
            not card.standing.is_faded(last.old),
            is_copy,
            -sureness,
            last.old.created_at or UNDATED,
        )

    return sorted(found, key=place)


def _groups(findings: Sequence[Finding]) -> Iterator[list[Finding]]:
    """Partial findings and conflicts stay alone: each needs its own look."""
    leading_to = defaultdict(list)
    for finding in findings:
        if finding.verdict.suggested:
            leading_to[finding.new.id].append(finding)
        else:
            yield [finding]
    superseded = {finding.old.id for group in leading_to.values() for finding in group}
    for survivor, nearest in leading_to.items():
        if survivor not in superseded:
            group = list(nearest)
            for finding in group:  # Grows as it is walked.
                group += leading_to.get(finding.old.id, [])
            yield group[::-1]


def pairs_for(survey: Survey, keys: Collection[str]) -> list[Pair]:
    """The findings behind keys of cards or of single findings."""
    if not keys:
        raise Refused("Nothing is selected.")
    known: dict[str, list[Pair]] = {}
    for card in cards(survey):
        known[card.key] = [Pair.of(card.standing, finding) for finding in card.findings]
        known |= {finding_key(card.standing, f): [Pair.of(card.standing, f)] for f in card.findings}
    if not known.keys() >= set(keys):
        raise Refused("A finding has changed or was already decided, so nothing was done. Look again.")
    return [pair for key in dict.fromkeys(keys) for pair in known[key]]


@dataclass(frozen=True)
class Marked:
    standing: Standing
    mark: Mark

    @property
    def target(self) -> Target:
        return Target(self.standing, self.standing.snapshot.memories[self.mark.old])

    @property
    def successor(self) -> Memory:
        return self.standing.snapshot.memories[self.mark.new]

    @cached_property
    def loses(self) -> str:
        return self.standing.purge_rules.loses(self.mark)

    @cached_property
    def refusal(self) -> str:
        """Why a purge would refuse it even when named."""
        try:
            self.standing.purge_rules.admit(self.mark.old, named=True)
        except Refused as refused:
            return str(refused)
        return ""


def marked(survey: Survey) -> list[Marked]:
    """Newest mark first."""
    found = [Marked(standing, mark) for standing in survey.standings for mark in standing.marks.values()]
    return sorted(found, key=lambda row: -row.mark.at.timestamp() if row.mark.at else 0)


def kept(workspace: Workspace, survey: Survey) -> list[Pair]:
    """Dismissed pairs whose two memories are still there, and that have not been marked since."""
    pairs = []
    for standing in survey.standings:
        for old_id, new_id in workspace.decisions.dismissed_pairs(standing.store.uid):
            old, new = standing.snapshot.memory(old_id), standing.snapshot.memory(new_id)
            if (
                old
                and new
                and old_id not in standing.marks
                and dismissal(old.text, new.text) in standing.dismissed
            ):
                pairs.append(Pair(standing, old, new))
    return pairs
