"""Finding a Track by the name that a user gives."""

from ..driver.stock import stock_track
from ..driver.track import Track
from .race import Race, names_a_file


def find_track(track: str) -> Track:
    """A stock track from the package's maps, or a track XML file through TORCS's loader."""
    if not names_a_file(track):
        return stock_track(track)
    from .host import Simulator  # not needed, and slow to import, for a stock track

    with Simulator(Race(track)) as simulator:
        return simulator.track
