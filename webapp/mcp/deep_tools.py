"""The replies of `mnemon_gc_read_store` and `mnemon_gc_report_findings`, and the prompt that uses them."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from webapp.display import count
from webapp.domain import Verdict
from webapp.errors import Refused
from webapp.governance.all_stores import AllStores, read_stores
from webapp.governance.inspection.claims import COMPATIBLE
from webapp.governance.inspection.deep import agent, progress
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.outbound import instructions

READ, REPORT = "mnemon_gc_read_store", "mnemon_gc_report_findings"
_MOST_STORES = 30
_NOTHING_UNREAD = (
    "Nothing is new or changed since the last reading. Pass reread only if the person asks for it."
)


def prompt(store: str = "") -> str:
    which = f"the store {store}" if store else "my memory stores"
    return (
        f"Do a deep inspection of {which} with Mnemon GC.\n"
        "1. Call mnemon_gc_inspect once, so that you can check its findings as you read.\n"
        f"2. Call {READ}, and follow its instructions. Read every page yourself, until cursor is null.\n"
        f"3. Call {REPORT}, even if you found nothing. Mend what it refuses, and report that again.\n"
        f"4. Go back to step 2, with no cursor{' or store' * (not store)}, until it gives you no memories.\n"
        "Mark and purge nothing. Then tell me briefly what you found. I will decide in Mnemon GC's Review."
    )


def read_store(workspace: Workspace, arguments: Mapping[str, Any]) -> dict[str, Any]:
    found = _readable(workspace)
    if cursor := arguments.get("cursor", "").strip():
        state, page = agent.page_at(workspace, found.states, cursor)
        return _page_reply(state, page, instructions.REMINDER)
    reread = arguments.get("reread", False)
    for state in [_only(found)] if reread else found.states:
        if first := agent.first_page(workspace, state, reread):
            return _page_reply(state, first, instructions.FOR_AGENT) | _errors(found)
    key = found.states[0].store.key if len(found.states) == 1 else None
    return {"store": key, "instructions": _NOTHING_UNREAD, "memories": [], "cursor": None} | _errors(found)


def _page_reply(state: StoreState, page: agent.Page, rules: str) -> dict[str, Any]:
    if page.next_cursor is None:
        step = f"This is the last page. Call {REPORT} now, even with empty lists."
    elif page.by_topic:
        step = f"Pages are by topic, and overlap. Call {REPORT} for this one, then read on with the cursor."
    else:
        step = "Read on with the cursor before you report: a successor may be on any page."
    if any("readBefore" in memory for memory in page.contents["memories"]):
        step += " " + instructions.READ_BEFORE
    return {
        "store": state.store.key,
        "instructions": f"{rules}\n{step}",
        "page": page.number,
        "pages": page.count,
        **page.contents,
        "cursor": page.next_cursor,
    }


def report_findings(workspace: Workspace, arguments: Mapping[str, Any]) -> dict[str, Any]:
    state = _only(_readable(workspace))
    # The name is the agent's own claim, so it cannot stand alone, or it could pose as the person.
    model = re.sub(r"[^\w./:-]+", " ", arguments.get("model", "")).strip()
    reader = f"the agent ({model or workspace.via})"
    checked = agent.report(
        workspace, state, arguments.get("findings", []), arguments.get("flags", []), reader
    )
    changed = [claim for claim in checked.claims if claim.verdict not in ("", claim.said)]
    kinds = Counter(claim.kind for claim in checked.claims)
    accepted = ", ".join(count(number, kind) for kind, number in kinds.items()) or "nothing"
    message = f"Accepted {accepted}. Nothing is marked: the person decides in Review."
    if any(claim.said == COMPATIBLE for claim in checked.claims):
        message += " A finding that you called compatible is no longer suggested, and is listed last."
    if not all(refusal.is_final for refusal in checked.refused):
        message += " You can mend the refused ones and report only those again."
    return {
        "store": state.store.key,
        "accepted": [claim.old for claim in checked.claims],
        "refused": [
            dict(zip(("id", "newId"), refusal.ids, strict=False), reason=refusal.reason)
            for refusal in checked.refused
        ],
        "notes": [f"{c.old} {_shown_as(c.said, c.verdict)} There is nothing to mend." for c in changed],
        "unread": len(progress.unread(workspace, state)),
        "message": message,
    }


def _shown_as(said: str, verdict: str) -> str:
    if said == Verdict.DUPLICATE:
        return "is shown as a possible duplicate, since it is not repeated word for word."
    if verdict == Verdict.PARTIAL:
        return "is shown as partial, since a purge could lose words that still hold."
    return "is shown as a conflict, since the dates do not show that it is the older one."


def _readable(workspace: Workspace) -> AllStores:
    found = read_stores(workspace)
    if not found.states:
        raise Refused(" ".join(found.problems) or f"No stores in {', '.join(found.places)}.")
    return found


def _only(found: AllStores) -> StoreState:
    keys = [store.key for store in (*(state.store for state in found.states), *found.unreadable)]
    if len(keys) > 1:
        raise Refused(f"Give store, which is one of {', '.join(keys[:_MOST_STORES])}.")
    return found.states[0]


def _errors(found: AllStores) -> dict[str, list[str]]:
    return {"errors": found.problems[:_MOST_STORES]} if found.problems else {}
