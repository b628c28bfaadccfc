"""How lodmine speaks HTTP: with its name, bounded retries, and waits that can be cancelled."""

import gzip
import json
import os
import threading
import time
import zlib
from collections.abc import Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from http.client import HTTPException
from importlib import metadata
from typing import Any, Self
from urllib import request as urllib
from urllib.error import URLError
from urllib.parse import urlencode, urljoin, urlsplit

from lodmine.errors import InputError
from lodmine.hosting import is_shared
from lodmine.progress import Progress, silent
from lodmine.store import Arrays, Store, default_store, digest, pack_json, unpack_json

TRIES = 5
FIRST_WAIT = 0.5
LONGEST_WAIT = 120.0
TIMEOUT = 150.0
"""Seconds for one reply. DBpedia gives up on a query after 120."""
POLL = 0.1
MOST_REDIRECTS = 3

_REDIRECTS = (301, 302, 303, 307, 308)
_BUSY = (429, 502, 503)
_MAY_BE_TOO_MUCH = (400, 408, 413, 414, 422, 431, 500, 504)
_quiet_until: dict[str, float] = {}  # by host, so that one thread's 429 holds the others back too


class ServiceError(InputError):
    """A service gave no usable answer."""


class TooMuch(ServiceError):
    """A request failed in a way in which a smaller one may not."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Message
    body: bytes

    @property
    def excerpt(self) -> str:
        """What the service says is wrong. Virtuoso repeats the query after an empty line."""
        text = self.body[:2000].decode(errors="replace").strip().split("\n\n")[0]
        return "" if text.startswith("<") else " ".join(text.split())[:300].rstrip(".")


@dataclass(frozen=True)
class Json:
    """A JSON value that the store can keep."""

    value: Any
    nbytes: int = 0

    def pack(self) -> Arrays:
        return {"json": pack_json(self.value)}

    @classmethod
    def unpack(cls, arrays: Arrays) -> Self:
        return cls(unpack_json(arrays["json"]), 4 * arrays["json"].nbytes)


def checked_address(address: str) -> str:
    """The address, if it is one that lodmine may call."""
    address = address.strip()
    try:
        parts = urlsplit(address)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if "@" in address.partition("//")[2].partition("/")[0]:  # not quoted, since it holds a password
        raise InputError("Take the user and password out of the address, and give them as credentials.")
    if not is_web or not address.isascii() or not address.isprintable() or " " in address:
        raise InputError(f'"{address}" is no web address. It must begin with http:// or https://.')
    return address


@cache
def user_agent() -> str:
    try:
        version = metadata.version("lodmine")
    except metadata.PackageNotFoundError:
        version = "dev"
    contact = os.environ.get("LODMINE_CONTACT", "a workbench for mining Linked Open Data")
    return f"lodmine/{version} ({contact})"


def send(request: urllib.Request, progress: Progress = silent) -> Reply:
    """The successful reply to a request, after waiting and trying again if the service is busy."""
    address = checked_address(request.full_url).partition("?")[0]
    host = urlsplit(address).netloc
    request.add_header("User-Agent", user_agent())
    request.add_header("Accept-Encoding", "gzip")
    attempt = 0
    while True:
        attempt += 1
        while (left := _quiet_until.get(host, 0) - time.monotonic()) > 0:
            progress(f"Waiting for {host}, which is busy", 0, 0)
            time.sleep(min(left, POLL))
        pause = FIRST_WAIT * 2 ** (attempt - 1)
        try:
            reply = _redirected(request, progress)
        except (OSError, HTTPException, EOFError, zlib.error) as error:
            cause = getattr(error, "reason", error)
            if isinstance(error, URLError) and not isinstance(cause, ConnectionResetError | BrokenPipeError):
                raise ServiceError(
                    f"Cannot reach {address}: {cause}. Check the address and the network."
                ) from error
            if attempt > 1 or not isinstance(cause, ConnectionError):
                raise TooMuch(f"The answer from {address} broke off or took too long.") from error
        else:
            if 200 <= reply.status < 300:
                return reply
            if reply.status not in _BUSY or _timed_out(reply) or attempt == TRIES:
                raise _refusal(address, reply)
            pause = _retry_after(reply, pause)
            if pause > LONGEST_WAIT:
                raise ServiceError(f"{address} is busy, and asks to be left for {pause / 60:,.0f} minutes.")
        _quiet_until[host] = max(_quiet_until.get(host, 0), time.monotonic() + pause)


def get_json(
    address: str, parameters: Mapping[str, Any], progress: Progress = silent, *, store: Store | None = None
) -> Any:
    """The JSON that a GET gives. It is cached, and a failure is not."""
    joint = "&" if "?" in address else "?"
    asked = address + joint + urlencode(parameters) if parameters else address

    def fetch() -> Json:
        reply = send(urllib.Request(checked_address(asked), None, {"Accept": "application/json"}), progress)
        try:
            return Json(json.loads(reply.body), 4 * len(reply.body))
        except ValueError as error:
            raise ServiceError(f"{address.partition('?')[0]} gave no JSON. Check the address.") from error

    return (store or default_store()).remember(digest("json", asked), fetch, Json).value


def _redirected(request: urllib.Request, progress: Progress) -> Reply:
    """Follow redirects within a host, with the form (which urllib would drop) and without credentials."""
    for _ in range(MOST_REDIRECTS + 1):
        reply = _watched(request, progress)
        if reply.status not in _REDIRECTS:
            return reply
        target = urljoin(request.full_url, reply.headers.get("Location", ""))
        old, new = urlsplit(request.full_url), urlsplit(target)
        if new.hostname != old.hostname or new.scheme not in (old.scheme, "https"):
            break
        if is_shared() and new.netloc != old.netloc:  # another port is a service that nobody allowed
            break
        request = urllib.Request(checked_address(target), request.data, request.headers)
    raise ServiceError(
        f"The service redirects to {target.partition('?')[0]}. Use that address if it is right."
    )


def _watched(request: urllib.Request, progress: Progress) -> Reply:
    """One exchange, on a thread of its own: a socket cannot be interrupted, but it can be left behind."""
    future: Future[Reply] = Future()

    def run() -> None:
        try:
            future.set_result(_exchange(request))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    deadline = time.monotonic() + TIMEOUT
    while not wait([future], POLL).done:
        progress(f"Asking {urlsplit(request.full_url).netloc}", 0, 0)
        if time.monotonic() > deadline:
            raise TimeoutError
    return future.result()


def _exchange(request: urllib.Request) -> Reply:
    # Unlike urllib's usual opener, this one neither follows redirects nor knows file: and ftp:.
    opener = urllib.OpenerDirector()
    for handler in (urllib.ProxyHandler(), urllib.HTTPHandler(), urllib.HTTPSHandler()):
        opener.add_handler(handler)
    with opener.open(request, timeout=TIMEOUT) as response:
        body = response.read()
    if response.headers.get("Content-Encoding") == "gzip":
        body = gzip.decompress(body)
    return Reply(response.status, response.headers, body)


def _timed_out(reply: Reply) -> bool:
    """QLever reports a query's timeout as 429, and no wait cures that."""
    return reply.status == 429 and b'"exception"' in reply.body and "Retry-After" not in reply.headers


def _retry_after(reply: Reply, otherwise: float) -> float:
    stated = reply.headers.get("Retry-After", "").strip()
    if stated.isdecimal():
        return float(stated)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(stated):
            return mktime_tz(date) - time.time()
    return otherwise


def _refusal(address: str, reply: Reply) -> ServiceError:
    if reply.status in (401, 403):
        return ServiceError(
            f"{address} refuses access (status {reply.status}). Check the user and password, or the token; "
            "they are not sent on if the address redirects."
        )
    said = f"{address} answered with status {reply.status}{': ' if reply.excerpt else ''}{reply.excerpt}."
    if reply.status in _MAY_BE_TOO_MUCH or _timed_out(reply):
        return TooMuch(said)
    advice = (
        f"It stayed busy for {TRIES} tries; try later." if reply.status in _BUSY else "Check the address."
    )
    return ServiceError(f"{said} {advice}")
