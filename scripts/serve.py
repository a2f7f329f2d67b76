from dataclasses import replace
from typing import Annotated

from typer import Option

from . import options
from .output import counted, progress_bar, verdict


def command(
    track: options.Track,
    car: options.Car = None,
    laps: options.LapCount = None,
    opponents: options.Opponents = "",
    port: Annotated[
        int, Option(metavar="P", min=0, max=65535, help="The UDP port; 0 picks a free one.")
    ] = 3001,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    window: Annotated[
        bool, Option("--window", help="Show the race in TORCS's window, in real time.")
    ] = False,
    real_time: Annotated[
        bool, Option("--real-time", help="Keep to real time, even without a window.")
    ] = False,
    patient: Annotated[
        bool, Option("--patient", help="Never put a car out for being slow.")
    ] = False,
    noisy: Annotated[bool, Option("--noisy", help="Add SCR's noise to the range sensors.")] = False,
    timeout: Annotated[
        float,
        Option(metavar="MS", help="How long to wait for an action before repeating the last."),
    ] = 10,
    clients: Annotated[
        int, Option(metavar="N", help="SCR clients to seat, on consecutive ports.")
    ] = 1,
    seed: options.Seed = 0,
) -> None:
    """Run a race for any SCR client.

    Example: ghostlap serve --track corkscrew --opponents berniw,bt
    """
    from ..simulator.server import Server

    race = replace(options.race_from(track, car, laps, opponents), seats=clients)
    with progress_bar("Starting TORCS"):
        server = Server(
            race,
            host=host,
            port=port,
            timeout_s=timeout / 1000,
            noisy=noisy,
            seed=seed,
            window=window,
            real_time=real_time,
            patient=patient,
        )
    with server:
        name = server.simulator.track.name
        addresses = [f"{host}:{each}" for each in server.ports]
        print(f"Serving {name} on {', '.join(addresses)}.", flush=True)
        for seat, lap in server.run():
            result = f"lap {lap.number}: {lap.time_s:.3f} s, {verdict(lap)}"
            print(f"Port {server.ports[seat]}, {result}", flush=True)
    if server.late_replies:
        print(f"No action came within {timeout:g} ms on {counted(server.late_replies, 'tick')}.")
    print("The race is over.")
