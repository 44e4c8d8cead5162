"""One question to an OpenAI-compatible server. No error quotes its reply, which may repeat the key."""

import ipaddress
import json
import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from webapp import __version__
from webapp.errors import Problem

TIMEOUT_SECONDS = 60.0
_LARGEST_REPLY = 2**20
_ADVICE = {
    401: "it refused the API key",
    403: "it refused the API key",
    404: "it knows no such model or address",
    429: "it is limiting requests",
}


class Unavailable(Problem):
    """The server cannot be asked anything just now."""


class Misconfigured(Unavailable):
    """Nothing can be asked until the person mends the settings or starts the server."""


class BadReply(Problem):
    """This one answer cannot be used."""


class TooLong(BadReply):
    """The server rejected the question or cut its answer off, as it does when its context window is full."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def is_encrypted(self) -> bool:
        return urlsplit(self.url).scheme == "https"

    @property
    def whereabouts(self) -> str:
        if self.is_local:
            return "on this machine"
        return f"at {self.host}, outside this machine{'' if self.is_encrypted else ' and unencrypted'}"

    @property
    def is_local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


class _Rejected(TooLong):
    """The server works, and objects to this request."""


@dataclass
class Chat:
    endpoint: Endpoint
    patience: float = 1
    """The timeout, as a multiple of the usual one."""
    _extras: dict[str, object] = field(
        default_factory=lambda: {"temperature": 0, "response_format": {"type": "json_object"}}
    )

    def ask(self, instructions: str, question: object) -> dict[str, Any]:
        """Both the question and the answer are JSON."""
        return _json_object(self._complete(instructions, json.dumps(question, ensure_ascii=False)))

    def _complete(self, instructions: str, question: str) -> str:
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
        """Follows no redirect, so that text and key go to the configured address alone."""
        import httpx2  # Slow to import, and most inspections ask nothing.

        headers = {"Content-Type": "application/json", "User-Agent": f"mnemon-gc/{__version__}"}
        if self.endpoint.key:
            headers["Authorization"] = f"Bearer {self.endpoint.key}"
        timeout = TIMEOUT_SECONDS * self.patience
        url, deadline = f"{self.endpoint.url}/chat/completions", time.monotonic() + timeout
        try:
            # Through a proxy from the environment, text meant for this machine would leave it.
            with (
                httpx2.Client(timeout=timeout, trust_env=not self.endpoint.is_local) as client,
                client.stream("POST", url, content=json.dumps(body), headers=headers) as response,
            ):
                _check_status(response.status_code)
                received = b""
                for piece in response.iter_bytes():
                    if time.monotonic() > deadline:  # The client's timeout starts again with each piece.
                        raise httpx2.ReadTimeout("")
                    if len(received := received + piece) > _LARGEST_REPLY:
                        raise BadReply("its reply was too long")
                return received
        except httpx2.TimeoutException:
            raise Unavailable(f"it did not answer in {timeout:g} seconds") from None
        except httpx2.ConnectError as error:
            raise Misconfigured(f"the connection failed ({error})") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            raise Unavailable(f"the connection failed ({type(error).__name__})") from None


def _check_status(status: int) -> None:
    if status in (400, 413, 422):
        raise _Rejected(f"it rejected the request (HTTP {status})")
    if status >= 300:
        advice = _ADVICE.get(status, "it redirects elsewhere" if status < 400 else "it failed")
        may_pass = status in (408, 429) or status >= 500
        raise (Unavailable if may_pass else Misconfigured)(f"{advice} (HTTP {status})")


def _content(reply: bytes) -> str:
    try:
        choice = json.loads(reply)["choices"][0]
        content, ending = choice["message"]["content"], choice.get("finish_reason")
    except (ValueError, LookupError, TypeError, RecursionError):
        raise BadReply("its reply was not a chat completion") from None
    if ending == "length":
        raise TooLong("its reply was cut off")
    if isinstance(content, list):  # A reasoning model's thoughts are parts of another type.
        parts = (
            part.get("text") for part in content if isinstance(part, dict) and part.get("type") == "text"
        )
        content = "".join(text for text in parts if isinstance(text, str)) or None
    if not isinstance(content, str):
        raise BadReply("its reply was empty")
    return content


def _json_object(content: str) -> dict[str, Any]:
    # Models think aloud before the object, and put fences around it.
    said = content.rpartition("</think>")[2] if not content.lstrip().startswith("{") else content
    try:
        return dict(json.loads(said[said.index("{") : said.rindex("}") + 1]))
    except (ValueError, RecursionError):
        raise BadReply("its reply was not the JSON asked for") from None
