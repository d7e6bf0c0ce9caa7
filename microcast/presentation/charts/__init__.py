"""Plots, and how they are drawn in a terminal."""
