"""The section for the results of `ghostlap bench`."""

from .intervals import Mark, interval_chart
from .sections import Json, Listing, Section, figure

_MEASURE = "lap time over the best rival's"
_FAILURE = "no clean lap"


def bench_section(name: str, results: Json) -> Section:
    """A track with no clean lap keeps its row in every chart and table."""
    rows, summaries = results["rows"], results["summaries"]
    several_cars = len({row["car"] for row in rows}) > 1
    tracks = [_track_mark(row, several_cars) for row in rows]
    charts = [
        interval_chart(
            "Over all tracks",
            "The geometric mean, with its 95% interval over tracks. Below 1 is faster than the "
            "best rival. A cross means that some track had no clean lap.",
            _MEASURE,
            list(map(_summary_mark, summaries)),
            level=1.0,
        ),
        interval_chart(
            "Track by track",
            "A cross is a track with no clean lap. An empty row has no rival's time.",
            _MEASURE,
            tracks,
            level=1.0,
        ),
    ]
    listings = [
        Listing(
            "Drivers",
            ("Driver", "Tracks", "Failures", "Ratio", "95% from", "to"),
            list(map(_summary_cells, summaries)),
        ),
        Listing(
            "Races",
            (
                *("Driver", "Track", "Category", "Car", "Lap time (s)", "Standing lap (s)"),
                *("Ratio", "Clean laps", "Damage"),
            ),
            list(map(_race_cells, rows)),
        ),
    ]
    return Section(name, "benchmark", charts=charts, listings=listings)


def _summary_mark(summary: Json) -> Mark:
    return Mark(
        str(summary["driver"]),
        "",
        summary["ratio"],
        summary["low"],
        summary["high"],
        failed=summary["failures"] > 0,
        remark=f"{_FAILURE} on {summary['failures']} of {summary['tracks']} tracks",
    )


def _track_mark(row: Json, several_cars: bool) -> Mark:
    failed = row["lap_time_s"] is None
    return Mark(
        f"{row['track']}, {row['car']}" if several_cars else str(row["track"]),
        str(row["driver"]),
        row["ratio"],
        failed=failed,
        remark=_FAILURE if failed else f"{row['lap_time_s']:.3f} s",
    )


def _summary_cells(summary: Json) -> list[str]:
    counts = (figure(summary[key], 0) for key in ("tracks", "failures"))
    ratios = (figure(summary[key], 3) for key in ("ratio", "low", "high"))
    return [str(summary["driver"]), *counts, *ratios]


def _race_cells(row: Json) -> list[str]:
    return [
        *(str(row[key]) for key in ("driver", "track", "category", "car")),
        figure(row["lap_time_s"], 3, _FAILURE),
        figure(row["standing_lap_s"], 3),
        figure(row["ratio"], 3),
        f"{row['clean_laps']} of {row['laps']}",
        figure(row["damage"], 0),
    ]
