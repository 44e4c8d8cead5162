"""Keeps other web pages and other local users out: cliPath names a program that we run."""

from datetime import timedelta

from flask import Flask, Response, abort, redirect, request
from flask.typing import ResponseReturnValue

from webapp.web.access import HOST, Access

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, access: Access) -> None:
    app.config["TRUSTED_HOSTS"] = [HOST, "localhost"]

    @app.before_request
    def admit() -> ResponseReturnValue | None:
        origin = f"http://{request.host}"  # Raises for an untrusted host, which stops DNS rebinding.
        if request.method not in ("GET", "HEAD") and _is_cross_site(origin):
            abort(403, "This request came from another site, so it was refused.")
        if request.endpoint == "static":
            return None
        if request.method == "GET" and access.redeem(request.args.get("token", "")):
            response = redirect(request.path if request.url_rule else "/")
            response.set_cookie(
                access.cookie_name, access.token, timedelta(days=365), httponly=True, samesite="Strict"
            )
            return response
        if not access.is_token(request.cookies.get(access.cookie_name, "")):
            abort(401, "Open the link that `mnemon-gc serve` printed. `mnemon-gc link` prints it again.")
        return None

    @app.after_request
    def harden(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.endpoint != "static":
            response.headers["Cache-Control"] = "no-store"
            response.vary.add("HX-Request")
        return response


def _is_cross_site(our_origin: str) -> bool:
    """`same-site` is not enough: it includes every other port on this machine."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    return request.headers.get("Origin", our_origin) != our_origin
