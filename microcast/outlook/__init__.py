"""Longer ranges: tomorrow, 15 days and 12 months."""
