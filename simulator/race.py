"""What to race: the track, the cars and the distance."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ..driver.errors import GhostlapError, unknown_name
from ..driver.stock import DEFAULT_CAR, car_name, stock_track
from .installation import Installation

STANDARD_LAPS = 3
MOST_LAPS = 10_000
MOST_SEATS = 10
LARGEST_TRACK_FILE_BYTES = 20_000_000


@dataclass(frozen=True)
class Race:
    """The defaults are a standard race: `car1-trb1`, alone, three laps from the grid."""

    track: str  # a stock track's name, or the path of a TORCS track XML file
    car: str = DEFAULT_CAR
    laps: int = STANDARD_LAPS
    opponents: tuple[str, ...] = ()  # built-in robots, which start ahead in this order
    teacher: str | None = None  # a built-in robot that drives in our place
    seats: int = 1  # cars that we drive

    def __post_init__(self) -> None:
        if not 1 <= self.laps <= MOST_LAPS:
            raise GhostlapError(f"cannot race {self.laps} laps; choose 1 to {MOST_LAPS}")
        if not 1 <= self.seats <= MOST_SEATS:
            raise GhostlapError(f"cannot seat {self.seats} clients; choose 1 to {MOST_SEATS}")


class Entrant(NamedTuple):
    robot: str
    number: int  # which of the robot's drivers
    car: str


def names_a_file(track: str) -> bool:
    return track.lower().endswith(".xml") or len(Path(track).parts) > 1


def track_file(track: str, torcs: Installation) -> Path:
    if not names_a_file(track):
        try:
            stock = stock_track(track)
        except GhostlapError as error:
            raise GhostlapError(f"{error} Any other track needs its XML file.") from None
        path = torcs.data / "tracks" / stock.category / stock.name / f"{stock.name}.xml"
        if not path.is_file():
            raise GhostlapError(f"this TORCS lacks {stock.name}; reinstall the torcs-data package")
        return path
    path = Path(track).expanduser().absolute()
    if not path.is_file():
        raise GhostlapError(f"there is no track file {track}; give a TORCS track's XML file")
    if path.stat().st_size > LARGEST_TRACK_FILE_BYTES:
        raise GhostlapError(
            f"{track} is over {LARGEST_TRACK_FILE_BYTES // 10**6} MB; give a TORCS track's XML file"
        )
    return path


def installed_robots(torcs: Installation) -> dict[str, list[Entrant]]:
    """Each built-in robot's drivers whose cars are installed."""
    robots: dict[str, list[Entrant]] = {}
    for module in sorted(torcs.libraries.glob("drivers/*/*.so")):
        description = torcs.data / "drivers" / module.stem / f"{module.stem}.xml"
        if module.stem == "human" or not description.is_file():
            continue
        for section in ElementTree.parse(description).iterfind(".//section[@name='index']/section"):
            for attribute in section.iterfind("attstr[@name='car name']"):
                entrant = Entrant(module.stem, int(section.attrib["name"]), attribute.attrib["val"])
                if (torcs.data / "cars" / entrant.car).is_dir():
                    robots.setdefault(module.stem, []).append(entrant)
    return robots


def robot_entrants(race: Race, torcs: Installation) -> list[Entrant]:
    """The opponents and then any teacher, each in the race's car where it has one."""
    names = [*race.opponents, *([] if race.teacher is None else [race.teacher])]
    robots = installed_robots(torcs) if names else {}
    car = car_name(race.car)
    entrants: list[Entrant] = []
    # The teacher has first pick, since one of a robot's drivers cannot race twice.
    for name in reversed(names):
        drivers = robots.get(name.strip().lower())
        if drivers is None:
            raise unknown_name("robot", name, robots)
        free = [entrant for entrant in drivers if entrant not in entrants]
        if not free:
            raise GhostlapError(f"{name} has only {len(drivers)} cars; add another robot instead")
        nearest = max(free, key=lambda one: (one.car == car, one.car[-4:] == car[-4:]))
        entrants.insert(0, nearest)
    return entrants
