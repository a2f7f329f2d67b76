"""Laps: recording, importing and storing them."""
