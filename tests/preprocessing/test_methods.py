import math
from dataclasses import replace

import numpy as np
import pytest
from example_sets import examples_of
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist

from ghostlap.driver.errors import GhostlapError
from ghostlap.driver.lookahead import BY_DISTANCE, BY_SEGMENT, Lookahead
from ghostlap.preprocessing.aravq import Aravq, as_prototypes, at_events, quantise
from ghostlap.preprocessing.categories import balanced, categorise, category_counts
from ghostlap.preprocessing.duplicates import distinct_rows
from ghostlap.preprocessing.examples import examples_from
from ghostlap.preprocessing.mirroring import with_mirror_images
from ghostlap.preprocessing.normalisation import NORMALISATIONS, scales_for
from ghostlap.preprocessing.reduction import reduced
from ghostlap.preprocessing.steps import PRESET_STEPS, Steps, preprocess
from ghostlap.recordings.teacher import record_teacher
from ghostlap.simulator.race import Race

ANGLES = arrays(float, st.tuples(st.integers(1, 80), st.just(3)), elements=st.floats(-2, 2))


@pytest.fixture(scope="module")
def five_laps():
    return list(record_teacher(Race("corkscrew", laps=6, teacher="inferno")))[1:]


def test_a_flying_lap_gives_one_example_for_each_segment(five_laps):
    lap = five_laps[0]
    examples = examples_from([lap], BY_SEGMENT)
    segments = lap.track.index_at(examples.distance_m)
    assert (np.diff(segments) > 0).all()
    # Only a segment shorter than a tick's travel can be missed.
    assert set(np.flatnonzero(lap.track.segments["length_m"] > 2)) <= set(segments)
    assert examples.inputs[:, 0] == pytest.approx(-lap.track.turns_rad[segments])
    ticks = lap.ticks[np.searchsorted(lap.ticks["distance_m"], examples.distance_m)]
    assert np.array_equal(examples.outputs.T, [ticks["speed_mps"], ticks["track_position"]])


def test_five_right_turns_and_one_left_become_six_and_six():
    doubled = with_mirror_images(examples_of([[0.2]] * 5 + [[-0.2]], [[30, 0.5]] * 6))
    assert ((doubled.inputs > 0).sum(), (doubled.inputs < 0).sum()) == (6, 6)
    assert doubled.outputs.tolist() == [[30, 0.5]] * 6 + [[30, -0.5]] * 6
    assert doubled.original.tolist() == [True] * 6 + [False] * 6


@given(ANGLES)
def test_mirroring_twice_changes_nothing_and_unsigned_angles_never_change(inputs):
    examples = examples_of(inputs, inputs[:, :2], Lookahead((0, 10, 20, 0)))
    rows = np.arange(len(examples)) + len(examples)
    once = with_mirror_images(examples).take(rows)
    twice = with_mirror_images(once).take(rows)
    assert (once.inputs == inputs * [-1, -1, 1]).all()
    assert (twice.inputs == inputs).all()
    assert (twice.outputs == examples.outputs).all()


def test_six_examples_in_categories_of_two_two_one_and_one_become_eight():
    six = examples_of([[0, 0], [0, 0.5], [0.1, 0.4], [-0.2, 0], [0, -0.7], [0.4, 0.4]])
    assert category_counts(six, 1, -0.4) == [
        {"type": "speed zone", "section": 0, "count": 2},
        {"type": "speed zone", "section": 1, "count": 1},
        {"type": "turn", "section": 0, "count": 2},
        {"type": "turn", "section": 1, "count": 1},
    ]
    assert sorted(balanced(six, 1, -0.4).outputs[:, 0]) == [0, 1, 2, 3, 4, 4, 5, 5]


@given(ANGLES, st.floats(0.1, 3), st.floats(-1, 1))
def test_categories_end_equal_by_repeating_their_examples_in_turn(inputs, section, offset):
    before = categorise(examples_of(inputs), section, offset)
    grown = balanced(examples_of(inputs), section, offset)
    after = categorise(grown, section, offset)
    assert after.counts.tolist() == [before.counts.max()] * len(before.counts)
    copies = np.bincount(grown.outputs[:, 0].astype(int))
    assert all(np.ptp(copies[before.of_example == each]) <= 1 for each in before.of_example)


def test_balancing_that_would_fill_the_memory_is_refused():
    lopsided = examples_of(np.append(np.zeros(5000), np.arange(5000.0))[:, None])
    with pytest.raises(GhostlapError, match="widen the section angle"):
        balanced(lopsided, 1, 0)


@given(ANGLES, st.floats(0.01, 3))
def test_kept_examples_are_a_threshold_apart_and_cover_all_the_others(inputs, threshold):
    kept = reduced(examples_of(inputs), threshold).inputs
    assert (pdist(kept) >= threshold - 1e-12).all()
    assert (cdist(inputs, kept).min(axis=1) < threshold + 1e-12).all()


def test_reduction_keeps_the_example_that_agrees_with_the_majority():
    speeds = [[80, 0], [31, 0], [30, 0], [29, 0], [5, 0]]
    assert reduced(examples_of([[0.0]] * 5, speeds), 0.1).outputs.tolist() == [[30, 0]]


