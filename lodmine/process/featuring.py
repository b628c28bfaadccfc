"""The middle stages of a process: what must stay out of the features, and the counts of the rest."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from lodmine.arrays import Ints
from lodmine.errors import InputError, unknown
from lodmine.evaluation.cells import Variant
from lodmine.evaluation.leaks import Leak, column_leaks, find_leaks, without_leaks
from lodmine.evaluation.results import Finding
from lodmine.features.block import Block
from lodmine.features.choice import Choice
from lodmine.features.columns import own_columns
from lodmine.features.counting import RowEntities, RowIris, check_patterns, count_rows, of_link
from lodmine.features.needs import needs_of
from lodmine.graph.dump import Dump
from lodmine.graph.graph import Graph
from lodmine.graph.names import compact, expand
from lodmine.graph.needs import Needs
from lodmine.process.description import GraphSpec, LinkSpec
from lodmine.process.inputs import Inputs, links_digest
from lodmine.progress import silent
from lodmine.sources.source import Source, graph_around, without_predicates
from lodmine.store import Arrays, array_digest, digest, pack_json, unpack_json
from lodmine.table.read import Table
from lodmine.table.strays import without_strays


@dataclass(frozen=True)
class Leaks:
    """What restates the target: statements, by the name of their graph, and own columns, with the evidence."""

    statements: Mapping[str, Sequence[Leak]] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)

    def key(self, graph: GraphSpec) -> list[tuple[str, tuple[str, ...]]]:
        return [(leak.predicate, leak.objects) for leak in self.statements.get(graph.name, ())]

    @property
    def findings(self) -> list[Finding]:
        stated = (leak for leaks in self.statements.values() for leak in leaks)
        return [
            *(Finding(leak.what, leak.evidence, leak.predicate) for leak in stated),
            *(Finding(f'the column "{column}"', evidence) for column, evidence in self.columns.items()),
        ]

    def pack(self) -> Arrays:
        return {"leaks": pack_json(asdict(self))}

    @classmethod
    def unpack(cls, arrays: Arrays) -> Self:
        stored = unpack_json(arrays["leaks"])
        statements = {
            graph: [Leak(**leak | {"objects": tuple(leak["objects"])}) for leak in leaks]
            for graph, leaks in stored["statements"].items()
        }
        return cls(statements, stored["columns"])


class Blocks(list[Block]):
    @property
    def nbytes(self) -> int:
        return sum(block.nbytes for block in self)


def _rarest(choice: Choice) -> int:
    """Fusing adds rare features up, so none may go before it."""
    return 1 if choice.fitted["fuse"] != "none" else int(choice.fitted["min_frequency"])


class Featuring(Inputs):
    def excluded(self, spec: GraphSpec) -> tuple[str, ...]:
        """The predicates that a person, or reading the target from this graph, keeps out."""
        read = self.graph_rows.target_predicates if self.graph_rows and spec == self.home else ()
        return (*spec.exclude, *read)

    def feature_key(self, spec: GraphSpec) -> str:
        return digest("excluding", self.source_key(spec), self.excluded(spec))

    def feature_source(self, spec: GraphSpec) -> Source:
        source, excluded = self.source(spec), self.excluded(spec)
        if spec.endpoint or not excluded:
            return without_predicates(source, excluded)
        return self.remember(self.feature_key(spec), lambda: without_predicates(source, excluded))

    @cached_property
    def linked_key(self) -> str:
        """Names all that graph features rest on, whatever way the links were found."""
        return digest(
            [
                (
                    links.column,
                    links_digest(links),
                    self.process.graph_of(spec).name,
                    self.feature_key(self.process.graph_of(spec)),
                )
                for spec, links in self.usable_links
            ]
        )

    @cached_property
    def columns(self) -> list[str]:
        """The table's own columns that the process learns from."""
        columns = list(dict.fromkeys(map(self.table.column, self.process.table.columns)))
        if self.target_column in columns:
            raise InputError(f'"{self.target_column}" is the target, so take it out of "columns".')
        return columns

    @cached_property
    def own_table(self) -> Table:
        """The table as its own columns are learnt from."""
        if not self.columns:
            return replace(self.table, notes=())
        key, decimal = digest("own", self.table_key, self.columns), self.process.table.decimal
        return self.remember(key, lambda: without_strays(self.table, self.columns, decimal))

    @property
    def guarded(self) -> bool:
        return self.process.leaks.guard and self.process.table.is_supervised

    def suspects(self, rows: Ints | None = None) -> Leaks:
        """All that the guard finds from some of the target's rows, or from all, allowed or not."""
        if not self.guarded:
            return Leaks()
        target = self.target
        seen = np.arange(len(target)) if rows is None else rows

        def find() -> Leaks:
            statements: dict[str, list[Leak]] = {}
            for spec, links in self.usable_links:
                graph = self.process.graph_of(spec)
                iris = [links.iris[row] for row in target.rows.tolist()]
                found = find_leaks(self.feature_source(graph), iris, target, seen, self.progress)
                statements[graph.name] = list(dict.fromkeys([*statements.get(graph.name, ()), *found]))
            return Leaks(statements, column_leaks(self.own_table, self.columns, target, seen))

        key = digest("leaks", self.linked_key, self.target_key, self.columns, array_digest(seen))
        return self.remember(key, find, Leaks)

    def leaks(self, rows: Ints | None = None) -> Leaks:
        """What the guard keeps out."""
        suspects, allowed = self.suspects(rows), self.process.leaks.allow
        statements = {
            spec.name: [leak for leak in suspects.statements[spec.name] if not self.allows(spec, leak)]
            for spec in self.process.graph
            if spec.name in suspects.statements
        }
        return Leaks(statements, {name: why for name, why in suspects.columns.items() if name not in allowed})

    def allows(self, spec: GraphSpec, leak: Leak) -> bool:
        prefixes = self.source(spec).prefixes
        return any(expand(name, prefixes) == leak.predicate for name in self.process.leaks.allow)

    def idle_allowances(self, rows: Iterable[Ints | None]) -> Iterator[str]:
        """A note for each name under `allow` that fits nothing which the guard found from any of some rows."""
        if not self.guarded or not self.process.leaks.allow:
            return
        found = list(map(self.suspects, rows))
        columns = {column for leaks in found for column in leaks.columns}
        predicates = {
            leak.predicate for leaks in found for each in leaks.statements.values() for leak in each
        }
        offered = [*sorted(columns), *(compact(iri, self.prefixes) for iri in sorted(predicates))]
        graphs = [self.source(spec).prefixes for spec in self.process.graph]
        for name in self.process.leaks.allow:
            if name not in columns and predicates.isdisjoint(expand(name, prefixes) for prefixes in graphs):
                yield f'Under [leaks], "allow" has a name that changes nothing. {unknown("leak", name, offered)}'

    @property
    def target_findings(self) -> list[Finding]:
        return [
            Finding(
                compact(predicate, self.source(self.home).prefixes), "The target is read from it.", predicate
            )
            for predicate in (self.graph_rows.target_predicates if self.graph_rows else ())
        ]

    def graph_for(self, spec: GraphSpec, iris: RowIris, needs: Needs, leaks: Leaks) -> Graph:
        """The graph, or as much of a dump or an endpoint as some rows need, without all that is kept out."""
        source, found = self.feature_source(spec), leaks.statements.get(spec.name, ())
        key = digest("guarded", self.feature_key(spec), leaks.key(spec))
        # Leaks go before a part is taken, since what is dropped decides which nodes are hubs.
        if not isinstance(source, Graph):
            source = source.excluding(leak.predicate for leak in found if not leak.objects)
        elif found:
            source = self.remember(key, partial(without_leaks, source, found))
        if isinstance(source, Graph) and not isinstance(source, Dump):
            return source
        wanted = sorted({iri for row in iris for iri in row})
        return self.remember(
            digest(key, wanted, needs.key),
            lambda: without_leaks(graph_around(source, wanted, needs, self.progress), found),
        )

    def count(self, spec: LinkSpec, iris: RowIris, choice: Choice, leaks: Leaks) -> Blocks:
        """One link's blocks for any rows; none if the choice is about another graph."""
        home, wanted = self.process.graph_of(spec), choice.scope["graph"]
        linked = ["all", *(self.process.graph_of(each).name for each in self.link_specs)]
        if wanted not in linked:
            raise unknown("linked graph named", wanted, linked)
        if wanted not in ("all", home.name):
            return Blocks()
        lasting = replace(self, progress=silent)  # blocks outlive the job that counted them

        def around(resources: Sequence[str], needs: Needs) -> Graph:
            if home.partial and needs.degrees:
                raise InputError(
                    "Fans are counted in the whole graph, and this project holds only a part of it."
                )
            return lasting.graph_for(home, [resources], needs, leaks)

        graph = self.graph_for(home, iris, needs_of(choice), leaks)
        blocks = count_rows(
            graph, RowEntities.find(graph, iris), choice, around=around, min_frequency=_rarest(choice)
        )
        title, several = self.link_title(spec), len(self.link_specs) > 1
        return Blocks(of_link(block, spec.column, title, prefixed=several) for block in blocks)

    def link_title(self, spec: LinkSpec) -> str:
        """The link's column, and its graph if the column is linked to several."""
        twice = sum(other.column == spec.column for other in self.link_specs) > 1
        return f"{spec.column} ({spec.graph})" if twice else spec.column

    def counts_key(self, choice: Choice, leaks: Leaks) -> str:
        counted = [(member.name, settings) for member, settings in choice.counted()]
        return digest(
            "counts",
            self.linked_key,
            counted,
            choice.scope,
            _rarest(choice),
            list(map(leaks.key, self.process.graph)),
        )

    def counts(self, choice: Choice, leaks: Leaks) -> Blocks:
        """The blocks of all links, with a row for each of the table's rows."""

        def count_all() -> Blocks:
            self.progress(f"Counting {choice.set}", 0, 0)
            each = (self.count(spec, links.iris, choice, leaks) for spec, links in self.usable_links)
            counted = Blocks(block for blocks in each for block in blocks)
            check_patterns(counted, choice)
            return counted

        return self.remember(self.counts_key(choice, leaks), count_all)

    def kept_columns(self, leaks: Leaks) -> list[str]:
        return [column for column in self.columns if column not in leaks.columns]

    def blocks(self, variant: Variant, leaks: Leaks) -> list[Block]:
        graph = self.counts(variant.choice, leaks) if variant.choice else []
        return [*graph, *(own_columns(self.own_table, self.kept_columns(leaks)) if variant.columns else [])]
