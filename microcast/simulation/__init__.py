"""Simulated stations and weather models, for the pretrained network, the demo and tests."""
