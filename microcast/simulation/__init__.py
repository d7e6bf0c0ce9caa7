"""Simulated stations and weather models, for the shipped prior, the demo and tests."""
