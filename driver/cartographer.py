"""Working out the track and the car of a race from its ticks, and going on checking."""

from collections.abc import Callable, Sequence

import numpy as np

from .atlas import known_maps, save_survey
from .compiled import compiled
from .errors import GhostlapError
from .recognition import Fit, check_maps, recognise_car
from .records import Floats, Table
from .sight import SURVEY_ANGLES_DEG, Sight, look
from .stock import DEFAULT_CAR, car_name, stock_car, stock_cars
from .survey import MOST_SEGMENTS, SEGMENT_M, Stretch, Surveyor, survey
from .survey_map import coverage, surveyed_track
from .ticks import Tick
from .track import LONGEST_TRACK_M, SHORTEST_TRACK_M, SURVEYED, Track

_SETTLING_TICKS = 20  # for noise to even out
_LONGEST_GRID_M = 450.0
_HILLS_STEP_M, _HILLS_SEEN_M = 10.0, 100.0  # maps that differ only in their ground are compared so
_ENOUGH_TRACTION = 500.0
_FRICTION_TOLERANCE = 0.05
_ENOUGH_COVERAGE = 0.95


@compiled
def _observe(
    ticks: Table,
    sights: Table,
    cars: Table,
    surveyors: Table,
    stretches: Table,
    segments: Table,
    fits: Table,
) -> bool:
    """Returns whether there is something to decide."""
    tick: Tick = ticks[0]
    surveyor: Surveyor = surveyors[0]
    look(tick, sights[0])
    further = surveyor.raced_m // _HILLS_STEP_M < tick.raced_m // _HILLS_STEP_M
    seen_hills = further and tick.raced_m < _HILLS_SEEN_M
    crossed = survey(tick, sights[0], cars[0], surveyor, stretches)
    height_m = surveyor.climbed_m - tick.ride_height_m
    rejected = check_maps(tick, sights[0], surveyor.length_m, height_m, segments, fits)
    settled = surveyor.ticks >= _SETTLING_TICKS
    return surveyor.ticks == _SETTLING_TICKS or (settled and (crossed or rejected or seen_hills))


