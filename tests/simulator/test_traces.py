"""Conversations recorded from the SCR server for TORCS 1.3.7 must repeat against ours.

GHOSTLAP_TRACES names another folder of NAME.log.gz and NAME.xml pairs to replay.
"""

import gzip
import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conversation import Conversation, fields, serving

from ghostlap.simulator.race import Race

TRACES = Path(os.environ.get("GHOSTLAP_TRACES", Path(__file__).with_name("traces")))
BEAMS = ("track", "focus")
NOISE = {"track": 0.1, "opponents": 0.02, "focus": 0.01}


def race_of(description):
    root = ElementTree.parse(description)
    robots = [each.get("val") for each in root.iterfind(".//attstr[@name='module']")]
    return Race(
        root.find("section[@name='Tracks']/section/attstr[@name='name']").get("val"),
        laps=int(root.find(".//attnum[@name='laps']").get("val")),
        opponents=tuple(robots[:-1]),
    )


def replay(description, **options):
    """Each field's recorded and served values, a row per tick."""
    lines = gzip.decompress(description.with_suffix(".log.gz").read_bytes()).decode().splitlines()
    recorded, served = [], []
    with serving(race_of(description), **options) as server, Conversation(server.ports[0]) as talk:
        for line in lines:
            if line.startswith(">"):
                talk.send(line[2:])
            elif line.startswith("< ***"):
                assert talk.receive() == line[2:]
            else:
                recorded.append(fields(line))
                served.append(fields(talk.receive()))
                assert list(served[-1]) == list(recorded[-1])
    return {
        name: tuple(np.array([state[name] for state in side]) for side in (recorded, served))
        for name in recorded[0]
    }


@pytest.mark.parametrize("description", sorted(TRACES.glob("*.xml")), ids=lambda path: path.stem)
def test_the_same_actions_give_the_recorded_states(description):
    noisy = "noisy" in description.stem
    for name, (recorded, served) in replay(description).items():
        if noisy and name in NOISE:
            read = served > 0
            np.testing.assert_array_equal(recorded > 0, read)
            assert np.std(recorded[read] / served[read]) == pytest.approx(NOISE[name], rel=0.3)
        elif name in BEAMS:
            assert np.mean(np.abs(served - recorded) <= 0.01) >= 0.999, name
        else:
            np.testing.assert_allclose(served, recorded, rtol=1e-5, err_msg=name)


def test_noisy_mode_scatters_what_the_real_server_does_and_as_widely():
    description = Path(__file__).with_name("traces") / "g-track-1-noisy.xml"
    exact = replay(description)
    for name, (_, served) in replay(description, noisy=True).items():
        truth = exact[name][1]
        if name in NOISE:
            factors = served[truth > 0] / truth[truth > 0]
            assert factors.mean() == pytest.approx(1, abs=0.01)
            assert factors.std() == pytest.approx(NOISE[name], rel=0.3)
        else:
            np.testing.assert_array_equal(served, truth)
