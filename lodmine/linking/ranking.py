"""The one ranking: from the names that cells may mean to candidates with probabilities."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from lodmine.arrays import Floats, Ints, positions_in
from lodmine.graph.graph import Graph
from lodmine.graph.hierarchy import instances_of
from lodmine.graph.names import labels
from lodmine.linking import weights
from lodmine.linking.cells import Cell
from lodmine.linking.column import fellows, habit, roles_of, taken, trait_fit, types_of
from lodmine.linking.context import context_odds
from lodmine.linking.index import Hits, NameIndex
from lodmine.linking.likeness import Kind, Likeness
from lodmine.linking.links import Candidate, Match
from lodmine.linking.near import best_of_each
from lodmine.linking.signposts import followed
from lodmine.progress import Progress

MOST_CANDIDATES = 8
_ROUNDS = 3
_LEAST_SHOWN = 0.002
_UNKNOWN_FAME = 3  # added to every count of mentions, so that one or two decide nothing


class Ranking:
    """The candidates of one column's cells. More can be added; each then affects how the others rank."""

    def __init__(
        self,
        graph: Graph,
        cells: Sequence[Cell],
        progress: Progress,
        type: str | None = None,
        *,
        in_prose: bool = False,
    ) -> None:
        """Names found `in_prose` share no class, and may be no names at all."""
        self.graph = graph
        self.cells = cells
        self._progress = progress
        self._in_prose = in_prose
        self._allowed = instances_of(graph, type) if type else None
        self._likeness = Likeness(cells, NameIndex.of(graph), in_prose)
        self._compared: list[pd.DataFrame] = []
        self.candidates = pd.DataFrame()
        """A row for each mention and entity, with its likeness and its `chance`."""

    def add(self, hits: Hits) -> None:
        at, entities, _ = followed(self.graph, hits["entity"].to_numpy())
        hits = hits.iloc[at]
        hits = hits.assign(entity=entities, alternative=hits["alternative"] | (entities != hits["entity"]))
        if self._allowed is not None:
            hits = hits[positions_in(self._allowed, entities) >= 0]
        self._compared.append(self._likeness.of(hits, self._progress))
        compared = pd.concat(self._compared, ignore_index=True)
        pairs = (compared["mention"].to_numpy() << 32) + compared["entity"].to_numpy()
        best = compared.iloc[best_of_each(pairs, compared["likeness"].to_numpy(), 1)]
        self.candidates = self._weighed(best.reset_index(drop=True)) if len(best) else best.assign(chance=0.0)

    def best_chances(self) -> Floats:
        best = np.zeros(len(self.cells))
        np.maximum.at(best, self.candidates["mention"].to_numpy(), self.candidates["chance"].to_numpy())
        return best

    def favoured(self) -> Ints:
        """The sorted entities to prefer in a search: the allowed ones, or those of the column's class."""
        if self._allowed is not None:
            return self._allowed
        return fellows(self.graph, np.unique(self.candidates["entity"][self.candidates["chance"] > 0.5]))

    def shortlists(
        self, most: int = MOST_CANDIDATES, least: float = _LEAST_SHOWN
    ) -> list[tuple[Candidate, ...]]:
        """For each cell its best candidates, in order."""
        mentions, entities = self.candidates["mention"].to_numpy(), self.candidates["entity"].to_numpy()
        chances = self.candidates["chance"].to_numpy()
        best = best_of_each(mentions, chances.round(9), most)
        # Beside a sure link its namesakes stay, since a person may know better.
        best = best[(chances[best] >= least) | (self.candidates["kind"].to_numpy()[best] == Kind.EQUAL)]
        named = zip(
            self.graph.terms.iris(entities[best]),
            labels(self.graph, entities[best]),
            chances[best].round(4).tolist(),
            strict=True,
        )
        found: list[list[Candidate]] = [[] for _ in self.cells]
        for mention, candidate in zip(mentions[best].tolist(), named, strict=True):
            found[mention].append(Candidate(*candidate))
        return [tuple(each) for each in found]

    def matches(self, threshold: float) -> list[Match]:
        return [decided(shortlist, threshold) for shortlist in self.shortlists()]

    def _weighed(self, candidates: pd.DataFrame) -> pd.DataFrame:
        mentions, kinds = candidates["mention"].to_numpy(), candidates["kind"].to_numpy()
        entities, entity = np.unique(candidates["entity"].to_numpy(), return_inverse=True)
        types = types_of(self.graph, entities)[entity]
        untyped = types[:, [-1]].toarray().ravel() > 0
        roles, degrees = roles_of(self.graph, entities)
        roles, fame = roles[entity], np.log1p(degrees[entity] / _UNKNOWN_FAME)
        likeness = candidates["likeness"].to_numpy() + weights.FAME_IN_PARTIAL * fame * (
            kinds == Kind.PARTIAL
        )
        support, doubt = context_odds(self.graph, self.cells, candidates)
        # The name without a qualifier is the main meaning, which a crowd of minor ones must not outvote.
        qualified = candidates["name_qualifier"].to_numpy()
        crowd = np.where(qualified, np.bincount(mentions, qualified)[mentions], 1)
        choice = likeness + support + doubt + weights.FAME_IN_CHOICE * fame - np.log(crowd) / 2
        presence = likeness + weights.AGREEMENT_IN_PRESENCE * support + doubt
        presence += weights.FAME_IN_PRESENCE * fame + weights.PRESENCE

        repeated = np.array([cell.repeated for cell in self.cells])
        # Among few names, a near spelling is rarely chance. This is 1 up to a thousand, 0 from a million.
        smallness = np.clip(2 - np.log10(len(NameIndex.of(self.graph)) + 1) / 3, 0, 1)

        # The column's class follows from its links and the links from the class, so both are found in turns.
        chances = _chances(choice, presence, mentions)
        for _ in range(0 if self._in_prose else _ROUNDS):
            type_lacking, type_shared = trait_fit(types, mentions, chances)
            type_shared = type_shared * ~untyped
            role_lacking, role_shared = trait_fit(roles, mentions, chances)
            evidence = {
                "type_lacking": np.log1p(-type_lacking) * ~untyped,
                "type_unknown": np.log1p(-type_lacking) * untyped,
                "type_shared": type_shared,
                "role_lacking": np.log1p(-role_lacking),
                "role_shared": role_shared,
                "typical_near": type_shared * (kinds != Kind.EQUAL),
                "few_names": smallness * (kinds == Kind.MISSPELT) * (1 - type_shared),
                "taken": taken(entity, kinds, chances, repeated),
                "habit": habit(kinds, mentions, chances, len(self.cells)),
            }
            fit = sum(weights.COLUMN_WEIGHTS[name] * values for name, values in evidence.items())
            chances = _chances(choice + fit, presence + fit, mentions)
        return candidates.assign(chance=chances)


def _chances(choice: Floats, presence: Floats, mentions: Ints) -> Floats:
    """Which of a cell's candidates it is, times whether it is any. Many namesakes make none more likely."""
    pull = np.exp(choice)
    return pull / np.bincount(mentions, pull)[mentions] * expit(presence)


def decided(shortlist: tuple[Candidate, ...], threshold: float) -> Match:
    """A link to the best candidate, unless that would be a guess."""
    if not shortlist:
        return Match("not found")
    tied = len(shortlist) > 1 and shortlist[0].score == shortlist[1].score
    if tied or shortlist[0].score < threshold:
        return Match("unsure", (), shortlist)
    return Match("linked", shortlist[:1], shortlist)
