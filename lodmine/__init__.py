"""Mining Linked Open Data. Names are imported on first use, so that the command line starts at once."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lodmine.api import link, load_graph, read_table, run
    from lodmine.errors import InputError
    from lodmine.features.choice import Choice
    from lodmine.features.transformer import GraphFeatures
    from lodmine.graph.graph import Graph

_MODULES = {
    "Choice": "features.choice",
    "Graph": "graph.graph",
    "GraphFeatures": "features.transformer",
    "InputError": "errors",
    "link": "api",
    "load_graph": "api",
    "read_table": "api",
    "run": "api",
}

__all__ = ["Choice", "Graph", "GraphFeatures", "InputError", "link", "load_graph", "read_table", "run"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'lodmine' has no attribute {name!r}")
    return getattr(import_module(f"lodmine.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
