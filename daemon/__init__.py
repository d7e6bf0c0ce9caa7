"""The service: when jobs run, and how the house hears of their results."""
