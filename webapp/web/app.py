"""The Flask application."""

from flask import Flask, render_template
from flask.typing import ResponseReturnValue
from htmx_flask import Htmx, request
from werkzeug.exceptions import HTTPException, SecurityError

from webapp import files
from webapp.errors import Problem
from webapp.web import replies, security, templating
from webapp.web.access import Access
from webapp.web.dashboard import Dashboard
from webapp.web.pages import (
    decisions,
    deep,
    edits,
    expert_moves,
    insights,
    memories,
    overview,
    purge,
    reports,
    review,
    settings,
    stores,
    trash,
)

_LARGEST_REQUEST = 64 * 2**20  # A confirmation of 100,000 memories takes about a third of this.


def create_app(dashboard: Dashboard, access: Access) -> Flask:
    app = Flask(__name__, template_folder=files.bundled("templates"), static_folder=files.bundled("static"))
    app.config.update(MAX_CONTENT_LENGTH=_LARGEST_REQUEST, MAX_FORM_MEMORY_SIZE=_LARGEST_REQUEST)
    app.extensions["dashboard"] = dashboard
    Htmx(app)
    security.guard(app, access)
    templating.install(app)
    pages = overview, review, deep, decisions, edits, purge, memories, reports, insights, trash, settings
    for page in (*pages, stores, expert_moves):
        app.register_blueprint(page.blueprint)
    app.register_error_handler(Problem, _problem)
    app.register_error_handler(HTTPException, _http_error)
    return app


def _problem(problem: Problem) -> ResponseReturnValue:
    if request.htmx:
        return replies.notice(str(problem), status=409, refresh=request.method == "POST")
    return render_template("problem.html", message=str(problem)), 409


def _http_error(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    if isinstance(error, SecurityError):
        return "This host name is not allowed.", status, {"Content-Type": "text/plain"}
    if request.htmx:
        return replies.notice(error.description or error.name, status=status, refresh=False)
    return render_template("error.html", error=error), status
