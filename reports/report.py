"""From laps, drivers and results to one HTML file that needs nothing else."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import jinja2
from plotly.offline import get_plotlyjs

from ..driver.driver import Driver, load_driver
from ..driver.errors import GhostlapError
from ..driver.files import replacing
from ..driver.stock import DEFAULT_CAR, car_name, car_names
from ..driver.track import Track
from ..recordings.lap import load_lap
from ..simulator.tracks import find_track
from .driver_section import driver_section
from .sections import COLOURS, Json, Section
from .sources import results_section, sort_sources, well_formed
from .traces import Trace, trace_of_lap, trace_of_plan
from .track_section import track_section

_SUFFIXES = (".html", ".htm")


def write_report(
    sources: Iterable[str | Path],
    path: str | Path,
    *,
    track: str | None = None,
    car: str | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> list[str]:
    """Write a page on folders or files of laps, drivers' files, and bench or study results.

    Each track of the laps gets a section, in which the drivers' Plans are drawn too. Without laps,
    each practised track gets one. `track` asks for that track alone. Plans are for `car`, or else
    the laps' car. `progress` is told the share of laps read. Gives the titles of the sections.
    """
    path = Path(path)
    if path.suffix.lower() not in _SUFFIXES:
        raise GhostlapError(f"{path} is not named like a page; give a name that ends in .html")
    files = sort_sources(sources)
    if not any(files):
        raise GhostlapError("there is nothing to report on; give laps, a driver or results")
    only = None if track is None else find_track(track)
    car = car and car_name(car)
    drivers = {file: load_driver(file) for file in files.drivers}
    names = _driver_names(files.drivers)
    sections = []
    for file, driver in drivers.items():
        with well_formed(file):
            sections.append(driver_section(names[file], driver))
    sections += map(results_section, files.results)

    traces = _lap_traces(files.laps, only, progress)
    if only and not traces and (files.laps or not drivers):
        raise GhostlapError(f"none of the laps given is on {only.name}; leave out --track")
    if not traces:
        practised = (plan.track for driver in drivers.values() for plan in driver.plans)
        traces = {each: [] for each in ([only] if only else practised)}
    tracks = []
    for each, laps in traces.items():
        plans = [
            trace
            for file, driver in drivers.items()
            for trace in _plan_traces(names[file], driver, each, car, laps)
        ]
        tracks.append(track_section(each, laps + plans))

    tracks.sort(key=lambda section: section["title"].casefold())
    page = _page(tracks, sections)
    with replacing(path) as stream:
        stream.write(page.encode(errors="replace"))
    return [section["title"] for section in tracks] + [each.title for each in sections]


def _driver_names(files: Sequence[Path]) -> dict[Path, str]:
    distinct = len({file.name for file in files}) == len(files)
    return {file: file.name if distinct else str(file) for file in files}


def _lap_traces(
    files: Sequence[Path], only: Track | None, progress: Callable[[float], None]
) -> Mapping[Track, list[Trace]]:
    """A lap is many times the size of its trace, so only one is held at a time."""
    traces = defaultdict(list)
    for done, lap in enumerate(map(load_lap, files), 1):
        if only in (None, lap.track):
            traces[lap.track].append(trace_of_lap(lap))
        progress(done / len(files))
    return traces


def _plan_traces(
    name: str, driver: Driver, track: Track, car: str | None, laps: Sequence[Trace]
) -> Iterator[Trace]:
    """What the driver would race, and what its network says before smoothing and the grip cap."""
    cars = [lap.car for lap in laps] + [plan.car for plan in driver.plans if plan.track == track]
    car = car or next((each for each in cars if each in car_names()), DEFAULT_CAR)
    raw = replace(driver, plans=(), settings={"published_only": True})
    yield trace_of_plan(raw.plan(track, car), name, "network")
    plan = driver.plan(track, car)
    if plan.practised or not driver.settings.get("published_only"):
        yield trace_of_plan(plan, name, "practised Plan" if plan.practised else "Plan")


def _page(tracks: Sequence[Json], sections: Sequence[Section]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("page.html").render(
        tracks=tracks, sections=sections, colours=COLOURS, plotly=get_plotlyjs()
    )
