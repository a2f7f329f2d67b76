"""From laps to the examples that a network learns from."""
