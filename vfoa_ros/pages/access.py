"""Who may use a page: the first browser that opens its link.

The link ends in a ticket that can be exchanged once for a key. The key travels in a header,
because a cookie would also go to every other port of this machine.
"""

import secrets
from dataclasses import dataclass, field


@dataclass
class Access:
    ticket: str = field(default_factory=secrets.token_urlsafe)
    key: str | None = None

    def claim(self, ticket: str) -> str | None:
        """The key, for the first who shows the ticket."""
        if self.key is not None or not _same(ticket, self.ticket):
            return None
        self.key = secrets.token_urlsafe()
        return self.key

    def admits(self, key: str) -> bool:
        return self.key is not None and _same(key, self.key)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
