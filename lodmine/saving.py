"""Writing a file or folder so that a full disk or a kill leaves the last good one."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from lodmine.errors import InputError

_DRAFT = ".lodmine-{}.draft"
_ABANDONED_SECONDS = 3600  # a younger draft may be that of another program, which still writes it


class SaveFailed(InputError):
    """The disk took no more, or the folder cannot be written to."""

    def __init__(self, name: str, cause: str | None) -> None:
        super().__init__(f'Cannot write "{name}": {cause}. Check its folder and the disk.')
        self.cause = cause


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Where to make a file or folder, which takes the place of `path` only once it is whole."""
    draft = path.with_name(_DRAFT.format(secrets.token_hex(8)))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        clear_drafts(path.parent)
        yield draft
        draft.replace(path)
    except OSError as error:
        raise SaveFailed(path.name, error.strerror) from error
    finally:
        _remove(draft)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file to write, which takes the place of `path` only once it is whole."""
    with drafting(path) as draft, draft.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def save(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def clear_drafts(folder: Path, *, deep: bool = False) -> None:
    """Remove what killed programs left in a folder, and if `deep`, below it."""
    for draft in list((folder.rglob if deep else folder.glob)(_DRAFT.format("*"))):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                _remove(draft)


def _remove(draft: Path) -> None:
    with suppress(OSError):
        (shutil.rmtree if draft.is_dir() else os.unlink)(draft)
