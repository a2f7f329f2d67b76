"""Standard races of drivers, built-in robots and other SCR clients, side by side."""

import csv
import io
import json
import math
import shlex
import subprocess
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

import numpy as np
from joblib import delayed
from scipy.special import stdtrit

from ..driver.driver import Driver
from ..driver.errors import GhostlapError
from ..driver.files import replacing, spreadsheet_cell
from ..driver.messages import DEFAULT_PORT
from ..driver.stock import DEFAULT_CAR, car_name, stock_track, track_index
from ..driver.timing import LapResult, timed_laps
from ..simulator.host import Simulator
from ..simulator.loops import watch_race
from ..simulator.race import Race, names_a_file
from ..simulator.server import Server
from .cluster import in_processes
from .races import race_hosted, race_over_udp

FORMAT_VERSION = 1
RIVALS_FILE = Path(__file__).with_name("rivals.csv")
_CLIENT_TIMEOUT_S = 0.1


@dataclass(frozen=True)
class Robot:
    name: str


@dataclass(frozen=True)
class OtherClient:
    """A program to start for each race. `{port}` in it is the server's; without that, 3001."""

    command: str


Entry = Driver | Robot | OtherClient


@dataclass(frozen=True)
class Row:
    driver: str
    track: str
    category: str
    car: str
    lap_time_s: float | None  # the best clean lap
    standing_lap_s: float | None  # the first lap, if clean
    ratio: float | None  # over the best rival's
    clean_laps: int
    laps: int
    damage: float


@dataclass(frozen=True)
class Summary:
    driver: str
    tracks: int
    failures: int  # tracks without a clean lap; with any, there is no ratio
    ratio: float | None  # the geometric mean, and its 95% interval over tracks
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Bench:
    rows: list[Row]
    summaries: list[Summary]

    def to_json(self) -> dict[str, object]:
        return {"format": "ghostlap bench", "version": FORMAT_VERSION, **asdict(self)}


def best_rivals_s() -> dict[str, float]:
    """The fastest known rival's lap of each stock track, in a standard race."""
    rows = csv.DictReader(RIVALS_FILE.read_text(encoding="utf-8").splitlines())
    return {row["track"]: float(row["lap_time_s"]) for row in rows}


def choose_tracks(names: Iterable[str]) -> list[str]:
    """Track names and files, with `all`, `road`, `oval` and `dirt` spelled out."""
    chosen = []
    for name in names:
        group = [key for key, facts in track_index().items() if name in ("all", facts["category"])]
        chosen += group or [name if names_a_file(name) else stock_track(name).name]
    if not chosen:
        raise GhostlapError("no tracks were given; try --tracks road")
    return list(dict.fromkeys(chosen))


def _race_other_client(client: OtherClient, race: Race) -> list[LapResult]:
    port = 0 if "{port}" in client.command else DEFAULT_PORT
    with Server(race, port=port, timeout_s=_CLIENT_TIMEOUT_S) as server:
        try:
            command = shlex.split(client.command.replace("{port}", str(server.ports[0])))
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        except (OSError, ValueError, IndexError) as error:
            raise GhostlapError(f"cannot start {client.command!r} ({error}); check it") from None
        laps: list[LapResult] = []

        def serve() -> None:
            with suppress(GhostlapError, OSError):  # closed below, if the client has left
                for _, lap in server.run():
                    laps.append(lap)
                    if len(laps) == race.laps:
                        return

        serving = threading.Thread(target=serve, daemon=True)
        serving.start()
        try:
            while serving.is_alive() and process.poll() is None:
                serving.join(0.1)
            serving.join(1.0)
        finally:
            process.kill()
            process.wait()
    return laps


def _laps_of(entry: Entry, race: Race, over_udp: bool) -> tuple[list[LapResult], str]:
    """The laps, and the car that drove them."""
    if isinstance(entry, Driver):
        return (race_over_udp if over_udp else race_hosted)(entry, race).laps, race.car
    if isinstance(entry, OtherClient):
        return _race_other_client(entry, race), race.car
    with Simulator(replace(race, teacher=entry.name)) as simulator:
        return [lap for lap, _ in timed_laps(simulator.stream(watch_race))], simulator.car


