"""The first stages of a process: its table, graphs, links and target, each made once and remembered."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import TypeVar
from weakref import WeakKeyDictionary

from lodmine.arrays import Bools
from lodmine.errors import InputError, listing, plural
from lodmine.evaluation.target import Target, read_target
from lodmine.graph.names import iris_in
from lodmine.linking.link import link_column
from lodmine.linking.links import Decision, Links, any_linked
from lodmine.linking.registry import FOLLOWING, LINKERS
from lodmine.linking.review import candidates_for
from lodmine.linking.services import service_addresses
from lodmine.process.description import GraphSpec, LinkSpec, Process
from lodmine.progress import Progress, silent
from lodmine.sources.credentials import Credentials
from lodmine.sources.cube import rows_of_cube
from lodmine.sources.files import files_key, stored_graph
from lodmine.sources.rows import GraphRows, rows_of_class, rows_of_query
from lodmine.sources.source import Source
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.store import Packable, Store, default_store, digest, file_digest
from lodmine.table.read import Table, read_table

T = TypeVar("T")

READING_KEYS = {"sheet", "separator", "decimal", "header", "encoding"}


class NotReady(Exception):
    """A stage that was only peeked at has not been computed yet."""


@dataclass(frozen=True, eq=False)
class Inputs:
    process: Process
    store: Store = field(default_factory=default_store)
    progress: Progress = silent
    credentials: Mapping[str, Credentials] = field(default_factory=dict)
    """By endpoint. They are no part of the process, so they are never saved."""
    saved_links: Callable[[str], Links | None] = lambda key: None
    """Links that came with a project, by key. They stay out of the store, which others may share."""
    permit: Callable[[str], None] = lambda address: None
    """Raises for the address of an endpoint or service that must not be contacted."""
    peek: bool = False
    """Compute nothing: give what is remembered, or raise `NotReady`."""

    def remember(self, key: str, make: Callable[[], T], kind: type[Packable] | None = None) -> T:
        if not self.peek:
            return self.store.remember(key, make, kind)
        if entry := self.store.find(key, kind):
            return entry.value
        raise NotReady

    def source_key(self, spec: GraphSpec) -> str:
        return (
            self.endpoint(spec).key if spec.endpoint else files_key(list(map(self.process.path, spec.files)))
        )

    def source(self, spec: GraphSpec) -> Source:
        """A graph as it is, with nothing excluded."""
        if spec.endpoint:
            return self.endpoint(spec)
        paths = list(map(self.process.path, spec.files))
        return stored_graph(paths, self.remember, self.progress)

    def endpoint(self, spec: GraphSpec) -> Endpoint:
        assert spec.endpoint
        self.permit(spec.endpoint)
        return Endpoint(
            spec.endpoint,
            default_graph=spec.default_graph,
            credentials=self.credentials.get(spec.endpoint),
            store=self.store,
        )

    @cached_property
    def prefixes(self) -> dict[str, str]:
        """Those of all graphs."""
        return {name: iri for spec in self.process.graph for name, iri in self.source(spec).prefixes.items()}

    @cached_property
    def table_key(self) -> str:
        spec = self.process.table
        if spec.from_graph:
            return digest(
                "rows", self.source_key(self.home), spec.instances, spec.query, spec.cube, spec.target
            )
        if not spec.path:
            raise InputError('There is no table yet. Give [table] a "path", "instances" or a "query".')
        path = self.process.path(spec.path)
        return digest("table", path.suffixes, file_digest(path), spec.model_dump(include=READING_KEYS))

    @cached_property
    def table(self) -> Table:
        if self.graph_rows:
            return self.graph_rows.table
        key, spec = self.table_key, self.process.table
        options = spec.model_dump(include=READING_KEYS)
        return self.remember(key, lambda: read_table(self.process.path(spec.path or ""), **options))

    @property
    def home(self) -> GraphSpec:
        """The first graph, which rows come from if they come from a graph."""
        if not self.process.graph:
            raise InputError('There is no graph yet. Add a [[graph]] with "files" or an "endpoint".')
        return self.process.graph[0]

    @cached_property
    def graph_rows(self) -> GraphRows | None:
        spec = self.process.table
        if not spec.from_graph:
            return None
        finders = ((rows_of_class, spec.instances), (rows_of_query, spec.query), (rows_of_cube, spec.cube))
        find, what = next(each for each in finders if each[1])
        return self.remember(
            self.table_key, lambda: find(self.source(self.home), what or "", spec.target, self.progress)
        )

    @cached_property
    def target_column(self) -> str | None:
        name = self.graph_rows.target_column if self.graph_rows else self.process.table.target
        return self.table.column(name) if name else None

    @cached_property
    def target_key(self) -> str:
        spec = self.process.table
        return digest("target", self.table_key, spec.target, spec.task, spec.min_count, spec.positive)

    @cached_property
    def target(self) -> Target:
        spec = self.process.table
        return self.remember(
            self.target_key,
            lambda: read_target(
                self.table, self.target_column, spec.task, min_count=spec.min_count, positive=spec.positive
            ),
        )

    @cached_property
    def link_specs(self) -> tuple[LinkSpec, ...]:
        """The process's links, after the one that rows from a graph imply."""
        stated = self.process.link
        if self.graph_rows and all(link.column != self.graph_rows.entity_column for link in stated):
            return (
                LinkSpec(column=self.graph_rows.entity_column, method="iri", graph=self.home.name),
                *stated,
            )
        return stated

    def found_key(self, spec: LinkSpec) -> str:
        """Names what the linker finds, before any correction."""
        source = self.source_key(self.process.graph_of(spec))
        settings = LINKERS[spec.method].settings(spec.options)
        key = digest("links", self.table_key, source, spec.column, spec.method, settings)
        if spec.method != FOLLOWING:
            return key
        start = self.start_of(spec)
        return digest(key, start and self.links_key(start), list(map(self.source_key, self.process.graph)))

    def start_of(self, spec: LinkSpec) -> LinkSpec | None:
        """The link that one which follows owl:sameAs starts from: the one before it, of the same column."""
        earlier = takewhile(lambda other: other != spec, self.link_specs)
        return next((other for other in reversed(list(earlier)) if other.column == spec.column), None)

    def links_key(self, spec: LinkSpec) -> str:
        return digest(self.found_key(spec), [correction.model_dump() for correction in spec.corrections])

    def found(self, spec: LinkSpec) -> Links:
        key = self.found_key(spec)
        # Links that asked a service stay off the disk, so that what it failed to answer is asked again.
        remote = self.process.graph_of(spec).endpoint or _services(spec)
        return self.saved_links(key) or self.remember(
            key, lambda: self.link(self.table, spec), None if remote else Links
        )

    def link(self, table: Table, spec: LinkSpec) -> Links:
        """What a link's method finds for any table."""
        for address in _services(spec):
            self.permit(address)
        source = self.source(self.process.graph_of(spec))
        extra = {}
        if spec.method == FOLLOWING:
            extra["bridges"] = [
                self.source(each) for each in self.process.graph if each != self.process.graph_of(spec)
            ]
            if start := self.start_of(spec):
                links = self.links(start) if table is self.table else self.link_new(table, start)
                table = Table.of(links.frame[["iri"]].set_axis([links.column], axis=1))
        return link_column(table, source, spec.column, spec.method, spec.options, self.progress, **extra)

    def link_new(self, table: Table, spec: LinkSpec) -> Links:
        """The links of other rows, with the corrections that were made for all equal cells."""
        links, source = self.link(table, spec), self.source(self.process.graph_of(spec))
        links = links.corrected(
            table.text[links.column], [each for each in decisions(spec, source) if each.row is None]
        )
        check_answered(table, links)
        return links

    def links(self, spec: LinkSpec) -> Links:
        links = self.found(spec)
        if not spec.corrections:
            return links
        source = self.source(self.process.graph_of(spec))
        chosen = self.remember(self.links_key(spec), lambda: decisions(spec, source))
        return self.remember(
            digest(self.links_key(spec), links_digest(links)),
            lambda: links.corrected(self.table.text[links.column], chosen),
        )

    @cached_property
    def checked_links(self) -> list[tuple[LinkSpec, Links]]:
        """All links. Each has found something, and has had an answer for every row."""
        if not self.link_specs:
            raise InputError(f'Nothing is linked to the graph "{self.home.name}" yet. Add a [[link]].')
        found = [(spec, self.links(spec)) for spec in self.link_specs]
        for spec, links in found:
            check_answered(self.table, links)
            if not links.linked.any():
                examples = listing(filter(None, self.table.text[links.column].unique()[:3])) or "empty"
                raise InputError(
                    f'No cell of "{links.column}" ({examples}) was found in the graph by the method '
                    f'"{spec.method}". Check the column, the graph, and the method with its options.'
                )
        return found

    @cached_property
    def usable_links(self) -> list[tuple[LinkSpec, Links]]:
        """The checked links, if features may rest on them."""
        for spec in self.link_specs:
            if self.target_column in [self.table.column(name) for name in (spec.column, *_context(spec))]:
                raise InputError(
                    f'The link of "{spec.column}" reads the target "{self.target_column}", which would give '
                    "the answer away. Link by other columns, or choose another target."
                )
        return self.checked_links

    @cached_property
    def linked(self) -> Bools:
        return any_linked(links for _, links in self.usable_links)


_digests: WeakKeyDictionary[Links, str] = WeakKeyDictionary()


def links_digest(links: Links) -> str:
    """Names what the rows link to, however that was found."""
    if links not in _digests:
        _digests[links] = digest(links.iris)
    return _digests[links]


def check_answered(table: Table, links: Links) -> None:
    """A request that failed must not pass for a name that the graph lacks."""
    failed = table.text[links.column][links.failed]
    if len(failed):
        raise InputError(
            f'The service gave no answer for {plural(len(failed), "row")} of "{links.column}": '
            f"{listing(failed.unique(), 5)}. {links[int(failed.index[0])].reason} "
            "Link again to retry these, or correct them by hand."
        )


def _services(spec: LinkSpec) -> list[str]:
    return service_addresses(spec.method, LINKERS[spec.method].settings(spec.options))


def _context(spec: LinkSpec) -> tuple[str, ...]:
    return LINKERS[spec.method].settings(spec.options).get("context") or ()


def decisions(spec: LinkSpec, source: Source) -> list[Decision]:
    return [
        Decision(
            correction.cell.strip(),
            None if correction.row is None else correction.row - 1,
            candidates_for(source, iris_in(correction.iri, source.prefixes)),
        )
        for correction in spec.corrections
    ]
