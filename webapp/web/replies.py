"""An action answers with a notice of what happened, and tells the page to load itself again."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from flask import Response, abort, render_template, request
from htmx_flask import make_response
from markupsafe import Markup

from webapp import display
from webapp.domain import Refusal
from webapp.governance.actions.outcome import Outcome
from webapp.web.dashboard import current_stores
from webapp.web.inline_markdown import excerpt


@dataclass(frozen=True)
class Undo:
    url: str
    name: str
    values: Sequence[str]
    more: Sequence[tuple[str, str]] = ()
    """Other fields of its form."""


@dataclass(frozen=True)
class Offer:
    """A next step, which opens a dialog."""

    url: str
    label: str


def events(*names: str) -> str:
    """Fires on the body, since a refresh may have removed the pressed button before the reply comes."""
    return json.dumps({name: {"target": "body"} for name in names})


def notice(
    message: str,
    details: Sequence[str] = (),
    undo: Undo | None = None,
    status: int = 200,
    refresh: bool = True,
    offer: Offer | None = None,
    about: str = "",
) -> Response:
    parts = {"message": message, "details": details, "undo": undo, "offer": offer, "about": about}
    body = render_template("parts/notice.html", failed=status != 200, **parts)
    # htmx finds no target but the body once the pressed button has left the page. notices.js takes it on.
    response: Response = make_response(
        body,
        status,
        retarget="body",
        reswap="beforeend",
        trigger=events("changed") if refresh else None,
    )
    response.headers["HX-Reselect"] = ".notice"
    return response


def inspecting(message: str) -> Response:
    """A notice that also makes the page show the inspection's progress at once."""
    response = notice(message)
    response.headers["HX-Trigger"] = events("changed", "inspecting")
    return response


def outcome_notice(
    outcome: Outcome, template: str, undo: Undo | None = None, offer: Offer | None = None
) -> Response:
    """`template` has a `{}` for the number of memories."""
    details = [_explained(refusal) for refusal in outcome.refused]
    if outcome.requests:
        return _messages_dialog(outcome, template, details, undo)
    if not outcome.done:
        return notice("Nothing was changed.", details, status=409)
    refused = f" {len(details):,} more refused:" if details else ""
    message = template.format(display.count(len(outcome.done), "memory")) + refused
    about = (
        _words(outcome.done[0]) if undo and len(outcome.done) == 1 and not (outcome.batch or details) else ""
    )
    return notice(message, details + outcome.notes, undo, offer=offer, about=about)


def _explained(refusal: Refusal) -> str:
    return Markup("{} {}").format(_words(refusal.id) or f"{refusal.id[:8]}:", refusal.reason)


def _words(memory_id: str) -> str:
    """Names a memory by its first words, since an id tells a person nothing."""
    found = [memory for state in current_stores().states if (memory := state.snapshot.memory(memory_id))]
    if len(found) != 1:
        return ""
    return Markup("<q>{}</q>").format(excerpt(found[0].body, found[0].text, longest=60))


def _messages_dialog(outcome: Outcome, template: str, refusals: Sequence[str], undo: Undo | None) -> Response:
    """Takes the confirmation's place. A notice would be too small for a message, and too easily lost."""
    done = template.format(display.count(len(outcome.done), "memory")) if outcome.done else ""
    body = render_template(
        "parts/messages.html", messages=outcome.messages, done=done, refusals=refusals, undo=undo
    )
    response: Response = make_response(
        body, retarget="#dialog", reswap="innerHTML", trigger=events("changed")
    )
    return response


def reference(*parts: str) -> str:
    """Several strings as one form value."""
    return json.dumps(parts)


def references(name: str, size: int) -> list[list[str]]:
    try:
        parsed = [json.loads(value) for value in request.values.getlist(name)]
    except ValueError:
        parsed = [None]
    if not all(isinstance(p, list) and len(p) == size and all(isinstance(s, str) for s in p) for p in parsed):
        abort(400, f"The form's “{name}” is damaged. Reload the page and try again.")
    return parsed
