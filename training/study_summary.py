"""The study's trials, summed up with intervals over the seeds."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, geometric_mean, stdev
from typing import Any

from scipy.special import stdtrit

OVERALL = "all"
MEASURES = (
    *("lap_time_s", "laps_finished", "clean_laps", "damage", "spins", "capped_share"),
    *("training_error", "speed_error_mps", "offset_error_m"),
)
_CONFIDENCE = 0.95


def interval(values: Sequence[float]) -> dict[str, float | None]:
    """The mean, and the `margin` either side of it of Student's 95% interval, if there is one."""
    if len(values) < 2:
        return {"mean": fmean(values), "margin": None}
    factor = float(stdtrit(len(values) - 1, (1 + _CONFIDENCE) / 2))
    return {"mean": fmean(values), "margin": factor * stdev(values) / len(values) ** 0.5}


def summarise(trials: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """A row for each driver and group of races, and one for all its races.

    Each seed gives one value, its mean per race; for lap times, the geometric mean.
    """
    races: dict[tuple[str, str], dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        for race in trial["races"]:
            for group in (OVERALL, race["group"]):
                races[trial["driver"], group][trial["seed"]].append(trial | race)
    rows = []
    for (driver, group), by_seed in races.items():
        row: dict[str, Any] = {"driver": driver, "group": group}
        for measure in MEASURES:
            average = geometric_mean if measure == "lap_time_s" else fmean
            row[measure] = interval(
                [average([race[measure] for race in each]) for each in by_seed.values()]
            )
        rows.append(row)
    return rows
