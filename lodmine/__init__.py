"""Mining Linked Open Data. Names are imported on first use, so that the command line starts at once."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lodmine.api import link as link
    from lodmine.api import load_graph as load_graph
    from lodmine.api import predict as predict
    from lodmine.api import read_table as read_table
    from lodmine.api import run as run
    from lodmine.errors import InputError as InputError
    from lodmine.features.choice import Choice as Choice
    from lodmine.features.kernel_choices import WL as WL
    from lodmine.features.kernel_choices import Paths as Paths
    from lodmine.features.transformer import GraphFeatures as GraphFeatures
    from lodmine.graph.graph import Graph as Graph
    from lodmine.process.description import Process as Process
    from lodmine.sources.credentials import Credentials as Credentials
    from lodmine.sources.sparql.endpoint import Endpoint as Endpoint

_MODULES = {
    **dict.fromkeys(["link", "load_graph", "predict", "read_table", "run"], "api"),
    **dict.fromkeys(["WL", "Paths"], "features.kernel_choices"),
    "Choice": "features.choice",
    "Credentials": "sources.credentials",
    "Endpoint": "sources.sparql.endpoint",
    "Graph": "graph.graph",
    "GraphFeatures": "features.transformer",
    "InputError": "errors",
    "Process": "process.description",
}

__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'lodmine' has no attribute {name!r}")
    return getattr(import_module(f"lodmine.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