def _row(name: str, entry: Entry, race: Race, over_udp: bool) -> tuple[Row, float]:
    """And the best lap that TORCS counts as valid, which is what a rival is held to."""
    laps, car = _laps_of(entry, race, over_udp)
    stock = None if names_a_file(race.track) else stock_track(race.track)
    row = Row(
        driver=name,
        track=stock.name if stock else race.track,
        category=stock.category if stock else "",
        car=car,
        lap_time_s=min((lap.time_s for lap in laps if lap.clean), default=None),
        standing_lap_s=laps[0].time_s if laps and laps[0].clean else None,
        ratio=None,
        clean_laps=sum(lap.clean for lap in laps),
        laps=race.laps,
        damage=sum(lap.damage for lap in laps),
    )
    rival = not isinstance(entry, Driver) and car == race.car
    return row, min((lap.time_s for lap in laps if rival and lap.valid), default=math.inf)


def summarise(rows: Sequence[Row]) -> Summary:
    failures = sum(row.lap_time_s is None for row in rows)
    ratios = [row.ratio for row in rows if row.ratio is not None]
    if len(ratios) < len(rows):
        return Summary(rows[0].driver, len(rows), failures, None, None, None)
    logs, count = np.log(ratios), len(rows)
    spread = stdtrit(count - 1, 0.975) * logs.std(ddof=1) / math.sqrt(count) if count > 1 else 0.0
    mean, low, high = np.exp(logs.mean() + np.array([0, -spread, spread])).tolist()
    return Summary(rows[0].driver, count, failures, mean, low, high)


def _for_track(entry: Entry, track: str) -> Entry:
    """A task need not carry the Plans of other tracks."""
    if not isinstance(entry, Driver) or names_a_file(track):
        return entry
    wanted = stock_track(track)
    return replace(entry, plans=tuple(plan for plan in entry.plans if plan.track == wanted))


def bench(
    entries: Mapping[str, Entry],
    tracks: Iterable[str] = ("all",),
    car: str = DEFAULT_CAR,
    *,
    over_udp: bool = False,
    progress: Callable[[float], None] = lambda share: None,
) -> Bench:
    """A standard race of each named entry on each track, on all cores.

    The best rival is the faster of the known one (for stock tracks in the stock car) and any robot
    or other client here. Drivers race hosted, which gives the same laps as `over_udp`, sooner.
    """
    races = [Race(track, car_name(car)) for track in choose_tracks(tracks)]
    tasks = [
        delayed(_row)(name, _for_track(entry, race.track), race, over_udp)
        for race in races
        for name, entry in entries.items()
    ]
    # Other clients may insist on one port, and must not be made late by other races.
    cores = 1 if any(isinstance(entry, OtherClient) for entry in entries.values()) else -1
    rivals_s = best_rivals_s() if car_name(car) == DEFAULT_CAR else {}
    rows = []
    for row, rival_s in in_processes(cores, return_as="generator")(tasks):
        rows.append(row)
        rivals_s[row.track] = min(rival_s, rivals_s.get(row.track, math.inf))
        progress(len(rows) / len(tasks))
    for index, row in enumerate(rows):
        if row.lap_time_s is not None and math.isfinite(rivals_s[row.track]):
            rows[index] = replace(row, ratio=row.lap_time_s / rivals_s[row.track])
    return Bench(rows, [summarise([row for row in rows if row.driver == name]) for name in entries])


def save_bench(result: Bench, path: str | Path) -> None:
    """As CSV if the name ends in .csv, and otherwise as JSON."""
    if Path(path).suffix.lower() == ".csv":
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(field.name for field in fields(Row))
        writer.writerows(map(spreadsheet_cell, vars(row).values()) for row in result.rows)
        contents = text.getvalue()
    else:
        contents = json.dumps(result.to_json(), indent=1)
    with replacing(Path(path)) as stream:
        stream.write(contents.encode())
