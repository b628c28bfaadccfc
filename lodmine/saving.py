"""Writing a file so that a full disk or a kill leaves the last good one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from lodmine.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file to write, which takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(
            f'Cannot write "{path.name}": {error.strerror}. Check its folder and the disk.'
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def save(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
