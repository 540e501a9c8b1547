"""Who may read, who may write, and who may change things."""

from collections.abc import Sequence
from hmac import compare_digest
from ipaddress import ip_address
from typing import Annotated, NamedTuple
from urllib.parse import urlsplit

from fastapi import Depends, Request
from pydantic import SecretStr
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from betawatch.errors import BadInput
from betawatch.runtime import Runtime
from betawatch.service.tokens import PREFIX, Need, allows, hashed, list_tokens
from betawatch.settings import Settings
from betawatch.settings.http import HttpOptions
from betawatch.web.answers import RETRY_SOON, Refusal
from storage.errors import StorageError
from storage.tokens import Token, read_tokens

SAFE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
FLAGS = "/ofrep/v1/evaluate/flags"  # OpenFeature asks with POST, here and below, and changes nothing
_WITHOUT_DATA = {"/", "/healthz", "/readyz"}
# Flagger can send no header, so these routes find the token in the body and check it themselves.
_SELF_GUARDED = {"/v1/flagger/confirm-promotion", "/v1/flagger/rollback"}
_OF_WRITERS = {"/v1/events", "/v1/logs", "/v1/files", "/v1/shares"}
_WITHOUT_DATABASE = {"/readyz", "/metrics", "/openapi.json", "/v1/gate", "/v1/plan", "/v1/status", *_SELF_GUARDED}
_PROXIED = {"forwarded", "x-forwarded-for", "x-forwarded-host"}
_MAKE_ONE = "make one with `betawatch tokens create NAME --can manage`"


class Caller(NamedTuple):
    name: str  # for the log
    settings: Settings  # as they are now, and limited to the experiments of the caller's token


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


Asker = Annotated[Caller, Depends(_caller)]


def check_exposure(options: HttpOptions, runtime: Runtime) -> None:
    """Raises `BadInput` if these settings listen on a network from which nobody could be let in, or all by accident."""
    if _is_loopback(options.host) or options.read_token or options.write_token or options.allow_unauthenticated:
        return
    try:
        if list_tokens(runtime):
            return
        aside = ""
    except StorageError as error:
        aside = f" (named tokens cannot be read: {error})"
    raise BadInput(
        f"other machines could reach {options.host or 'this address'}, and no token is set{aside}; make one with "
        "`betawatch tokens create`, set BETAWATCH_HTTP__READ_TOKEN and BETAWATCH_HTTP__WRITE_TOKEN, or opt out with "
        "http.allow_unauthenticated = true"
    )


def need_of(method: str, path: str) -> Need | None:
    """What a request must be allowed to do. A new route that changes anything needs the most until it is named here."""
    reads = method in {"GET", "HEAD"} or path.startswith(FLAGS)
    if path in _SELF_GUARDED or (reads and (path in _WITHOUT_DATA or path.startswith("/static/"))):
        return None
    return Need.WRITE if path in _OF_WRITERS else Need.READ if reads else Need.MANAGE


