"""What every page works with: the open project, its pipeline, and its jobs."""

import os
import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn, TypeVar, cast

import streamlit as st

from lodmine.errors import InputError, listing
from lodmine.evaluation.cluster import on_cluster
from lodmine.evaluation.results import Results
from lodmine.hosting import ALLOW_VARIABLE, SCHEDULER_VARIABLE, is_shared
from lodmine.options import UNSUPERVISED
from lodmine.process.description import Process
from lodmine.process.inputs import NotReady
from lodmine.process.pipeline import Pipeline
from lodmine.process.project import Project, Record
from lodmine.sources.credentials import Credentials
from lodmine.sources.presets import PRESETS
from lodmine.ui.federation import refuse_federation
from lodmine.ui.jobs import RUNS, STEPS, Job
from lodmine.ui.pages import page
from lodmine.ui.server import LOGIN_HEADER, secret_in
from lodmine.ui.text import plain
from lodmine.ui.visitor import Visitor, jobs_of

T = TypeVar("T")
Work = Callable[[Pipeline], T]

RUN = "run"
POLL_SECONDS = 0.3
_PATIENCE = 0.8
_FRESH_SECONDS = 30


class Halt(Exception):
    """A part of a page can go no further, and has said why."""


class Bench:
    def __init__(self) -> None:
        secret = secret_in(st.context.cookies) or st.session_state.setdefault("secret", secrets.token_hex())
        self.visitor = Visitor.of(secret, st.context.headers.get(LOGIN_HEADER))
        if "project" not in st.session_state or not st.session_state["project"].folder.is_dir():
            st.session_state["project"] = self.visitor.latest()
        self._take(st.session_state["project"])
        self.credentials: dict[str, Credentials] = st.session_state.setdefault("credentials", {})

    @property
    def process(self) -> Process:
        return self.project.process

    @property
    def scheduler(self) -> str | None:
        """The Dask scheduler that runs go to. On a shared server, only its operator names one."""
        operators = os.environ.get(SCHEDULER_VARIABLE)
        return (operators if is_shared() else st.session_state.get("scheduler", operators)) or None

    @property
    def _owner(self) -> object:
        """Whose turns a job uses up. On a person's own machine, there is nobody to crowd out."""
        return self.visitor if is_shared() else object()

    def open(self, project: Project) -> None:
        project.touch()  # which makes it the one that a reload opens
        self._take(project)

    def _take(self, project: Project) -> None:
        self.project = st.session_state["project"] = project
        self.jobs = st.session_state["jobs"] = jobs_of(project)

    def edit(self, **changes: Any) -> None:
        self.project.edit(lambda process: self._checked(process.changed(**changes)))

    def _checked(self, process: Process) -> Process:
        """A query is refused as it is typed, since its page cannot be drawn while the endpoint is barred."""
        if process.features != self.process.features:
            for spec in process.graph:
                if spec.endpoint:
                    permit(spec.endpoint, process)
        return process

    def edit_section(self, name: str, **changes: Any) -> None:
        self.project.edit(
            lambda process: process.changed(**{name: getattr(process, name).changed(**changes)})
        )

    def pipeline(self, process: Process | None = None, **settings: Any) -> Pipeline:
        process = process or self.process
        return self.project.pipeline(
            process, credentials=dict(self.credentials), permit=partial(permit, process=process), **settings
        )

    def peek(self, work: Work[T], process: Process | None = None) -> T:
        """What is known already. Raises `NotReady` otherwise."""
        return work(self.pipeline(process, peek=True))

    def start(self, name: str, work: Work[Any], about: object = None, process: Process | None = None) -> Job:
        """Do some work in the background, once for each `about`; by default, once for each process."""
        process = process or self.process
        token = process if about is None else about
        pipeline = self.pipeline(process)
        return self.jobs.ensure(
            name, token, lambda job: work(replace(pipeline, progress=job.progress)), STEPS, self._owner
        )

    def need(self, name: str, work: Work[T], about: object = None, process: Process | None = None) -> T:
        """The result of some work. If it takes long or fails, that is shown, and this part of the page halts."""
        try:
            value = self.peek(work, process)
        except NotReady:
            job = self.jobs.get(name)
            if job and not job.error and time.monotonic() - job.ended_at > _FRESH_SECONDS:
                self.jobs.drop(name)  # the store has let its result go, to make room for others'
            return cast(T, self.outcome(name, self.start(name, work, about, process)))
        self.jobs.drop(name)
        return value

    def outcome(self, name: str, job: Job) -> Any:
        job.wait(_PATIENCE)
        if job.running:
            watch(name, job)
            raise Halt
        if job.error:
            (st.info if job.cancelled else st.error)(plain(job.error))
            st.button(
                "Try again",
                key=f"retry-{name}",
                on_click=self.jobs.drop,
                args=(name,),
                icon=":material/refresh:",
            )
            raise Halt
        return job.value

    def run(self) -> Job:
        """Start the comparison. It is kept in the project when it ends, whichever page is open then."""
        project, process, pipeline, scheduler = self.project, self.process, self.pipeline(), self.scheduler

        def compare(job: Job) -> None:
            running = replace(pipeline, progress=job.progress)

            def on_cell(so_far: Results) -> None:
                job.so_far = so_far, running.cells
                if len(so_far.cells) < len(running.cells):
                    job.kept(sum(not cell.error for cell in so_far.cells))

            with on_cluster(scheduler):
                results = running.results(on_cell)
            job.progress("Weighing the evidence", 1, 1)
            project.add_run(process, results, job.seconds)

        self.jobs.drop(RUN)
        return self.jobs.ensure(RUN, process, compare, RUNS, self._owner)

    def last_run(self) -> tuple[Record, Results]:
        run = self.project.run
        if run is None:
            self.require("links")
            if (job := self.jobs.get(RUN)) and job.failed:
                st.page_link(page("data"), label="Check the table and the graph")
            missing("Nothing has been compared yet.", "compare")
        return run, self.project.results(run)

    def require(self, what: str) -> None:
        """Halt, with the way there, unless the steps up to "data", "links" or "target" are chosen."""
        table = self.process.table
        if not table.path and not table.from_graph:
            missing("There is no table yet. Bring one, or open an example from the Start page.", "data")
        if not self.process.graph:
            missing("There is no graph yet to take background knowledge from.", "data")
        if what != "data" and not self.process.link and not table.from_graph:
            missing("No column is linked to the graph yet.", "link")
        if what == "target" and not table.target and table.task not in UNSUPERVISED:
            missing("Choose what to predict, or to look for outliers or clusters.", "data")


