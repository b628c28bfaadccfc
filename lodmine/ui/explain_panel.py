"""The Explain page's tabs, for one cell of a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import streamlit as st

from lodmine.charts import explanations
from lodmine.charts.rows import row_map
from lodmine.evaluation import views
from lodmine.evaluation.cells import Cell, CellResult, LearnerChoice
from lodmine.evaluation.explain import Weight
from lodmine.evaluation.results import Results
from lodmine.evaluation.target import Target
from lodmine.export.report import table_html
from lodmine.features.registry import STRATEGIES
from lodmine.graph.names import short_name
from lodmine.learners.registry import LEARNERS
from lodmine.process.description import Process
from lodmine.process.insight import Explainer
from lodmine.ui.bench import Bench, part
from lodmine.ui.controls import chart, pick_row
from lodmine.ui.text import callout, web_address
from lodmine.ui.weight_panel import draw_surroundings

T = TypeVar("T")

_MOST_ERRORS = 200
_MARKED = 5


@dataclass(frozen=True)
class Explained:
    bench: Bench
    process: Process
    """That of the run, which may not be today's."""
    results: Results
    result: CellResult

    def tabs(self) -> dict[str, Callable[[], None]]:
        if self.results.target.task == "outliers":
            return {"Why a row is odd": self.odd_row, "Map": self.maps}
        if self.results.target.task == "clustering":
            return {"Clusters": self.clusters, "Map": self.maps}
        return {
            "What matters": self.importance,
            "Tree" if self.results.target.classes else "Rules": self.model,
            "One row": self.one_row,
            "Worst errors": self.errors,
            "Map": self.maps,
        }

    def importance(self) -> None:
        weights = self._need("importance", Explainer.important_features)
        st.caption(
            "Each feature is scrambled in rows that the model has not seen. The more the error grows, "
            "the more the model leans on it. Features that say the same cover for each other, and look "
            "weaker."
        )
        if not weights:
            st.info("No single feature makes a difference on held-out rows.")
            return
        left, right = st.columns(2)
        with left:
            chart(
                explanations.weight_bars(weights, "Growth of the squared error", "+.1%", ".0%"), "importance"
            )
        with right:
            _linked_names(weights)

    def model(self) -> None:
        target, cell = self.results.target, self.result.cell
        name = "c45" if target.classes else "m5rules"
        if cell.learner.name != name:
            st.caption(
                f"{cell.learner.title} cannot be read as a "
                f"{'tree' if target.classes else 'list of rules'}. This is what {LEARNERS[name].title} "
                "makes of the same features."
            )
            cell = replace(cell, learner=LearnerChoice(name, name))
        learner, names = self._need("model", Explainer.readable_model, cell=cell)
        if not target.classes:
            st.caption("Fitted on all rows. The first rule whose conditions hold gives the prediction.")
            st.code(learner.describe(names), None)
            return
        st.caption(
            "Fitted on all rows. Each end shows its class, and how many of the rows that reach it are "
            "of that class."
        )
        chart(explanations.tree(learner.nodes_, names, target.classes), "tree")
        with st.expander("The whole tree, as text"):
            st.code(learner.describe(names, target.classes), None)

    def one_row(self) -> None:
        predictions = views.predictions(self.results, self.result)
        with st.container(width=420):
            row = pick_row(self.results.row_names, np.sort(predictions.index), key="explained-row")
        said = predictions.loc[row]
        sure = f", {said['sureness']:.0%} sure" if "sureness" in said else ""
        callout(
            f"Predicted {_shown(said['predicted'])}{sure}. It really is {_shown(said['actual'])}.",
            ["The model that says so has not seen this row."],
        )
        reasons = self._need("reasons", Explainer.reasons, row)
        moved = "the predicted class's probability" if sure else "the prediction"
        self._with_triples(
            row,
            reasons,
            f"What it adds to {moved}",
            "No single fact moves this prediction: several say the same, or the row has none.",
        )

    def odd_row(self) -> None:
        ranking = views.outliers(self.results, [self.result])
        with st.container(width=420):
            row = pick_row(self.results.row_names, ranking.index.to_numpy(), key="odd-row")
        gaps, nearest = self._need("differences", Explainer.differences, row)
        others = ", ".join(self.results.row_names[other] for other in nearest[:5])
        callout(
            f"Rank {ranking.loc[row, 'rank']:,} of {len(ranking):,} by oddness, under this combination.",
            [f"The rows most like it: {others}."],
        )
        self._with_triples(
            row,
            gaps,
            "Its weight, less its neighbours' mean",
            "It has the very features of its nearest rows.",
        )

    def clusters(self) -> None:
        st.html(table_html(self._need("clusters", Explainer.clusters)))
        rows = views.clusters(self.results, self.result).sort_values(
            ["cluster", "silhouette"], ascending=[True, False]
        )
        st.dataframe(rows.rename(columns=lambda name: name.replace("_", " ").capitalize()), hide_index=True)

    def errors(self) -> None:
        frame = views.predictions(self.results, self.result)
        frame = frame[frame["actual"] != frame["predicted"]].head(_MOST_ERRORS)
        st.caption(
            "Held-out predictions, the worst first. A wrong link often shows up here."
            if len(frame)
            else "Every held-out row was right."
        )
        number = st.column_config.NumberColumn(format="localized")
        formats = (
            {"Sureness": st.column_config.NumberColumn(format="percent")}
            if self.results.target.classes
            else dict.fromkeys(["Predicted", "Error"], number)
        )
        st.dataframe(frame.rename(columns=str.capitalize), hide_index=True, column_config=formats)

    def maps(self) -> None:
        st.caption(
            "Rows with like features lie close together (first two principal components). See how the "
            "strategy changes who is near whom."
        )
        own = self.result.cell.strategy
        offered = (
            [own]
            if own == "none"
            else [each.name for each in STRATEGIES if not each.advanced or each.name == own]
        )
        defaults = [own, *([] if own == "none" else ["binary" if own == "tfidf" else "tfidf"])]
        for at, (column, default) in enumerate(zip(st.columns(len(defaults)), defaults, strict=True)):
            with column, part():
                strategy = st.selectbox(
                    "Strategy",
                    offered,
                    offered.index(default),
                    format_func=lambda name: STRATEGIES[name].title,
                    key=f"map-{at}-{default}",
                )
                rows, places = self._need(f"map {at}", Explainer.map, strategy)
                chart(row_map(self._colouring(), self.results.row_names, rows, places), f"map-chart-{at}")

    def _colouring(self) -> Target:
        """Rows on a map take the colour of their target, or of their cluster."""
        target = self.results.target
        if target.task != "clustering":
            return target
        found = views.clusters(self.results, self.result)["cluster"].to_numpy() - 1
        return replace(
            target, values=found, classes=tuple(f"Cluster {at + 1}" for at in range(int(found.max()) + 1))
        )

    def _with_triples(self, row: int, weights: Sequence[Weight], title: str, otherwise: str) -> None:
        left, right = st.columns([2, 3])
        with left:
            if weights:
                chart(explanations.weight_bars(weights, title), "reasons")
            else:
                st.info(otherwise)
        with right:
            marked, choice = (
                [weight.feature for weight in weights[:_MARKED]],
                self.result.cell.features.choice,
            )
            table_row = int(self.results.target.rows[row])
            draw_surroundings(self.bench, table_row, choice, marked, "The triples behind it", self.process)

    def _need(self, name: str, method: Callable[..., T], *arguments: Any, cell: Cell | None = None) -> T:
        cell = cell or self.result.cell
        about = self.process, cell.name, arguments
        return self.bench.need(
            name, lambda pipeline: method(Explainer(pipeline, cell), *arguments), about, self.process
        )


def _shown(value: object) -> str:
    return f"“{short_name(value)}”" if isinstance(value, str) else f"{float(f'{value:.4g}'):,.10g}"


def _linked_names(weights: Sequence[Weight]) -> None:
    frame = pd.DataFrame(
        [
            (
                weight.feature.name,
                weight.remark,
                web_address(weight.feature.iris[-1]) if weight.feature.iris else None,
            )
            for weight in weights
        ],
        columns=["Feature", "Tendency", "IRI"],
    )
    link = st.column_config.LinkColumn(display_text=r"([^/#]+)/?$")
    st.dataframe(
        frame, hide_index=True, placeholder="", height="content", row_height=28, column_config={"IRI": link}
    )
