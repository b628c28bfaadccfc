"""Linking a name to the entity that has it as a label."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lodmine.graph.graph import Graph
from lodmine.graph.hierarchy import instances_of
from lodmine.graph.names import labels
from lodmine.graph.vocabulary import LABEL, iris
from lodmine.linking.links import Candidate, Match, Mention
from lodmine.progress import Progress


def by_label(
    graph: Graph, mentions: Sequence[Mention], progress: Progress, *, type: str | None
) -> list[Match]:
    index = graph.derived("label index", lambda: _index(graph))
    keys = _folded(pa.array([mention.text for mention in mentions], pa.large_string()))
    hits = pd.DataFrame({"key": keys, "mention": np.arange(len(keys))}).merge(index[index["key"] != ""])
    if type:
        hits = hits[hits["entity"].isin(instances_of(graph, type))]
    matches = [Match("not found")] * len(mentions)
    for mention, group in hits.groupby("mention")["entity"]:
        ids = group.to_numpy()
        named = zip(graph.terms.iris(ids), labels(graph, ids), strict=True)
        found = tuple(Candidate(iri, label, 1 / len(ids)) for iri, label in named)
        matches[mention] = Match("linked", found, found) if len(ids) == 1 else Match("unsure", (), found)
    return matches


def _index(graph: Graph) -> pd.DataFrame:
    stated = graph.having(LABEL + iris("skos:altLabel"))
    stated &= graph.terms.is_literal(graph.objects) & graph.terms.is_iri(graph.subjects)
    keys = _folded(graph.terms.literals(graph.objects[stated]).text)
    return pd.DataFrame({"key": keys, "entity": graph.subjects[stated]}).drop_duplicates()


def _folded(texts: pa.Array) -> pd.Series:
    bare = pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(texts, "NFKD")), r"[^\pL\pN]+", "")
    return bare.to_pandas()
