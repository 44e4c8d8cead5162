"""One question to an OpenAI-compatible server. No error quotes its reply, which may repeat the key."""

import json
import time
from dataclasses import dataclass, field
from http.client import HTTPException, HTTPResponse
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from webapp import __version__
from webapp.outbound.endpoint import BadReply, Endpoint, Unavailable

TIMEOUT_SECONDS = 60.0
_LARGEST_REPLY = 2**20
_ADVICE = {
    401: "it refused the API key",
    403: "it refused the API key",
    404: "it knows no such model or address",
    429: "it is limiting requests",
}


class _StayingPut(HTTPRedirectHandler):
    """Text and key go to the configured address alone."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class _Rejected(BadReply):
    """The server works, and objects to this request."""


@dataclass
class Chat:
    endpoint: Endpoint
    _extras: dict[str, object] = field(
        default_factory=lambda: {"temperature": 0, "response_format": {"type": "json_object"}}
    )

    def ask(self, instructions: str, question: str) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
        body = {"model": self.endpoint.model, "messages": messages}
        try:
            return _content(self._post(body | self._extras))
        except _Rejected:
            if not self._extras:
                raise
        self._extras = {}  # Some servers and models reject these.
        return _content(self._post(body))

    def _post(self, body: object) -> bytes:
        headers = {"Content-Type": "application/json", "User-Agent": f"mnemon-gc/{__version__}"}
        if self.endpoint.key:
            headers["Authorization"] = f"Bearer {self.endpoint.key}"
        request = Request(f"{self.endpoint.url}/chat/completions", json.dumps(body).encode(), headers)
        # Through a proxy, text meant for this machine would leave it.
        opener = build_opener(_StayingPut, ProxyHandler({} if self.endpoint.is_local else None))
        deadline = time.monotonic() + TIMEOUT_SECONDS
        try:
            with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                return _read(response, deadline)
        except HTTPError as error:
            error.close()
            if error.code in (400, 413, 422):
                raise _Rejected(f"it rejected the request (HTTP {error.code})") from None
            advice = _ADVICE.get(error.code, "it redirects elsewhere" if error.code < 400 else "it failed")
            raise Unavailable(f"{advice} (HTTP {error.code})") from None
        except (OSError, HTTPException, UnicodeError) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, TimeoutError):
                raise Unavailable(f"it did not answer in {TIMEOUT_SECONDS:g} seconds") from None
            detail = getattr(cause, "strerror", None) or type(cause).__name__
            raise Unavailable(f"the connection failed ({detail})") from None


def _read(response: HTTPResponse, deadline: float) -> bytes:
    """The socket's timeout alone would never end a reply that trickles."""
    received = bytearray()
    while piece := response.read1(2**16):
        received += piece
        if time.monotonic() > deadline:
            raise TimeoutError
        if len(received) > _LARGEST_REPLY:
            raise BadReply("its reply was too long")
    return bytes(received)


def _content(reply: bytes) -> str:
    try:
        choice = json.loads(reply)["choices"][0]
        content, ending = choice["message"]["content"], choice.get("finish_reason")
    except (ValueError, LookupError, TypeError, RecursionError):
        raise BadReply("its reply was not a chat completion") from None
    if ending == "length":
        raise BadReply("its reply was cut off")
    if isinstance(content, list):  # A reasoning model's thoughts are parts of another type.
        parts = (
            part.get("text") for part in content if isinstance(part, dict) and part.get("type") == "text"
        )
        content = "".join(text for text in parts if isinstance(text, str)) or None
    if not isinstance(content, str):
        raise BadReply("its reply was empty")
    return content
