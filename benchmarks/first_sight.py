"""The network alone, on road tracks that were left out of its training.

Two networks are trained as the shipped one is, each on the practised laps of every other road
track, and each races on the rest.

python benchmarks/first_sight.py
"""

from ghostlap.driver.driver import load_driver
from ghostlap.driver.stock import stock_track
from ghostlap.racing.bench import bench, choose_tracks, summarise
from ghostlap.training.ship import flying_lap
from ghostlap.training.train import train

if __name__ == "__main__":
    shipped, tracks, rows = load_driver(), choose_tracks(["road"]), []
    laps = [flying_lap(shipped.plan(stock_track(track))) for track in tracks]
    for half in (0, 1):
        rows += bench({"first sight": train(laps[half::2])}, tracks[1 - half :: 2]).rows
    for row in rows:
        print(row.track, row.lap_time_s, f"{row.clean_laps} clean")
    print(summarise(rows))
