"""The arithmetic of calibration, and the profile's file."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghostlap.driver.errors import GhostlapError
from ghostlap.recordings.calibration import profile_from
from ghostlap.recordings.profile import Control, Profile, Span, load_profile, save_profile

PROFILE = Profile(
    Span("wheel", "axis 0", 0.0, -0.2),
    Span("wheel", "axis 2", 1.0, -1.0),
    Span("pedals", "axis 1", -1.0, 0.5),
    {"reverse": Control("wheel", "button 290")},
)
AXES = [Control("wheel", f"axis {number}") for number in range(4)]
signs = st.sampled_from([-1, 1])
readings = st.floats(-1, 1)
anything = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)


@given(st.permutations(AXES), signs, signs, signs, st.floats(0.05, 0.8), st.floats(1, 1.2))
def test_any_layout_and_direction_is_learnt(axes, turn, throttle_rest, brake_rest, lock, further):
    wheel, accelerator, brake, jittery = axes
    rest = {wheel: 0.01, accelerator: throttle_rest, brake: brake_rest, jittery: 0.5}
    left = {wheel: 0.01 + turn * lock, jittery: 0.51}
    right = {wheel: 0.01 - turn * lock * further, jittery: 0.49}
    accelerating = {wheel: 0.05, accelerator: -throttle_rest}
    braking = rest | {brake: 0.0, accelerator: -throttle_rest}  # a foot was left on it
    profile = profile_from(left, right, accelerating, braking, rest)
    steering = [profile.steer(posture[wheel]) for posture in (left, rest, right)]
    assert steering == pytest.approx([1, 0, -1])
    assert (profile.accelerator.name, profile.brake.name) == (accelerator.name, brake.name)
    for span, pressed in ((profile.accelerator, -throttle_rest), (profile.brake, 0.0)):
        assert [profile.pedal(span, value) for value in (None, span.rest, pressed)] == [0, 0, 1]


@given(readings, readings, st.floats(0, 0.5), st.floats(0.5, 4))
def test_steering_is_bounded_symmetric_and_never_turns_back(one, other, dead_zone, linearity):
    profile = replace(PROFILE, dead_zone=dead_zone, linearity=linearity)
    assert -1 <= profile.steer(max(one, other)) <= profile.steer(min(one, other)) <= 1
    assert profile.steer(-one) == -profile.steer(one)
    assert profile.steer(0.199 * dead_zone) == 0


def test_a_saved_profile_loads_the_same(tmp_path):
    assert load_profile(save_profile(PROFILE, tmp_path / "wheel.json")) == PROFILE


def test_a_profile_from_a_later_ghostlap_asks_for_an_upgrade(tmp_path):
    path = save_profile(PROFILE, tmp_path / "wheel.json")
    path.write_text(path.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(GhostlapError, match="upgrade ghostlap"):
        load_profile(path)


@given(st.data(), anything)
def test_an_edited_profile_is_refused_or_still_gives_sound_inputs(tmp_path_factory, data, value):
    path = save_profile(PROFILE, tmp_path_factory.getbasetemp() / "edited.json")
    stored = json.loads(path.read_text())
    part = data.draw(st.sampled_from([stored, stored["steering"], stored["buttons"]]))
    part[data.draw(st.sampled_from(sorted(part)))] = value
    path.write_text(json.dumps(stored))
    try:
        outcome = -1 <= load_profile(path).steer(0.1) <= 1
    except GhostlapError as error:
        outcome = path.name in str(error)
    assert outcome
