"""Examples made up for tests."""

import numpy as np

from ghostlap.driver.lookahead import Lookahead
from ghostlap.preprocessing.examples import Examples


def examples_of(inputs, outputs=None, lookahead=None):
    inputs = np.array(inputs, float)
    count = len(inputs)
    numbered = np.column_stack([np.arange(count), np.zeros(count)])
    return Examples(
        lookahead or Lookahead(segments=inputs.shape[1]),
        inputs,
        np.array(numbered if outputs is None else outputs, float),
        half_width_m=np.full(count, 5.0),
        distance_m=np.arange(count) * 10.0,
        track=np.full(count, "made-up", object),
        lap=np.full(count, "0123", object),
        original=np.full(count, True),
    )
