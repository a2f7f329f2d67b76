"""A Driver's section: how its training went, what it learnt from, and its weights."""

from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ..driver.driver import Driver
from ..driver.maths import KMH_PER_MPS
from ..driver.network import Network, weight_count
from .sections import Chart, Json, Listing, Section, axis, colour, figure, label, rounded

_WEIGHT_BINS = 30


def driver_section(name: str, driver: Driver) -> Section:
    """Only what the driver's record of its training holds is drawn."""
    training = driver.training
    charts, listings = [], []
    if training.get("history", {}).get("training"):
        charts.append(_error_curves(training["history"]))
    if "categories" in training:
        charts.append(_categories(training["categories"]))
    if "counts" in training:
        rows = [(str(step), figure(count, 0)) for step, count in training["counts"].items()]
        listings.append(Listing("Examples", ("After", "Examples"), rows))
    if driver.plans:
        listings.append(_practised(driver))
    return Section(name, "driver", _facts(driver), charts + _weights(driver.network), listings)


def _facts(driver: Driver) -> dict[str, str]:
    training = driver.training
    facts = {"Network": "-".join(map(str, driver.network.sizes))}
    if "preset" in training:
        facts["Preset"] = str(training["preset"])
    if "laps" in training:
        facts["Laps learnt from"] = figure(len(training["laps"]), 0)
    if "speed_error_mps" in training:
        facts["Held-out speed error"] = f"{training['speed_error_mps'] * KMH_PER_MPS:.1f} km/h"
        facts["Held-out position error"] = f"{training['offset_error_m']:.2f} m"
    return facts


def _error_curves(history: Mapping[str, Any]) -> Chart:
    curves = [
        {
            "name": name,
            "x0": 1,
            "y": rounded(history[key], 6),
            "mode": "lines",
            "line": {"color": colour(index)},
        }
        for index, (key, name) in enumerate((("training", "training"), ("held_out", "held out")))
    ]
    return Chart(
        "Error while training",
        "If only the training error goes on falling, the network is learning its laps by heart.",
        curves,
        {"xaxis": axis("iteration"), "yaxis": axis("RMS error", type="log"), "hovermode": "x"},
    )


def _categories(categories: Mapping[str, Any]) -> Chart:
    counts = {
        when: {
            (str(each["type"]), int(each["section"])): each["count"] for each in categories[when]
        }
        for when in ("before", "after")
    }
    kinds = sorted(counts["before"] | counts["after"])
    places = [[label(kind) for kind, _ in kinds], [str(section) for _, section in kinds]]
    bars = [
        {
            "type": "bar",
            "name": f"{when} preprocessing",
            "x": places,
            "y": [int(counted.get(kind, 0)) for kind in kinds],
            "marker": {"color": colour(index)},
        }
        for index, (when, counted) in enumerate(counts.items())
    ]
    return Chart(
        "Examples in each category",
        "A higher section has more turning in view. Mirror images count too.",
        bars,
        {"xaxis": {"type": "multicategory"}, "yaxis": axis("examples"), "hovermode": "x"},
    )


def _weights(network: Network) -> list[Chart]:
    layers = list(pairwise(network.sizes))
    parts = np.split(network.weights, list(accumulate(map(weight_count, layers)))[:-1])
    charts = []
    for number, ((inputs, neurons), weights) in enumerate(zip(layers, parts, strict=True), 1):
        counts, edges = np.histogram(weights, _WEIGHT_BINS)
        bars: Json = {
            "type": "bar",
            "x": ((edges[:-1] + edges[1:]) / 2).tolist(),
            "y": counts.tolist(),
            "marker": {"color": colour(0)},
            "hovertemplate": "%{y} near %{x:.3g}<extra></extra>",
        }
        charts.append(
            Chart(
                f"Weights of layer {number}",
                f"From {inputs} values to {neurons}: {len(weights):,} weights, with the biases.",
                [bars],
                {"xaxis": axis("weight"), "yaxis": axis("count"), "bargap": 0.1, "hovermode": "x"},
                height_px=220,
            )
        )
    return charts


def _practised(driver: Driver) -> Listing:
    rows = [
        (plan.track.name, plan.car, figure(plan.practised.lap_time_s, 3))
        for plan in driver.plans
        if plan.practised
    ]
    return Listing("Practised Plans", ("Track", "Car", "Lap time in practice (s)"), rows)
