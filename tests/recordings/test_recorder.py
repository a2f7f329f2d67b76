"""`ghostlap record` with a simulated wheel, in real TORCS over UDP."""

import json
import os
import signal

import numpy as np
import pytest
import simulated_wheel as simulated
from command_line import complaint_of
from conversation import serving
from desktop import Terminal, wait_for
from simulated_wheel import WHEEL, follow_the_road, read_until, recording, wheel_axes

from ghostlap.driver.lookahead import Lookahead
from ghostlap.preprocessing.examples import examples_from
from ghostlap.recordings.folder import catalogue, lap_files, load_laps
from ghostlap.simulator.race import Race

RACE = Race("e-track-5", laps=5)


@pytest.fixture(scope="module")
def config_folder(tmp_path_factory):
    """It holds what the wizard learnt of the wheel."""
    folder = tmp_path_factory.mktemp("config")
    with simulated.rig(folder) as rig:
        simulated.calibrate_wheel(rig, rig.plug(WHEEL), options=["--pedal-dead-zone", 0])
    return folder


@pytest.fixture
def rig(config_folder):
    with simulated.rig(config_folder) as rig:
        yield rig


def drive(wheel, relay, until):
    """The inputs given on each tick."""
    given = []
    while not until(relay.state):
        given.append(follow_the_road(relay.state))
        wheel.move(wheel_axes(*given[-1]))
        relay.tick()
    return given


def test_a_calibrated_wheel_drives_and_a_kill_in_lap_3_leaves_two_whole_laps(rig, tmp_path):
    wheel = rig.plug(WHEEL)
    with serving(RACE) as server, recording(rig, server, tmp_path) as (recorder, relay):
        length_m = server.simulator.track.length_m
        given = drive(wheel, relay, lambda state: state["distRaced"][0] > 2.1 * length_m)
        read_until(recorder.stderr, "Saved lap 2")
        recorder.kill()
        recorder.wait()

    laps = load_laps(tmp_path)
    assert len(list(tmp_path.iterdir())) == 2
    assert [(lap.result.number, lap.result.clean) for lap in laps] == [(1, True), (2, True)]
    assert laps[1].result.time_s == relay.state["lastLapTime"][0]
    ticks = np.concatenate([lap.ticks for lap in laps])
    recorded = np.column_stack([ticks["steer"], ticks["accel"], ticks["brake"]])
    np.testing.assert_allclose(recorded, given[: len(ticks)], atol=0.5 / 255 + 1e-6)
    assert ticks["gear"].max() > 1
    # A flying lap enters every segment, once and in order.
    track = laps[1].track
    examples = examples_from(laps[1:], Lookahead())
    assert track.index_at(examples.distance_m).tolist() == list(range(len(track.segments)))


def test_mishaps_with_the_wheel_never_run_the_car_away_and_ctrl_c_saves(rig, tmp_path):
    wheel = rig.plug(WHEEL)
    with serving(RACE) as server, recording(rig, server, tmp_path, "--json") as (recorder, relay):
        # Pedals that have not reported read 0, which is their floor.
        assert [relay.tick()[name] for name in ("accel", "brake", "steer")] == [0, 0, 0]
        drive(wheel, relay, lambda state: state["speedX"][0] > 50)

        # After an overflow, the torn frame is dropped, and the lost release of a pedal is found.
        torn = [simulated.DROPPED, (simulated.EV_ABS, simulated.Z, 0), simulated.REPORT]
        wheel.emit(torn, [(simulated.EV_ABS, simulated.Z, 255)])
        assert relay.tick()["accel"] == 0

        wheel.move(wheel_axes(accel=1))
        assert relay.tick()["accel"] == 1
        wheel.unplug()
        braking = relay.tick()
        assert (braking["accel"], braking["brake"] > 0.5) == (0, True)
        for _ in range(150):
            relay.tick()
        assert abs(relay.state["speedX"][0]) < 1
        read_until(recorder.stderr, "unplugged")

        wheel = rig.plug(WHEEL)
        wait_for(lambda: relay.tick()["brake"] == 0)
        assert relay.actions[-1]["accel"] == 0
        assert wait_for(wheel.written) == [[0x15, 0x61, round(0.3 * 0xFFFF)]]  # the spring, again
        drive(wheel, relay, lambda state: state["speedX"][0] > 30)

        recorder.send_signal(signal.SIGINT)
        output, errors = recorder.communicate()
    assert (recorder.returncode, "Traceback" in errors) == (0, False)
    assert [lap["complete"] for lap in json.loads(output)] == [False]
    (lap,) = load_laps(tmp_path)
    assert len(lap.ticks) == len(relay.actions)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP], ids=["ctrl-c", "hang-up"])
