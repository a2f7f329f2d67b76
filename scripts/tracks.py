from . import options
from .output import print_json, print_table


def command(json: options.Json = False) -> None:
    """List the stock tracks."""
    from ..driver.stock import track_index

    tracks = [{"name": name, **facts} for name, facts in track_index().items()]
    if json:
        print_json(tracks)
        return
    print_table(
        ("track", "title", "category", "length (m)", "width (m)"),
        (
            (one["name"], one["title"], one["category"], round(one["length_m"]), one["width_m"])
            for one in tracks
        ),
    )
