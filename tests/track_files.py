"""TORCS track files made for tests: altered copies of installed tracks, and random circuits."""

import re

import numpy as np

from ghostlap.simulator.installation import find_torcs
from ghostlap.simulator.race import track_file
from ghostlap.simulator.workspace import write_parameters


def _scaled(text, names, factor):
    def scale(match):
        return f'{match[1]}{float(match[2]) * factor}"'

    return re.sub(rf'(<attnum\s+name="(?:{names})"[^>]*?val=")([^"]+)"', scale, text)


def altered(track, folder, *, friction=1.0, scale=1.0, mirrored=False):
    """The path of a copy of a stock track."""
    torcs = find_torcs()
    text = track_file(track, torcs).read_text(encoding="latin-1")
    surfaces = (torcs.data / "data/tracks/surfaces.xml").read_text(encoding="latin-1")
    text = text.replace("&default-surfaces;", re.sub(r"<\?xml.*?\?>", "", surfaces))
    text = _scaled(
        _scaled(text, "friction", friction), "lg|radius|end radius|profil steps length", scale
    )
    if mirrored:
        text = re.sub(
            'val="(lft|rgt)"', lambda m: f'val="{"rgt" if m[1] == "lft" else "lft"}"', text
        )
    path = folder / f"{track}-altered.xml"
    path.write_text(text, encoding="latin-1")
    return str(path)


def _segments(random):
    """A star-shaped polygon with rounded corners, which closes exactly."""
    count = random.integers(8, 15)
    bearings = (np.arange(count) + random.uniform(-0.3, 0.3, count)) * 2 * np.pi / count
    points = random.uniform(180, 520, count) * np.exp(1j * random.choice([-1, 1]) * bearings)
    sides = np.roll(points, -1) - points
    sides = np.roll(sides, -np.abs(sides).argmax())
    turns = np.angle(np.roll(sides, -1) / sides)
    room_m = 0.3 * np.minimum(np.abs(sides), np.abs(np.roll(sides, -1)))
    radii_m = np.minimum(random.uniform(20, 220, count), room_m / np.tan(np.abs(turns) / 2))
    cuts_m = radii_m * np.tan(np.abs(turns) / 2)
    straights_m = np.abs(sides) - cuts_m - np.roll(cuts_m, 1)
    straights_m[0] /= 2
    for straight_m, turn, radius_m in zip(straights_m, turns, radii_m, strict=True):
        yield {"type": "str", "lg": straight_m}
        yield {"type": "lft" if turn > 0 else "rgt", "arc": abs(turn), "radius": radius_m}
    yield {"type": "str", "lg": straights_m[0]}


def generated(seed, folder):
    """The path of a random circuit: 10 to 15 m wide, with friction from 0.9 to 1.25."""
    random = np.random.default_rng(seed)
    while True:
        segments = list(_segments(random))
        if min(segment.get("radius", 99) for segment in segments) >= 14:
            break
    for segment in segments:
        length_m = segment.get("lg") or segment["arc"] * segment["radius"]
        segment |= {"profil steps": int(length_m // 6) + 1, "z end": random.uniform(0, 1.0)}
    segments[-1]["z end"] = 0.0
    road = {"friction": random.uniform(0.9, 1.25), "rolling resistance": 0.001, "roughness": 0}
    verge = {"width": 6, "surface": "grass"}
    wall = {"width": 0.5, "height": 1, "surface": "wall"}
    path = folder / f"generated-{seed}.xml"
    write_parameters(
        path,
        {
            "Header": {"name": f"Generated {seed}", "category": "road", "version": 4},
            "Surfaces": {
                "road": road,
                "grass": {"friction": 0.6, "rolling resistance": 0.03, "roughness": 0.01},
                "wall": {"friction": 0.0, "dammage": 10, "rebound": 0.5},
            },
            "Main Track": {
                "width": round(random.uniform(10, 15), 1),
                "surface": "road",
                **{f"{side} Side": verge for side in ("Left", "Right")},
                **{f"{side} Barrier": wall for side in ("Left", "Right")},
                "Track Segments": {f"s{index}": one for index, one in enumerate(segments)},
            },
        },
    )
    return str(path)
