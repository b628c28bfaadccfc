"""The command line. Only a command's own work imports the heavy libraries, so `--help` answers at once."""

import os
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from lodmine.cli.arguments import parser
from lodmine.errors import InputError
from lodmine.memory import MEMORY_VARIABLE, memory_bytes

BAD_INPUT, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    try:
        if options.memory is not None:
            memory_bytes(options.memory)
            os.environ[MEMORY_VARIABLE] = options.memory
        resolve_name(options.command)(options)
    except InputError as error:
        print(f"lodmine: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("lodmine: stopped. Finished cells are kept for the next run.", file=sys.stderr)
        return INTERRUPTED
    return 0
