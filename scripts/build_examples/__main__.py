"""Writes the examples' data into the package: `python -m scripts.build_examples`."""

from lodmine.examples import FOLDER
from scripts.build_examples.files import build

if __name__ == "__main__":
    for path in build(FOLDER):
        print(f"{path.stat().st_size:>9,} bytes  {path.relative_to(FOLDER)}")
