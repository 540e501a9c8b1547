"""Who may read and who may write."""

from hashlib import sha256
from hmac import compare_digest
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from pydantic import SecretStr
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from betawatch.errors import BadInput
from betawatch.settings.http import HttpOptions
from betawatch.web.answers import Refusal

Need = Literal["read", "write"]

SAFE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_WITHOUT_DATA = {"/", "/healthz", "/readyz"}
# Flagger can send no header, so these routes find the token in the body and check it themselves.
_SELF_GUARDED = {"/v1/flagger/confirm-promotion", "/v1/flagger/rollback"}


def check_exposure(options: HttpOptions) -> None:
    """Raises `BadInput` if these settings would open the service to a network by accident."""
    if not (_is_loopback(options.host) or options.read_token or options.write_token or options.allow_unauthenticated):
        raise BadInput(
            f"other machines could reach {options.host or 'this address'}, and no token is set; set "
            "BETAWATCH_HTTP__READ_TOKEN and BETAWATCH_HTTP__WRITE_TOKEN, or opt out with "
            "http.allow_unauthenticated = true"
        )


def need_of(method: str, path: str) -> Need | None:
    """What a request must be allowed to do. A new route is closed until it is named here."""
    reads = method in {"GET", "HEAD"}
    if path in _SELF_GUARDED or (reads and (path in _WITHOUT_DATA or path.startswith("/static/"))):
        return None
    return "read" if reads else "write"


def refusal_for(options: HttpOptions, need: Need, headers: Headers, token: str | None = None) -> Refusal | None:
    """Why this request may not do what it needs to, if there is a reason. `token` stands in for the header's."""
    own = options.read_token if need == "read" else options.write_token
    if own is None and (options.allow_unauthenticated or not (options.read_token or options.write_token)):
        return _refusal_without_token(options, need, headers)
    # A lone write token does both jobs. A lone read token leaves nobody who may write.
    wanted = own or options.write_token
    if wanted is None:
        return Refusal(403, "this service takes no writes over HTTP; set http.write_token to allow them")
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    given = (token or (bearer if scheme.lower() == "bearer" else "")).strip()
    if _matches(given, wanted):
        return None
    if _matches(given, options.write_token if need == "read" else options.read_token):
        return Refusal(403, f"this token may not {need}; use the {need} token")
    reason = "the token is wrong" if given else f"the {need} token is missing; send Authorization: Bearer TOKEN"
    return Refusal(401, reason, {"WWW-Authenticate": "Bearer"})


class Guard:
    """Refuses a request before its body is read, and gives every answer the headers that keep browsers safe."""

    def __init__(self, app: ASGIApp, options: HttpOptions) -> None:
        self._app = app
        self._options = options

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in SAFE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        need = need_of(scope["method"], scope["path"]) if scope["type"] == "http" else None
        refusal = refusal_for(self._options, need, Headers(scope=scope)) if need else None
        await (refusal.response() if refusal else self._app)(scope, receive, send_safely)


def _refusal_without_token(options: HttpOptions, need: Need, headers: Headers) -> Refusal | None:
    """Any page that a browser on this machine opens can send requests here, so only our own are let in."""
    host, public = headers.get("host", "localhost").lower(), urlsplit((options.public_url or "").lower())
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    # After DNS rebinding a foreign page shares our origin in all but its host name.
    if not (options.allow_unauthenticated or _is_loopback(name) or name == public.hostname):
        return Refusal(403, "without a token the service answers only to localhost, or to the host in http.public_url")
    own_origins = {f"http://{host}", f"https://{host}"}
    if options.public_url:
        own_origins.add(f"{public.scheme}://{public.netloc}")
    foreign_origin = "origin" in headers and headers["origin"].lower() not in own_origins
    # "same-site" is foreign too: it is any other port of localhost.
    foreign_site = headers.get("sec-fetch-site", "none") not in {"none", "same-origin"}
    # The page that holds a link cannot see where it leads.
    follows_link = need == "read" and headers.get("sec-fetch-dest") == "document"
    if foreign_origin or (foreign_site and not follows_link):
        return Refusal(403, "requests from other web origins are refused")
    return None


def _matches(given: str, token: SecretStr | None) -> bool:
    if token is None:
        return False
    # Hashing first hides the token's length as well.
    return compare_digest(sha256(given.encode()).digest(), sha256(token.get_secret_value().encode()).digest())


def _is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name.lower() == "localhost" or name.lower().endswith(".localhost")
