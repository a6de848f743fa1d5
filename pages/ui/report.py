"""A run as one HTML file that needs no network."""

import math
from dataclasses import dataclass
from html import escape

from knn_core.settings import DECLARED, Settings
from knn_core.tasks.class_results import Scores
from knn_core.tasks.results import Result
from pages.ui.browser.assets import PLOTLY_SCRIPT
from pages.ui.figures.base import Figure, to_json

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #262730; background: #fff }
body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse } td, th { padding: .2rem 1rem; border-bottom: 1px solid #ddd; text-align: right }
pre { background: #f3f4f6; padding: 1rem; white-space: pre-wrap } .figure { height: 420px; margin-top: 1.5rem }
.shapelayer path { stroke-linecap: round }
"""


@dataclass(frozen=True)
class Report:
    """The contents of a report. `html` writes them as one page."""

    title: str
    label: str
    settings: Settings
    test_name: str | None
    scores: Result
    details: str  # HTML
    figures: list[Figure]  # the regions first
    regions_note: str
    validation_note: str
    remarks: list[str]
    python: str

    def html(self) -> str:
        scores = self.scores
        regions, *others = (_figure_html(figure, number) for number, figure in enumerate(self.figures))
        shown = {DECLARED[name].title: self.settings.title_of(name) for name in DECLARED if self._applies(name)}
        shown |= {"Test file": self.test_name} if self.test_name else {}
        settings = "; ".join(f"{title}: {value}" for title, value in shown.items())
        remarks = "".join(f"<li>{escape(remark)}" for remark in self.remarks) or "<li>Nothing was changed or left out."
        return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>KNN Lab: {escape(self.title)}</title><style>{_STYLE}</style>
<script>{PLOTLY_SCRIPT.read_text(encoding="utf-8")}</script>
<h1>Predicting {escape(self.label)} in {escape(self.title)}</h1>
<p><b>{escape(scores.verdict)}</b>
<p>{escape(" ".join([scores.tested_on, *scores.notes]))}
<p>{escape(settings)}.
{self.details}
{regions}<p>{escape(self.regions_note)}</p>{"".join(others)}<p>{escape(self.validation_note)}</p>
<h2>The data</h2><ul>{remarks}</ul>
<h2>Repeat this run</h2><pre>{escape(self.python)}</pre></html>"""

    def _applies(self, name: str) -> bool:
        needs = DECLARED[name].needs
        if needs and getattr(self.settings, needs[0]) != needs[1]:
            return False
        return getattr(self.settings, name) is not None and not (name == "train_share" and self.test_name)


def class_table(scores: Scores) -> str:
    """Write the scores of each class as HTML."""
    lines = zip(scores.classes, scores.support, scores.precision, scores.recall, scores.f1, strict=True)
    table = "".join(
        f"<tr><th>{escape(name)}<td>{rows}" + "".join("<td>–" if math.isnan(r) else f"<td>{r:.1%}" for r in ratios)
        for name, rows, *ratios in lines
    )
    return f"""<p>Balanced accuracy {scores.balanced_accuracy:.1%}, MCC {scores.mcc:.3f}.
<table><tr><th>Class<th>Test rows<th>Precision<th>Recall<th>F1{table}</table>"""


def _figure_html(figure: Figure, number: int) -> str:
    config = {"responsive": True, "displaylogo": False, "displayModeBar": "hover" if figure.is_zoomable else False}
    spec = {"data": figure.traces, "layout": figure.layout, "config": config}
    script = to_json(spec).replace("<", "\\u003c")  # no text can close the script element
    frame = f'<div id="figure{number}" class="figure" role="img" aria-label="{escape(figure.alt)}"></div>'
    return f'{frame}<script>Plotly.newPlot("figure{number}", {script})</script>'
