"""Starting the workbench's server."""

import os
import socket
import sys
from argparse import Namespace

from lodmine.errors import InputError
from lodmine.hosting import ALLOW_VARIABLE, APP_FOLDER, LOOPBACK, SCHEDULER_VARIABLE


def serve(options: Namespace) -> None:
    from streamlit.web import cli

    _check_port(options.host, options.port)
    if options.host not in LOOPBACK or options.public_name or options.allow:
        os.environ[ALLOW_VARIABLE] = " ".join(options.allow)
    if options.scheduler:
        os.environ[SCHEDULER_VARIABLE] = options.scheduler
    headless = options.no_browser or (
        sys.platform == "linux" and not os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    )
    flags = [
        f"--server.address={options.host}",
        f"--server.port={options.port}",
        f"--server.headless={headless}",
    ]
    if options.public_name:
        flags.append(f"--browser.serverAddress={options.public_name}")
    names = (
        [*LOOPBACK, options.public_name]
        if options.public_name
        else LOOPBACK
        if options.host in LOOPBACK
        else ["*"]
    )
    flags += [f"--server.allowedHosts={name}" for name in names]
    cli.main(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="streamlit")


def _check_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another with --port."
        ) from error
