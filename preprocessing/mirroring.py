"""Mirroring: every left turn also teaches the matching right turn."""

import numpy as np

from .examples import POSITION, Examples


def with_mirror_images(examples: Examples) -> Examples:
    """The examples, and then each again with its signed angles and its position negated."""
    count = len(examples)
    doubled = examples.take(np.tile(np.arange(count), 2))
    doubled.inputs[count:] *= np.where(examples.lookahead.signed, -1, 1)
    doubled.outputs[count:, POSITION] *= -1
    doubled.original[count:] = False
    return doubled
