"""Settings: the card titled "Mnemon GC"."""

from collections.abc import Mapping

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from htmx_flask import request as htmx_request

from webapp.errors import InvalidSettings, Problem, SettingsError
from webapp.governance import settings as configure
from webapp.settings import FIELDS, defaults
from webapp.web import replies
from webapp.web.dashboard import dashboard, forget_stores, workspace
from webapp.web.pages import stores

blueprint = Blueprint("settings", __name__, url_prefix="/settings")

_TESTED_WITH = {"notify": ("notify",), "opinionUrl": ("opinionUrl", "opinionModel", "opinionKey")}


def _render(typed: Mapping[str, str], errors: Mapping[str, str], saved: bool = False) -> str:
    file = workspace().settings_file
    try:
        values, unknown, damage = file.load().in_words(), file.unknown_keys(), ""
    except SettingsError as error:
        values, unknown, damage = {}, [], str(error)
    is_card_only = htmx_request.htmx and request.method == "POST"
    return render_template(
        "parts/settings_card.html" if is_card_only else "settings.html",
        stores=None if is_card_only or damage else stores.section(),
        fields=FIELDS.values(),
        values={**values, **{name: text for name, text in typed.items() if not FIELDS[name].mask}},
        shown=values
        if saved
        else {name: request.form.get(f"was_{name}", value) for name, value in values.items()},
        defaults=defaults().in_words(),
        errors=errors,
        saved=saved,
        damage=damage,
        unknown=unknown,
        path=file.path,
    )


@blueprint.get("")
def page() -> str:
    return _render({}, {})


@blueprint.post("")
def save() -> ResponseReturnValue:
    typed = {name: request.form[name] for name in FIELDS if name in request.form}
    try:
        # Save only the edited fields, so that a tab left open does not undo a later change.
        edited = {name: text for name, text in typed.items() if text != request.form.get(f"was_{name}")}
        configure.save(workspace() if dashboard().demo_wanted else dashboard().real, edited)
    except InvalidSettings as invalid:
        return _render(typed, invalid.messages), 422
    forget_stores()
    dashboard().inspector.follow_stores()
    return _render({}, {}, saved=True), {"HX-Trigger": replies.events("saved", "inspecting")}


@blueprint.post("/consequence/<name>")
def consequence(name: str) -> str:
    """A POST, since cliPath's answer comes from running it."""
    if name not in FIELDS:
        abort(404)
    try:
        return render_template(
            "parts/consequence.html", said=configure.consequence(workspace(), name, request.form[name])
        )
    except InvalidSettings as invalid:
        return render_template("parts/consequence.html", error=invalid.messages[name])


@blueprint.post("/test/<name>")
def send_test(name: str) -> str:
    """With what is in the form, saved or not."""
    if name not in _TESTED_WITH:
        abort(404)
    typed = {needed: request.form[needed] for needed in _TESTED_WITH[name] if needed in request.form}
    try:
        return render_template("parts/consequence.html", said=configure.send_test(workspace(), name, typed))
    except Problem as problem:
        return render_template("parts/consequence.html", error=str(problem))
