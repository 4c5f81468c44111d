"""Live mode: the lab's server passes requests on to a real model, and adds the key on the way.

The key therefore never enters a lab, and tokens and faults are read off the wire.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from clivet.errors import NotRun, UsageError
from clivet.model.dialect import Dialect
from clivet.options import DEFAULT_TOKEN_BUDGET

GATEWAY_KEY = "CLIVET_ENDPOINT_KEY"


@dataclass(frozen=True)
class Gateway:
    """What a run names in place of the vendors and their default models."""

    url: str = field(default="", repr=False)
    model: str = ""
    label: str = ""


@dataclass
class Live:
    """The keys and the token budget that the labs of one live run share."""

    environ: Mapping[str, str] = field(repr=False)
    dialects: Mapping[str, Dialect] = field(repr=False)
    budget: int = DEFAULT_TOKEN_BUDGET
    gateway: Gateway = Gateway()
    used: int = 0
    reached: set[str] = field(default_factory=set)
    """The CLIs whose endpoint has answered in this run."""

    def require(self, cli: str) -> None:
        """Raise `NotRun` unless a cell of this CLI can start."""
        if not (self.key(cli) or self.gateway.url):
            raise NotRun(f"{self.dialects[cli].key_variable} is not set")
        if self.spent:
            raise NotRun(self.spent)

    @property
    def spent(self) -> str | None:
        """Why no further request may go out, once that is so."""
        return f"the budget of {self.budget} tokens is spent" if self.used >= self.budget else None

    def key(self, cli: str) -> str:
        """A vendor's key is never sent to an `--endpoint`, which may be anybody's."""
        variable = GATEWAY_KEY if self.gateway.url else self.dialects[cli].key_variable
        return self.environ.get(variable, "").strip()

    def credentials(self, cli: str) -> dict[str, str]:
        if not (key := self.key(cli)):
            return {}
        bearer = {"authorization": f"Bearer {key}"} if self.gateway.url else {}
        return bearer | self.dialects[cli].wire.credentials(key)

    def custom_endpoint(self, cli: str) -> str | None:
        if self.gateway.url:
            return base_url(self.gateway.url, "--endpoint")
        variable = f"CLIVET_ENDPOINT_{cli.upper()}"
        url = self.environ.get(variable, "").strip()
        return base_url(url, variable) if url else None

    def endpoint(self, cli: str) -> str:
        return self.custom_endpoint(cli) or self.dialects[cli].vendor_url

    def label(self, cli: str) -> str:
        """What the evidence calls the endpoint. The vendor's own has no label."""
        return (self.gateway.label or "custom") if self.custom_endpoint(cli) else ""

    def without_keys(self, text: str) -> str:
        """Remove the keys, which an endpoint can quote in a refusal."""
        for key in filter(None, map(self.key, self.dialects)):
            text = text.replace(key, "[key]")
        return text

    def scrub(self, text: str) -> str:
        """Also remove the endpoints' addresses, since evidence is published."""
        for url in filter(None, map(self.custom_endpoint, self.dialects)):
            text = text.replace(url, "[endpoint]").replace(urlsplit(url).netloc, "[endpoint]")
        return self.without_keys(text)


def base_url(text: str, source: str) -> str:
    """An endpoint as it is typed, with or without `/v1`, in one spelling."""
    try:
        url = urlsplit(text.strip())
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise UsageError(f"{source} takes a URL such as http://localhost:4000")
    if url.username is not None or url.query or url.fragment:
        raise UsageError(f"{source} takes a URL with no user or query; a key goes in a variable")
    return f"{url.scheme}://{url.netloc.lower()}{url.path.rstrip('/').removesuffix('/v1')}"
