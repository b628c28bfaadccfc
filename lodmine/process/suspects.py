"""Links whose two ends do not fit each other, with what each end is and the reason in words.

Outlier learners also flag a right link between two rare things. Here an end is held against what the
*other* end leads one to expect, so a rare thing that is linked to its like passes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from lodmine.arrays import Floats, Ints
from lodmine.features.block import Block
from lodmine.features.choice import Choice
from lodmine.features.needs import needs_of
from lodmine.graph.graph import Graph
from lodmine.graph.names import labels
from lodmine.graph.vocabulary import TYPE
from lodmine.learners.matrices import Rows, as_rows
from lodmine.learners.neighbours import Points
from lodmine.linking.index import NAMING
from lodmine.linking.links import Links
from lodmine.process.description import LinkSpec
from lodmine.process.pipeline import Pipeline
from lodmine.store import digest

MOST_SUSPECTS = 200
_LEAST_MISFIT = 0.1
_PEERS = 20
LEAST_CHECKED = _PEERS + 1
_KIND_SETS = ("types", "rel_in", "rel_out", "rel_in_out")
_FACTS_NAMED = 2
_ACROSS = {"first": "second", "second": "first"}


@dataclass(frozen=True)
class Suspects:
    listed: pd.DataFrame
    """The worst first: each end's name, kind and IRI, the misfit from 0 to 1, and the reason."""
    checked: int
    """The rows of which the graph describes both ends."""
    auc: float
    """Of the order of all checked rows, against known verdicts; NaN without both kinds of them."""
    dangling: pd.DataFrame
    """The other rows: their number, and the cell of each end of which the graph says nothing."""


def suspects(pipeline: Pipeline) -> Suspects | None:
    """None unless two columns are linked, and the run has types or relations to tell what their things are."""
    specs = pipeline.link_specs
    if len(specs) != 2 or specs[0].column == specs[1].column:
        return None
    counted = filter(None, (cell.features.choice for cell in pipeline.cells))
    kinds = list({choice.set: choice for choice in counted if choice.set in _KIND_SETS}.values())
    key = digest("suspects", pipeline.target_key, pipeline.linked_key, repr(kinds))
    return pipeline.remember(key, lambda: _find(pipeline, kinds)) if kinds else None


def names_with_kinds(pipeline: Pipeline, rows: Sequence[int]) -> list[str]:
    """Such as "Georgia (Country) ↔ Georgia (US state)", for some of the table's rows."""

    def name() -> list[str]:
        ends = [_described(pipeline, spec, links, rows) for spec, links in pipeline.usable_links]
        texts = [[f"{name} ({kind})" if kind else name for name, kind, _ in end] for end in ends]
        return [" ↔ ".join(each) for each in zip(*texts, strict=True)]

    return pipeline.remember(digest("kinds", pipeline.table_key, pipeline.linked_key, rows), name)


