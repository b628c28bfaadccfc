"""What a linker finds for each row, and a person's corrections to it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from lodmine.arrays import Bools, Ints
from lodmine.store import Arrays, pack_json, unpack_json
from lodmine.table.cells import with_columns

State = Literal["linked", "corrected", "unsure", "not found", "failed", "no match", "empty"]
""""unsure" has candidates but no link, "failed" got no answer, and "no match" is a person's decision."""


class Mention(NamedTuple):
    """A cell to link, with the cells of its row's context columns."""

    text: str
    context: tuple[str, ...] = ()
    repeated: bool = False
    """Whether the cell's text is in more than one row."""


class Candidate(NamedTuple):
    iri: str
    label: str
    score: float
    """From 0 to 1."""


class Match(NamedTuple):
    state: State
    chosen: tuple[Candidate, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    """The best ones first, chosen or not."""
    reason: str = ""
    """Why it failed."""

    @property
    def score(self) -> float:
        """That of the least sure link."""
        return min((candidate.score for candidate in self.chosen), default=float("nan"))


class Decision(NamedTuple):
    """A correction: for one row (from 0) if it still holds the cell, or else for all cells like it."""

    cell: str
    row: int | None
    chosen: tuple[Candidate, ...]


@dataclass(frozen=True, eq=False)
class Links:
    """The links of one column. Rows with the same cell and context share a match."""

    column: str
    matches: Sequence[Match]
    match_of_row: Ints

    def __len__(self) -> int:
        return len(self.match_of_row)

    def __getitem__(self, row: int) -> Match:
        return self.matches[self.match_of_row[row]]

    @property
    def nbytes(self) -> int:
        return 600 * len(self.matches) + self.match_of_row.nbytes

    @cached_property
    def iris(self) -> list[tuple[str, ...]]:
        """For each row, the IRIs that it links to."""
        each = [tuple(candidate.iri for candidate in match.chosen) for match in self.matches]
        return [each[at] for at in self.match_of_row.tolist()]

    @cached_property
    def linked(self) -> Bools:
        return np.array([bool(match.chosen) for match in self.matches], bool)[self.match_of_row]

    @cached_property
    def failed(self) -> Bools:
        """The rows that got no answer. Links with any such row are worth making again, not keeping."""
        return np.array([match.state == "failed" for match in self.matches], bool)[self.match_of_row]

    @cached_property
    def frame(self) -> pd.DataFrame:
        """For each row: iri, label, score and state. The first three are missing where it is unlinked."""
        each = pd.DataFrame(
            {
                "iri": pd.array([" ".join(c.iri for c in m.chosen) or None for m in self.matches], "str"),
                "label": pd.array(
                    ["; ".join(c.label for c in m.chosen) or None for m in self.matches], "str"
                ),
                "score": np.round([match.score for match in self.matches], 4),
                "state": pd.array([match.state for match in self.matches], "str"),
            }
        )
        return each.take(self.match_of_row).reset_index(drop=True)

    def added_to(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with this link's COLUMN_iri, COLUMN_label and COLUMN_score."""
        names = ("iri", "label", "score")
        return with_columns(table, {f"{self.column}_{name}": self.frame[name].array for name in names})

    def corrected(self, cells: pd.Series, decisions: Iterable[Decision]) -> "Links":
        """The links after some corrections. One for a row outranks one for all equal cells."""
        matches, match_of_row = list(self.matches), self.match_of_row.copy()
        for cell, row, chosen in sorted(decisions, key=lambda decision: decision.row is not None):
            rows = np.flatnonzero(cells == cell)
            rows = rows if row is None else rows[rows == row]
            if len(rows):
                match_of_row[rows] = len(matches)
                matches.append(Match("corrected" if chosen else "no match", chosen, self[rows[0]].candidates))
        return replace(self, matches=matches, match_of_row=match_of_row)

    def pack(self) -> Arrays:
        return {"matches": pack_json([self.column, self.matches]), "match_of_row": self.match_of_row}

    @classmethod
    def unpack(cls, arrays: Arrays) -> Self:
        column, packed = unpack_json(arrays["matches"])
        matches = [
            Match(state, tuple(map(Candidate._make, chosen)), tuple(map(Candidate._make, candidates)), reason)
            for state, chosen, candidates, reason in packed
        ]
        return cls(column, matches, arrays["match_of_row"])


def any_linked(links: Iterable[Links]) -> Bools:
    """The rows that at least one of the links has an entity for."""
    return np.any([each.linked for each in links], axis=0)
