"""TORCS's race engine, set up for one race that can be started any number of times.

An Engine exists only inside a worker process; `Simulator` is the way to it.
"""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..driver.errors import GhostlapError
from ..driver.records import Table
from ..driver.ticks import BEAM_ANGLES_DEG
from . import layout, workspace
from .installation import wrong_layout
from .layout import RaceEngine, Situation, TorcsCar, TorcsSegment, TorcsTrack
from .library import Library, address_of
from .measure import measure_car, measure_track, segment_addresses
from .race import Entrant
from .sensors import seed_noise
from .stepping import Seat, Session, advance
from .window import Window, WindowSetup

# ReUpdate steps until 2 s have passed on a clock that runs this much faster: after one step.
_SINGLE_STEP_MULTIPLIER = 2000.0
_DROP_HEIGHT_M = 0.2
_Configure = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)


class Place(NamedTuple):
    """Somewhere to start from, instead of the grid."""

    distance_m: float
    offset_m: float = 0.0  # left of the centre line
    heading_rad: float = 0.0  # left of the road's direction


@dataclass(frozen=True)
class Setup:
    """A race with every name looked up. Our seats, or the teacher, are last on the grid."""

    track_name: str
    track_category: str
    grid: Sequence[Entrant]
    seats: int
    laps: int