class Access:
    """Named tokens are read for each request, so a revoked one fails at once in every process."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._last_read: Sequence[Token] | None = None

    def admit(self, need: Need, path: str, headers: Headers, token: str | None = None) -> Caller:
        """Raises `Refusal`, and may wait for the database. `token` stands in for the header's."""
        settings = self._runtime.settings
        options = settings.http
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        key = headers.get("x-api-key", "") if path.startswith(FLAGS) else ""
        given = (token or (bearer if scheme.lower() == "bearer" else key)).strip()
        own = {Need.READ: options.read_token, Need.WRITE: options.write_token}.get(need)
        # A lone write token does both jobs. A lone read token leaves nobody who may write.
        if need is not Need.MANAGE and _matches(given, own or options.write_token):
            return Caller("the settings' token", settings)

        opted_out = options.allow_unauthenticated and own is None and need is not Need.MANAGE
        is_private = _is_loopback(options.host) and not (options.read_token or options.write_token)
        named: Sequence[Token] = ()
        if given.startswith(PREFIX) or (is_private and not opted_out):
            named = self._named_tokens(path, needed=given.startswith(PREFIX) and not opted_out)
        wanted = hashed(given)
        found = next((one for one in named if one.revoked is None and compare_digest(one.hash, wanted)), None)
        if found and allows(found, need):
            return Caller(found.name, settings.limited_to(found.experiments))
        if opted_out or (is_private and not named):
            _check_origin(options, need, headers)
            return Caller("anonymous", settings)

        if found or _matches(given, options.read_token) or _matches(given, options.write_token):
            advice = _MAKE_ONE if need is Need.MANAGE else f"use one that may {need}"
            raise Refusal(403, f"this token may not {need}; {advice}")
        if need is Need.WRITE and options.read_token and not options.write_token and not given.startswith(PREFIX):
            raise Refusal(403, "writing needs a token; set http.write_token, or use `betawatch tokens create`")
        missing = f"a token that may {need} is missing; send Authorization: Bearer TOKEN, or set BETAWATCH_TOKEN"
        raise Refusal(401, "the token is wrong or revoked" if given else missing, {"WWW-Authenticate": "Bearer"})

    def _named_tokens(self, path: str, *, needed: bool) -> Sequence[Token]:
        try:
            with self._runtime.database.read() as snapshot:
                self._last_read = read_tokens(snapshot)
        except StorageError as error:
            # The gate must still answer `wait`, and the probes say what is wrong. Neither has any counts to give away.
            if path not in _WITHOUT_DATABASE or (needed and self._last_read is None):
                is_open = not needed and not self._last_read
                reason = str(error) if is_open else "tokens cannot be checked while the database is away"
                raise Refusal(503, reason, RETRY_SOON) from None
        return self._last_read or ()


class Guard:
    """Refuses a request before its body is read, and gives every answer the headers that keep browsers safe."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in SAFE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answering = self._app
        if scope["type"] == "http" and (need := need_of(scope["method"], scope["path"])):
            try:
                caller = await run_in_threadpool(self._access.admit, need, scope["path"], Headers(scope=scope))
                scope["state"] = {**scope.get("state", {}), "caller": caller}
            except Refusal as refusal:
                answering = refusal.response()
        await answering(scope, receive, send_safely)


def admit_reader(request: Request, token: str | None = None) -> Caller:
    """For the routes that the guard leaves to themselves. Raises `Refusal`."""
    access: Access = request.app.state.access
    return access.admit(Need.READ, request.scope["path"], request.headers, token)


def _check_origin(options: HttpOptions, need: Need, headers: Headers) -> None:
    """Any page that a browser on this machine opens can send requests here, so only our own are let in."""
    host, public = headers.get("host", "localhost").lower(), urlsplit((options.public_url or "").lower())
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    # A proxy that lets people look must not let them promote.
    if need is Need.MANAGE and (not _is_loopback(name) or not _PROXIED.isdisjoint(headers)):
        raise Refusal(403, f"beyond localhost, changing things needs a token; {_MAKE_ONE}")
    # After DNS rebinding a foreign page shares our origin in all but its host name.
    if not (options.allow_unauthenticated or _is_loopback(name) or name == public.hostname):
        raise Refusal(403, "without a token the service answers only to localhost, or to the host in http.public_url")
    own_origins = {f"http://{host}", f"https://{host}"}
    if options.public_url and need is not Need.MANAGE:
        own_origins.add(f"{public.scheme}://{public.netloc}")
    foreign_origin = "origin" in headers and headers["origin"].lower() not in own_origins
    # "same-site" is foreign too: it is any other port of localhost.
    foreign_site = headers.get("sec-fetch-site", "none") not in {"none", "same-origin"}
    # The page that holds a link cannot see where it leads.
    follows_link = need is Need.READ and headers.get("sec-fetch-dest") == "document"
    if foreign_origin or (foreign_site and not follows_link):
        raise Refusal(403, "requests from other web origins are refused")


def _matches(given: str, token: SecretStr | None) -> bool:
    # Hashing first hides the token's length as well.
    return token is not None and compare_digest(hashed(given), hashed(token.get_secret_value()))


def _is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name.lower() == "localhost" or name.lower().endswith(".localhost")
