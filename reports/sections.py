"""What a page is made of, apart from the laps: sections of facts, charts and tables."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

# Okabe and Ito's colours, which colour-blind people can tell apart. Their yellow is too faint.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")

Json = dict[str, Any]


@dataclass(frozen=True)
class Chart:
    """`data` and `layout` are a plotly.js figure. Names in it must go through `label`."""

    title: str
    note: str
    data: list[Json]
    layout: Json
    height_px: int = 300


@dataclass(frozen=True)
class Listing:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Section:
    title: str
    kind: str
    facts: dict[str, str] = field(default_factory=dict)
    charts: list[Chart] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)


def label(name: str) -> str:
    """Plotly reads tags and entities in a label, and a name must stay text."""
    return html.escape(name, quote=False)


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def axis(title: str, **settings: Any) -> Json:
    return {"title": {"text": title}, **settings}


def rounded(values: ArrayLike, decimals: int) -> Any:
    """Numbers for JSON, which has null for what is not known."""
    array = np.round(np.asarray(values, float), decimals)
    return np.where(np.isfinite(array), array.astype(object), np.array(None)).tolist()


def figure(value: float | None, decimals: int, absent: str = "-") -> str:
    """A number for a table."""
    return absent if value is None else f"{value:,.{decimals}f}"
