"""What every page works with: the open project, its pipeline, and its jobs."""

import os
import secrets
import time
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn, TypeVar, cast

import streamlit as st

from lodmine.errors import InputError, listing
from lodmine.evaluation.results import Results
from lodmine.hosting import ALLOW_VARIABLE, LOOPBACK
from lodmine.options import UNSUPERVISED
from lodmine.process.description import Process
from lodmine.process.inputs import NotReady
from lodmine.process.pipeline import Pipeline
from lodmine.process.project import Project, Record
from lodmine.sources.credentials import Credentials
from lodmine.sources.presets import PRESETS
from lodmine.ui.jobs import Job, Jobs
from lodmine.ui.pages import page
from lodmine.ui.server import COOKIE
from lodmine.ui.text import plain
from lodmine.ui.visitor import Visitor

T = TypeVar("T")
Work = Callable[[Pipeline], T]

RUN = "run"
POLL_SECONDS = 0.3
_PATIENCE = 0.8


class Halt(Exception):
    """A part of a page can go no further, and has said why."""


@lru_cache(maxsize=256)
def _jobs_of(_folder: Path) -> Jobs:
    return Jobs()


class Bench:
    def __init__(self) -> None:
        cookie = st.context.cookies.get(COOKIE)
        secret = (
            cookie if isinstance(cookie, str) else st.session_state.setdefault("secret", secrets.token_hex())
        )
        self.visitor = Visitor.of(secret)
        if "project" not in st.session_state or not st.session_state["project"].folder.is_dir():
            st.session_state["project"] = self.visitor.latest()
        self.project: Project = st.session_state["project"]
        self.credentials: dict[str, Credentials] = st.session_state.setdefault("credentials", {})

    @property
    def process(self) -> Process:
        return self.project.process

    @property
    def jobs(self) -> Jobs:
        return _jobs_of(self.project.folder)

    def open(self, project: Project) -> None:
        project.update()  # which makes it the last used, and so the one that a reload opens
        self.project = st.session_state["project"] = project

    def edit(self, **changes: Any) -> None:
        self.project.edit(lambda process: process.changed(**changes))

    def edit_section(self, name: str, **changes: Any) -> None:
        self.project.edit(
            lambda process: process.changed(**{name: getattr(process, name).changed(**changes)})
        )

    def pipeline(self, process: Process | None = None, **settings: Any) -> Pipeline:
        return self.project.pipeline(process, credentials=dict(self.credentials), permit=permit, **settings)

    def peek(self, work: Work[T], process: Process | None = None) -> T:
        """What is known already. Raises `NotReady` otherwise."""
        return work(self.pipeline(process, peek=True))

    def start(self, name: str, work: Work[Any], about: object = None, process: Process | None = None) -> Job:
        """Do some work in the background, once for each `about`; by default, once for each process."""
        process = process or self.process
        token = process if about is None else about
        return self.jobs.ensure(name, token, lambda job: work(self.pipeline(process, progress=job.progress)))

    def need(self, name: str, work: Work[T], about: object = None, process: Process | None = None) -> T:
        """The result of some work. If it takes long or fails, that is shown, and this part of the page halts."""
        try:
            value = self.peek(work, process)
        except NotReady:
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
        project, process, pipeline = self.project, self.process, self.pipeline

        def compare(job: Job) -> None:
            started = time.monotonic()
            running = pipeline(process, progress=job.progress)
            cells = running.cells
            results = running.results(lambda so_far: setattr(job, "so_far", (so_far, cells)))
            job.progress("Weighing the evidence", 1, 1)
            project.add_run(process, results, time.monotonic() - started)

        self.jobs.drop(RUN)
        return self.jobs.ensure(RUN, process, compare, queued=True)

    def last_run(self) -> tuple[Record, Results]:
        run = self.project.run
        if run is None:
            self.require("links")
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
    named = os.environ.get(ALLOW_VARIABLE)
    if named is None and st.get_option("server.address") in LOOPBACK:
        return None
    return list(map(_address, (named or "").split()))


def permit(address: str) -> None:
    allowed = allowed_addresses()
    if allowed is not None and _address(address) not in allowed:
        offer = f"It offers {listing(allowed)}." if allowed else "Upload RDF files instead."
        raise InputError(f'This server does not let visitors reach "{address}". {offer}')


def _address(given: str) -> str:
    name = given.strip().lower()
    return PRESETS[name].address if name in PRESETS else given.strip()
