"""Checks of what ghostlap needs on this machine, and of a server."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..driver.client import Client, NoServerError
from ..driver.errors import GhostlapError
from ..driver.stock import track_index
from ..recordings.devices import list_devices

_PROBE_S = 1.5


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    detail: str  # for a problem: the cause, then the remedy
    vital: bool = False  # a missing display or wheel stops only recording by hand


def _finding(subject: str, check: Callable[[], str], vital: bool = False) -> Finding:
    try:
        return Finding(subject, True, check(), vital)
    except GhostlapError as error:
        return Finding(subject, False, str(error), vital)


def _check_torcs() -> str:
    from ..simulator.installation import find_torcs

    torcs = find_torcs()  # says so where hosting is impossible, before its code is imported
    from ..simulator.engine import Engine
    from ..simulator.host import Simulator
    from ..simulator.race import Race

    with Simulator(Race(next(iter(track_index())))) as simulator:
        simulator.call(Engine.start)
    return f"it starts a race, from {torcs.libraries}"


def _check_display() -> str:
    if sys.platform != "linux":
        return "the server shows the race"
    from ..simulator.window import window_size

    return "DISPLAY is set; the window will be {}x{}".format(*window_size())


def _devices() -> Iterator[Finding]:
    try:
        devices = list_devices()
    except GhostlapError as error:
        yield Finding("wheel", False, str(error))
        return
    if not devices:
        yield Finding(
            "wheel", False, "no wheel or pad is plugged in; plug one in, or use --keyboard"
        )
    for device in devices:
        yield Finding(device.name, not device.problem, device.problem or "it can be read")


def _check_server(address: str) -> str:
    with Client(address, wait_s=_PROBE_S) as client:
        try:
            client.identify()
        except NoServerError as error:
            if error.refused:
                raise GhostlapError(
                    f"nothing listens at {client.address}; the usual cause is an unpatched TORCS, "
                    "which has no SCR server: run 'ghostlap serve', or start a race with the "
                    "driver scr_server in a patched TORCS"
                ) from None
            raise GhostlapError(
                f"{client.address} neither answers nor refuses: another client has already taken "
                "that seat, or the race is still loading, or a firewall drops UDP; stop the other "
                "client, or try the next port"
            ) from None
        # The handshake has started the race; a restart gives the seat back.
        while client.receive():
            client.tick["meta"] = 1
            client.send()
    return f"an SCR server at {client.address} has a free seat; its race was restarted"


def diagnose(address: str | None = None) -> list[Finding]:
    """With a server's `address`, TORCS itself is not needed here."""
    findings = [
        _finding("TORCS", _check_torcs, vital=address is None),
        _finding("display", _check_display),
        *_devices(),
    ]
    if address is not None:
        findings.append(_finding("server", lambda: _check_server(address), vital=True))
    return findings
