"""The terminal app: screens and widgets, with no SQL and no arithmetic on forecasts."""
