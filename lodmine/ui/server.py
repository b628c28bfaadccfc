"""What the server does outside any page: telling browsers apart, and warming up."""

import secrets
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

import lodmine
from lodmine.examples import EXAMPLES

ROUTER = Path(__file__).with_name("router.py")
COOKIE = "lodmine_visitor"
_COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow; each visit renews it


class VisitorCookie:
    """Gives each browser a secret that names its folder of projects. A shared address then shares nothing."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope) if scope["type"] == "http" else None
        if request is None or "text/html" not in request.headers.get("accept", ""):
            return await self.app(scope, receive, send)
        known = request.cookies.get(COOKIE, "")
        secret = known if known.isascii() and known.isalnum() else secrets.token_hex(24)

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = f"{COOKIE}={secret}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        return await self.app(scope, receive, send_with_cookie)


MIDDLEWARE = [Middleware(VisitorCookie)]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    import_module("lodmine.ui.results")  # here, since two threads that import one library can deadlock
    threading.Thread(target=_warm_up, daemon=True).start()
    yield


def _warm_up() -> None:
    """Running the examples loads and compiles the learners before anyone waits for them."""
    for example in EXAMPLES:
        lodmine.run(example.path)