class Cartographer:
    """Show it each answered tick, from a client that uses SURVEY_ANGLES_DEG.

    `track` is the map that fits, or None. A given `track` is believed until it stops fitting; a
    given `car` is believed. `say` is told of each finding. A survey is kept under `survey_name`.
    """

    def __init__(
        self,
        track: Track | None = None,
        car: str | None = None,
        survey_name: str = "",
        say: Callable[[str], None] = lambda finding: None,
    ) -> None:
        self.track = track
        self.car, self.car_is_doubtful = car_name(car or DEFAULT_CAR), False
        self._survey_name, self._say = survey_name, say
        maps, problems = known_maps()
        for problem in problems:
            say(f"Ignoring a survey: {problem}.")
        self._set_maps(maps if track is None else [track, *maps])
        self._car_is_open = car is None
        self.restart()
        _observe(Tick.table(), *self._tables())  # compiles now, not in the race
        stock_cars()
        self.restart()

    def restart(self) -> None:
        """A new race begins, most likely on the same track."""
        self.sight: Table = Sight.table(beam_angles_rad=np.radians(SURVEY_ANGLES_DEG))
        self._cars = stock_car(self.car)
        self._surveyor, self._stretches = Surveyor.table(), Stretch.table(MOST_SEGMENTS)
        self._fits = self._fresh_fits.copy()
        self._undecided = True

    def observe(self, tick: Table) -> bool:
        """Take in a table of one Tick; return whether `track` or `car` has changed."""
        track, car = self.track, (self.car, self.car_is_doubtful)
        if self._car_is_open:
            self.car, certain = recognise_car(tick[0])
            self._car_is_open, self.car_is_doubtful = False, not certain
            self._cars = stock_car(self.car)
            unknown = f"The car is not recognised; taking it for a {self.car}, with care."
            self._say(f"Recognised the car: {self.car}." if certain else unknown)
        if _observe(tick, *self._tables()):
            self._decide(float(tick[0]["distance_m"]))
        return self.track is not track or (self.car, self.car_is_doubtful) != car

    def best_track(self) -> Track:
        """`track`, or else as much of a survey as there is."""
        if self.track is not None:
            return self.track
        surveyor = self._surveyor[0]
        length_m = surveyor["length_m"] or surveyor["distance_m"] + SEGMENT_M
        length_m = float(np.clip(length_m, 2 * SHORTEST_TRACK_M, LONGEST_TRACK_M - SEGMENT_M))
        name = self._survey_name or f"survey-{length_m:.0f}m"
        return surveyed_track(name, self._stretches, length_m, self.sight[0]["half_width_m"])

    def _tables(self) -> tuple[Table, Table, Table, Table, Table, Table]:
        return self.sight, self._cars, self._surveyor, self._stretches, self._segments, self._fits

    def _set_maps(self, maps: Sequence[Track]) -> None:
        self._maps = list(maps)
        self._segments = np.concatenate(
            [one.segments for one in maps], dtype=maps[0].segments.dtype
        )
        counts = [len(one.segments) for one in maps]
        self._fresh_fits = Fit.table(
            len(maps),
            first_segment=np.cumsum(counts) - counts,
            segment_count=counts,
            length_m=[one.length_m for one in maps],
            surveyed=[one.category == SURVEYED for one in maps],
        )

    def _friction_misfits(self, distance_m: float) -> Floats:
        """Some stock tracks are one layout, once in asphalt and once in dirt."""
        surveyor, misfits = self._surveyor[0], np.zeros(len(self._maps))
        if (
            surveyor["traction_weight"] > _ENOUGH_TRACTION
            and surveyor["raced_m"] < _HILLS_SEEN_M + 10
        ):
            felt = surveyor["traction"] / surveyor["traction_weight"]
            for index in np.flatnonzero(~self._fits["rejected"]):
                one = self._maps[index]
                friction = one.segments["friction"][one.index_at(np.array(distance_m))]
                misfits[index] = (np.log(max(felt, 0.1) / friction) / _FRICTION_TOLERANCE) ** 2
        return misfits

    def _best_fit(self, distance_m: float) -> Track | None:
        fits, length_m = self._fits, self._surveyor[0]["length_m"]
        # Until the line shows the length, the best guess is the map whose grid this would be.
        to_line_m = np.zeros(len(fits)) if length_m else (fits["length_m"] - distance_m).round()
        others = np.array([one is not self.track for one in self._maps])
        ground = fits["climb_error_m2"] + self._friction_misfits(distance_m)
        order = np.lexsort(
            (ground * np.where(others, 2, 1) + others, to_line_m * others, fits["surveyed"])
        )
        plausible = ~fits["rejected"] & ((to_line_m < _LONGEST_GRID_M) | ~others)
        return next((self._maps[index] for index in order if plausible[index]), None)

    def _decide(self, distance_m: float) -> None:
        before, self.track = self.track, self._best_fit(distance_m)
        if before is not None and self.track != before:
            self._say(f"The map of {before.name} does not fit this track; dropped it.")
        if self.track is not None and self.track != before:
            self._say(f"Recognised the track: {self.track.name}.")
        if self.track is None:
            if before is not None or self._undecided:
                self._say("The track is unknown; driving by the beams, and surveying it.")
            self._finish_survey()
        self._undecided = False

    def _finish_survey(self) -> None:
        length_m = self._surveyor[0]["length_m"]
        if not length_m or coverage(self._stretches, length_m) < _ENOUGH_COVERAGE:
            return
        self.track, fits = self.best_track(), self._fits
        self._set_maps([self.track, *self._maps])
        self._fits = np.concatenate([self._fresh_fits[:1], fits], dtype=fits.dtype)
        self._fits["first_segment"] = self._fresh_fits["first_segment"]
        try:
            self._say(f"Surveyed {self.track.name}, and kept it in {save_survey(self.track)}.")
        except GhostlapError as error:
            self._say(f"Surveyed {self.track.name}, but {error}.")
