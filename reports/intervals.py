"""A chart with a row for each thing measured: dots, their intervals, and crosses for failures."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .sections import Chart, Json, axis, colour, label, rounded

_ROW_PX, _FRAME_PX = 24, 100
_SERIES_PX = 6  # more for each further series in a row
_LONGEST_LABEL = 34  # letters; more leaves little room for the chart on a phone
_FAILED_SHARE = 0.14  # of the width, for the column of failures


class Mark(NamedTuple):
    row: str
    series: str
    value: float | None
    low: float | None = None
    high: float | None = None
    failed: bool = False
    remark: str = ""


def interval_chart(
    title: str, note: str, measure: str, marks: Sequence[Mark], level: float | None = None
) -> Chart:
    """Rows and series keep the order of `marks`. A line is drawn at `level`."""
    rows = {row: place for place, row in enumerate(dict.fromkeys(mark.row for mark in marks))}
    series = list(dict.fromkeys(mark.series for mark in marks))
    data = []
    for index, name in enumerate(series):
        own = [mark for mark in marks if mark.series == name]
        shift = (index - (len(series) - 1) / 2) * 0.6 / len(series)
        style = {
            "mode": "markers",
            "name": label(name),
            "legendgroup": str(index),
            "hoverinfo": "text",
        }
        measured = [mark for mark in own if mark.value is not None]
        failed = [mark for mark in own if mark.failed]
        crosses: dict[str, Any] = _crosses(failed) | {"showlegend": not measured}
        for chosen, settings in ((measured, _dots(measured)), (failed, crosses)):
            settings["marker"]["color"] = colour(index)
            places = [rows[mark.row] + shift for mark in chosen]
            if chosen:  # no crosses must mean no second axis, or it would cover the first
                data.append(style | settings | {"y": places, "text": list(map(_hover, chosen))})
    layout = _layout(measure, list(rows), any(mark.failed for mark in marks))
    layout["showlegend"] = len(series) > 1
    if level is not None:
        ends = {"x0": level, "x1": level, "yref": "paper", "y0": 0, "y1": 1}
        layout["shapes"] = [{"type": "line", **ends, "line": {"width": 1, "dash": "dot"}}]
    row_px = _ROW_PX + _SERIES_PX * (len(series) - 1)
    return Chart(title, note, data, layout, _FRAME_PX + row_px * len(rows))


def _dots(marks: Sequence[Mark]) -> Json:
    value, low, high = (
        np.array([getattr(mark, key) for mark in marks], float) for key in ("value", "low", "high")
    )
    return {
        "x": rounded(value, 4),
        "marker": {"size": 9},
        "error_x": {
            "array": rounded(high - value, 4),
            "arrayminus": rounded(value - low, 4),
            "visible": bool(np.isfinite(high).any()),
        },
    }


def _crosses(marks: Sequence[Mark]) -> Json:
    return {"x": [0] * len(marks), "xaxis": "x2", "marker": {"size": 9, "symbol": "x"}}


def _hover(mark: Mark) -> str:
    value = "" if mark.value is None else f"{mark.value:.3f}"
    if mark.low is not None and mark.high is not None:
        value += f" ({mark.low:.3f} to {mark.high:.3f})"
    return "<br>".join(map(label, filter(None, (mark.row, mark.series, value, mark.remark))))


def _layout(measure: str, rows: Sequence[str], failures: bool) -> Json:
    short = [row if len(row) <= _LONGEST_LABEL else f"{row[: _LONGEST_LABEL - 1]}…" for row in rows]
    layout: Json = {
        "xaxis": axis(measure, domain=[0, 1 - _FAILED_SHARE * failures]),
        "yaxis": {
            "tickvals": list(range(len(rows))),
            "ticktext": list(map(label, short)),
            "range": [len(rows) - 0.5, -0.5],
            "zeroline": False,
        },
    }
    if failures:
        layout["xaxis2"] = {
            "domain": [1 - _FAILED_SHARE / 2, 1],
            "tickvals": [0],
            "ticktext": ["failed"],
            "showgrid": False,
        }
    return layout
