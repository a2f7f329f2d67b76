import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ghostlap.driver.messages import (
    ACTION,
    STATE,
    as_sent,
    as_text,
    read_beam_angles,
    write_hello,
)
from ghostlap.driver.ticks import BEAM_ANGLES_DEG, Tick, as_matrix, unknown_ticks

NUMBERS = st.floats(-1e6, 1e6, width=32).filter(lambda number: number == 0 or abs(number) > 1e-15)
PIECES = st.sampled_from(
    [b"(", b")", b" ", b"\0", b"-", b".", b"e", b"1", b"9" * 400, b"e999", b"nan", b"inf", b"\xff"]
    + [field.wire_name.encode() for field in (*STATE.fields, *ACTION.fields)]
)


def read(message, datagram):
    ticks = unknown_ticks(1)
    found = message.read(as_text(datagram), len(datagram), as_matrix(ticks)[0])
    return ticks[0], found


def test_a_state_is_converted_to_si_units():
    tick, _ = read(STATE, b"(speedX 36)(rpm 9424.78)(angle -1.5e-02)(wheelSpinVel 1 2 3 4)\0")
    assert tick.speed_mps == 10
    assert tick.engine_radps == pytest.approx(942.478)
    assert tick.angle_rad == -0.015
    assert tick.wheel_spin_radps.tolist() == [1, 2, 3, 4]
    assert np.isnan(tick.track_position)


def test_missing_action_fields_are_zero_but_the_gear_is_one():
    tick, _ = read(ACTION, b"(steer -0.5)")
    assert (tick.accel, tick.brake, tick.gear_request, tick.steer, tick.meta) == (0, 0, 1, -0.5, 0)


def test_an_action_is_read_as_other_clients_write_it():
    tick, _ = read(ACTION, b"( accel 1.000 )(gear 2.0)(focus -90 -45 0 45 90)(brake .5)\n")
    assert (tick.accel, tick.gear_request, tick.focus_deg, tick.brake) == (1, 2, -90, 0.5)


@pytest.mark.parametrize(
    "group", [b"(z nan)", b"(z inf)", b"(z 1e99)", b"(z )", b"(z 1x)", b"(z 1", b"(zz 1)", b"(z -)"]
)
def test_an_unsound_group_counts_as_missing(group):
    tick, found = read(STATE, b"(angle 1)" + group)
    assert found == STATE.bits(["angle_rad"])
    assert np.isnan(tick.ride_height_m)


@given(st.data())
def test_a_state_survives_any_order_and_any_extra_fields(data):
    sent = Tick.table()
    as_matrix(sent)[0] = np.random.default_rng(data.draw(st.integers(0, 99))).normal(
        size=len(as_matrix(sent)[0])
    )
    groups = STATE.write(as_matrix(sent)[0]).replace(b")(", b")|(").split(b"|")
    extras = [b"(totalDistFromStart 12.5)", b"(img" + b" 255" * 12288 + b")"]
    tick, found = read(STATE, b"".join(data.draw(st.permutations(groups + extras))))
    assert found == 2 ** len(STATE.fields) - 1
    for field in STATE.fields:
        np.testing.assert_allclose(tick[field.name], sent[0][field.name], rtol=1e-5)


@given(NUMBERS)
def test_hosted_rounding_is_exactly_that_of_the_wire(number):
    tick, _ = read(STATE, b"(angle %.6g)" % number)
    assert tick.angle_rad == float(f"{number:.6g}") == as_sent(number)


@given(NUMBERS)
def test_an_action_carries_a_32_bit_float_exactly(number):
    tick, _ = read(ACTION, ACTION.write(as_matrix(Tick.table(steer=number))[0]))
    assert np.float32(tick.steer) == number


@given(st.binary() | st.lists(PIECES, max_size=40).map(b"".join))
@example(b"(accel 0e999)")
@example(b"(   )")
def test_no_datagram_gives_a_value_that_is_not_finite(datagram):
    action, _ = read(ACTION, datagram)
    assert all(np.isfinite(action[field.name]) for field in ACTION.fields)
    state, found = read(STATE, datagram)
    for bit, field in enumerate(STATE.fields):
        assert (np.isfinite if found >> bit & 1 else np.isnan)(state[field.name]).all()


def test_beam_angles_fall_back_to_the_default_unless_all_are_given():
    angles = np.arange(19) / 2
    assert read_beam_angles(write_hello(angles)).tolist() == angles.tolist()
    assert read_beam_angles(b"SCR(init 1 2 3)").tolist() == list(BEAM_ANGLES_DEG)
