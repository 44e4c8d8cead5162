"""The server that gives second opinions, and the two ways in which asking it fails."""

import ipaddress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from webapp.errors import Problem


class Unavailable(Problem):
    """The server cannot be asked anything just now."""


class BadReply(Problem):
    """This one answer cannot be used."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def is_local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"
