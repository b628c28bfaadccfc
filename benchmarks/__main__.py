"""Times the product through Python, the command line and the pages, beside its peers, with peak memory.

Prints Markdown tables. It needs Linux, and an otherwise idle machine.
"""

import argparse
import os
import platform
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.generators import generators_part
from benchmarks.grids import grid_part, papers_part
from benchmarks.growth import commands_part, python_part
from benchmarks.loading import loading_part
from benchmarks.measuring import Setting
from benchmarks.pages import pages_part
from benchmarks.visitors import visitors_part
from benchmarks.wide import wide_part

ROOT = Path(__file__).resolve().parents[1]


def peers_part(setting: Setting) -> None:
    """Learners beside Weka, kernels beside GraKeL, RDF2Vec beside pyRDF2Vec, and linking real names."""
    for module, folder in (("weka", "aaup"), ("kernels", "aifb"), ("rdf2vec", "aifb"), ("linking", "")):
        print(f"### {module}\n", flush=True)
        ended = subprocess.run(
            [sys.executable, "-m", f"benchmarks.{module}", setting.data / folder], cwd=ROOT
        )
        print("It missed a target, or its peer is not installed.\n" if ended.returncode else "")


PARTS = {
    part.__name__.removesuffix("_part"): part
    for part in (
        loading_part,
        generators_part,
        grid_part,
        papers_part,
        python_part,
        commands_part,
        pages_part,
        visitors_part,
        wide_part,
        peers_part,
    )
}


ON_REAL_DATA = (loading_part, generators_part, grid_part, papers_part, peers_part)


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {name:<12}{part.__doc__}" for name, part in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="what to measure (default: all)")
    parser.add_argument(
        "--data", type=Path, default=ROOT.parent / "shared" / "data", help="the real data sets"
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 10, 100], help="in thousands of rows")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: a new one")
    parser.add_argument(
        "--kgextension",
        type=Path,
        default=ROOT / ".venv" / "kgextension" / "bin" / "python",
        help="the interpreter of its own environment",
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}; choose from {', '.join(PARTS)}")
    print(f"{len(os.sched_getaffinity(0))} cores, Python {platform.python_version()}, seed {options.seed}\n")
    with tempfile.TemporaryDirectory() as scratch:
        setting = Setting(
            options.data.resolve(),
            Path(scratch),
            tuple(options.sizes),
            options.seed,
            options.kgextension.absolute(),
        )
        setting.empty_cache()
        for name in options.parts or PARTS:
            print(f"## {PARTS[name].__doc__}\n", flush=True)
            if PARTS[name] in ON_REAL_DATA and not setting.data.is_dir():
                print(f"Not run: the real data sets are not in {setting.data}.\n")
            else:
                PARTS[name](setting)


if __name__ == "__main__":
    main()
