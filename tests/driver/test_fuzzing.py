"""Mutated datagrams, through the parsers and on through everything that a client does with them.

For a long run that also checks array bounds, in a cache of its own:

    GHOSTLAP_FUZZ_ROUNDS=3000 NUMBA_BOUNDSCHECK=1 GHOSTLAP_CACHE=checked pytest -k fuzzing
"""

import gzip
import os
import random
import re
from pathlib import Path

import numpy as np

from ghostlap.driver.cartographer import Cartographer
from ghostlap.driver.client import VITAL_BITS
from ghostlap.driver.driver import load_driver
from ghostlap.driver.messages import ACTION, STATE, as_text
from ghostlap.driver.navigator import Navigator
from ghostlap.driver.ticks import Tick, as_matrix

ROUNDS = int(os.environ.get("GHOSTLAP_FUZZ_ROUNDS", 20))
TRACE = Path(__file__).parents[1] / "simulator/traces/g-track-2-traffic.log.gz"
NUMBERS = [b"0", b"-1", b"1e9", b"-1e9", b"1e-30", b"nan", b"200", b"3185.8", b"99999", b"3.14159"]


def mutated(datagram, chance):
    for _ in range(chance.choice([0, 0, 1, 2, 20])):
        numbers = list(re.finditer(rb"-?\d[\d.e-]*", datagram))
        if numbers and chance.random() < 0.9:
            start, end = chance.choice(numbers).span()
            datagram = datagram[:start] + chance.choice(NUMBERS) + datagram[end:]
        else:
            start = chance.randrange(len(datagram) + 1)
            datagram = datagram[:start] + chance.randbytes(2) + datagram[start + 3 :]
    return datagram


def test_no_datagram_crashes_the_client_or_makes_an_action_that_is_not_finite():
    lines = [line[2:] for line in gzip.decompress(TRACE.read_bytes()).splitlines()[2:]]
    cartographer = Cartographer()
    navigator, tick, served = Navigator(load_driver(), cartographer), Tick.table(), Tick.table()
    answered = 0
    for seed in range(ROUNDS):
        chance = random.Random(seed)
        navigator.restart()
        first = 2 * chance.randrange(len(lines) // 2 - 100)
        for state, action in zip(
            lines[first : first + 200 : 2], lines[first + 1 :: 2], strict=False
        ):
            state, action = mutated(state, chance), mutated(action, chance)
            ACTION.read(as_text(action), len(action), as_matrix(served)[0])
            assert np.isfinite(as_matrix(served)).all(), action
            if (
                STATE.read(as_text(state), len(state), as_matrix(tick)[0]) & VITAL_BITS
                == VITAL_BITS
            ):
                navigator.answer(tick)
                navigator.reflect(tick)
                answered += 1
                assert all(np.isfinite(tick[field.name]) for field in ACTION.fields), (seed, state)
        assert cartographer.best_track().length_m > 0
    assert answered > 50 * ROUNDS
