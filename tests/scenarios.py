"""Races in real TORCS that the tests sample and benchmarks/anywhere.py runs in full."""

import math
from dataclasses import replace

import numpy as np
from bad_network import relayed
from conversation import serving

from ghostlap.driver.pilot import new_pilot
from ghostlap.racing.connected import ClientOptions, race_connected
from ghostlap.simulator.engine import Place
from ghostlap.simulator.trials import Conditions, run_trial

RECOVERY_S = 15.0
ROBOTS = ("berniw", "bt", "inferno", "olethros")


def connect(driver, race, *, noisy=False, faults=None, timeout_s=20.0, folder=None, **options):
    """A race over UDP: the result with the server's verdicts, and what the client said."""
    said = []
    with serving(race, noisy=noisy, timeout_s=timeout_s) as server:
        chosen = ClientOptions(**{"wait_s": 30.0, **options})
        if faults is None:
            result = race_connected(driver, f":{server.ports[0]}", chosen, folder, said.append)
        else:
            with relayed(server.ports[0], **faults) as address:
                result = race_connected(driver, address, chosen, folder, said.append)
        if chosen.steps is None and chosen.laps is None:
            server.thread.join(5)
            judged = [lap for _, lap in server.laps]
            result = replace(result, laps=judged + result.laps[len(judged) :])
    return result, said


def mishap(track, kind, random):
    """A Place: "backwards", "sideways" with the nose at a wall, or "off" the road."""
    while True:
        distance_m = random.uniform(0, track.length_m)
        segment = track.segments[track.index_at(np.array(distance_m))]
        side = random.choice([-1, 1])
        half_width_m = segment["width_m"] / 2
        room_m = segment["left_room_m" if side > 0 else "right_room_m"]
        if kind == "backwards":
            offset_m = random.uniform(-1, 1) * (half_width_m - 2)
            return Place(distance_m, offset_m, math.pi + random.uniform(-0.4, 0.4))
        # On the inside of a tight turn, a verge can reach past the turn's centre.
        if side * segment["curvature_per_m"] * (half_width_m + room_m) > 0.8:
            continue
        if kind == "sideways":
            return Place(distance_m, side * (half_width_m + room_m - 2.6), side * math.pi / 2)
        if room_m > 3.5:
            offset_m = side * (half_width_m + random.uniform(0.5, room_m - 2.6))
            return Place(distance_m, offset_m, random.uniform(-math.pi, math.pi))
        kind = "sideways" if random.random() < 0.02 else kind  # some tracks have no verge


def seconds_to_recover(simulator, plan, place):
    """Until the car goes down the road at 8 m/s, and then keeps to it for 2 s."""
    samples = simulator.call(run_trial, new_pilot(plan), Conditions(place), 1e9, 1500)
    pace_mps = np.gradient(samples["progress_m"], samples["time_s"])
    racing = (pace_mps > 8) & (np.abs(samples["track_position"]) <= 1)
    lasting = np.convolve(racing, np.ones(100), "valid") == 100
    return samples["time_s"][lasting.argmax()] if lasting.any() else math.inf
