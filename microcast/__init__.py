"""A temperature forecast for one garden, learned from its weather station."""
