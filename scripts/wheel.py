import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, replace
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ..driver.errors import GhostlapError
from . import options
from .output import print_json, print_table, printable

if TYPE_CHECKING:
    from ..recordings.controls import Inputs, Wheel
    from ..recordings.devices import DeviceReport

_BAR_CELLS = 40
_FRAME_S = 0.04


def command(
    list_only: Annotated[
        bool, Option("--list", help="Only list the devices, and any that cannot be read.")
    ] = False,
    keep: Annotated[
        bool,
        Option("--keep", help="Keep the calibration: only change its feel, and show the bars."),
    ] = False,
    dead_zone: Annotated[
        float | None,
        Option(metavar="SHARE", help="Steering ignored at the centre.  [default: 0; pad: 0.08]"),
    ] = None,
    linearity: Annotated[
        float | None,
        Option(metavar="POWER", help="Above 1 is calmer near the centre.  [default: 1; pad: 2]"),
    ] = None,
    pedal_dead_zone: Annotated[
        float | None, Option(metavar="SHARE", help="Travel ignored at each end.  [default: 0.03]")
    ] = None,
    spring: Annotated[
        float | None, Option(metavar="SHARE", help="Centring force, 0 to 1.  [default: 0.3]")
    ] = None,
    file: Annotated[
        Path | None,
        Option("--profile", metavar="FILE", help="Use this file, not one in the config folder."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Calibrate a wheel or a pad, to record with.

    Example: ghostlap wheel --linearity 1.5
    """
    from ..recordings.calibration import calibrate
    from ..recordings.controls import Wheel
    from ..recordings.devices import list_devices, open_devices
    from ..recordings.profile import check_feel, find_profile, require_a_device, save_profile

    if list_only or json:
        _print_devices(list_devices(), json)
        return
    given = {"dead_zone": dead_zone, "linearity": linearity, "spring": spring}
    given["pedal_dead_zone"] = pedal_dead_zone
    feel: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    check_feel(feel)
    with closing(open_devices()) as devices:
        require_a_device(devices.reports())
        _print_devices(devices.reports(), json=False)
        entered = _listen_for_enter()
        if keep:
            profile, file = find_profile(devices.reports(), file)
        else:
            profile = calibrate(devices, lambda line: print(line, flush=True), entered)
        profile = replace(profile, **feel)
        print(f"Saved {printable(save_profile(profile, file))}.")
        wheel = Wheel(profile, devices)
        print("Try the controls, and press Enter when you are done.", flush=True)
        _show_bars(wheel, entered)
    print("Now drive: ghostlap record --track corkscrew -o laps")


def _print_devices(reports: list["DeviceReport"], json: bool) -> None:
    if json:
        print_json([asdict(report) for report in reports])
    elif reports:
        print_table(("device", "state"), ((each.id, each.problem or "ready") for each in reports))
    else:
        print("No wheel or pad is plugged in.")


def _listen_for_enter() -> Callable[[], bool]:
    """Gives a function that says, without waiting, whether Enter has been pressed once more."""
    typed: SimpleQueue[bool] = SimpleQueue()

    def listen() -> None:
        # Not through sys.stdin, whose lock would be held as Python exits.
        while letter := os.read(sys.stdin.fileno(), 1):
            if letter == b"\n":
                typed.put(True)
        typed.put(False)

    def entered() -> bool:
        if typed.empty():
            return False
        if not typed.get():
            raise GhostlapError("the input ended before Enter; run this in a terminal")
        return True

    threading.Thread(target=listen, daemon=True).start()
    return entered


def _show_bars(wheel: "Wheel", entered: Callable[[], bool]) -> None:
    from rich.live import Live

    last_button, done = "-", False
    with Live(auto_refresh=False) as live, suppress(KeyboardInterrupt, GhostlapError):
        while not done:
            time.sleep(_FRAME_S)
            done, inputs = entered(), wheel.read()
            last_button = ", ".join(sorted(inputs.commands)) or last_button
            live.update(_bars(inputs, last_button), refresh=True)


def _bars(inputs: "Inputs", last_button: str) -> str:
    def bar(name: str, start: float, end: float, value: float) -> str:
        first, last = sorted((round(start * _BAR_CELLS), round(end * _BAR_CELLS)))
        return f"{name:<12}|{' ' * first + '#' * (last - first):<{_BAR_CELLS}}| {value + 0:5.2f}"

    return "\n".join(
        [
            bar("steering", 0.5, 0.5 - inputs.steer / 2, inputs.steer),
            bar("accelerator", 0, inputs.accel, inputs.accel),
            bar("brake", 0, inputs.brake, inputs.brake),
            f"{'button':<12}{last_button}" if inputs.connected else "UNPLUGGED",
        ]
    )
