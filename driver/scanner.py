"""A compiled reader of SCR's `(name value value ...)` groups. It accepts any bytes."""

import numpy as np
from numpy.typing import NDArray

from .compiled import compiled
from .records import Floats, Table

Bytes = NDArray[np.uint8]

GROUP = np.dtype(
    [
        ("name", np.uint8, (16,)),
        ("name_length", np.int64),
        ("column", np.int64),
        ("count", np.int64),
        ("wire_per_si", np.float64),
        ("default", np.float64),
    ]
)
# No sensor or command comes near this, and whatever is below it is finite in TORCS's floats.
LARGEST_NUMBER = 1e9
POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])  # all exact

_OPEN, _CLOSE, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _SMALL_E, _CAPITAL_E = b"() +-.09eE"


@compiled
def times_power_of_ten(digits: float, power: int) -> float:
    """Correctly rounded for up to 15 digits and powers up to 22, as `float` is."""
    scale: float = POWERS_OF_TEN[abs(power)] if abs(power) <= 22 else 10.0 ** float(abs(power))
    return digits * scale if power >= 0 else digits / scale


@compiled
def _read_sign(text: Bytes, at: int, end: int) -> tuple[int, int]:
    if at < end and (text[at] == _MINUS or text[at] == _PLUS):
        return (-1 if text[at] == _MINUS else 1), at + 1
    return 1, at


@compiled
def _read_digits(text: Bytes, at: int, end: int, value: float) -> tuple[float, int]:
    while at < end and _ZERO <= text[at] <= _NINE:
        value = value * 10.0 + (text[at] - _ZERO)
        at += 1
    return value, at


@compiled
def _read_number(text: Bytes, at: int, end: int) -> tuple[float, int]:
    """The next number (NaN if there is none), and where it stops."""
    while at < end and text[at] <= _SPACE:
        at += 1
    sign, first = _read_sign(text, at, end)
    digits, at = _read_digits(text, first, end, 0.0)
    digit_count, power = at - first, 0
    if at < end and text[at] == _POINT:
        first = at + 1
        digits, at = _read_digits(text, first, end, digits)
        digit_count, power = digit_count + at - first, first - at
    if at < end and (text[at] == _SMALL_E or text[at] == _CAPITAL_E):
        exponent_sign, first = _read_sign(text, at + 1, end)
        exponent, at = _read_digits(text, first, end, 0.0)
        power += exponent_sign * int(min(exponent, 999.0))
    if digit_count == 0 or (at < end and text[at] > _SPACE):
        return np.nan, at
    return sign * times_power_of_ten(digits, power), at


@compiled
def _find_group(text: Bytes, start: int, end: int, groups: Table, previous: int) -> int:
    """Groups mostly come in order, so the search starts after the `previous` one."""
    index = previous
    for _ in range(len(groups)):
        index = index + 1 if index + 1 < len(groups) else 0
        group = groups[index]
        length = group.name_length
        if start + length < end and text[start + length] <= _SPACE:
            matched = 0
            while matched < length and text[start + matched] == group.name[matched]:
                matched += 1
            if matched == length:
                return index
    return -1


@compiled
def scan(text: Bytes, size: int, groups: Table, values: Floats) -> int:
    """Read the known groups of `text[:size]` into `values`; return a bit per group read.

    A group that is absent, unclosed, short of numbers or not finite gets its default.
    Other groups, and surplus numbers, are passed over.
    """
    found, start, index = 0, -1, -1
    for end in range(size):
        if text[end] == _OPEN:
            start = end + 1
        elif text[end] == _CLOSE and start >= 0:
            while text[start] <= _SPACE:
                start += 1
            index = _find_group(text, start, end, groups, index)
            if index >= 0 and not found >> index & 1:
                group = groups[index]
                at, sound = start + group.name_length, True
                for column in range(group.column, group.column + group.count):
                    number, at = _read_number(text, at, end)
                    sound = sound and abs(number) <= LARGEST_NUMBER
                    values[column] = number / group.wire_per_si
                if sound:
                    found |= 1 << index
            start = -1
    for index in range(len(groups)):
        if not found >> index & 1:
            group = groups[index]
            for column in range(group.column, group.column + group.count):
                values[column] = group.default
    return found
