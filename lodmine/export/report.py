"""A run's files: its scores, its summary, and a report that opens with no network."""

import json
from collections.abc import Iterable
from html import escape
from pathlib import Path

import pandas as pd

from lodmine.charts.predictions import close_look
from lodmine.charts.scores import rank_bars, score_bars, sweep_map
from lodmine.charts.style import Figure, as_html
from lodmine.evaluation import views
from lodmine.evaluation.results import Results
from lodmine.export.score_table import CSS, ScoreTable
from lodmine.export.script import beside_files
from lodmine.process.apply import merged_properties
from lodmine.process.file import process_text
from lodmine.process.insight import Explainer
from lodmine.process.pipeline import Pipeline
from lodmine.saving import save
from lodmine.table.write import write_table

Tables = dict[str, pd.DataFrame]

ODDEST = "The oddest rows"
_MOST_OUTLIERS = 30
_PAGE_CSS = """
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 66rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.15rem; margin-top: 2.2rem; }
.verdict { font-size: 1.2rem; border-left: 4px solid #6e6ade; background: #6e6ade1a; padding: .8rem 1rem; }
.textpoint text { fill: currentColor !important; }
pre { background: #8a919c1f; padding: 1rem; overflow-x: auto; }
"""


def write_run(results: Results, report_html: str, folder: Path) -> None:
    write_table(results.scores, folder / "results.csv")
    save(folder / "summary.json", json.dumps(results.summary, indent=2, ensure_ascii=False).encode())
    save(folder / "report.html", report_html.encode())
    if results.target.task == "outliers":
        write_table(views.best_outliers(results), folder / "outliers.csv")
    if results.target.task == "clustering":
        write_table(views.clusters(results, results.ranked[0]), folder / "clusters.csv")


def report(pipeline: Pipeline, results: Results, title: str, further: Tables | None = None) -> str:
    verdict = results.verdict
    figures = _figures(results) if len(results.judged) else {}
    sections = dict(zip(figures, as_html(list(figures.values())), strict=True))
    if figures:
        sections = {"Scores": ScoreTable.of(results, results.metric).html()} | sections
    for heading, frame in (tables(pipeline, results) if further is None else further).items():
        sections[heading] = table_html(frame)
    sections["Kept out of the features"] = _list(f"{each.what}: {each.evidence}" for each in results.findings)
    sections["Notes"] = _list([*results.notes, *results.failures])
    sections["The process"] = f"<pre>{escape(process_text(beside_files(pipeline.process)[0]))}</pre>"
    body = "".join(f"<h2>{escape(heading)}</h2>{part}" for heading, part in sections.items() if part)
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)} · lodmine</title>'
        f'<meta name="viewport" content="width=device-width"><style>{_PAGE_CSS}{CSS}</style>'
        f'<h1>{escape(title)}</h1><p class="verdict">{escape(verdict.sentence)}</p>'
        f"<p>{escape(' '.join(verdict.details))}</p>{body}</html>"
    )


def tables(pipeline: Pipeline, results: Results) -> Tables:
    """What a run has to show beyond its scores, by title."""
    found = {"What selection saves, and what it costs": views.savings(results)}
    if results.target.task == "outliers":
        found[ODDEST] = views.best_outliers(results).head(_MOST_OUTLIERS)
    if results.target.task == "clustering":
        found["The clusters"] = Explainer(pipeline, results.ranked[0].cell).clusters()
    for result in results.ranked:
        if (choice := result.cell.features.choice) and choice.fitted["fuse"] != "none":
            found[f"Properties merged in {choice.set}"] = merged_properties(pipeline, choice)
    return {title: frame for title, frame in found.items() if len(frame)}


def table_html(frame: pd.DataFrame) -> str:
    named = frame.rename(columns=lambda name: name[0].upper() + name[1:])
    return str(
        named.to_html(index=False, border=0, classes="scores lined", na_rep="", float_format="{:,.6g}".format)
    )


def _figures(results: Results) -> dict[str, Figure]:
    metric, best = results.metric, results.ranked[0]
    figures = {"Side by side": score_bars(results, metric)}
    if len(ranks := views.strategy_ranks(results, metric)):
        figures["Strategies over the whole grid"] = rank_bars(ranks)
    figures |= {sweep.title: sweep_map(sweep, metric) for sweep in views.sweeps(results, metric)}
    return figures | {
        f"{title}: {best.cell.title}": each for title, each in close_look(results, best).items()
    }


def _list(items: Iterable[str]) -> str:
    lines = "".join(f"<li>{escape(item)}</li>" for item in items)
    return lines and f"<ul>{lines}</ul>"
