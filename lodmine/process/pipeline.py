"""The one run behind the pages, the command line and Python."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from lodmine.arrays import Ints
from lodmine.errors import InputError, listing, plural
from lodmine.evaluation.cells import Cell, CellResult, Predictions, Variant
from lodmine.evaluation.grid import run_cells
from lodmine.evaluation.model import take
from lodmine.evaluation.results import Results, Tested
from lodmine.features.block import Block
from lodmine.features.choice import Choice
from lodmine.features.counting import is_transductive
from lodmine.learners.registry import LEARNERS
from lodmine.memory import PastLimit
from lodmine.process.description import FeatureSpec
from lodmine.process.featuring import Featuring, Leaks
from lodmine.process.inputs import links_digest
from lodmine.process.plan import auto_features, plan
from lodmine.process.protocol import Protocol, make_protocol
from lodmine.store import digest


class Pipeline(Featuring):
    """A process with all that follows from it. Stages are computed when asked for, and only once."""

    @cached_property
    def protocol_key(self) -> str:
        links = [links_digest(links) for _, links in self.usable_links]
        return digest(
            self.target_key, links, self.process.evaluate.model_dump(exclude={"learners", "metric"})
        )

    @cached_property
    def protocol(self) -> Protocol:
        spec, links = self.process.evaluate, [links for _, links in self.usable_links]
        key = digest("protocol", self.protocol_key, spec.metric)
        return self.remember(key, lambda: make_protocol(spec, self.table, self.target, links))

    @cached_property
    def guard_rows(self) -> list[Ints | None]:
        """Whose targets the guard reads: all at once, or each split's training rows."""
        return [None] if self.protocol.guard_sees_all else [split.train for split in self.protocol.splits]

    @cached_property
    def split_leaks(self) -> list[Leaks]:
        """For each split, what the guard keeps out."""
        found = list(map(self.leaks, self.guard_rows))
        return found * len(self.protocol.splits) if self.protocol.guard_sees_all else found

    @cached_property
    def preview_rows(self) -> Ints | None:
        """Whose targets may shape features that are shown or exported: all, but for stated test rows."""
        spec = self.process.evaluate
        tested = (spec.split or spec.holdout or spec.order) and self.process.table.is_supervised
        return self.protocol.splits[-1].train if tested else None

    @cached_property
    def preview_leaks(self) -> Leaks:
        return self.leaks(self.preview_rows)

    @cached_property
    def feature_specs(self) -> Sequence[FeatureSpec]:
        """Those of the process or, if it has none, those that Auto picks."""
        if self.process.features:
            return self.process.features
        remote = any(spec.endpoint for spec in self.process.graph)
        return auto_features(self.target.task, len(self.target), remote, self._tells_rows_apart)

    @cached_property
    def cells(self) -> list[Cell]:
        columns = bool(self.columns and self.kept_columns(self.split_leaks[0]))
        return plan(self.process, self.target.task, self.feature_specs, len(self.target), columns)

    def split_blocks(self, variant: Variant) -> list[list[Block]]:
        """For each split, the variant's blocks with a row for each of the target's rows."""
        made: dict[str, list[Block]] = {}
        keys = [
            digest(list(map(leaks.key, self.process.graph)), list(leaks.columns))
            for leaks in self.split_leaks
        ]
        for key, leaks in zip(keys, self.split_leaks, strict=True):
            if key not in made:
                blocks = self.blocks(variant, leaks)
                made[key] = blocks if len(self.target) == len(self.table) else take(blocks, self.target.rows)
        return [made[key] for key in keys]

    def results(self, on_cell: Callable[[Results], None] | None = None) -> Results:
        """Run the cells that the store lacks. `on_cell` sees the results so far as they grow."""
        known = {cell.name: self._stored(cell) for cell in self.cells}
        missing = [cell for cell in self.cells if known[cell.name] is None]
        frame = self._without_cells()
        protocol = self.protocol
        for result in run_cells(protocol.problem, protocol.splits, missing, self.split_blocks, self.progress):
            known[result.cell.name] = result
            if result.predictions:
                self.store.put(self.cell_key(result.cell), result.predictions, result.seconds, on_disk=True)
            if on_cell:
                on_cell(replace(frame, cells=tuple(filter(None, known.values()))))
        cells = tuple(filter(None, known.values()))
        if all(result.error for result in cells if not result.cell.is_baseline):
            raise InputError(next(result.error for result in cells if result.error))
        return replace(frame, cells=cells)

    @cached_property
    def row_names(self) -> list[str]:
        """What to call each of the table's rows: its linked cells, or the labels of cells that are IRIs."""
        names: dict[str, pd.Series] = {}
        for spec, links in self.usable_links:
            cells = self.table.text[links.column]
            names.setdefault(
                links.column,
                links.frame["label"].fillna(cells) if spec.method == "iri" else cells.str.slice(0, 100),
            )
        first, *others = names.values()
        return list(first.str.cat(others, sep=" ↔ ") if others else first)

    def _without_cells(self) -> Results:
        rows = self.target.rows
        findings = [*self.target_findings, *(each for leaks in self.split_leaks for each in leaks.findings)]
        return Results(
            self.protocol.problem,
            Tested.of(self.protocol.splits),
            (),
            [self.row_names[row] for row in rows.tolist()],
            self.linked[rows],
            self.protocol.title,
            tuple({finding.predicate or finding.what: finding for finding in reversed(findings)}.values())[
                ::-1
            ],
            (
                *self.target.notes,
                *self.input_notes(),
                *self.own_table.notes,
                *self.idle_allowances(self.guard_rows),
                *self.protocol.notes,
                *self._transductive_notes(),
            ),
        )

    def input_notes(self) -> Iterator[str]:
        """What was odd about the graphs, and which rows found no entity."""
        yield from self.table.notes
        yield from self.graph_rows.notes if self.graph_rows else ()
        for spec in self.process.graph:
            yield from getattr(self.source(spec), "notes", ())
            if spec.partial:
                yield f'"{spec.name}" is the part of a graph that the project needed. Other features may lack facts.'
        for link, links in self.checked_links:
            cells = self.table.text[links.column][~links.linked]
            if len(cells):
                names = listing((cell[:60] or "(empty)" for cell in cells.unique()), 5)
                yield (
                    f'"{self.link_title(link)}": {len(links) - len(cells):,} of {plural(len(links), "row")} '
                    f"found in the graph. The others stay in, with no features from it: {names}."
                )

    def _transductive_notes(self) -> Iterator[str]:
        choices = filter(None, (cell.features.choice for cell in self.cells))
        if sets := dict.fromkeys(choice.set for choice in choices if is_transductive(choice)):
            yield (
                f"With {listing(sets)} as set here, the run is transductive: a row's features depend on which "
                "other rows are present, though never on their targets."
            )

    def _tells_rows_apart(self, choice: Choice) -> bool:
        leaks = self.split_leaks[0]
        try:
            blocks = self.counts(choice, leaks)
        except PastLimit:
            return True  # so that its cells say why they failed
        except InputError:
            if any(spec.endpoint for spec in self.process.graph):
                raise  # an outage must not pass for a graph with nothing to say
            return False
        linked = np.flatnonzero(self.linked)
        rows = [block.matrix[linked] for block in blocks if block.matrix.nnz]
        return any((matrix[1:] != matrix[:-1]).nnz for matrix in rows)

    def cell_key(self, cell: Cell) -> str:
        variant, learner = cell.features, cell.learner
        by_metric = cell.is_baseline or LEARNERS[learner.name].tunes
        return digest(
            self.protocol_key,
            self.linked_key,
            self.process.leaks.model_dump(),
            variant.choice and (variant.choice.set, variant.choice.settings),
            variant.columns and self.columns,
            cell.strategy,
            (learner.name, dict(learner.options)),
            by_metric and self.protocol.problem.metric,
        )

    def _stored(self, cell: Cell) -> CellResult | None:
        entry = self.store.find(self.cell_key(cell), Predictions)
        return CellResult(cell, entry.value, seconds=entry.seconds) if entry else None
