"""Hands over the message for the agent of a store that we never write."""

from typing import Any

from webapp.cli.session import Session
from webapp.governance.actions.outcome import Outcome

NOTHING_WRITTEN = "Nothing was written. Your agent makes the change once you paste the message."
_RULE = "-" * 72


def hand_over(session: Session, outcome: Outcome) -> dict[str, Any]:
    """Prints each message, unwrapped and unstyled so that it can be copied. Returns the JSON fields."""
    messages = outcome.messages
    if not session.as_json:
        for store, message in messages.items():
            session.out.say(f"\nPaste this to the agent of {store.label}:", "bold")
            session.out.say(f"{_RULE}\n{message}\n{_RULE}")
    return {"requested": outcome.requested, "message": "\n\n".join(messages.values()) or None}
