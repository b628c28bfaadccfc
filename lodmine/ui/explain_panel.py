"""The Explain page's tabs, for one cell of a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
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
from lodmine.process.suspects import names_with_kinds
from lodmine.ui.bench import Bench, part
from lodmine.ui.controls import chart, pick_row
from lodmine.ui.outlier_panel import ranked_rows
from lodmine.ui.text import callout, web_address
from lodmine.ui.weight_panel import draw_surroundings

T = TypeVar("T")

_MOST_ERRORS = 200
_MOST_MEMBERS = 200
_MARKED = 5
_NEAREST_NAMED = 3
_READING = "A fact that a row lacks is 0, and a missing number counts as the mean."

_predictions = lru_cache(maxsize=4)(views.predictions)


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
            st.info("No single feature makes a difference on unseen rows.")
            return
        _importance_table(weights)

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
            st.caption(
                "Fitted on all rows. The first rule whose conditions hold gives the prediction. " + _READING
            )
            st.code(learner.describe(names), None)
            return
        st.caption(
            "Fitted on all rows. Each end shows its class, and how many of the rows that reach it are "
            f"of that class. {_READING}"
        )
        chart(explanations.tree(learner.nodes_, names, target.classes), "tree")
        with st.expander("The whole tree, as text"):
            st.code(learner.describe(names, target.classes), None)

    def one_row(self) -> None:
        predictions = _predictions(self.results, self.result)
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
        ranking = ranked_rows(self.results, (self.result,))
        with st.container(width=420):
            row = pick_row(self.results.row_names, ranking.index.to_numpy(), key="odd-row")
        gaps, nearest = self._need("differences", Explainer.differences, row)
        rows = self.results.target.rows[[row, *nearest[:_NEAREST_NAMED]]].tolist()
        naming = partial(names_with_kinds, rows=rows)
        name, *others = self.bench.need("odd names", naming, (self.process, rows), self.process)
        callout(
            f"{name} is number {ranking.loc[row, 'rank']:,} of {len(ranking):,} by oddness.",
            [f"The rows most like it: {'; '.join(others)}."],
        )
        self._with_triples(
            row,
            gaps,
            "More (+) or less (−) than in like rows",
            "It has the very features of its nearest rows.",
        )

    def clusters(self) -> None:
        st.html(table_html(self._need("clusters", Explainer.clusters)))
        rows = views.clusters(self.results, self.result).sort_values(
            ["cluster", "silhouette"], ascending=[True, False]
        )
        if rows["cluster"].value_counts().max() > _MOST_MEMBERS:
            rows = rows.groupby("cluster").head(_MOST_MEMBERS)
            st.caption(f"Up to {_MOST_MEMBERS} typical rows of each cluster. The Apply page has them all.")
        st.dataframe(rows.rename(columns=lambda name: name.replace("_", " ").capitalize()), hide_index=True)

    def errors(self) -> None:
        frame = _predictions(self.results, self.result).head(_MOST_ERRORS)
        frame = frame[frame["actual"] != frame["predicted"]]
        st.caption(
            "Predictions for rows that the model had not seen, the worst first. A wrong link often shows up here."
            if len(frame)
            else "Every row was predicted right."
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
            "Rows with like features lie close together; the axes have no meaning of their own. See how the "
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
        left, right = st.columns([4, 5])
        with left:
            if weights:
                st.markdown(f"**{title}**")
                chart(explanations.weight_bars(weights), "reasons")
            else:
                st.info(otherwise)
        with right:
            choice = self.result.cell.features.choice
            if choice is None:
                return
            marked = [weight.feature for weight in weights[:_MARKED]]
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


def _importance_table(weights: Sequence[Weight]) -> None:
    frame = pd.DataFrame(
        {
            "Feature": [weight.feature.name for weight in weights],
            "Growth of the squared error": [weight.size for weight in weights],
            "Tendency": [weight.remark for weight in weights],
            "On the web": [web_address(["", *weight.feature.iris][-1]) for weight in weights],
        }
    )
    columns = {
        "Growth of the squared error": st.column_config.ProgressColumn(
            format="percent", min_value=0, max_value=float(weights[0].size), color="violet", width=220
        ),
        "On the web": st.column_config.LinkColumn(display_text=r"([^/#]+)/?$", width=130),
    }
    st.dataframe(
        frame, hide_index=True, placeholder="", height="content", row_height=28, column_config=columns
    )
