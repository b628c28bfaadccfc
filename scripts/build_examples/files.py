"""Which files the examples have, and how they are written."""

import gzip
from importlib.resources import files
from pathlib import Path

from scripts.build_examples import cldr, geonames, tables
from scripts.build_examples.atlas import read_atlas


def build(folder: Path) -> list[Path]:
    """Write every generated file under the folder, and list them."""
    atlas = read_atlas()
    texts = {
        "graphs/geonames.ttl.gz": geonames.graph(atlas).turtle(),
        "graphs/cldr.ttl.gz": cldr.graph().turtle(),
        # Unicode's licence asks that its notice travel with the data.
        "graphs/LICENSE.unicode": (files("babel") / "locale-data/LICENSE.unicode").read_text("utf-8"),
        "countries/table.csv": tables.as_csv(tables.life_expectancy()),
        "income/table.csv": tables.as_csv(tables.income_bands()),
        "wrong-links/table.csv": tables.as_csv(tables.links_by_name(atlas)),
    }
    for name, text in texts.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = text.encode()
        path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)
    return [folder / name for name in texts]
