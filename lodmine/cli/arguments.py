"""The commands and their arguments."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path
from typing import Any

from lodmine.features.registry import FEATURE_SETS, STRATEGIES
from lodmine.learners.registry import LEARNERS
from lodmine.linking.registry import LINKERS
from lodmine.options import Registry

_TABLE = "the table to write: .csv, .tsv, .xlsx, .parquet or .arff"


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="lodmine",
        description="Link a table to an RDF graph, turn the graph into features, and compare what works.",
        epilog='Start with "lodmine app". Each command has its own --help.',
    )
    commands = top.add_subparsers(title="commands", required=True, metavar="COMMAND")

    def command(name: str, help: str, code: str, *parts: Registry[Any]) -> ArgumentParser:
        sub = commands.add_parser(
            name,
            help=help,
            description=f"{help[0].upper()}{help[1:]}.",
            epilog="\n\n".join(map(_listed, parts)),
            formatter_class=RawDescriptionHelpFormatter,
        )
        sub.set_defaults(command=code)
        sub.add_argument(
            "--memory", metavar="SIZE", help="a limit such as 500MB; a graph too large for it is streamed"
        )
        return sub

    def on_process(name: str, help: str, out: str, *parts: Registry[Any]) -> ArgumentParser:
        sub = command(name, help, f"lodmine.cli.commands:{name}", *parts)
        sub.add_argument("process", type=Path, help="a process file (.toml) or a saved project (.lodmine)")
        sub.add_argument("--out", type=Path, required=True, help=out)
        sub.add_argument("--refresh", action="store_true", help="ask endpoints anew, not the cache")
        return sub

    app = command("app", "open the workbench in a browser", "lodmine.cli.serve:serve")
    app.add_argument("--port", type=int, default=8501, help="the port (default: %(default)s)")
    app.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    app.add_argument("--no-browser", action="store_true", help="do not open a browser")
    app.add_argument(
        "--public-name", metavar="NAME", help="the host name under which others reach it, as through a proxy"
    )
    app.add_argument(
        "--allow",
        action="append",
        default=[],
        metavar="ADDRESS",
        help="an endpoint or service that visitors may use (repeatable); a shared server permits no others",
    )

    out = "the folder for results.csv, summary.json and report.html"
    run = on_process(
        "run", "compare feature sets, strategies and learners", out, FEATURE_SETS, STRATEGIES, LEARNERS
    )
    on_process("link", "write the table with each row's links", _TABLE, LINKERS)

    features = on_process(
        "features", "write the table with a column for each feature", _TABLE, FEATURE_SETS, STRATEGIES
    )
    features.add_argument("--set", required=True, help='a feature set, or several joined by "+"')
    features.add_argument("--strategy", help="the weighting (default: the first that suits the set)")
    features.add_argument(
        "--option",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="an option of the set, as in depth=3",
    )

    predict = on_process("predict", "score new rows with the recommended configuration", _TABLE)
    predict.add_argument("rows", type=Path, help="the table of new rows")
    for key in ("sheet", "encoding", "separator", "decimal", "header"):
        predict.add_argument(
            f"--{key}", type=int if key == "header" else str, help="as in [table], for the new rows"
        )
    predict.add_argument(
        "--graph",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="an RDF file about the new rows (repeatable)",
    )

    for comparing in (app, run, predict):
        comparing.add_argument(
            "--scheduler", metavar="ADDRESS", help="a Dask scheduler to send the grid to, as tcp://HOST:8786"
        )

    similar = on_process("similar", "list the rows most like some liked ones, under each strategy", _TABLE)
    similar.add_argument("--like", action="append", metavar="NAME", help="a liked row's name (repeatable)")
    similar.add_argument("--top", type=int, help="how many rows to list (default: 10)")
    return top


def _listed(registry: Registry[Any]) -> str:
    return "\n".join([f"{registry.kind} names:", *(f"  {part.name:<15}{part.help}" for part in registry)])
