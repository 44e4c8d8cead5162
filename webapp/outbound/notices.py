"""Sends a notice through Apprise. That is slow to import, so it is imported only when an address is set."""

import logging
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from webapp.settings.secrets import mask_addresses

if TYPE_CHECKING:
    from apprise import Apprise

_SECONDS = 30
NO_ANSWER = f"The service did not answer in {_SECONDS} seconds."
_UNKNOWN = "Apprise does not know this service, or a part of the address is missing."
_WEB_ADDRESS = re.compile(r"http(?P<secure>s?)://(?P<server>[^/?#\s]+)/?(?P<rest>[^#\s]*)(#\S*)?", re.I)
# Apprise gives the cause of a failure only in its log. Its words may hold a secret, so we use our own.
_CAUSES = (
    (r"error=(\d{3})\b", "The service refused it with HTTP status {}."),
    (r"Exception: \((53[045]), b", "The mail server refused the user name or password, with status {}."),
    (r"(?:Exception: |': )\(([45]\d\d), b", "The mail server refused it with status {}."),
    (r"CERTIFICATE_VERIFY_FAILED", "The service's certificate is not trusted."),
    (r"(?i)connection error", "The connection to the service failed."),
)


@dataclass(frozen=True)
class Notice:
    title: str
    body: str
    is_failure: bool = False


TEST = Notice("Mnemon GC: a test", "Notices about scheduled inspections will arrive here.")


def service_name(address: str) -> str:
    """Sends nothing. Raises ValueError for an address that cannot be used."""
    client = _client(address)
    if not client:
        raise ValueError(f"{mask_addresses(address)}: {_UNKNOWN}")
    name = str(client[0].service_name)
    return "a JSON webhook" if name == "JSON" else name


def send(address: str, notice: Notice) -> str:
    """Returns the cause of a failure."""
    client = _client(address)
    if not client:
        return _UNKNOWN
    kind = "failure" if notice.is_failure else "info"
    with client.notify(
        notice.body, notice.title, kind, body_format="text", timeout=_SECONDS, log_level=logging.DEBUG
    ) as result:
        if result:
            return ""
        if result.timeout_count:
            return NO_ANSWER
        logged = " ".join(
            entry.message
            for entry in result.logs()
            if entry.level != "DEBUG" or entry.message.startswith("Socket Exception")
        )
    for pattern, cause in _CAUSES:
        if found := re.search(pattern, logged):
            return cause.format(*found.groups())
    return "The service did not accept it. Check the address."


def _client(address: str) -> "Apprise":
    from apprise import Apprise, AppriseAsset

    log = logging.getLogger("apprise")
    log.propagate = False  # Its lines hold secret addresses.
    log.setLevel(logging.DEBUG)  # Only at this level does it say what a mail server answered.
    client = Apprise(asset=AppriseAsset(app_id="Mnemon GC", app_desc="Mnemon GC", async_mode=False))
    # Apprise knows the web addresses of Slack, Discord and others. Any other is a plain webhook.
    if not client.add([address]) and (web := _WEB_ADDRESS.fullmatch(address)):
        # After a redirect the request would be a GET without the notice, which would count as delivered.
        client.add([f"json{web['secure'].lower()}://{web['server']}/?redirect=no"])
        for service in client:  # In the address, Apprise would take the query for options of its own.
            service.fullpath = f"/{web['rest']}"
    # With Apprise's own limits of a few seconds, a slow delivery would count as failed and be repeated.
    for service in client:
        if "rto=" not in address:
            service.socket_read_timeout = _SECONDS + 5
        if "cto=" not in address:  # For mail, this limits every step.
            service.socket_connect_timeout = _SECONDS - 5
    return client
