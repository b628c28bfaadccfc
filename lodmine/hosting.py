"""What both the command that starts the workbench and its pages must know of the server."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
"""Where app.py and pages/ lie: a wheel carries them inside the package, and a checkout has them beside it."""

LOOPBACK = ("127.0.0.1", "localhost", "::1")
ALLOW_VARIABLE = "LODMINE_ALLOW"
"""Set on a shared server, to the addresses that visitors may reach."""
SCHEDULER_VARIABLE = "LODMINE_SCHEDULER"
"""The address of the operator's Dask scheduler, if there is one."""


def is_shared() -> bool:
    """Whether this is a server for visitors, and not a person's own."""
    return ALLOW_VARIABLE in os.environ
