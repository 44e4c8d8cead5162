"""A store's texts as a model gets them: without any secret that the store holds (rule 10)."""

from dataclasses import dataclass

from webapp.decay import credentials
from webapp.domain import Memory, Span
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.text import quotes


@dataclass(frozen=True)
class MaskedStore:
    state: StoreState
    secrets: set[str]
    """Those of the whole store, since one memory may label a password that another only repeats."""

    @classmethod
    def of(cls, workspace: Workspace, state: StoreState) -> "MaskedStore":
        texts = (memory.text for memory in state.snapshot.memories.values())
        name = "secrets", state.store.uid
        return cls(state, workspace.memo.get(name, state.snapshot, lambda: credentials.secrets_in(texts)))

    def mask(self, text: str) -> str:
        return credentials.mask(text, known=self.secrets)

    def mask_quote(self, quote: str, memory: Memory) -> str:
        return credentials.mask(quote, memory.text, known=self.secrets)

    def locate(self, quote: str, memory: Memory) -> Span | None:
        """A span of the real text. The masked one is searched, or a reader could test guesses at a secret."""
        if not (span := quotes.locate(quote, self.mask(memory.text))):
            return None
        start, end = span
        for first, last in credentials.find(memory.text, known=self.secrets):
            growth = last - first - len(credentials.MASK)
            start, end = start + growth * (start > first), end + growth * (end > first)
        return start, end
