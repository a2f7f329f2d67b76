"""Fitting networks and making drivers of them."""
