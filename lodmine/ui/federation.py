"""Keeping visitors from reaching, through an endpoint of the operator's, all that it can reach."""

import pyoxigraph as ox

from lodmine.errors import InputError
from lodmine.graph.vocabulary import PREFIXES
from lodmine.process.description import Process
from lodmine.progress import silent
from lodmine.sources.sparql.local import answer_from
from lodmine.sources.sparql.syntax import Select


def refuse_federation(process: Process) -> None:
    """Raise if a query of the process has a SERVICE clause."""
    for given in (process.table.query, *(spec.options.get("query") for spec in process.features)):
        for query in filter(None, given if isinstance(given, tuple) else [given]):
            text = Select.read(query, PREFIXES).text
            if "service" in text.lower():
                try:  # the local engine tells the keyword from a name, and refuses it before running anything
                    answer_from(ox.Store(), text, silent)
                except InputError as error:
                    raise InputError(
                        "On this server, a query may not call another endpoint, so leave SERVICE out of it. "
                        "If it has no such clause, check its syntax."
                    ) from error
