"""Another model's view of the doubtful pairs. Its answer changes a finding and nothing else."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from webapp.decay.credentials import mask
from webapp.display import count
from webapp.domain import Finding, Memory, Verdict, digest
from webapp.errors import Problem, Refused
from webapp.governance.findings import disputed
from webapp.governance.inspection import claims
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.outbound import instructions
from webapp.outbound.chat import BadReply, Chat, Endpoint, Unavailable
from webapp.settings import Settings
from webapp.state.claims import Claim, ClaimKind

MOST_PER_INSPECTION = 40
_MOST_SECONDS = 180
_LONGEST_PAIR = 8_000  # Characters. A small model would silently drop the start of a longer prompt.
_AGREED_SCORE = 0.6
_UNSURE = "unsure"


def endpoint_of(settings: Settings) -> Endpoint:
    return Endpoint(settings.opinion_url, settings.opinion_model, settings.opinion_key)


def send_test(settings: Settings) -> str:
    if not (settings.opinion_url and settings.opinion_model):
        raise Problem("Give the endpoint and the model first.")
    old, new = Memory("", "The office is on the second floor."), Memory("", "The office moved to floor five.")
    try:
        opinion = _ask(Chat(endpoint_of(settings)), old, new)
    except (Unavailable, BadReply) as failure:
        raise Problem(f"No answer from {settings.opinion_model}: {failure}.") from None
    return f"{settings.opinion_model} was given an invented pair, and says {opinion.said}."


class SecondOpinions:
    """The questions of one inspection, whose number and time are capped over all stores."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._workspace, self._model = workspace, settings.opinion_model
        self._is_wanted = bool(settings.opinion_url) and not workspace.is_demo
        self._chat = Chat(endpoint_of(settings))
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
        uid, findings = state.store.uid, dict(state.detected)
        opinions = (c for c in state.claims if c.kind is ClaimKind.OPINION and c.reader == self._model)
        known, waiting = {(claim.old, claim.new): claim for claim in opinions}, []
        for finding in state.open_findings.values():
            if finding.verdict is not Verdict.CONFLICT or finding.reader or finding.is_disputed:
                continue
            if opinion := known.get((finding.old.id, finding.new.id)):
                self._reused += 1
                findings[finding.old.id] = _with_opinion(finding, opinion)
            else:
                waiting.append(finding)
        if waiting:  # Save our own findings now, so that Review need not wait for a slow model.
            self._workspace.findings.replace(uid, list(findings.values()))
        for finding in waiting:
            on_step(f"asking {self._model}", 1)
            try:
                findings[finding.old.id] = _with_opinion(finding, self._ask(uid, finding))
            except (Unavailable, BadReply) as failure:
                self._unanswered[str(failure)] += 1
                note = f"No second opinion from {self._model}: {failure}."
                findings[finding.old.id] = replace(finding, opinion=note)
        return replace(state, detected=findings)

    def _ask(self, store: str, finding: Finding) -> Claim:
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
            opinion = _ask(self._chat, old, new)
        except Unavailable as outage:
            self._outage = str(outage)
            raise
        finally:
            self._seconds += time.monotonic() - started
        self._answered += 1
        self._workspace.claims.add(store, [opinion])
        return opinion


def _ask(chat: Chat, old: Memory, new: Memory) -> Claim:
    """Sends the two texts, masked, with the day on which each was saved. Ids and store stay here."""
    texts, texts_digest = (old.text, new.text), digest(old.text, new.text)
    question = {"id": f"pair-{digest(*(mask(text, *texts) for text in texts))[:4]}"} | {
        name: {
            "text": mask(memory.text, *texts),
            "saved": f"{memory.created_at:%F}" if memory.created_at else "unknown",
        }
        for name, memory in (("old", old), ("new", new))
    }
    answer = chat.ask(instructions.FOR_ONE_PAIR, question)
    if answer.get("id") != question["id"]:
        raise BadReply("it answered about a pair that was not asked about")
    try:
        said, reason = claims.choice(answer, "verdict", (*claims.VERDICTS, _UNSURE)), claims.reason_of(answer)
    except Refused:
        raise BadReply("its reply lacked a verdict or a reason") from None
    return Claim(ClaimKind.OPINION, old.id, new.id, texts_digest, chat.endpoint.model, said, reason)


def _with_opinion(finding: Finding, opinion: Claim) -> Finding:
    old, new = finding.old, finding.new
    finding = replace(
        finding, opinion=f"Second opinion from {opinion.reader}: {opinion.said}. {opinion.reason}"
    )
    if opinion.said == claims.COMPATIBLE:
        return disputed(finding, finding.opinion)
    # Without dates, the model's verdict would rest on our guess at which memory is the newer.
    if opinion.said == _UNSURE or not claims.is_ordered(old, new):
        return finding
    start = old.text.find(finding.stale)
    stale = start, start + len(finding.stale)
    verdict, loses = claims.allowed_verdict(Verdict(opinion.said), old, new, stale, finding.loses)
    if verdict is Verdict.CONFLICT:
        return finding
    return replace(finding, verdict=verdict, score=max(finding.score, _AGREED_SCORE), loses=loses)
