"""Reports in a real browser. `open_report` also fails a test on any console message or request."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from ghostlap.driver.driver import save_driver
from ghostlap.driver.grip import NO_LIMIT_MPS
from ghostlap.driver.plan import CONTROLLERS_VERSION, Practised
from ghostlap.driver.stock import stock_track
from ghostlap.recordings.lap import save_lap
from ghostlap.training.study_summary import MEASURES, summarise
from ghostlap.training.train import TrainingOptions, train

TRACK = "g-track-1"
MARKUP = '</script><!--<img src=x onerror=alert(1)><b>&amp; %{x} {{ 1 }} "'
PHONE_PX = 390


def point_at(page, selector, across=0.5, down=0.5):
    target = page.locator(selector).first
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])


def hover_label(page, selector):
    point_at(page, selector)
    return page.locator(".hovertext").first.text_content()


def readings(page, channel):
    texts = page.locator(f".{channel} .readout b").all_text_contents()
    return [float(text.replace("\N{MINUS SIGN}", "-").rstrip("%")) for text in texts]


def place_m(page):
    return float(page.inner_text(".place").split()[0])


def lefts(page, selector):
    return [each.bounding_box()["x"] for each in page.locator(selector).all()]


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_pointing_marks_one_place_everywhere_and_the_gap_ends_at_the_lap_times_difference(
    open_report, teacher_folder, teacher_laps
):
    standing, *flying = teacher_laps(TRACK)
    best = min(flying, key=lambda lap: lap.result.time_s)
    page = open_report(teacher_folder(TRACK))
    page.select_option(".subject", index=2)

    point_at(page, ".pedals .plot")
    pointed_m, cursors = place_m(page), lefts(page, ".cursor")
    assert cursors == [cursors[0]] * 4
    recorded_kmh = 3.6 * np.interp(pointed_m, best.ticks["distance_m"], best.ticks["speed_mps"])
    assert readings(page, "speed_kmh")[1] == pytest.approx(recorded_kmh, abs=1.5)
    dot = page.locator(".dot").first.bounding_box()
    point_at(page, ".gap_s .plot", across=0.995)
    assert place_m(page) == round(best.track.length_m)
    difference_s = standing.result.time_s - best.result.time_s
    assert readings(page, "gap_s") == pytest.approx([difference_s], abs=0.02)

    page.mouse.move(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2)
    assert place_m(page) == pytest.approx(pointed_m, abs=4)
    assert page.inner_text(".losses li").startswith("Turn 1: starts from rest")


def test_the_costliest_corners_are_put_into_words_and_the_slower_ghost_falls_behind(
    open_report, teacher_laps, tmp_path
):
    lap = teacher_laps(TRACK)[2]
    ticks = lap.ticks.copy()
    ticks["lap_time_s"] *= 1.25
    ticks["speed_mps"] /= 1.25
    result = replace(lap.result, time_s=lap.result.time_s * 1.25)
    slow = replace(lap, id="slow", driver="slow", ticks=ticks, result=result)
    page = open_report(save_lap(lap, tmp_path), save_lap(slow, tmp_path))

    wording = r"Turn \d+: .*\d+\skm/h slower at the apex, .*?([\d.]+)\ss"
    sentences = page.locator(".losses li").all_inner_texts()
    named_s = [float(re.fullmatch(wording, each)[1]) for each in sentences]
    lost_s = list(map(float, page.locator(".corners td:last-child").all_text_contents()))
    assert named_s == sorted(lost_s, reverse=True)[:3]
    assert sum(lost_s) == pytest.approx(lap.result.time_s / 4, abs=0.04)

    page.locator(".replay input").fill("20")
    assert place_m(page) == pytest.approx(
        np.interp(20, ticks["lap_time_s"], ticks["distance_m"]), abs=3
    )
    assert len(set(lefts(page, ".dot"))) == 2
    page.click(".play")
    page.locator(".replay output", has_not_text="20.0").wait_for()

    ranges = "plots => plots.map(plot => plot.layout.xaxis.range[1] - plot.layout.xaxis.range[0])"
    point_at(page, ".speed_kmh .plot", across=0.4)
    page.mouse.down()
    point_at(page, ".speed_kmh .plot", across=0.6)
    page.mouse.up()
    page.locator(".whole-lap").wait_for()
    (span_m,) = set(page.locator(".strip .plot").evaluate_all(ranges))
    assert span_m < lap.track.length_m / 3
    page.click(".whole-lap")
    assert page.locator(".strip .plot").evaluate_all(ranges) == [lap.track.length_m] * 4


def test_each_track_has_a_section_and_odd_laps_and_names_fit_a_phone(
    open_report, teacher_laps, tmp_path
):
    first = teacher_laps("corkscrew")[0]
    named = replace(first.track, name=MARKUP, title=MARKUP)
    unfinished = replace(first.result, complete=False)
    for count in (5, 900):  # the first ends in the countdown
        facts = {"id": str(count), "driver": MARKUP, "car": MARKUP, "result": unfinished}
        save_lap(replace(first, track=named, ticks=first.ticks[:count], **facts), tmp_path)
    save_lap(teacher_laps(TRACK)[1], tmp_path)
    page = open_report(tmp_path, width=PHONE_PX)

    assert page.locator("nav a").all_text_contents() == [MARKUP, stock_track(TRACK).title]
    assert page.text_content(".map-title") == f"{MARKUP}, lap 1 (2)"
    assert page.locator("img").count() == 0
    page.click("nav a:last-child")
    point_at(page, "#section-2 .speed_kmh .main-svg")
    assert len(readings(page, "speed_kmh")) == 1
    assert fits_the_screen(page)


def test_a_practised_driver_shows_its_training_and_its_track_without_any_laps(
    open_report, teacher_laps, tmp_path
):
    driver = train(teacher_laps(TRACK), TrainingOptions(iterations=20))
    plan = driver.plan(stock_track(TRACK))
    ones = np.ones_like(plan.offset_m)
    plan = replace(
        plan,
        speed_mps=np.where(plan.speed_mps > 50, NO_LIMIT_MPS, plan.speed_mps),
        practised=Practised(CONTROLLERS_VERSION, False, 40.0, plan.offset_m, ones, ones),
    )
    save_driver(driver.with_plan(plan), tmp_path / "mine")
    page = open_report(tmp_path / "mine")

    assert page.text_content(".map-title") == "mine, practised Plan"
    assert "only a ceiling" in page.inner_text(".losses")
    point_at(page, ".offset_m .plot")
    planned_m = plan.offset_m[round(place_m(page) / plan.track.length_m * len(ones))]
    assert readings(page, "offset_m")[0] == pytest.approx(planned_m, abs=0.3)
    assert not page.is_visible(".gap_s")
    assert not page.is_visible(".replay")

    page.locator("figure").last.scroll_into_view_if_needed()
    page.locator("figure .main-svg").last.wait_for()
    errors, categories, *layers = page.locator("figure .plot").evaluate_all(
        "plots => plots.map(plot => plot.data.map(series => series.y))"
    )
    assert errors[1] == pytest.approx(driver.training["history"]["held_out"], abs=1e-6)
    counts = driver.training["counts"]
    assert list(map(sum, categories)) == [counts["selection"], counts["mirroring"]]
    assert [sum(bars) for (bars,) in layers] == [(driver.lookahead.size + 1) * 8, 9 * 2]
    assert hover_label(page, "figure:last-child .nsewdrag").split()[1] == "near"


def test_bench_results_show_failures_and_intervals_and_keep_names_as_text(open_report, tmp_path):
    race = {"driver": MARKUP, "category": "road", "car": "car1-trb1", "laps": 3, "damage": 0.0}
    clean = race | {"lap_time_s": 50.0, "standing_lap_s": 54.0, "clean_laps": 3}
    failed = race | {"lap_time_s": None, "standing_lap_s": None, "clean_laps": 0, "ratio": None}
    rows = [
        clean | {"track": "<i>won</i>", "ratio": 0.9},
        clean | {"track": "no rival", "ratio": None},
        failed | {"track": "crashed"},
        failed | {"track": "crashed", "driver": "other"},
    ]
    summaries = [
        {"driver": MARKUP, "tracks": 3, "failures": 1, "ratio": 0.9, "low": 0.8, "high": 1.1},
        {"driver": "other", "tracks": 1, "failures": 1, "ratio": None, "low": None, "high": None},
    ]
    results = {"format": "ghostlap bench", "version": 1, "rows": rows, "summaries": summaries}
    (tmp_path / "bench.json").write_text(json.dumps(results))
    page = open_report(tmp_path / "bench.json", width=PHONE_PX)

    assert hover_label(page, ".point").startswith(f"{MARKUP}0.900 (0.800 to 1.100)")
    tracks = page.locator("figure", has_text="Track by track")
    tracks.locator(".ytick").first.wait_for()
    assert tracks.locator(".ytick").all_text_contents() == ["<i>won</i>", "no rival", "crashed"]
    assert tracks.locator(".legendtext").all_text_contents() == [MARKUP, "other"]
    assert tracks.locator(".x2y .point").count() == 2
    assert page.locator("td", has_text="no clean lap").count() == 2
    assert fits_the_screen(page)


def test_study_results_rank_the_drivers_with_intervals(open_report, tmp_path):
    race = dict.fromkeys(MEASURES, 1.0) | {"group": "unseen"}
    trials = [
        {"driver": driver, "seed": seed, "races": [race | {"lap_time_s": time_s + seed}]}
        for driver, time_s in (("slow", 90), ("<b>quick</b>", 80))
        for seed in range(3)
    ]
    results = {"format": "ghostlap study", "version": 1, "seeds": 3, "laps": []}
    (tmp_path / "study.json").write_text(json.dumps(results | {"summary": summarise(trials)}))
    page = open_report(tmp_path / "study.json")

    assert hover_label(page, ".point") == "<b>quick</b>81.000 (78.516 to 83.484)"
    assert page.locator("figure:first-child .xerror").count() == 2
    assert page.locator("figure h3").last.text_content() == "Lap time: unseen"