class _End:
    """What the things at one end of the links are, as the types and relations that they have."""

    def __init__(self, blocks: Sequence[Block], facts: Rows) -> None:
        self.blocks, self.facts = blocks, facts
        self._holders = np.bincount(facts.indices, minlength=facts.shape[1])
        self.unit = as_rows(normalize(facts))
        self._points = points = Points(self.unit)
        shares = [
            sparse.csr_array(
                (found.places(sizes, _PEERS + 1) / sizes, found.points, found.starts),
                (len(found.starts) - 1, len(points)),
            )
            for found in points.near(points.rows, _PEERS + 1)
            for sizes in [points.sizes[found.points]]
        ]
        self._shares = sparse.vstack(shares, format="csr")
        rows = np.arange(len(points.of_row))
        self._members = sparse.csr_array((np.ones(len(rows)), (points.of_row, rows)))

    def peers_mean(self, values: Rows, rows: Ints) -> Rows:
        """For some rows, the mean of `values` over the other rows that are most like them at this end."""
        points = self._points.of_row[rows]
        shares, own = self._shares[points], self._shares.diagonal()[points]
        summed = shares @ (self._members @ values) - values[rows] * own[:, None]
        return sparse.csr_array(summed / (shares @ self._points.sizes - own)[:, None])

    def misfit(self, other: "_End") -> Floats:
        """How much less each end is like the ends that the other end's peers have, than like its own peers."""
        rows = np.arange(self.unit.shape[0])
        gaps = (
            (self.peers_mean(self.unit, some) - other.peers_mean(self.unit, some)) * self.unit[some]
            for some in np.array_split(rows, 1 + len(rows) // 2_000)
        )
        return np.concatenate([gap.sum(axis=1) for gap in gaps])

    @cached_property
    def names(self) -> list[str]:
        features = (
            each for block in self.blocks for each in block.describe(np.arange(block.matrix.shape[1]))
        )
        return [feature.name.removeprefix(f"{feature.link} · ") for feature in features]

    def foremost(self, gaps: Floats) -> str:
        """The facts with the widest gaps. Of equals, the one that more things have is the plainer."""
        wide = np.flatnonzero(gaps > 0.5)
        ordered = wide[np.lexsort((-self._holders[wide], -gaps[wide]))]
        # Sets overlap, so one fact may stand in several columns.
        names = list(dict.fromkeys(self.names[column] for column in ordered))
        return " and ".join(f"“{name}”" for name in names[:_FACTS_NAMED])


def _find(pipeline: Pipeline, kinds: Sequence[Choice]) -> Suspects | None:
    linked, target = pipeline.usable_links, pipeline.target
    counted = [block for choice in kinds for block in pipeline.counts(choice, pipeline.preview_leaks)]
    blocks = [[block for block in counted if block.column == spec.column] for spec, _ in linked]
    if not all(blocks):
        return None
    facts = [as_rows(sparse.hstack([block.matrix for block in end]) > 0)[target.rows] for end in blocks]
    described = np.array([np.diff(end.indptr) > 0 for end in facts])
    checked = np.flatnonzero(described.all(axis=0))
    cells = pipeline.table.text[[links.column for _, links in linked]].to_numpy()[target.rows]
    lacking, side = np.nonzero(~described.T)
    dangling = pd.DataFrame({"row": target.rows[lacking] + 1, "unknown end": cells[lacking, side]})
    if len(checked) < LEAST_CHECKED:
        return Suspects(pd.DataFrame(), len(checked), np.nan, dangling)

    pipeline.progress("Holding the links' ends against each other", 0, 0)
    groups = _by_data_sets([links for _, links in linked], target.rows[checked])
    judged = pd.concat(_judged(blocks, facts, checked[group]) for group in groups).sort_index()
    worst = judged.dropna().sort_values("misfit", ascending=False, kind="stable").head(MOST_SUSPECTS)
    rows = target.rows[worst.index]
    listed = pd.DataFrame(
        {"rank": np.arange(1, len(rows) + 1), "row": rows + 1, "misfit": worst["misfit"].array}
    )
    for number, (spec, links) in enumerate(linked, 1):
        parts = [f"{part} {number}" for part in ("name", "kind", "iri")]
        listed[parts] = pd.DataFrame(_described(pipeline, spec, links, rows.tolist()), columns=parts)
    listed["reason"] = worst["reason"].array
    verdicts = target.values[checked]
    known = ~np.isnan(verdicts)
    if known.any():
        listed["verdict"] = pd.Series(target.values[worst.index]).map({1.0: "wrong", 0.0: "right"})
    auc = (
        roc_auc_score(verdicts[known], judged["misfit"][known]) if len(set(verdicts[known])) == 2 else np.nan
    )
    return Suspects(listed, len(checked), float(auc), dangling)


def _by_data_sets(ends: Sequence[Links], rows: Ints) -> list[Ints]:
    """Positions among the rows, by the hosts at both ends: each pair of data sets has its own usual links.

    A pair with too few links to be judged alone joins the commonest.
    """
    first, second = (each.frame["iri"].iloc[rows].str.extract("//([^/ ]*)")[0].fillna("") for each in ends)
    pairs, _ = pd.factorize(first + " " + second)
    sizes = np.bincount(pairs)
    pairs[sizes[pairs] < LEAST_CHECKED] = sizes.argmax()
    return [np.flatnonzero(pairs == pair) for pair in np.unique(pairs)]


def _judged(blocks: Sequence[Sequence[Block]], facts: Sequence[Rows], rows: Ints) -> pd.DataFrame:
    """The misfit of some rows among each other, with a reason for those that are suspect."""
    ends = [_End(its_blocks, end[rows]) for its_blocks, end in zip(blocks, facts, strict=True)]
    misfits = np.array([ends[0].misfit(ends[1]), ends[1].misfit(ends[0])]).round(12)
    scores = misfits.mean(axis=0)
    worst = np.argsort(-scores, kind="stable")[: min(MOST_SUSPECTS, (scores >= _LEAST_MISFIT).sum())]
    either = [_reasons(ends[at], ends[1 - at], worst, side) for at, side in enumerate(_ACROSS)]
    reasons = np.full(len(rows), None)
    reasons[worst] = np.where(misfits[0, worst] > misfits[1, worst], *either)
    return pd.DataFrame({"misfit": scores, "reason": reasons}, rows)


def _reasons(odd: _End, other: _End, rows: Ints, side: str) -> list[str]:
    """For each row, what one end has and lacks, against what the other end leads one to expect."""

    def reason(gaps: Floats) -> str:
        has, lacks = odd.foremost(gaps), odd.foremost(-gaps)
        said = [f"has {has}"] * bool(has) + [f"lacks {lacks}"] * bool(lacks)
        found = f"{', and '.join(said)}. That is" if said else "is a little"
        return f"The {side} end {found} unusual for a link with such a {_ACROSS[side]} end."

    gaps = odd.facts[rows] - other.peers_mean(odd.facts, rows)
    return [reason(gaps[[at]].toarray()[0].round(6)) for at in range(len(rows))]


def _described(
    pipeline: Pipeline, spec: LinkSpec, links: Links, rows: Sequence[int]
) -> list[tuple[str, str, str]]:
    """Each row's name, kind and IRI under one link."""
    iris = [next(iter(links.iris[row]), "") for row in rows]
    linked = sorted(set(iris) - {""})
    needs = needs_of(Choice("types")) | needs_of(Choice("rel_out"))
    graph = pipeline.graph_for(pipeline.process.graph_of(spec), [linked], needs, pipeline.preview_leaks)
    kinds = {"": "not linked"} | _kinds(graph, graph.terms.known(linked))
    names = links.frame["label"].iloc[rows].fillna(pipeline.table.text[links.column].iloc[rows])
    return [(name[:100], kinds.get(iri, ""), iri) for name, iri in zip(names, iris, strict=True)]


def _kinds(graph: Graph, things: Ints) -> dict[str, str]:
    """By IRI, a thing's rarest class or, if it has none, a few of its properties."""
    edges = graph.edges(things)
    edges = edges.where(~np.isin(edges.predicate, graph.terms.known(NAMING)))
    typing = np.isin(edges.predicate, graph.terms.known(TYPE)) & graph.terms.is_iri(edges.other)
    properties, classes = edges.where(~typing), edges.where(typing)
    said = pd.Series(labels(graph, properties.predicate), dtype=object).groupby(properties.owner).unique()
    kinds = {owner: f"has {', '.join(names[:_FACTS_NAMED])}" for owner, names in said.items()}
    rarest_last = np.argsort(-graph.counts(classes.other, "in"), kind="stable")
    kinds |= dict(zip(classes.owner[rarest_last], labels(graph, classes.other[rarest_last]), strict=True))
    return {iri: kinds.get(at, "") for at, iri in enumerate(graph.terms.iris(things))}
