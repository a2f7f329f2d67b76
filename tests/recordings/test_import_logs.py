"""Logs are written here from a robot's race, so the right laps are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ghostlap.driver.errors import GhostlapError
from ghostlap.recordings import log
from ghostlap.recordings.folder import catalogue, load_laps, set_excluded
from ghostlap.recordings.importing import ImportOptions, import_logs

TRACK = "g-track-1"
FIELDS = {
    "curLapTime": ("lap_time_s", 1),
    "lastLapTime": ("last_lap_time_s", 1),
    "distFromStart": ("distance_m", 1),
    "distRaced": ("raced_m", 1),
    "speedX": ("speed_mps", 3.6),
    "speedY": ("lateral_speed_mps", 3.6),
    "trackPos": ("track_position", 1),
    "angle": ("angle_rad", 1),
}
CLOCKS = ("curLapTime", "lastLapTime")


@pytest.fixture(scope="module")
def driven(teacher_laps):
    return teacher_laps(TRACK)


@pytest.fixture(scope="module")
def race(driven):
    """Two whole laps and part of a third."""
    return np.concatenate([driven[0].ticks, driven[1].ticks, driven[2].ticks[:500]])


@pytest.fixture
def imported(tmp_path):
    def run(text, **options):
        path = tmp_path / "log.csv"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return import_logs([path], tmp_path / "laps", ImportOptions(**options))

    return run


def cells_of(ticks, without=(), **scales):
    return {
        name: [f"{value:.6g}" for value in ticks[field] * scales.get(name, scale)]
        for name, (field, scale) in FIELDS.items()
        if name not in without
    }


def as_csv(cells):
    rows = [cells, *zip(*cells.values(), strict=True)]
    return "".join(",".join(row) + "\n" for row in rows)


def as_groups(cells):
    rows = zip(*cells.values(), strict=True)
    return "".join("".join(map("({} {})".format, cells, row)) + "\n" for row in rows)


def csv_of(ticks, without=(), **scales):
    return as_csv(cells_of(ticks, without, **scales))


def completeness(result):
    return [lap.result.complete for lap in result.laps]


def assert_times(result, driven, within_s):
    assert completeness(result) == [True, True, False]
    times_s = [lap.result.time_s for lap in result.laps[:2]]
    assert times_s == pytest.approx([lap.result.time_s for lap in driven[:2]], abs=within_s)


def test_a_log_gives_the_laps_that_were_driven(imported, race, driven, tmp_path):
    result = imported(csv_of(race), car="CAR1-TRB1", driver="inferno")
    assert_times(result, driven, 1e-4)
    assert result.notes == []
    lap = load_laps(tmp_path / "laps")[1]
    assert (lap.track, lap.car, lap.driver) == (driven[1].track, "car1-trb1", "inferno")
    assert not lap.time_estimated
    assert lap.ticks["speed_mps"] == pytest.approx(driven[1].ticks["speed_mps"], rel=1e-5)
    assert np.isnan(lap.ticks["fuel_l"]).all()


def header_and_rows(text):
    header, rows = text.split("\n", 1)
    return header + "\n", rows


LAYOUTS = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "aligned with spaces": lambda text: text.replace(",", "   "),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "a byte-order mark": lambda text: "\ufeff" + text,
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "doubled line ends": lambda text: text.replace("\n", "\r\r\n"),
    "blank rows": lambda text: text.replace("\n", "\n\n,,,,,,,\n"),
    "a title": lambda text: "Speed and angle, second try\n\n" + text,
    "a repeated header": lambda text: text.replace("\n", "\n" + header_and_rows(text)[0]),
    "a cut-off last row": lambda text: text + "10.5,39.1,5",
    "no last line end": str.rstrip,
    "trailing commas": lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1),
    "quoted cells": lambda text: '"' + text.replace(",", '","').replace("\n", '"\n"')[:-1],
    "bracketed cells": lambda text: "[" + text.replace(",", "],[").replace("\n", "]\n[")[:-1],
    "capitals": str.upper,
    "groups": None,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("block_bytes", [log.BLOCK_BYTES, 20_000])
def test_every_layout_gives_the_same_laps(imported, race, layout, block_bytes, monkeypatch):
    clean = imported(csv_of(race))
    monkeypatch.setattr(log, "BLOCK_BYTES", block_bytes)
    change = LAYOUTS[layout]
    other = imported(change(csv_of(race)) if change else as_groups(cells_of(race)))
    assert [(lap.id, lap.result) for lap in other.laps] == [
        (lap.id, lap.result) for lap in clean.laps
    ]
    assert other.added == 0


@pytest.mark.parametrize(
    "names",
    [
        ("Distance From Start Line", "Speed X (km/h)", "Track Position"),
        ("dist_from_start_m", "speed_kmh", "TRACK_POS"),
        ("s_distFromStart", "sensor.speedX", "car_trackPos"),
        ("distance", "velocityX", "lateral position"),
    ],
)
def test_names_match_whatever_their_spelling(imported, race, driven, names):
    text = csv_of(race)
    for usual, name in zip(("distFromStart", "speedX", "trackPos"), names, strict=True):
        text = text.replace(usual, name)
    assert_times(imported(text), driven, 1e-4)


def test_other_names_are_asked_for_and_can_be_mapped(imported, race, driven):
    text = csv_of(race).replace("speedX", "Tempo")
    with pytest.raises(GhostlapError, match="--column speedX=NAME"):
        imported(text)
    with pytest.raises(GhostlapError, match="did you mean 'Tempo'"):
        imported(text, columns={"speedX": "Tempi"})
    assert_times(imported(text, columns={"speedX": "tempo"}), driven, 1e-4)


@pytest.mark.parametrize("shape", ["numbered", "one name", "list"])
def test_beams_and_both_gears_are_kept(imported, race, tmp_path, shape):
    beams = [str(beam) for beam in range(1, 20)]
    names, cells = {
        "numbered": (",".join(f"track{beam}" for beam in beams[::-1]), ",".join(beams[::-1])),
        "one name": ("track", ",".join(beams)),
        "list": ("track", f'"[{", ".join(beams)}]"'),
    }[shape]
    header, rows = header_and_rows(csv_of(race))
    imported(f"{header[:-1]},SensorGear,{names},gear\n" + rows.replace("\n", f",2,{cells},3\n"))
    tick = load_laps(tmp_path / "laps")[0].ticks[0]
    assert tick["beams_m"].tolist() == list(range(1, 20))
    assert (tick["gear"], tick["gear_request"]) == (2, 3)


def test_without_a_clock_times_are_estimated_from_distance_and_speed(imported, race, driven):
    result = imported(csv_of(race, CLOCKS))
    assert_times(result, driven, 0.1)
    assert all(lap.time_estimated for lap in result.laps)


def test_the_lap_clock_alone_gives_lap_times(imported, race, driven):
    assert_times(imported(csv_of(race, ["lastLapTime"])), driven, 0.003)


@pytest.mark.parametrize("without", [[], ["distFromStart"]])
def test_logged_lap_times_outrank_estimates(imported, race, driven, without):
    assert_times(imported(csv_of(race, ["curLapTime", *without]), track=TRACK), driven, 1e-4)


def test_a_clock_that_runs_on_is_cut_at_the_line(imported, race, driven):
    race = race.copy()
    race["lap_time_s"][len(driven[0].ticks) :] += driven[0].result.time_s
    race["lap_time_s"][-500:] += driven[1].result.time_s
    assert_times(imported(csv_of(race, ["lastLapTime"])), driven, 0.1)


def test_a_lap_clock_that_restarts_just_below_zero_is_no_countdown(imported, race, driven):
    race = race.copy()
    race["lap_time_s"][len(driven[0].ticks)] = -6e-6
    assert_times(imported(csv_of(race)), driven, 1e-4)


def test_skipped_ticks_need_a_clock_a_timestamp_or_an_option(imported, race, driven):
    assert_times(imported(csv_of(race[::5])), driven, 1e-4)
    cells = cells_of(race[::5], CLOCKS)
    with pytest.raises(GhostlapError, match=r"--row-ms 10\d"):
        imported(as_csv(cells))
    assert_times(imported(as_csv(cells), row_s=0.1), driven, 0.2)
    cells["timestamp"] = [str(1_700_000_000_000 + 105 * row) for row in range(len(race[::5]))]
    assert_times(imported(as_csv(cells)), driven, 0.2)


@pytest.mark.parametrize("without", [(), CLOCKS])
def test_the_distance_raced_is_enough_given_the_track(imported, race, driven, without):
    text = csv_of(race, ["distFromStart", *without])
    with pytest.raises(GhostlapError, match="give --track"):
        imported(text)
    for wrong in ("corkscrew", "a-speedway"):
        with pytest.raises(GhostlapError, match="correct --track"):
            imported(text, track=wrong)
    result = imported(text, track=TRACK)
    assert_times(result, driven, 0.1)
    assert "25.0 m before the line" in result.notes[0]


def test_a_grid_that_cannot_be_found_is_asked_for(imported, race, driven):
    text = csv_of(race, ["distFromStart", "angle", *CLOCKS])
    with pytest.raises(GhostlapError, match="--grid"):
        imported(text, track=TRACK)
    assert_times(imported(text, track=TRACK, grid_m=25), driven, 0.5)


@pytest.mark.parametrize("without", [(), CLOCKS, (*CLOCKS, "distRaced")])
class TestBrokenRuns:
    def test_a_lap_joined_part_way_is_not_complete(self, imported, race, without):
        assert completeness(imported(csv_of(race[700:], without))) == [False, True, False]

    def test_a_lap_joined_at_the_line_is_complete(self, imported, race, driven, without):
        flying = race[len(driven[0].ticks) :]
        assert completeness(imported(csv_of(flying, without))) == [True, False]

    def test_a_lap_with_a_gap_is_not_complete(self, imported, race, without):
        holed = np.delete(race, slice(900, 1200))
        assert completeness(imported(csv_of(holed, without))) == [False, False, True, False]

    def test_a_restart_just_before_the_line_ends_no_lap(self, imported, race, driven, without):
        restarted = np.concatenate([driven[0].ticks[:-3], race])
        assert completeness(imported(csv_of(restarted, without))) == [False, True, True, False]

    def test_a_repeated_race_adds_its_own_laps(self, imported, race, without):
        result = imported(csv_of(np.concatenate([race, race]), without))
        assert completeness(result) == [True, True, False] * 2
        assert result.added == 6


def test_a_wrong_track_is_refused_with_the_right_one(imported, race, driven):
    with pytest.raises(GhostlapError, match=f"2058 m long, but forza .* --track {TRACK}"):
        imported(csv_of(race), track="forza")
    with pytest.raises(GhostlapError, match=f"bends are those of {TRACK}, not forza"):
        imported(csv_of(driven[1].ticks[50:-50]), track="forza")


def test_a_track_that_cannot_be_told_is_asked_for(imported, driven, teacher_laps):
    with pytest.raises(GhostlapError, match=r"never crosses .* give --track"):
        imported(csv_of(driven[1].ticks[50:-50]))
    with pytest.raises(GhostlapError, match="--track dirt-1 or --track dirt-5"):
        imported(csv_of(teacher_laps("dirt-1")[0].ticks))


def test_a_log_of_two_tracks_is_refused(imported, race, teacher_laps):
    with pytest.raises(GhostlapError, match="several tracks"):
        imported(csv_of(np.concatenate([race, teacher_laps("dirt-1")[0].ticks])))


@pytest.mark.parametrize("without", [(), CLOCKS])
@pytest.mark.parametrize(("unit", "per_mps"), [("m/s", 1), ("mph", 2.23694)])
def test_speeds_in_other_units_must_be_declared(imported, race, driven, without, unit, per_mps):
    text = csv_of(race, without, speedX=per_mps, speedY=per_mps)
    with pytest.raises(GhostlapError, match=f"--speed-unit {unit}"):
        imported(text)
    assert_times(imported(text, speed_unit=unit), driven, 0.1)
    assert_times(imported(text.replace("speedX", f"speedX ({unit})")), driven, 0.5)


def emptied(text, name):
    header, rows = header_and_rows(text)
    return f"{name},{header}" + "[]," + rows.replace("\n", "\n[],")[:-3]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda race: "", "empty"),
        (lambda race: csv_of(race[:0]), "no rows"),
        (lambda race: header_and_rows(csv_of(race))[1], "no header"),
        (lambda race: csv_of(race, ["distFromStart", "distRaced"]), "no distance"),
        (lambda race: emptied(csv_of(race, ["trackPos"]), "trackPos"), "trackPos.* empty"),
        (lambda race: csv_of(race).replace(",angle", ""), "7 names but its rows have 8"),
        (lambda race: csv_of(race).replace("speedY", "speed_x"), "both 'speedX' and 'speed_x'"),
        (lambda race: csv_of(race).replace(",2032.56,", ',"2,032.56",'), "holds '2,032.56'"),
        (lambda race: csv_of(race).replace(",2032.56,", ",(2032.56),"), r"holds '\(2032"),
        (lambda race: csv_of(race).replace(",2032.56,", ',"2032.56,', 1), "not closed"),
        (lambda race: csv_of(race, angle=57.3), "not in radians"),
        (lambda race: csv_of(race, speedX=3.6 / 300), "not rescaled"),
        (lambda race: csv_of(race, curLapTime=1000), "disagree"),
        (lambda race: csv_of(race[::-1]), "order"),
        (lambda race: csv_of(np.random.default_rng(0).permutation(race)), "order|several"),
    ],
)
def test_a_bad_log_is_refused_with_its_cause(imported, race, tmp_path, make, cause):
    with pytest.raises(GhostlapError, match=f"log.csv: .*({cause})"):
        imported(make(race), track=TRACK)
    assert not (tmp_path / "laps").exists()


def test_skipped_rows_and_cells_are_reported(imported, race, driven):
    cells = cells_of(race)
    cells["speedX"][400], cells["angle"][500], cells["angle"][600] = "", "lost", "1,2"
    result = imported(as_csv(cells))
    assert_times(result, driven, 1e-4)
    assert [note.removeprefix("log.csv: ") for note in result.notes] == [
        "rows skipped for want of a distance, speed or position: 1",
        "rows skipped for not having 8 values: 1",
        "cells of 'angle' such as 'lost' could not be read, and are unknown",
    ]


def test_one_bad_file_stops_them_all(race, tmp_path):
    (tmp_path / "good.csv").write_text(csv_of(race))
    with pytest.raises(GhostlapError, match=r"cannot read .*absent\.csv"):
        import_logs([tmp_path / "good.csv", tmp_path / "absent.csv"], tmp_path / "laps")
    assert not (tmp_path / "laps").exists()


def test_a_log_past_the_limits_is_refused(imported, race, tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as stream:
        stream.truncate(log.MOST_BYTES + 1)
    with pytest.raises(GhostlapError, match="over 1 GB"):
        import_logs([tmp_path / "huge.csv"], tmp_path / "laps")
    monkeypatch.setattr(log, "MOST_ROWS", 1000)
    with pytest.raises(GhostlapError, match="over 1,000 rows"):
        imported(csv_of(race))


def test_importing_again_does_not_bring_back_an_excluded_lap(imported, race, tmp_path):
    imported(csv_of(race))
    set_excluded(catalogue(tmp_path / "laps"), exclude=["unfinished"])
    again = imported(csv_of(race))
    assert (again.added, [lap.excluded for lap in again.laps]) == (0, [False, False, True])
    assert len(load_laps(tmp_path / "laps")) == 2


@settings(max_examples=150)
@given(
    groups=st.booleans(),
    rows=st.integers(0, 160),
    without=st.sets(st.sampled_from(list(FIELDS)), max_size=3),
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.binary(max_size=4) | st.sampled_from([b'"', b"\n", b"9e9"])),
        max_size=4,
    ),
)
def test_a_damaged_log_gives_sound_laps_or_a_refusal(
    race, tmp_path_factory, groups, rows, without, edits
):
    text = (as_groups if groups else as_csv)(cells_of(race[100 : 100 + rows], without)).encode()
    for share, noise in edits:
        text = text[: int(share * len(text))] + noise + text[int(share * len(text)) :]
    folder = tmp_path_factory.mktemp("damaged")
    (folder / "log").write_bytes(text)
    try:
        result = import_logs([folder / "log"], folder, ImportOptions(TRACK, grid_m=25))
    except GhostlapError:
        assert load_laps(folder) == []
    else:
        assert [lap.result for lap in load_laps(folder)] == [lap.result for lap in result.laps]
        assert not any(completeness(result))
