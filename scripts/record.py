from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..driver.errors import GhostlapError
from . import options
from .laps import print_laps
from .output import progress_bar, say

if TYPE_CHECKING:
    from ..recordings.controls import OpenControls
    from ..recordings.lap import LapSummary
    from ..simulator.race import Race

_STOP_HINT = "Recording. Ctrl-C stops and saves."
_KEYS_HINT = (
    "In TORCS's window: arrows drive, A and Z shift, R reverses, Backspace restarts, "
    "D discards the lap, Esc stops."
)


def command(
    output: options.LapsFolder,
    track: options.OptionalTrack = None,
    connect: options.Connect = None,
    teacher: Annotated[
        str | None,
        Option(metavar="R", help="Watch a built-in robot instead: berniw, bt, inferno, ..."),
    ] = None,
    keyboard: Annotated[
        bool, Option("--keyboard", help="Drive with the arrow keys, in TORCS's window.")
    ] = False,
    car: options.Car = None,
    laps: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Laps to record.  [default: until you stop; a robot: 3]"),
    ] = None,
    opponents: options.Opponents = "",
    anti_lock: Annotated[
        bool | None,
        Option("--abs/--no-abs", help="Anti-lock brakes.  [default: with --keyboard]"),
    ] = None,
    traction: Annotated[
        bool | None,
        Option("--tc/--no-tc", help="Traction control.  [default: with --keyboard]"),
    ] = None,
    driver: Annotated[
        str | None, Option(metavar="NAME", help="Whose laps these are.  [default: person]")
    ] = None,
    profile: Annotated[
        Path | None,
        Option(metavar="FILE", help="A wheel's profile.  [default: that of the one plugged in]"),
    ] = None,
    window: Annotated[
        bool | None,
        Option("--window/--no-window", help="Show the hosted race.  [default: for a person]"),
    ] = None,
    wait: Annotated[
        float, Option(metavar="S", help="With --connect: how long the server may be silent.")
    ] = 10,
    json: options.Json = False,
) -> None:
    """Record laps to learn from: your own, or a built-in robot's.

    Example: ghostlap record --track corkscrew -o laps
    """
    hosted_only = {"keyboard": keyboard, "opponents": opponents, "window": window}
    for_a_person: dict[str, object] = {"connect": connect, "keyboard": keyboard, "window": window}
    for_a_person |= {"abs": anti_lock, "tc": traction, "driver": driver, "profile": profile}
    if teacher is not None:
        _refuse(for_a_person, "a robot is recorded in a hosted TORCS, unseen and at full speed")
        print_laps(_watch(options.race_from(track, car, laps, opponents, teacher), output), json)
        return
    if connect is not None:
        _refuse(hosted_only, "another server has its own window and opponents")
    if keyboard:
        _refuse({"profile": profile}, "the keyboard needs no profile")
    from ..recordings.cockpit import Aids
    from ..recordings.recorder import DRIVER_NAME, record_connected, record_hosted
    from ..simulator.tracks import find_track
    from .dashboard import follow

    aids = Aids(*(keyboard if aid is None else aid for aid in (anti_lock, traction)))
    driver = driver or DRIVER_NAME
    with ExitStack() as stack:
        if connect is None:
            race = options.race_from(track, car, None, opponents)
            controls = None if keyboard else _wheel(profile)
            hosted = record_hosted(
                race, controls, output, aids=aids, driver=driver, window=window is not False
            )
            with progress_bar("Starting TORCS"):
                recording = stack.enter_context(hosted)
        else:
            recording = record_connected(
                connect,
                None if track is None else find_track(track),
                _wheel(profile),
                output,
                car=car,
                aids=aids,
                driver=driver,
                wait_s=wait,
                say=say,
            )
        recorded = follow(
            recording, laps, f"{_STOP_HINT}\n{_KEYS_HINT}" if keyboard else _STOP_HINT
        )
    print_laps(recorded, json)


def _refuse(given: Mapping[str, object], reason: str) -> None:
    for name, value in given.items():
        if value:
            raise GhostlapError(f"{reason}; leave out --{name}")


def _wheel(file: Path | None) -> "OpenControls":
    from ..recordings.controls import Wheel
    from ..recordings.devices import list_devices
    from ..recordings.profile import find_profile

    return partial(Wheel, find_profile(list_devices(), file)[0])


def _watch(race: "Race", folder: Path) -> list["LapSummary"]:
    from ..recordings.teacher import record_teacher

    recorded = []
    with progress_bar("Recording") as progress:
        for lap in record_teacher(race, folder):
            recorded.append(lap.summary())
            progress(len(recorded) / race.laps)
    return recorded