def test_a_stop_saves_every_tick_however_far_saving_has_fallen_behind(stop, rig, tmp_path):
    wheel = rig.plug(WHEEL)
    with (
        serving(RACE) as server,
        recording(rig, server, tmp_path, start_new_session=True) as (recorder, relay),
    ):
        drive(wheel, relay, lambda state: state["speedX"][0] > 30)
        recorder.send_signal(signal.SIGSTOP)  # as a stalled disk would hold it up
        drive(wheel, relay, lambda state: state["distRaced"][0] > 500)
        os.killpg(recorder.pid, stop)  # as a terminal sends it
        recorder.send_signal(signal.SIGCONT)
        assert recorder.wait() == 0
    (lap,) = load_laps(tmp_path)
    assert len(lap.ticks) == len(relay.actions)


def test_buttons_shift_reverse_discard_and_restart_and_a_dead_server_saves(rig, tmp_path):
    wheel = rig.plug(WHEEL)

    def press(button):
        wheel.click(button)
        return relay.tick()

    with (
        serving(RACE) as server,
        recording(rig, server, tmp_path, "--wait", 3) as (recorder, relay),
    ):
        relay.tick()
        assert press(simulated.REVERSE)["gear"] == -1
        wheel.move(wheel_axes(accel=0.5))
        while relay.state["speedX"][0] > -5:
            relay.tick()
        assert press(simulated.REVERSE)["gear"] == 1
        gears = [press(button)["gear"] for button in (simulated.UP, simulated.UP, simulated.DOWN)]
        assert (gears, relay.tick()["gear"]) == ([2, 3, 2], 2)
        press(simulated.DISCARD)
        assert press(simulated.RESTART)["meta"] == 1

        relay.greet()
        drive(wheel, relay, lambda state: state["speedX"][0] > 30)
        server.close()
        _, errors = recorder.communicate()
    assert recorder.returncode == 1
    assert "has been silent" in errors
    assert [lap.excluded for lap in catalogue(tmp_path).values()] == [True, False]


def test_a_wreck_is_saved_and_the_race_restarts(rig, tmp_path):
    wheel = rig.plug(WHEEL)
    race = Race("michigan", laps=50)
    with serving(race) as server, recording(rig, server, tmp_path) as (_, relay):
        while relay.state:
            steer = follow_the_road(relay.state)[0] / 4
            wheel.move(wheel_axes(-0.3 if relay.state["speedX"][0] > 200 else steer, 1))
            relay.tick()
        assert relay.message.startswith(b"***restart***")
        relay.greet()
        wait_for(
            lambda: lap_files(tmp_path) and load_laps(tmp_path)[-1].ticks["damage"][-1] > 10_000
        )


def test_a_hosted_recording_shows_its_progress_and_saves_when_terminated(rig, tmp_path):
    wheel = rig.plug(WHEEL)
    wheel.move(wheel_axes(accel=0.8))
    arguments = ["--track", "e-track-5", "--no-window", "-o", tmp_path]
    with (
        Terminal() as terminal,
        rig.ghostlap("record", *arguments, stderr=terminal.descriptor) as recorder,
    ):
        terminal.wait_for(r"Lap 1 +[\d.]+ s +[1-9]\d* example")
        recorder.terminate()
        terminal.wait_for("Saved lap 1")
        assert recorder.wait() == 0
    (lap,) = load_laps(tmp_path)
    assert (lap.driver, lap.car, lap.track.name) == ("person", "car1-trb1", "e-track-5")


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("--keyboard", "add --track"),
        ("--track forza --keyboard --teacher bt", "leave out --keyboard"),
        ("--track forza --keyboard --connect :1", "leave out --keyboard"),
        ("--track forza --keyboard --no-window", "leave out --no-window"),
    ],
)
def test_options_that_cannot_go_together_are_refused(arguments, remedy, tmp_path):
    assert remedy in complaint_of("record", *arguments.split(), "-o", tmp_path)
