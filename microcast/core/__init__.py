"""What every package shares: errors, files, times, series, units, physics and the catalogues."""
