"""The values in the graph that the set "Numbers and dates" could not use."""

import pandas as pd

from lodmine.features.choice import Choice
from lodmine.features.counting import RowEntities
from lodmine.features.literals import literal_counts
from lodmine.features.needs import needs_of
from lodmine.graph.names import compact
from lodmine.process.pipeline import Pipeline
from lodmine.store import digest


def unread_values(pipeline: Pipeline) -> pd.DataFrame:
    """A row for each link's property that has any."""
    leaks, needs = pipeline.preview_leaks, needs_of(Choice("literals"))

    def count() -> pd.DataFrame:
        rows = []
        for spec, links in pipeline.usable_links:
            graph = pipeline.graph_for(pipeline.process.graph_of(spec), links.iris, needs, leaks)
            title = pipeline.link_title(spec)
            rows += [
                (title, compact(each.predicate, pipeline.prefixes), each.used, each.malformed, each.unfitting)
                for each in literal_counts(graph, RowEntities.find(graph, links.iris).entities)
                if each.malformed or each.unfitting
            ]
        return pd.DataFrame(rows, columns=["Link", "Property", "Used", "Malformed", "Of another kind"])

    return pipeline.remember(digest("unread", pipeline.counts_key(Choice("literals"), leaks)), count)
