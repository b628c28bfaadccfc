"""The papers' table of scores, feature set × strategy × learner, as HTML, LaTeX and plain text."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from lodmine.charts.style import STRATEGY_COLOURS
from lodmine.evaluation import views
from lodmine.evaluation.cells import Cell
from lodmine.evaluation.registry import Metric
from lodmine.evaluation.results import Results
from lodmine.features.registry import STRATEGIES

Mark = Literal["", "best", "level", "failed", "waiting"]

CSS = """
.scores-frame { overflow-x: auto; }
.scores { border-collapse: collapse; width: 100%; font-size: .9rem; font-variant-numeric: tabular-nums; }
.scores th, .scores td { padding: .28rem .7rem; text-align: left; font-weight: 400; }
.scores thead th { font-weight: 600; border-bottom: 2px solid #8a919c66; }
.scores tr.first > *, .lined td { border-top: 1px solid #8a919c40; }
.scores th[rowspan] { font-weight: 600; vertical-align: top; }
.scores .number { text-align: right; white-space: nowrap; }
.scores small, .scores .waiting, .scores caption { opacity: .65; }
.scores .level { background: #6e6ade1f; }
.scores .best { background: #6e6ade5c; font-weight: 700; }
.scores .failed { color: #d55e00; }
.scores caption { caption-side: bottom; text-align: left; padding-top: .5rem; font-size: .85rem; }
.scores i { display: inline-block; width: .6rem; height: .6rem; border-radius: 2px; margin-right: .45rem; }
"""


@dataclass(frozen=True)
class Entry:
    mean: str = ""
    spread: str = ""
    mark: Mark = ""
    reason: str = ""


@dataclass(frozen=True)
class ScoreTable:
    learners: list[str]
    rows: dict[str, dict[str, list[Entry]]]
    """By feature set and strategy, an entry for each learner."""
    caption: str

    @classmethod
    def of(cls, results: Results, metric: Metric, planned: Sequence[Cell] = ()) -> "ScoreTable":
        """The table of a finished run or, given all that is `planned`, of one that is still going."""
        frame = views.grid(results, metric).set_index("position")
        top = round((metric.sign * frame["mean"]).max(), 12)
        level = () if planned or metric != results.metric else results.verdict.level
        entries = {}
        for position, row in frame.iterrows():
            result = results.cells[position]
            is_best = round(metric.sign * row["mean"], 12) == top
            mark: Mark = "best" if is_best else "level" if result in level else ""
            spread = "" if row["std"] != row["std"] else f"± {metric.text(row['std'], like=row['mean'])}"
            done = Entry(metric.text(row["mean"]), spread, mark)
            entries[result.cell.name] = Entry("failed", "", "failed", result.error) if result.error else done

        cells = [
            cell for cell in planned or [result.cell for result in results.cells] if not cell.is_baseline
        ]
        learners = list(dict.fromkeys(cell.learner.title for cell in cells))
        rows: dict[str, dict[str, list[Entry]]] = {}
        for cell in cells:
            line = rows.setdefault(cell.features.title, {}).setdefault(
                cell.strategy, [Entry()] * len(learners)
            )
            line[learners.index(cell.learner.title)] = entries.get(cell.name, Entry("…", mark="waiting"))
        baseline = metric.text(views.baseline_score(results, metric))
        return cls(learners, rows, f"{metric.title}, from {results.protocol}. Baseline: {baseline}.")

    def html(self) -> str:
        head = "".join(f'<th class="number">{html.escape(name)}</th>' for name in self.learners)
        lines = []
        for features, by_strategy in self.rows.items():
            for at, (strategy, entries) in enumerate(by_strategy.items()):
                start = (
                    "<tr>"
                    if at
                    else f'<tr class="first"><th rowspan="{len(by_strategy)}">{html.escape(features)}</th>'
                )
                name = f'<th><i style="background:{STRATEGY_COLOURS[strategy]}"></i>{STRATEGIES[strategy].title}</th>'
                numbers = "".join(
                    f'<td class="number {entry.mark}" title="{html.escape(entry.reason)}">'
                    f"{entry.mean} <small>{entry.spread}</small></td>"
                    for entry in entries
                )
                lines.append(f"{start}{name}{numbers}</tr>")
        key = " Lightly shaded cells cannot be told from the best." * any(' level"' in line for line in lines)
        return (
            f'<div class="scores-frame"><table class="scores"><caption>{html.escape(self.caption)}{key}</caption>'
            f"<thead><tr><th>Features</th><th>Strategy</th>{head}</tr></thead>"
            f"<tbody>{''.join(lines)}</tbody></table></div>"
        )

    def latex(self) -> str:
        header, *lines = self._lines(_latex, r"\textbf{{{}}}")
        body = [" & ".join(line) + r" \\" for line in lines]
        opening = [
            r"\begin{table}",
            r"\centering",
            rf"\begin{{tabular}}{{ll{'r' * len(self.learners)}}}",
            r"\hline",
        ]
        closing = [r"\hline", r"\end{tabular}", rf"\caption{{{_latex(self.caption)}}}", r"\end{table}", ""]
        return "\n".join([*opening, " & ".join(header) + r" \\", r"\hline", *body, *closing])

    def text(self) -> str:
        lines = self._lines(str, "*{}")
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        padded = (
            "  ".join(
                cell.ljust(width) if at < 2 else cell.rjust(width)
                for at, (cell, width) in enumerate(zip(line, widths, strict=True))
            )
            for line in lines
        )
        return "\n".join([*padded, self.caption])

    def _lines(self, escape: Callable[[str], str], best: str) -> list[list[str]]:
        return [["Features", "Strategy", *map(escape, self.learners)]] + [
            [
                "" if at else escape(features),
                STRATEGIES[strategy].title,
                *(
                    best.format(entry.mean) if entry.mark == "best" else escape(entry.mean)
                    for entry in entries
                ),
            ]
            for features, by_strategy in self.rows.items()
            for at, (strategy, entries) in enumerate(by_strategy.items())
        ]


def _latex(text: str) -> str:
    named = {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "…": r"\ldots{}",
        "–": "--",
    }
    return re.sub(r"[\\~^…–&%$#_{}]", lambda found: named.get(found[0], "\\" + found[0]), text)
