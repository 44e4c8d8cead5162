"""The dialog that explains a deep inspection, and starts one through the server."""

from flask import Blueprint, Response, render_template, request

from webapp.domain import digest
from webapp.errors import Refused
from webapp.governance.inspection.deep import server
from webapp.governance.inspection.deep.preview import preview
from webapp.outbound.chat import Endpoint
from webapp.web import replies
from webapp.web.dashboard import current_stores, dashboard, workspace

blueprint = Blueprint("deep", __name__, url_prefix="/deep")


def _destination(endpoint: Endpoint) -> str:
    return digest(endpoint.url, endpoint.model)


@blueprint.get("")
def dialog() -> str:
    store, reread = request.args.get("store", ""), bool(request.args.get("reread"))
    states = [state for state in current_stores().states if store in ("", state.store.key)]
    try:
        planned = preview(workspace(), states, reread)
    except Refused:
        return render_template("parts/deep.html", store=store)
    destination = _destination(planned.endpoint)
    return render_template(
        "parts/deep.html", store=store, reread=reread, preview=planned, destination=destination
    )


@blueprint.post("")
def start() -> Response:
    endpoint, uids = server.required_endpoint(workspace()), request.form.getlist("store")
    if request.form["destination"] != _destination(endpoint):
        raise Refused("The server has been changed in Settings since this was shown, so nothing was sent.")
    if not uids:
        raise Refused("No store was ticked, so nothing was sent.")
    dashboard().inspector.inspect_deeply(uids, reread="reread" in request.form)
    return replies.inspecting(f"{endpoint.model} is reading. Its findings appear in Review.")


@blueprint.post("/stop")
def stop() -> Response:
    dashboard().inspector.stop_reading()
    return replies.notice("Stopped. What was read is kept, and the next deep inspection goes on from there.")
