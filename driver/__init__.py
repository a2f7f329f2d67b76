"""Everything that turns SCR sensors into an action. Needs no TORCS."""
