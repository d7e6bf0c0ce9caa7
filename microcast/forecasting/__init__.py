"""The 12-hour forecast: inputs, members, blend, bands, training and backtest."""