@pytest.mark.parametrize(("lookahead", "threshold"), [(BY_SEGMENT, 0.05), (BY_DISTANCE, 0.15)])
def test_reduction_removes_contradictions_from_real_laps(five_laps, lookahead, threshold):
    examples = examples_from(five_laps, lookahead)
    for seed in range(5):
        random = np.random.default_rng(seed)
        wrong = random.permutation(len(examples)) < len(examples) // 10
        noise = random.uniform([0, -1], [83, 1], examples.outputs.shape)
        outputs = np.where(wrong[:, None], noise, examples.outputs)
        kept = reduced(replace(examples, outputs=outputs), threshold)
        assert np.isin(kept.outputs[:, 0], noise[:, 0]).mean() < 0.01
        assert KDTree(kept.inputs).query(examples.inputs)[0].max() < threshold


@given(arrays(float, (30, 3), elements=st.sampled_from([0.0, -0.0, 1.0, -1.0])))
def test_the_first_of_each_set_of_equal_rows_is_kept(table):
    rows = table.tolist()
    firsts = [number for number, row in enumerate(rows) if rows.index(row) == number]
    assert np.flatnonzero(distinct_rows(table[:, :2], table[:, 2:])).tolist() == firsts


@pytest.mark.parametrize("name", NORMALISATIONS)
@given(ANGLES)
def test_normalisation_inverts(name, inputs):
    tables = (inputs, inputs[:, :2] * [40, 0.5])
    for scale, values in zip(scales_for(*tables, name), tables, strict=True):
        assert np.allclose(scale.restore(scale.normalise(values)), values)


@pytest.mark.parametrize("name", NORMALISATIONS[:4])
def test_the_ends_of_a_range_go_to_the_published_values(name):
    ends = ([[-math.pi], [math.pi]], [[0, -1], [83, 1]])
    shrink = 2 if name.startswith("measured") else 1
    tables = [np.array(table) / shrink for table in ends]
    low = 0.05 if name.endswith("narrow") else 0
    for scale, values in zip(scales_for(*tables, name), tables, strict=True):
        assert np.allclose(scale.normalise(values), [[low], [1 - low]])


STEP = np.repeat([0.3, 0.7], 50)[:, None] * np.random.default_rng(0).uniform(0.95, 1.05, (100, 1))
AHLEN = Aravq(window=5, alpha=0.03, epsilon=0.1, delta=0.2)


def test_aravq_finds_both_levels_of_a_noisy_step_the_second_about_five_steps_late():
    quantised = quantise(STEP, AHLEN)
    assert quantised.prototypes.ravel() == pytest.approx([0.3, 0.7], abs=0.01)
    assert quantised.events.tolist() == [4, 54]


def test_aravq_reduces_examples_to_its_events_or_its_prototypes():
    examples = examples_of(STEP, np.repeat([[20, 0], [60, 0]], 50, axis=0))
    assert (at_events(examples, AHLEN).inputs == STEP[[4, 54]]).all()
    assert as_prototypes(examples, AHLEN).outputs[:, 0] == pytest.approx([20, 60], abs=2)


@given(st.integers(0, 999), st.integers(1, 5))
def test_aravq_with_its_shortcuts_follows_the_definition(seed, window):
    stream = np.random.default_rng(seed).normal(0, 0.15, (60, 2)).cumsum(axis=0)
    alpha, epsilon, delta = 0.1, 0.2, 0.1
    prototypes, winners = [], [-1] * (window - 1)
    for end in range(window, len(stream) + 1):
        recent = stream[end - window : end]
        mean = recent.mean(axis=0)
        old = cdist(recent, prototypes).min(axis=1).mean() if prototypes else epsilon + delta
        if cdist(recent, [mean]).mean() <= min(epsilon, old - delta):
            prototypes.append(mean)
        winners.append(cdist([mean], prototypes).argmin() if prototypes else -1)
        if prototypes and math.dist(mean, prototypes[winners[-1]]) < epsilon / 2:
            prototypes[winners[-1]] += alpha * (mean - prototypes[winners[-1]])
    quantised = quantise(stream, Aravq(window, alpha, epsilon, delta))
    assert quantised.winners.tolist() == winners
    assert np.allclose(quantised.prototypes, prototypes)


def test_the_steps_run_in_the_published_order(five_laps):
    steps = replace(PRESET_STEPS["thesis"], drop_duplicates=True)
    prepared = preprocess(examples_from(five_laps + five_laps[:1], BY_SEGMENT), steps)
    assert list(prepared.counts)[2:] == ["reduction balancing", "category balancing", "mirroring"]
    taken, distinct, few, even, doubled = prepared.counts.values()
    assert taken > distinct > few < even == doubled / 2
    assert prepared.categories["after"] == category_counts(prepared.examples, 1, -0.4)


@pytest.mark.parametrize(
    ("inputs", "steps", "complaint"),
    [
        (np.empty((0, 2)), Steps(), "no examples"),
        ([[0, math.nan]], Steps(), "missing a number"),
        ([[0, math.inf]], Steps(), "huge"),
        ([[0, 1]], Steps(aravq="prototypes"), "no prototype"),
    ],
)
def test_examples_that_cannot_be_used_get_a_clear_error(inputs, steps, complaint):
    with pytest.raises(GhostlapError, match=complaint):
        preprocess(examples_of(inputs), steps)


@pytest.mark.parametrize(
    "changes",
    [
        {"reduction_rad": -1},
        {"section_rad": math.nan},
        {"start_offset_rad": math.inf},
        {"normalisation": "none"},
        {"lookahead": "far"},
        {"miror": True},
    ],
)
def test_settings_out_of_range_are_refused_with_a_remedy(changes):
    with pytest.raises(GhostlapError, match=r"; (give|choose|did you mean)"):
        Steps().changed(changes)
