"""The section for the results of `ghostlap study`."""

from collections.abc import Sequence

from ..training.study_summary import OVERALL
from .intervals import Mark, interval_chart
from .sections import Chart, Json, Listing, Section, figure

# Each measure's title, unit and decimals.
_MEASURES = {
    "lap_time_s": ("Lap time", "s", 1),
    "clean_laps": ("Clean laps", "per race", 1),
    "damage": ("Damage", "per race", 0),
    "speed_error_mps": ("Held-out speed error", "m/s", 1),
}


def study_section(name: str, results: Json) -> Section:
    """The drivers are in the same order in every chart: the fastest over all races first."""
    overall = [row for row in results["summary"] if row["group"] == OVERALL]
    overall.sort(key=lambda row: row["lap_time_s"]["mean"])
    order = [row["driver"] for row in overall]
    groups: dict[str, list[Json]] = {}
    for row in sorted(results["summary"], key=lambda row: order.index(row["driver"])):
        groups.setdefault(str(row["group"]), []).append(row)
    charts = [_chart(measure, "all races", overall) for measure in _MEASURES]
    charts += [
        _chart("lap_time_s", group, rows) for group, rows in groups.items() if group != OVERALL
    ]
    facts = {
        "Drivers": figure(len(order), 0),
        "Seeds": figure(results["seeds"], 0),
        "Laps learnt from": figure(len(results["laps"]), 0),
    }
    headings = ("Driver", "Races", *(f"{title} ({unit})" for title, unit, _ in _MEASURES.values()))
    cells = [_cells(row) for rows in groups.values() for row in rows]
    return Section(name, "study", facts, charts, [Listing("Means", headings, cells)])


def _chart(measure: str, group: str, rows: Sequence[Json]) -> Chart:
    title, unit, _ = _MEASURES[measure]
    marks = []
    for row in rows:
        mean, margin = row[measure]["mean"], row[measure]["margin"]
        low, high = (None, None) if margin is None else (mean - margin, mean + margin)
        marks.append(Mark(str(row["driver"]), "", mean, low, high))
    with_intervals = any(mark.low is not None for mark in marks)
    note = "Means, with 95% intervals over seeds." if with_intervals else "One seed: no intervals."
    return interval_chart(f"{title}: {group}", note, f"{title.lower()} ({unit})", marks)


def _cells(row: Json) -> list[str]:
    cells = [str(row["driver"]), str(row["group"])]
    for measure, (_, _, decimals) in _MEASURES.items():
        mean, margin = (figure(row[measure][key], decimals, "") for key in ("mean", "margin"))
        cells.append(f"{mean} ±{margin}" if margin else mean)
    return cells