class Engine:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.sessions: Table = Session.table()
        self.seats: Table = Seat.table(0)
        self.window: Window | None = None
        self._running = False
        self._library = library = Library()
        library["SetLocalDir"](workspace.SETTINGS.encode())
        library["SetLibDir"](workspace.LIBRARIES.encode())
        library["SetDataDir"](b"./")
        self._address = library.allocate(RaceEngine.dtype.itemsize)
        self._race_engine = RaceEngine.at(self._address)
        self._load_track()
        self._torcs_track = TorcsTrack.at(self._race_engine.track)
        try:
            self.track = measure_track(self._torcs_track, setup.track_name, setup.track_category)
        except ValueError as error:
            raise GhostlapError(
                f"TORCS found no circuit in {setup.track_name}: {error}; check the track's XML"
            ) from None
        self._places: dict[int, Place] = {}
        self._placer = library.callback(_Configure, self._configure_car)
        self._torcs_configure = 0
        self._fuel_l: float | None = None
        library.on_new_car = self._prepare_car

    def _load_track(self) -> None:
        library, race_engine = self._library, self._race_engine
        ctypes.c_int64.from_address(library.variable("ReInfo")).value = self._address
        race_engine.situation = library.allocate(Situation.dtype.itemsize)
        race_engine.modules = library.variable("ReRaceModList")
        race_engine.display_mode = layout.CONSOLE_DISPLAY
        race_engine.engine_parameters = library.read_parameters("config/raceengine.xml")
        race_engine.race_parameters = library.read_parameters(workspace.RACE_FILE)
        race_engine.file_name = race_engine.race_name = library.text(workspace.RACE_NAME)
        library.start_module(
            f"{workspace.LIBRARIES}modules/track/track.so",
            self._address + layout.TRACK_INTERFACE_OFFSET,
        )
        library["ReInitResults"]()
        library["ReRaceEventInit"]()

    def start(
        self,
        *,
        places: Sequence[Place] = (),
        noisy: bool = False,
        seed: int = 0,
        patient: bool = False,
        fuel_l: float | None = None,
    ) -> None:
        """Start the race afresh, and run it up to its first tick.

        `places` moves the first seats off the grid. `seed` is for the noise. A `patient` race
        never puts a car out for being slow. `fuel_l` is the seats' load, instead of the stock one.
        """
        self._stop()
        first_seat = len(self.setup.grid) - self.setup.seats
        self._places = dict(enumerate(places, first_seat))
        self._fuel_l = fuel_l
        self._library["RePreRace"]()
        self._library["ReRaceStart"]()
        self._running = True
        self._race_engine.time_multiplier = _SINGLE_STEP_MULTIPLIER
        self._check_layout()
        self.sessions = Session.table(
            race_engine=self._address,
            update=address_of(self._library["ReUpdate"]),
            ground_height=address_of(self._library["RtTrackHeightL"]),
            track_length_m=self._torcs_track.length_m,
            noisy=noisy,
        )
        self.seats = Seat.table(
            self.setup.seats,
            car=self._car_addresses()[first_seat:],
            beam_angles_rad=np.radians(BEAM_ANGLES_DEG),
        )
        if patient:
            for address in self.seats["car"]:
                TorcsCar.at(address).driver_type = layout.HUMAN_DRIVER
        if noisy:
            seed_noise(seed)
        advance(self.sessions, self.seats)
        if self.window is not None:
            self.window.load_cars()

    def open_window(self, setup: WindowSetup) -> None:
        """Show the race that has started, and all later ones, from behind the first seat."""
        car = TorcsCar.at(self.seats[0]["car"])
        self.window = Window(self._library, self._race_engine, car, setup)

    def measure_car(self) -> Table:
        """The facts of the first seat's car, once the race has started."""
        return measure_car(self._library, TorcsCar.at(self.seats[0]["car"]))

    def _stop(self) -> None:
        if self.window is not None:
            self.window.unload_cars()
        if self._running:
            ctypes.CFUNCTYPE(None)(int(self._race_engine.shut_down_physics))()
            self._library["ReRaceCleanDrivers"]()
            workspace.forget_learning(Path.cwd())
            self._running = False

    def _car_addresses(self) -> list[int]:
        first = int(self._race_engine.cars)
        return [first + index * layout.CAR_SIZE for index in range(len(self.setup.grid))]

    def _check_layout(self) -> None:
        """Compare fields from all over the structures with what they must hold by now."""
        situation = Situation.at(self._race_engine.situation)
        if (situation.laps, situation.time_s) != (self.setup.laps, -2.0):
            raise wrong_layout("its race state differs")
        if situation.car_count != len(self.setup.grid):
            raise GhostlapError("TORCS could not load every car; reinstall the torcs-data package")
        our_robots = list(self._library.robots)
        for entrant, address in zip(self.setup.grid, self._car_addresses(), strict=True):
            car = TorcsCar.at(address)
            if not (
                car.model.split(b"\0")[0] == entrant.car.encode()
                and car.robot_name.split(b"\0")[0] == entrant.robot.encode()
                and 0 < car.fuel_l <= car.tank_l
                and (car.steer, car.accel, car.brake, car.clutch) == (0, 0, 1, 0)
                and (entrant.robot != workspace.SEAT_MODULE or car.robot in our_robots)
            ):
                raise wrong_layout("its cars differ")

    def _prepare_car(self, parameters: int) -> None:
        if self._fuel_l is not None:
            self._library["GfParmSetNum"](parameters, b"Car", b"initial fuel", None, self._fuel_l)
        # The physics reads a car's position only once, in the function replaced here.
        if self._places and self._race_engine.configure_car != self._placer:
            self._torcs_configure = int(self._race_engine.configure_car)
            self._race_engine.configure_car = self._placer

    def _configure_car(self, address: int, race_engine: int) -> None:
        place = self._places.get(self._car_addresses().index(address))
        if place is not None:
            self._put(address, place)
        _Configure(self._torcs_configure)(address, race_engine)

    def _put(self, address: int, place: Place) -> None:
        distance_m = place.distance_m % self.track.length_m
        index = int(self.track.index_at(np.array(distance_m)))
        shape = self.track.segments[index]
        along_m = distance_m - shape["start_m"]
        turned_rad = along_m * shape["curvature_per_m"]
        car = TorcsCar.at(address)
        car.segment = segment_addresses(self._torcs_track)[index]
        car.into_segment = abs(turned_rad) if shape["curvature_per_m"] else along_m
        car.to_right_edge_m = place.offset_m + shape["width_m"] / 2
        car.yaw_rad = TorcsSegment.at(car.segment).heading_rad + turned_rad + place.heading_rad
        x_m, y_m = ctypes.c_float(), ctypes.c_float()
        track_place = address + layout.TRACK_PLACE_OFFSET
        self._library["RtTrackLocal2Global"](track_place, ctypes.byref(x_m), ctypes.byref(y_m), 0)
        car.x_m, car.y_m = x_m.value, y_m.value
        car.z_m = self._library["RtTrackHeightL"](track_place) + _DROP_HEIGHT_M
