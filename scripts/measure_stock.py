"""Measure the stock tracks and cars from the installed TORCS, into the package's data files.

Run it with `python -m ghostlap.scripts.measure_stock`.
"""

import json
import zipfile
from typing import Any

from ..driver import stock
from ..driver.car import Car
from ..driver.files import replacing
from ..simulator.engine import Engine
from ..simulator.host import Simulator
from ..simulator.installation import find_torcs
from ..simulator.race import Race


def write_cars(facts: dict[str, Any]) -> None:
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(car)}" for name, car in facts.items())
    with replacing(stock.CARS_FILE) as stream:
        stream.write(f"{{\n{lines}\n}}\n".encode())


def measure_cars(any_track: str) -> None:
    names = sorted(folder.name for folder in (find_torcs().data / "cars").iterdir())
    facts: dict[str, Any] = {name: {} for name in names}
    if not stock.CARS_FILE.exists():
        write_cars(facts)  # a race checks the car's name against this file
    for name in names:
        with Simulator(Race(any_track, car=name)) as simulator:
            simulator.call(Engine.start)
            car = simulator.call(Engine.measure_car)
        facts[name] = {key: car[key][0].round(5).tolist() for key in Car.names()}
        print(name)
    write_cars(facts)


def measure_tracks(files: list[str]) -> None:
    members: dict[str, Any] = {"index": {}}
    for file in files:
        with Simulator(Race(file)) as simulator:
            track = simulator.track
        members[track.name] = track.to_json()
        members["index"][track.name] = {
            "title": track.title,
            "category": track.category,
            "length_m": round(track.length_m, 2),
            "width_m": round(float(track.segments["width_m"][0]), 2),
        }
        print(track.name)
    with replacing(stock.TRACKS_FILE) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, member in members.items():
            # A bare ZipInfo has a fixed date, so the same TORCS gives the same bytes.
            entry = zipfile.ZipInfo(f"{name}.json")
            archive.writestr(entry, json.dumps(member), zipfile.ZIP_DEFLATED)


def main() -> None:
    folders = sorted(find_torcs().data.glob("tracks/*/*"))
    files = [str(folder / f"{folder.name}.xml") for folder in folders]
    measure_cars(files[0])
    measure_tracks(files)


if __name__ == "__main__":
    main()