def missing(what: str, where: str) -> NoReturn:
    st.info(what, icon=":material/info:")
    st.page_link(page(where), label=f"Go to {where.capitalize()}")
    raise Halt


class part:
    """A part of a page, used in a `with`. Bad input or a wait ends this part alone."""

    def __enter__(self) -> None:
        return None

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        if isinstance(error, InputError):
            st.error(plain(error))
        return isinstance(error, Halt | InputError)


def lazy_tabs(views: Mapping[str, Callable[[], None]], *, key: str) -> None:
    """Tabs of which only the open one is drawn."""
    for tab, show in zip(st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab, part():
                show()


@st.fragment(run_every=POLL_SECONDS)
def watch(name: str, job: Job, show_so_far: Callable[[Any], None] | None = None) -> None:
    """A job's progress, with a way to cancel it. The page is drawn anew when it ends."""
    if not job.running:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(job.share, plain(f"{job.step} …"))
        st.button("Cancel", key=f"cancel-{name}", on_click=job.cancel)
    if show_so_far and job.so_far:
        show_so_far(job.so_far)


def allowed_addresses() -> list[str] | None:
    """Those that the operator of a shared server named. None on a person's own machine, where all are."""
    return list(map(_address, os.environ[ALLOW_VARIABLE].split())) if is_shared() else None


def permit(address: str, process: Process | None = None) -> None:
    """Raise unless a visitor may reach this address, with the queries of this process."""
    allowed = allowed_addresses()
    if allowed is not None and _address(address) not in allowed:
        offer = f"It offers {listing(allowed)}." if allowed else "Upload RDF files instead."
        raise InputError(f'This server does not let visitors reach "{address}". {offer}')
    # The public endpoints reach nothing of the operator's, and Wikidata's labels need SERVICE.
    if process and is_shared() and all(_address(address) != preset.address for preset in PRESETS):
        refuse_federation(process)


def _address(given: str) -> str:
    name = given.strip().lower()
    return PRESETS[name].address if name in PRESETS else given.strip()
