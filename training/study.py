"""The study: which preprocessing makes the best driver?"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import joblib
from joblib import delayed

from ..driver.errors import GhostlapError
from ..driver.files import MALFORMED, check_format, replacing
from ..driver.settings import settings_table
from ..racing.cluster import in_processes
from ..racing.pool import close_idle
from ..recordings.lap import Lap
from ..simulator.race import Race
from .fitting import Progress, no_progress
from .material import Material, gather
from .options import TrainingOptions
from .study_design import DRIVERS, TAUGHT_TRACKS, lap_sets, teachers_lap
from .study_race import score_race
from .study_summary import summarise
from .train import train_on

FORMAT_VERSION = 1
SEEDS = 5
MOST_SEEDS = 100
TEACHER = "inferno"
_TRAINING_SCORES = ("counts", "training_error", "speed_error_mps", "offset_error_m")

Trial = dict[str, Any]


def run_trial(
    material: Material, options: TrainingOptions, races: Mapping[str, Sequence[Race]]
) -> Trial:
    """Train one driver and race it."""
    driver = train_on(material, options)
    scores = [
        {"group": group, **score_race(driver, race)} for group in races for race in races[group]
    ]
    return {name: driver.training[name] for name in _TRAINING_SCORES} | {"races": scores}


def _keyed_trial(key: str, *arguments: Any) -> tuple[str, Trial]:
    return key, run_trial(*arguments)


def _key(material: Material, options: TrainingOptions, races: object) -> str:
    """Of all that decides a trial. Lap ids do not, and differ each time a robot is recorded."""
    examples = material.examples
    numbers = (examples.inputs, examples.outputs, material.held_out, settings_table({}))
    settings = (options.preset, options.preprocessing(), options.fitting(), races)
    return str(joblib.hash([repr(settings), *(array.tobytes() for array in numbers)]))


def _write(stored: Mapping[str, Any], path: Path) -> None:
    with replacing(path) as stream:
        stream.write(json.dumps(stored, allow_nan=False).encode())


def _save_checkpoint(done: Mapping[str, Trial], path: Path | None) -> None:
    if path is not None:
        header = {"format": "ghostlap study checkpoint", "version": FORMAT_VERSION}
        _write({**header, "trials": done}, path)


def _load_checkpoint(path: Path | None) -> dict[str, Trial]:
    if path is None or not path.exists():
        return {}
    try:
        stored = json.loads(path.read_bytes())
        check_format(path, stored, "study checkpoint", FORMAT_VERSION)
        return dict(stored["trials"])
    except MALFORMED as error:
        raise GhostlapError(f"{path} is not an unfinished study; move it away") from error


def study(
    laps: Sequence[Lap] | None = None,
    *,
    teacher: str = TEACHER,
    drivers: Mapping[str, TrainingOptions] = DRIVERS,
    seeds: int = SEEDS,
    checkpoint: Path | None = None,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Train each driver on each set of laps with each seed, on all cores, and race it.

    Without `laps`, the robot `teacher` is recorded. Each finished trial is written to `checkpoint`,
    and a trial found there is not run again. The caller deletes it once the result is safe.
    """
    if not 1 <= seeds <= MOST_SEEDS:
        raise GhostlapError(f"cannot study {seeds} seeds; choose 1 to {MOST_SEEDS}")
    done = _load_checkpoint(checkpoint)
    if laps is None:
        laps = [teachers_lap(track, teacher) for track in TAUGHT_TRACKS]
    labels, jobs = [], {}
    for lap_set in lap_sets(laps):
        for name, options in drivers.items():
            material = gather(lap_set.laps, options)
            for seed in range(seeds):
                job = (material, replace(options, seed=seed), lap_set.races)
                jobs[key := _key(*job)] = job
                labels.append((key, {"driver": name, "set": lap_set.name, "seed": seed}))
    _save_checkpoint(done, checkpoint)  # a place that cannot be written to fails now
    # Seed by seed, so that progress is even, and a study with fewer seeds can take up the rest.
    order = sorted(jobs, key=lambda key: jobs[key][1].seed)
    waiting = [delayed(_keyed_trial)(key, *jobs[key]) for key in order if key not in done]
    try:
        finished = in_processes(-1, return_as="generator_unordered", batch_size=1)(waiting)
        for count, (key, trial) in enumerate(finished, len(jobs) - len(waiting) + 1):
            done[key] = trial
            _save_checkpoint(done, checkpoint)
            progress(count / len(jobs))
    finally:
        close_idle()
    trials = [label | done[key] for key, label in labels]
    return {
        "format": "ghostlap study",
        "version": FORMAT_VERSION,
        "seeds": seeds,
        "laps": [
            {"track": lap.track.name, "driver": lap.driver, **asdict(lap.result)} for lap in laps
        ],
        "drivers": {
            name: {"preset": options.preset, **asdict(options.preprocessing())}
            for name, options in drivers.items()
        },
        "summary": summarise(trials),
        "trials": trials,
    }


def save_study(results: Mapping[str, Any], path: str | Path) -> None:
    _write(results, Path(path))
