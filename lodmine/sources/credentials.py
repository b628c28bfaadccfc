"""A password or token, and the environment variables that can hold one."""

import hashlib
import os
from base64 import b64encode
from dataclasses import dataclass, field
from typing import NoReturn, Self

from lodmine.errors import InputError

ADDRESS_VARIABLE = "LODMINE_ENDPOINT"


@dataclass(frozen=True, kw_only=True)
class Credentials:
    """Either `user` and `password`, or a bearer `token`."""

    user: str = ""
    password: str = field(default="", repr=False)
    token: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if bool(self.token) == bool(self.user or self.password):
            raise InputError("Give either a user and a password, or a token.")
        object.__setattr__(self, "token", self.token.strip())
        if not (self.token.isascii() and self.token.isprintable()):
            raise InputError("The token has a line break or another odd character in it. Copy it again.")

    def __deepcopy__(self, _memo: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("Credentials are never pickled.")

    @classmethod
    def from_environment(cls, *names: str) -> Self | None:
        """Those in the environment, if it says that they are for one of these addresses or presets."""
        meant = os.environ.get(ADDRESS_VARIABLE, "").strip().rstrip("/")
        parts = {
            part: os.environ.get(f"{ADDRESS_VARIABLE}_{part.upper()}", "")
            for part in ("user", "password", "token")
        }
        is_meant = meant and meant in [name.rstrip("/") for name in names]
        return cls(**parts) if is_meant and any(parts.values()) else None

    @property
    def header(self) -> str:
        """The value of HTTP's Authorization header."""
        if self.token:
            return f"Bearer {self.token}"
        return "Basic " + b64encode(f"{self.user}:{self.password}".encode()).decode()

    def fingerprint(self, address: str) -> str:
        """Tells credentials apart in the cache. The hash is slow, so that it is no aid to guessing them."""
        return hashlib.scrypt(self.header.encode(), salt=address.encode(), n=2**14, r=8, p=1).hex()
