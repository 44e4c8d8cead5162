"""Another model's view of the doubtful pairs. Its answer changes a finding and nothing else."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, replace

from webapp.detect import repeats, would_lose
from webapp.display import count
from webapp.domain import Finding, Memory, Verdict
from webapp.errors import Problem
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.outbound.chat import BadReply, Chat, Endpoint, Unavailable
from webapp.outbound.opinions import Opinion, OpinionClient
from webapp.settings import Settings
from webapp.state.opinions import Opinions

MOST_PER_INSPECTION = 40
_MOST_SECONDS = 180
_LONGEST_PAIR = 8_000  # Characters. A small model would silently drop the start of a longer prompt.
_AGREED_SCORE, _DOUBTED_SCORE = 0.6, 0.05


def endpoint_of(settings: Settings) -> Endpoint:
    return Endpoint(settings.opinion_url, settings.opinion_model, settings.opinion_key)


def send_test(settings: Settings) -> str:
    if not (settings.opinion_url and settings.opinion_model):
        raise Problem("Give the endpoint and the model first.")
    old, new = Memory("", "The office is on the second floor."), Memory("", "The office moved to floor five.")
    try:
        opinion = OpinionClient(Chat(endpoint_of(settings))).ask(old, new)
    except (Unavailable, BadReply) as failure:
        raise Problem(f"No answer from {settings.opinion_model}: {failure}.") from None
    return f"{settings.opinion_model} was given an invented pair, and says {opinion.verdict}."


class SecondOpinions:
    """The questions of one inspection, whose number and time are capped over all stores."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._workspace, self._model = workspace, settings.opinion_model
        self._is_wanted = bool(settings.opinion_url) and not workspace.is_demo
        self._client, self._saved = (
            OpinionClient(Chat(endpoint_of(settings))),
            Opinions(workspace.reports.file),
        )
        self._asked, self._answered, self._reused, self._seconds = 0, 0, 0, 0.0
        self._outage = ""
        self._unanswered: Counter[str] = Counter()

    @property
    def note(self) -> str:
        if self._is_wanted and not self._model:
            return "No second opinion was asked for, since opinionModel is empty."
        said = [
            f"Our own verdict stands on {count(number, 'pair')} that {self._model} did not judge: {cause}."
            for cause, number in self._unanswered.most_common()
        ]
        if judged := self._answered + self._reused:
            earlier = f", {self._reused:,} of them in earlier inspections" if self._reused else ""
            said.insert(0, f"{self._model} judged {count(judged, 'doubtful pair')}{earlier}.")
        return " ".join(said)

    def review(self, state: StoreState, on_step: Callable[[str, float], None]) -> StoreState:
        if not (self._is_wanted and self._model):
            return state
        uid, findings = state.store.uid, dict(state.findings)
        known, waiting = self._saved.current(uid, state.snapshot), []
        for finding in state.open_findings.values():
            if finding.verdict is not Verdict.CONFLICT:
                continue
            if answer := known.get(self._client.question_digest(finding.old, finding.new)):
                self._reused += 1
                findings[finding.old.id] = self._with_opinion(finding, Opinion(**answer))
            else:
                waiting.append(finding)
        if waiting:  # Save our own findings now, so that Review need not wait for a slow model.
            self._workspace.findings.replace(uid, list(findings.values()))
        for finding in waiting:
            on_step(f"asking {self._model}", 1)
            try:
                findings[finding.old.id] = self._with_opinion(finding, self._ask(uid, finding))
            except (Unavailable, BadReply) as failure:
                self._unanswered[str(failure)] += 1
                note = f"No second opinion from {self._model}: {failure}."
                findings[finding.old.id] = replace(finding, opinion=note)
        return replace(state, findings=findings)

    def _ask(self, store: str, finding: Finding) -> Opinion:
        old, new = finding.old, finding.new
        if len(old.text) + len(new.text) > _LONGEST_PAIR:
            raise BadReply("the texts are too long to send")
        if self._outage:
            raise Unavailable(self._outage)
        if self._asked >= MOST_PER_INSPECTION or self._seconds >= _MOST_SECONDS:
            raise Unavailable("this inspection reached its cap, and the next one goes on")
        self._asked += 1
        started = time.monotonic()
        try:
            opinion = self._client.ask(old, new)
        except Unavailable as outage:
            self._outage = str(outage)
            raise
        finally:
            self._seconds += time.monotonic() - started
        self._answered += 1
        self._saved.add(store, finding, self._client.question_digest(old, new), asdict(opinion))
        return opinion

    def _with_opinion(self, finding: Finding, opinion: Opinion) -> Finding:
        said = f"Second opinion from {self._model}: {opinion.verdict}. {opinion.reason}"
        if opinion.verdict == "compatible":  # Move it to the end of the list. Only a person dismisses.
            return replace(finding, score=min(finding.score, _DOUBTED_SCORE), opinion=said)
        if opinion.verdict == "unsure" or not _is_ordered(finding):
            return replace(finding, opinion=said)
        verdict, loses = Verdict(opinion.verdict), ""
        if verdict is Verdict.PARTIAL:
            loses = opinion.keep if opinion.keep and opinion.keep in finding.old.text else finding.old.text
        # A suggested finding promises that a purge loses nothing, so check that ourselves.
        elif loses := finding.loses or would_lose(finding.old.text, finding.new.text):
            verdict = Verdict.PARTIAL
        elif verdict is Verdict.DUPLICATE and not repeats(finding.old.text, finding.new.text):
            return replace(finding, opinion=said)
        score = max(finding.score, _AGREED_SCORE)
        return replace(finding, verdict=verdict, score=score, loses=loses, opinion=said)


def _is_ordered(finding: Finding) -> bool:
    """Whether we know which memory is newer. If not, the model's verdict rests on our guess."""
    return finding.old.is_older_than(finding.new) and not finding.new.older_words
