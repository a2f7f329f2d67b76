"""Options that several commands share, so that each is spelled and explained once."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..driver.errors import GhostlapError

if TYPE_CHECKING:
    from ..simulator.race import Race

_TRACK = Option(
    "--track", metavar="T", help="A stock track (see 'ghostlap tracks') or a track's XML file."
)
_LAPS_FOLDER = Option("-o", "--output", metavar="LAPS", help="The folder to add laps to.")

Track = Annotated[str, _TRACK]
OptionalTrack = Annotated[str | None, _TRACK]
LapsFolder = Annotated[Path, _LAPS_FOLDER]
OptionalLapsFolder = Annotated[Path | None, _LAPS_FOLDER]
Car = Annotated[str | None, Option("--car", metavar="C", help="A stock car.  [default: car1-trb1]")]
LapCount = Annotated[
    int | None, Option("--laps", metavar="N", min=1, help="Laps to drive.  [default: 3]")
]
Opponents = Annotated[
    str,
    Option(
        "--opponents",
        metavar="R,R",
        help="Built-in robots that start ahead: berniw, bt, inferno, olethros, ...",
    ),
]
Connect = Annotated[
    str | None,
    Option("--connect", metavar="HOST:PORT", help="Use this SCR server, not a hosted TORCS."),
]
Seed = Annotated[
    int,
    Option("--seed", metavar="S", min=0, max=2**31, help="The same seed gives the same result."),
]
OptionalDriver = Annotated[
    Path | None, Argument(metavar="[DRIVER]", help="Without it, the driver that ships is used.")
]
DriverOutput = Annotated[
    Path, Option("-o", "--output", metavar="DRIVER", help="The driver file to write.")
]
Cluster = Annotated[
    str | None,
    Option("--cluster", metavar="ADDRESS", help="Work on this Dask scheduler, not on local cores."),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


def names(listed: str) -> tuple[str, ...]:
    """The names in a list with commas."""
    return tuple(name.strip() for name in listed.split(",") if name.strip())


def race_from(
    track: str | None,
    car: str | None,
    laps: int | None,
    opponents: str = "",
    teacher: str | None = None,
) -> "Race":
    if track is None:
        raise GhostlapError("no track was given; add --track (see 'ghostlap tracks') or --connect")
    from ..simulator.race import Race

    return Race(track, car or Race.car, laps or Race.laps, names(opponents), teacher)
