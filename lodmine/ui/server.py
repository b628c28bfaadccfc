"""What the server does outside any page: telling browsers apart, and warming up."""

import os
import re
import secrets
import threading
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

import lodmine
from lodmine.examples import EXAMPLES
from lodmine.hosting import ALLOW_VARIABLE, LOOPBACK
from lodmine.saving import clear_drafts
from lodmine.ui.polls import LatePolls
from lodmine.ui.visitor import projects_folder

ROUTER = Path(__file__).with_name("router.py")
COOKIE = "lodmine_visitor"
LOGIN_HEADER = "Lodmine-User"
"""Where a proxy names who has logged in."""
_COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow; each visit renews it


def secret_in(cookies: Mapping[str, str]) -> str | None:
    """A browser's secret. A short or empty one, which others could have too, counts as none."""
    known = cookies.get(COOKIE, "")
    return known if re.fullmatch("[0-9a-f]{48}", known) else None


class VisitorCookie:
    """Gives each browser a secret that names its folder of projects. A shared address then shares nothing."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope) if scope["type"] == "http" else None
        if request is None or "text/html" not in request.headers.get("accept", ""):
            return await self.app(scope, receive, send)
        secret = secret_in(request.cookies) or secrets.token_hex(24)
        cookie = f"{COOKIE}={secret}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
        if request.headers.get("x-forwarded-proto", scope["scheme"]) == "https":
            cookie += "; Secure"

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        return await self.app(scope, receive, send_with_cookie)


MIDDLEWARE = [Middleware(VisitorCookie), Middleware(LatePolls)]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    if st.get_option("server.address") not in LOOPBACK:  # as `streamlit run` may be told
        os.environ.setdefault(ALLOW_VARIABLE, "")
    clear_drafts(projects_folder(), deep=True)
    import_module("lodmine.ui.results")  # here, since two threads that import one library can deadlock
    threading.Thread(target=_warm_up, daemon=True).start()
    yield


def _warm_up() -> None:
    """Running the examples loads and compiles the learners before anyone waits for them."""
    for example in EXAMPLES:
        lodmine.run(example.path)
