"""A reading by the server of `opinionUrl`: a request for each page, within a cap. The next run resumes it."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from typing import Any

from webapp.display import count
from webapp.domain import Store
from webapp.errors import Problem, Refused, StoreError
from webapp.governance.inspection.claims import MOST_AT_ONCE, Checked, Checker, RefusedClaim
from webapp.governance.inspection.deep import pages, progress
from webapp.governance.inspection.masking import MaskedStore
from webapp.governance.inspection.second_opinion import endpoint_of
from webapp.governance.store_state import read_store_state
from webapp.governance.workspace import Workspace
from webapp.outbound import instructions
from webapp.outbound.chat import BadReply, Chat, Endpoint, Misconfigured, TooLong, Unavailable
from webapp.settings import Settings
from webapp.state.readings import Reading

MOST_REQUESTS, MOST_MINUTES = 60, 20
_MOST_FAILURES_IN_A_ROW = 4
_PATIENCE = 5  # A model on a laptop takes minutes over a page.
_SECONDS_BETWEEN_CHECKS = 0.2
_WAY = "server"
_BYTES_PER_TOKEN, _SHARE_FOR_REPLY = 3, 0.25
_SMALLEST_PAGE, _LARGEST_PAGE = 2_000, 120_000


def context_tokens(settings: Settings) -> int:
    """Servers that people run themselves often allow 4,096 tokens, and silently drop the rest of a prompt."""
    endpoint = endpoint_of(settings)
    return settings.opinion_context or (32_768 if endpoint.is_encrypted and not endpoint.is_local else 4_096)


def page_size(settings: Settings) -> int:
    prompt = round(context_tokens(settings) * (1 - _SHARE_FOR_REPLY) * _BYTES_PER_TOKEN)
    return min(prompt - len(instructions.FOR_SERVER.encode()), _LARGEST_PAGE)


def required_endpoint(workspace: Workspace) -> Endpoint:
    if workspace.is_demo:
        raise Refused("The demo sends nothing. Try this once your own stores are shown.")
    endpoint = endpoint_of(workspace.settings())
    if not (endpoint.url and endpoint.model):
        raise Refused("A deep inspection through a server needs the settings opinionUrl and opinionModel.")
    return endpoint


def next_reading(
    workspace: Workspace, store: MaskedStore, limits: pages.Limits, reread: bool = False
) -> Reading:
    """The reading that an earlier run began, if its pages still fit, and otherwise a new one."""
    state = store.state
    unread = list(state.snapshot.memories.values()) if reread else progress.unread(workspace, state)
    earlier = None if reread else progress.resumed(workspace, state, _WAY, unread)
    if earlier and earlier.done and earlier.plan.page_size <= limits.page_size:
        return earlier
    return Reading(pages.plan(workspace, store, unread, limits))


@dataclass
class _Tally:
    requests: int = 0
    seconds: float = 0
    pages: int = 0
    accepted: int = 0
    refused: int = 0
    unread: int = 0
    failures: Counter[str] = field(default_factory=Counter)
    failures_in_a_row: int = 0


class ServerReader:
    """The deep part of one inspection. Its requests and time are capped over all stores."""

    def __init__(
        self,
        workspace: Workspace,
        settings: Settings,
        wanted: Collection[str],
        reread: bool,
        is_stopped: Callable[[], bool],
    ) -> None:
        self._is_stopped = is_stopped
        self._workspace, self._settings, self._wanted, self._reread = workspace, settings, wanted, reread
        self._chat, self._model = Chat(endpoint_of(settings), _PATIENCE), settings.opinion_model
        self._limits = pages.Limits(page_size(settings))
        self._tally = _Tally()
        self._stop: Problem | None = None
        try:
            required_endpoint(workspace)
        except Refused as refusal:
            self._stop = refusal

    @property
    def note(self) -> str:
        tally = self._tally
        if not self._wanted:
            return ""
        if isinstance(self._stop, Refused):
            return str(self._stop)
        checks = f"Our checks accepted {count(tally.accepted, 'claim')} and refused {tally.refused:,}."
        said = [f"{self._model} read {count(tally.pages, 'page')}. {checks}"] if tally.pages else []
        said += [f"{count(number, 'request')} failed: {cause}." for cause, number in tally.failures.items()]
        said += [f"The reading by {self._model} stopped: {self._stop}."] if self._stop else []
        if tally.unread:
            said.append(f"The next deep inspection goes on with {count(tally.unread, 'unread memory')}.")
        return (
            " ".join(said) or "Nothing was new or changed since the last deep reading, so nothing was sent."
        )

    @property
    def errors(self) -> list[str]:
        """A failure that the next run would meet again needs the person, and is more than a note."""
        return [self.note] if self._wanted and isinstance(self._stop, Refused | Misconfigured) else []

    def read(self, store: Store, on_step: Callable[[str, float], None]) -> None:
        if store.uid not in self._wanted or isinstance(self._stop, Refused):
            return
        if self._reread and not self._is_stopped():
            self._workspace.readings.start_over(store.uid)
        try:
            while not self._stop and self._read_pages(store, on_step):
                pass
            self._tally.unread += len(progress.unread(self._workspace, self._current(store).state))
        except StoreError as error:
            self._tally.failures[str(error).rstrip(".")] += 1

    def _current(self, store: Store) -> MaskedStore:
        """Read again for each request, so that nothing is sent that the person has removed meanwhile."""
        return MaskedStore.of(self._workspace, read_store_state(self._workspace, store, self._settings))

    def _read_pages(self, store: Store, on_step: Callable[[str, float], None]) -> bool:
        """Returns True if what is left should be tried again, on smaller pages."""
        on_step("sorting it into pages", 0)
        reading = next_reading(self._workspace, self._current(store), self._limits)
        total, half, should_shrink = len(reading.plan.pages), reading.plan.page_size // 2, False
        for index in reading.waiting:
            on_step(f"{self._model} reads page {index + 1} of {total}", len(reading.done) / total)
            try:
                self._read_page(store, reading, index)
            except Unavailable as outage:
                self._stop = outage
                return False
            except BadReply as failure:
                self._tally.failures[str(failure)] += 1
                should_shrink |= isinstance(failure, TooLong) and half >= _SMALLEST_PAGE
                if should_shrink and not reading.done:  # Otherwise finish first, or done pages would be lost.
                    break
        if should_shrink:
            self._limits = replace(self._limits, page_size=half)
        return should_shrink

    def _read_page(self, store: Store, reading: Reading, index: int) -> None:
        current = self._current(store)
        page = pages.contents(current, reading.plan, index)
        checked = self._ask(store, page) if page["memories"] else Checked()
        progress.finish_pages(self._workspace, current.state, _WAY, reading, [index], self._model)
        self._tally.pages += 1
        self._ask_again(store, page, [refusal for refusal in checked.refused if not refusal.is_final])

    def _ask_again(self, store: Store, page: Mapping[str, Any], refused: Sequence[RefusedClaim]) -> None:
        """One more try at the refused claims, with the reasons and only the memories that they name."""
        named = {memory_id for refusal in refused for memory_id in refusal.ids}
        question: dict[str, Any] = {"task": instructions.TRY_AGAIN, "refused": []}
        question["memories"] = [memory for memory in page["memories"] if memory["id"] in named]
        for refusal in refused:
            entry = {"claim": refusal.item, "why": refusal.reason}
            if pages.size_of(question) + pages.size_of(entry) <= self._limits.page_size:
                question["refused"].append(entry)
        if question["memories"] and question["refused"]:
            refused_before = self._tally.refused
            mended = self._ask(store, question).claims
            self._tally.refused = refused_before - min(len(mended), len(refused))

    def _ask(self, store: Store, question: Mapping[str, Any]) -> Checked:
        """Saves what passes the checks."""
        tally = self._tally
        if tally.failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
            raise Unavailable("too many requests failed in a row, so check opinionModel and opinionContext")
        if tally.requests >= MOST_REQUESTS or tally.seconds >= MOST_MINUTES * 60:
            raise Unavailable(f"a run is capped at {MOST_REQUESTS} requests and {MOST_MINUTES} minutes")
        self._check_not_stopped()
        tally.requests += 1
        tally.failures_in_a_row += 1
        started = time.monotonic()
        try:
            answer = self._answer(question)
        finally:
            tally.seconds += time.monotonic() - started
        findings, flags = answer.get("findings"), answer.get("flags") or []
        if not (isinstance(findings, list) and isinstance(flags, list)):
            raise BadReply("its reply had no list of findings")
        tally.failures_in_a_row = 0
        shown = {memory["id"] for memory in question["memories"]}
        checker = Checker(self._current(store), self._model, shown)
        checked = checker.check(findings[:MOST_AT_ONCE], flags[:MOST_AT_ONCE])
        self._workspace.claims.add(store.uid, checked.claims)
        tally.accepted += len(checked.claims)
        tally.refused += len(checked.refused)
        return checked

    def _answer(self, question: Mapping[str, Any]) -> dict[str, Any]:
        """Asks in a thread that can be left behind, so that Stop need not wait minutes for the reply."""
        answer: Future[dict[str, Any]] = Future()

        def ask() -> None:
            try:
                answer.set_result(self._chat.ask(instructions.FOR_SERVER, question))
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=ask, daemon=True).start()
        while not wait([answer], _SECONDS_BETWEEN_CHECKS).done:
            self._check_not_stopped()
        return answer.result()

    def _check_not_stopped(self) -> None:
        if self._is_stopped():
            raise Unavailable("you pressed Stop")
